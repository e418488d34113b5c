"""Features of prose. Case, wrapping, quotes, dashes, Markdown marks, spacing and digits never enter."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from inktrace.models.english import FUNCTION_WORDS
from inktrace.models.ngrams import Channel, Grams, Stream, id_table, interned, token_id

CHANNELS = (Channel("words", (1, 2)), Channel("skeleton", (3, 4)), Channel("characters", (4,)))

_NOISE = re.compile(r"\]\([^)\s]*\)|https?://\S+|\burl_\d+|\\n|^[ \t]*\d+[.)](?=\s)", re.MULTILINE)
_CLITIC = re.compile(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b)")
_DIGITS = re.compile(r"\d+")
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)?|[.,;:?!()%]")
_CONTENT_WORD = token_id("·")


def prose_tokens(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("\xad", "")
    plain = _CLITIC.sub("", " ".join(_NOISE.sub(" ", plain).split()))
    return _TOKEN.findall(_DIGITS.sub("0", plain))


@lru_cache(maxsize=1 << 16)
def skeleton_id(token: str) -> int:
    """Function words and punctuation stand for themselves; every other word is the same blank."""
    return token_id(token) if token.lower() in FUNCTION_WORDS or not token[0].isalnum() else _CONTENT_WORD


def prose_features(texts: Sequence[str], language: str | None = None) -> list[Grams]:
    tokens = [prose_tokens(text) for text in texts]
    vocabulary, words = interned(tokens)
    streams = (
        words.mapped(id_table(vocabulary)),
        words.mapped(id_table(vocabulary, skeleton_id)),
        Stream.of_characters(list(map(" ".join, tokens))),
    )
    return [channel.grams(stream) for channel, stream in zip(CHANNELS, streams, strict=True)]
