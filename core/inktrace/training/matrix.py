"""Rows as one sparse matrix, from the featuriser that scoring uses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from inktrace.models.builtin import featuriser
from inktrace.models.ngrams import BATCH, COLUMNS, Grams
from inktrace.training.rows import Row

Indices = NDArray[np.intp]


def featurised(detector: str, rows: Sequence[Row]) -> Iterator[tuple[Indices, list[Grams]]]:
    """Batches of one language each, with their rows' positions."""
    by_language = defaultdict(list)
    for index, row in enumerate(rows):
        by_language[row.language].append(index)
    for language, indices in by_language.items():
        for start in range(0, len(indices), BATCH):
            batch = indices[start : start + BATCH]
            yield np.array(batch), featuriser(detector)([rows[index].text for index in batch], language or None)


@dataclass(frozen=True)
class Matrix:
    values: sparse.csr_array
    columns: Indices
    """The hashed column behind each column of `values`."""


def build_matrix(batches: Sequence[tuple[Indices, list[Grams]]], kept: NDArray[np.bool_]) -> Matrix:
    """The batches' rows in their original order, with the `kept` hashed columns only."""
    columns = np.flatnonzero(kept)
    compact = np.zeros(COLUMNS, np.int32)
    compact[columns] = np.arange(len(columns))
    blocks = []
    for indices, channels in batches:
        parts = []
        for grams in channels:
            keep = kept[grams.columns]
            rows = np.repeat(np.arange(len(indices), dtype=np.int16), grams.counts)[keep]
            parts.append((grams.scales.astype(np.float32)[rows], rows, compact[grams.columns[keep]]))
        values, rows, places = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(len(indices) + 1)).astype(np.int32)
        blocks.append(sparse.csr_array((values[order], places[order], starts), (len(indices), len(columns))))
    stacked = sparse.vstack(blocks, format="csr")
    return Matrix(stacked[np.argsort(np.concatenate([indices for indices, _ in batches]))], columns)
