"""Hashed n-grams of many texts at once. Training and scoring both get their features here."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from inktrace.models.model import Floats

BITS = 24
COLUMNS = 1 << BITS
BATCH = 1 << (32 - BITS)
"""Texts in one call: a row and a column then fit in 32 bits, which sort twice as fast as 64."""

_MIX = np.uint32(0x9E3779B1)
_SMOOTHING = 8
"""Added to a text's count of n-grams before scaling, so that one word of comment cannot weigh as much as fifty."""

Ids = NDArray[np.uint32]


@lru_cache(maxsize=1 << 16)
def token_id(token: str) -> int:
    return zlib.crc32(token.encode(errors="replace"))


@dataclass(frozen=True)
class Stream:
    """The tokens of many texts, end to end, and the text that each belongs to."""

    ids: Ids
    rows: Ids
    texts: int

    @classmethod
    def of_lengths(cls, ids: Ids, lengths: Sequence[int]) -> "Stream":
        return cls(ids, np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths), len(lengths))

    @classmethod
    def of_characters(cls, texts: Sequence[str]) -> "Stream":
        encoded = [text.encode(errors="replace") for text in texts]
        return cls.of_lengths(np.frombuffer(b"".join(encoded), np.uint8).astype(np.uint32), list(map(len, encoded)))

    def mapped(self, table: Ids) -> "Stream":
        return Stream(table[self.ids], self.rows, self.texts)


def interned(texts: Sequence[Sequence[str]]) -> tuple[list[str], Stream]:
    """The distinct tokens, and the texts as places in that list. Python then looks at each distinct token once."""
    places: defaultdict[str, int] = defaultdict(count().__next__)
    lengths = list(map(len, texts))
    ids = np.fromiter(map(places.__getitem__, chain.from_iterable(texts)), np.uint32, sum(lengths))
    return list(places), Stream.of_lengths(ids, lengths)


def id_table(vocabulary: Sequence[str], id_of: Callable[[str], int] = token_id) -> Ids:
    return np.fromiter(map(id_of, vocabulary), np.uint32, len(vocabulary))


@dataclass(frozen=True)
class Grams:
    """The distinct n-grams of each text in one channel, sorted by text."""

    channel: "Channel"
    columns: Ids
    starts: NDArray[np.intp]
    """Text `i` has `columns[starts[i] : starts[i + 1]]`."""

    @property
    def counts(self) -> NDArray[np.intp]:
        return self.starts[1:] - self.starts[:-1]

    @property
    def scales(self) -> Floats:
        return 1 / np.sqrt(self.counts + _SMOOTHING)

    def sums(self, weights: NDArray[np.int8]) -> Floats:
        running = np.zeros(len(self.columns) + 1, np.int64)
        np.cumsum(weights.take(self.columns), dtype=np.int64, out=running[1:])
        at_starts = running[self.starts]
        return (at_starts[1:] - at_starts[:-1]).astype(np.float64)


@dataclass(frozen=True)
class Channel:
    """One view of a text, such as its comments' words, and the n-gram lengths taken from it."""

    name: str
    orders: tuple[int, ...]
    is_prose: bool = True

    def grams(self, stream: Stream) -> Grams:
        ids, rows = stream.ids, stream.rows << BITS
        hashes = np.full(len(ids) + 1, token_id(self.name), np.uint32)
        found = []
        for order in range(1, max(self.orders) + 1):
            hashes = (hashes[:-1] ^ (hashes[:-1] >> 15) ^ ids[order - 1 :]) * _MIX
            if order in self.orders:
                first = rows[: len(hashes)]
                found.append((first | (hashes >> (32 - BITS)))[first == rows[order - 1 :]])
        keys = np.sort(np.concatenate(found))
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
        starts = np.searchsorted(keys, np.arange(stream.texts, dtype=np.uint32) << BITS)
        return Grams(self, keys & (COLUMNS - 1), np.append(starts, len(keys)))
