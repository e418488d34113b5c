"""Features of source code."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from inktrace.languages import LANGUAGES
from inktrace.models.lexer import Lexed, lex
from inktrace.models.ngrams import Channel, Features, Stream, token_id
from inktrace.models.prose_features import skeleton_id

CHANNELS = (
    Channel("tokens", (1, 2, 3)),
    Channel("shapes", (3, 5)),
    Channel("names", (1, 2)),
    Channel("comment words", (1, 2)),
    Channel("comment skeleton", (2, 3, 4)),
    Channel("comment characters", (4,)),
    Channel("strings", (1, 2)),
)

_KEYWORDS = frozenset(
    re.findall(
        r"\w+",
        """and as assert async auto await begin bool break case catch char class const continue def default defer del do
        double elif else elsif end enum except export false False final finally float fn for foreach fun func function go
        if impl import in int interface internal is lambda let long loop match mut new nil None not null NULL nullptr or
        override pass private protected pub public raise range rescue return self Self sizeof static string String struct
        super switch template then this throw throws true True try type typeof unless unsafe unsigned using val var void
        when where while with yield""",
    )
)
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_WORD = re.compile(r"\w+(?:'\w+)?|\S")
_DIGITS = re.compile(r"\d+")
_NAME_END = token_id(" ")
_LANGUAGE_INDEX = {name: index for index, name in enumerate(LANGUAGES)}
_COUNTED = ("if", "else", "for", "return", "{", ".", "=", "[")


@lru_cache(maxsize=1 << 16)
def _code_id(token: str) -> int:
    return token_id("0" if token[0].isdigit() and len(token) > 3 else token.lower() if token[0].isdigit() else token)


@lru_cache(maxsize=1 << 16)
def _shape_id(token: str) -> int:
    if token in _KEYWORDS or not (token[0].isalnum() or token[0] == "_"):
        return token_id(token)
    if token[0].isdigit():
        return token_id("0")
    return token_id("AA" if token.isupper() else "Aa" if token[0].isupper() else "a" if len(token) < 3 else "aa")


@lru_cache(maxsize=1 << 16)
def _name_ids(token: str) -> tuple[int, ...]:
    """The words of an identifier, whatever its naming style."""
    if token in _KEYWORDS or token[0].isdigit() or not (parts := _NAME_PART.findall(token)):
        return ()
    return (*(token_id(part.lower()) for part in parts), _NAME_END)


def _streams_and_measures(code: Lexed, language: str) -> tuple[tuple[Stream, ...], list[float]]:
    distinct = dict.fromkeys(code.tokens)
    names = [ids for ids in map(_name_ids, distinct) if ids]
    comments = _DIGITS.sub("0", " ¶ ".join([*code.comments, ""]))
    words = _WORD.findall(comments)
    string_words = _WORD.findall(_DIGITS.sub("0", " § ".join(["", *code.strings, ""]))) if code.strings else []
    streams = (
        list(map(_code_id, code.tokens)),
        list(map(_shape_id, code.tokens)),
        list(chain.from_iterable(names)),
        list(map(token_id, words)),
        list(map(skeleton_id, words)),
        comments.lower().encode(errors="replace"),
        list(map(token_id, string_words)),
    )
    size = len(code.tokens) + 1
    measures = [
        _LANGUAGE_INDEX[language],
        size,
        len(distinct) / size,
        len(names) / size,
        len(streams[2]) / (len(names) + 1),
        max(map(len, names), default=0),
        max(map(len, names[:4]), default=0),
        sum(map(len, distinct)) / (len(distinct) + 1),
        len(words),
        len(words) / size,
        len(code.comments),
        len(code.comments) / size,
        len(words) / (len(code.comments) + 1),
        len(string_words) / size,
        len(code.strings) / size,
        len(string_words) / (len(code.strings) + 1),
        sum(token[:6].lower() in ("assert", "expect", "should") or token in ("Test", "test") for token in distinct),
        *(code.tokens.count(token) / size for token in _COUNTED),
    ]
    return streams, measures


def code_features(texts: Sequence[str], language: str | None) -> Features:
    record = LANGUAGES[language or ""]
    streams, measures = zip(*(_streams_and_measures(lex(text, record), record.name) for text in texts), strict=True)
    grams = [channel.grams(column) for channel, column in zip(CHANNELS, zip(*streams, strict=True), strict=True)]
    return Features(grams, np.array(measures, np.float64))
