"""Boosted trees as arrays, so that scoring needs only numpy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inktrace.models.model import Floats


@dataclass(frozen=True)
class Trees:
    """Complete binary trees of one depth, a row each. Node `i` has children `2i + 1` and `2i + 2`."""

    features: NDArray[np.int16]
    thresholds: Floats
    leaves: NDArray[np.float32]

    def predict(self, rows: Floats) -> Floats:
        count, splits = self.features.shape
        features, thresholds, values = self.features.ravel(), self.thresholds.ravel(), rows.ravel()
        tree_starts = np.arange(count) * splits
        row_starts = np.arange(len(rows))[:, None] * rows.shape[1]
        nodes = np.zeros((len(rows), count), np.intp)
        for _ in range(splits.bit_length()):
            at = nodes + tree_starts
            nodes = 2 * nodes + 1 + (values[row_starts + features[at]] > thresholds[at])
        return np.asarray(self.leaves[np.arange(count), nodes - splits].sum(axis=1, dtype=np.float64))
