"""Fits a linear model over hashed n-grams."""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import SGDClassifier

from inktrace.models.model import Floats
from inktrace.models.ngrams import COLUMNS
from inktrace.training.matrix import Indices, build_matrix, featurised
from inktrace.training.rows import Row

_LEAST_USES = 10
_LEAST_WRITERS = 3
"""An n-gram that fewer owners use names a project, not an author."""
_EPOCHS = 6
_STEP = 0.8
_STRENGTH = 8
"""The inverse of the L2 penalty, as scikit-learn's `C`."""
_SMALL_SOURCE = 50
_MOST_BALANCING = 4
_RECENT_HUMAN = 2.5
"""Recent human work weighs more, so that the model learns the author and not the year."""


@dataclass(frozen=True)
class Linear:
    weights: NDArray[np.float32]
    bias: float


class TrainingSet:
    """Featurises its rows once, for a model on each choice of folds."""

    def __init__(self, detector: str, rows: Sequence[Row]) -> None:
        self._rows = rows
        batches = list(featurised(detector, rows))
        code_uses, prose_uses = np.zeros((2, COLUMNS), np.int32)
        for _, channels in batches:
            for grams in channels:
                np.add.at(prose_uses if grams.channel.is_prose else code_uses, grams.columns, np.int32(1))
        self._matrix = build_matrix(batches, code_uses + prose_uses >= _LEAST_USES)
        self._is_prose = (prose_uses >= code_uses)[self._matrix.columns]
        self._folds = np.array([row.fold for row in rows])
        self._writers = {
            fold: self._writers_of(np.flatnonzero(self._folds == fold)) for fold in set(self._folds.tolist())
        }

    def fit(self, folds: Sequence[int]) -> Linear:
        chosen = np.flatnonzero(np.isin(self._folds, folds))
        rows = [self._rows[index] for index in chosen.tolist()]
        grades, weights = np.array([row.grade for row in rows], np.float64), _balanced_weights(rows)
        # A graded text is shown twice, as AI and as human, in the proportions of its grade.
        as_ai, as_human = np.flatnonzero(grades > 0), np.flatnonzero(grades < 1)
        labels = np.arange(len(as_ai) + len(as_human)) < len(as_ai)
        weights = np.concatenate([(weights * grades)[as_ai], (weights * (1 - grades))[as_human]])
        values = self._matrix.values[chosen[np.concatenate([as_ai, as_human])]]
        common = sum(self._writers.get(fold, 0) for fold in folds) >= _LEAST_WRITERS
        scales = _feature_scales(values, labels, weights) * common
        values.data *= scales[values.indices]
        coefficients, bias = _regression(values, labels, weights)
        if self._is_prose.any() and not self._is_prose.all():
            # Together, comments explain away the code and the other way round. Each alone learns what the other hid.
            for side in (self._is_prose, ~self._is_prose):
                alone, own_bias = _regression(values[:, side], labels, weights)
                coefficients[side] += alone / 2
                bias += own_bias / 2
            coefficients, bias = coefficients / 2, bias / 2
        hashed = np.zeros(COLUMNS, np.float32)
        hashed[self._matrix.columns] = coefficients * scales
        return Linear(hashed, bias)

    def _writers_of(self, chosen: Indices) -> NDArray[np.intp]:
        """For each column, how many owners (in a data set, how many batches of groups) use it."""
        writers = _codes([_writer(self._rows[index]) for index in chosen]).astype(np.int32)
        shape = writers.max() + 1, len(self._rows)
        membership = sparse.csr_array((np.ones(len(chosen), np.float32), (writers, chosen.astype(np.int32))), shape)
        return np.bincount((membership @ self._matrix.values).indices, minlength=len(self._matrix.columns))


def _regression(values: sparse.csr_array, labels: NDArray[np.bool_], weights: Floats) -> tuple[Floats, float]:
    fitted = SGDClassifier(
        "log_loss",
        alpha=1 / (_STRENGTH * len(labels)),
        max_iter=_EPOCHS,
        tol=None,
        learning_rate="constant",
        eta0=_STEP,
        average=len(labels),
        random_state=0,
    ).fit(values, labels, sample_weight=weights)
    return fitted.coef_[0], float(fitted.intercept_[0])


def _writer(row: Row) -> str:
    return (
        row.source.partition("/")[0].lower() if row.is_mined else f"{row.source}:{zlib.crc32(row.group.encode()) % 8}"
    )


def _codes(keys: Sequence[Hashable]) -> Indices:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _balanced_weights(rows: Sequence[Row]) -> Floats:
    """A source weighs as the root of its size, and within a language and kind of unit both labels weigh the same."""
    sizes = Counter((row.source, row.is_human) for row in rows)
    weights = np.array([(sizes[row.source, row.is_human] + _SMALL_SOURCE) ** -0.5 for row in rows])
    weights *= [_RECENT_HUMAN if row.label in ("placebo", "banned") else 1 for row in rows]
    grades = np.array([row.grade for row in rows], np.float64)
    strata = _codes([(row.language, row.kind, row.is_mined) for row in rows])
    ai, human = (np.bincount(strata, weights * share) + 1e-9 for share in (grades, 1 - grades))
    lift = np.clip(np.sqrt(human / ai), 1 / _MOST_BALANCING, _MOST_BALANCING)[strata]
    weights *= np.where(grades > 0, lift, 1 / lift)
    return np.asarray(weights / weights.mean())


def _feature_scales(values: sparse.csr_array, labels: NDArray[np.bool_], weights: Floats) -> NDArray[np.float32]:
    """Inverse document frequency, times how unevenly the labels use the n-gram. Both end up inside the weights."""
    present = sparse.csr_array((np.ones_like(values.data), values.indices, values.indptr), values.shape)
    ai, human = ((weights * side).astype(np.float32) @ present for side in (labels, ~labels))
    rarity = np.maximum(np.log(weights.sum() / (ai + human + 1)), 0)
    leaning = np.sqrt(np.abs(np.log((ai + 2) / ai.sum() * human.sum() / (human + 2)))) + 0.1
    return np.asarray(rarity / rarity.mean() * leaning / leaning.mean(), np.float32)
