"""Features of source code."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inktrace.languages import LANGUAGES
from inktrace.models.lexer import COMMENT, STRING, lex
from inktrace.models.ngrams import Channel, Grams, Stream, id_table, interned, token_id
from inktrace.models.prose_features import skeleton_id

CHANNELS = (
    Channel("tokens", (1, 2, 3), is_prose=False),
    Channel("shapes", (3, 5), is_prose=False),
    Channel("name use", (2, 4), is_prose=False),
    Channel("names", (1, 2), is_prose=False),
    Channel("opening names", (1, 2), is_prose=False),
    Channel("comment words", (1, 2)),
    Channel("comment skeleton", (2, 3, 4)),
    Channel("comment characters", (4,)),
    Channel("strings", (1, 2)),
)

_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """and as assert async auto await begin bool break case catch char class const continue def default defer
        del do double elif else elsif end enum except export false False final finally float fn for foreach fun
        func function go if impl import in int interface internal is lambda let long loop match mut new nil None
        not null NULL nullptr or override pass private protected pub public raise range rescue return self Self
        sizeof static string String struct super switch template then this throw throws true True try type typeof
        unless unsafe unsigned using val var void when where while with yield""",
    )
)
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_WORD = re.compile(r"\w+(?:'\w+)?|\S")
_DIGITS = re.compile(r"\d+")
_OPENING_TOKENS = 12
"""The function's own name is among these."""


class _Token(NamedTuple):
    id: int
    shape: int
    """Keywords and punctuation stand for themselves; a name stands for its case and a number for any number."""
    parts: tuple[int, ...] = ()
    """The words of a name, whatever its naming style, and then their number."""


@lru_cache(maxsize=1 << 16)
def _describe(token: str) -> _Token:
    if token[0].isdigit():
        return _Token(token_id("0" if len(token) > 3 else token.lower()), token_id("0"))
    if token in _KEYWORDS or not (words := _NAME_PART.findall(token)):
        return _Token(token_id(token), token_id(token))
    case = "AA" if token.isupper() else "Aa" if token[0].isupper() else "a" if len(token) < 3 else "aa"
    return _Token(token_id(token), token_id(case), (*(token_id(word.lower()) for word in words), min(len(words), 9)))


def _token_streams(texts: Sequence[Sequence[str]]) -> list[Stream]:
    vocabulary, tokens = interned(texts)
    described = list(map(_describe, vocabulary))
    ids = tokens.mapped(np.array([token.id for token in described], np.uint32))
    shapes = tokens.mapped(np.array([token.shape for token in described], np.uint32))
    all_parts = np.fromiter(chain.from_iterable(token.parts for token in described), np.uint32)
    part_counts = np.array([len(token.parts) for token in described], np.intp)
    part_ends = np.cumsum(part_counts)

    def name_parts(positions: NDArray[np.intp]) -> Stream:
        names = tokens.ids[positions]
        lengths = part_counts[names]
        places = np.arange(lengths.sum()) + np.repeat(part_ends[names] - np.cumsum(lengths), lengths)
        return Stream(all_parts[places], np.repeat(tokens.rows[positions], lengths), tokens.texts)

    # Whether each name is new to its text, and how many words it has, show how variables are made and reused.
    names = np.flatnonzero(part_counts[tokens.ids])
    keys = tokens.rows[names].astype(np.int64) * len(vocabulary) + tokens.ids[names]
    new = names[np.sort(np.unique(keys, return_index=True)[1])]
    use = shapes.ids + 2 * np.minimum(part_counts, 7).astype(np.uint32)[tokens.ids]
    use[new] += 1
    opening = new[new - np.searchsorted(tokens.rows, tokens.rows[new]) < _OPENING_TOKENS]
    return [ids, shapes, Stream(use, tokens.rows, tokens.texts), name_parts(new), name_parts(opening)]


def code_features(texts: Sequence[str], language: str | None) -> list[Grams]:
    record = LANGUAGES[language or ""]
    lexed = [lex(text, record) for text in texts]
    comments = [_DIGITS.sub("0", f" {COMMENT} ".join([*code.comments, ""])) if code.comments else "" for code in lexed]
    strings = [_DIGITS.sub("0", f" {STRING} ".join(["", *code.strings, ""])) if code.strings else "" for code in lexed]
    comment_vocabulary, comment_words = interned(list(map(_WORD.findall, comments)))
    string_vocabulary, string_words = interned(list(map(_WORD.findall, strings)))
    streams = [
        *_token_streams([code.tokens for code in lexed]),
        comment_words.mapped(id_table(comment_vocabulary)),
        comment_words.mapped(id_table(comment_vocabulary, skeleton_id)),
        Stream.of_characters([comment.lower() for comment in comments]),
        string_words.mapped(id_table(string_vocabulary)),
    ]
    return [channel.grams(stream) for channel, stream in zip(CHANNELS, streams, strict=True)]
