"""Hashed n-grams of many texts at once. Training and scoring both get their features here."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from inktrace.models.model import Floats

BITS = 22
COLUMNS = 1 << BITS
BATCH = 1 << (32 - BITS)
"""Texts in one call: a row and a column then fit in 32 bits, which sort twice as fast as 64."""

_MIX = np.uint32(0x9E3779B1)
_SMOOTHING = 8
"""Added to a text's count of n-grams before scaling, so that one word of comment cannot weigh as much as fifty."""

Stream = Sequence[int] | bytes


@lru_cache(maxsize=1 << 16)
def token_id(token: str) -> int:
    return zlib.crc32(token.encode(errors="replace"))


@dataclass(frozen=True)
class Grams:
    """The distinct n-grams of each text in one channel, sorted by text."""

    rows: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    counts: NDArray[np.intp]

    @property
    def scales(self) -> Floats:
        return 1 / np.sqrt(self.counts + _SMOOTHING)

    def sums(self, weights: NDArray[np.int8]) -> Floats:
        return np.bincount(self.rows, weights[self.columns], len(self.counts)).astype(np.float64)


@dataclass(frozen=True)
class Channel:
    """One view of a text, such as its comments' words, and the n-gram lengths taken from it."""

    name: str
    orders: tuple[int, ...]

    def grams(self, streams: Sequence[Stream]) -> Grams:
        lengths = [len(stream) for stream in streams]
        if isinstance(streams[0], bytes):
            ids = np.frombuffer(b"".join(map(bytes, streams)), np.uint8).astype(np.uint32)
        else:
            ids = np.fromiter(chain.from_iterable(streams), np.uint32, sum(lengths))
        rows = np.repeat(np.arange(len(streams), dtype=np.uint32) << BITS, lengths)
        hashes = np.full(len(ids) + 1, token_id(self.name), np.uint32)
        found = []
        for order in range(1, max(self.orders) + 1):
            hashes = (hashes[:-1] ^ (hashes[:-1] >> 15) ^ ids[order - 1 :]) * _MIX
            if order in self.orders:
                first = rows[: len(hashes)]
                found.append((first | (hashes >> (32 - BITS)))[first == rows[order - 1 :]])
        keys = np.sort(np.concatenate(found))
        keys = np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])
        text_of = keys >> BITS
        return Grams(text_of, keys & (COLUMNS - 1), np.bincount(text_of, minlength=len(streams)))


@dataclass(frozen=True)
class Features:
    """Up to `BATCH` texts: their n-grams in each channel, and a row of measurements for each."""

    channels: list[Grams]
    measures: Floats
