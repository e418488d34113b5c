"""Shares and AUROC, with intervals that treat a repository as the unit."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from inktrace.detectors.measuring import Mask, resamplings
from inktrace.models.model import Floats
from inktrace.training.scored import Scored

_RESAMPLES = 1000
_SCORE_BINS = 2000


@dataclass(frozen=True)
class Figure:
    value: float
    is_share: bool = True
    interval: tuple[float, float] | None = None
    """95%, by resampling repositories."""

    def __str__(self) -> str:
        def shown(value: float) -> str:
            return f"{100 * value:.{2 if self.value < 0.1 else 1}f}" if self.is_share else f"{value:.3f}"

        spread = f" ({shown(self.interval[0])}-{shown(self.interval[1])})" if self.interval else ""
        return f"{shown(self.value)}{'%' * self.is_share}{spread}"


Cell = Figure | str | int | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]


def size(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def share(rows: Scored, among: Mask, interval: bool = False) -> Figure | None:
    """How many of some rows are flagged."""
    if not among.any():
        return None
    flagged = rows["flagged"][among]
    if not interval:
        return Figure(float(flagged.mean()))
    repository = np.unique(rows["repository"][among], return_inverse=True)[1]
    draws = resamplings(repository.max() + 1, _RESAMPLES)
    return Figure(
        float(flagged.mean()),
        True,
        _spread(draws @ np.bincount(repository, flagged) / (draws @ np.bincount(repository))),
    )


def auroc(rows: Scored, ai: Mask, human: Mask, interval: bool = False) -> Figure | None:
    if not ai.any() or not human.any():
        return None
    margins, is_ai = rows["margin"][ai | human], ai[ai | human]
    value = float(roc_auc_score(is_ai, margins))
    if not interval:
        return Figure(value, False)
    repository = np.unique(rows["repository"][ai | human], return_inverse=True)[1]
    counts = np.zeros((2, repository.max() + 1, _SCORE_BINS))
    np.add.at(counts, (is_ai.astype(np.intp), repository, margins.argsort().argsort() * _SCORE_BINS // len(margins)), 1)
    humans, ais = resamplings(repository.max() + 1, _RESAMPLES) @ counts
    pairs = np.maximum(ais.sum(axis=1) * humans.sum(axis=1), 1)
    return Figure(value, False, _spread((ais * (humans.cumsum(axis=1) - humans / 2)).sum(axis=1) / pairs))


def recall_at(ai: Floats, human: Floats, rate: float) -> Figure | None:
    """With the cut set on these very humans, as published baselines are. It flatters a detector."""
    return Figure(float(np.mean(ai > np.quantile(human, 1 - rate)))) if len(ai) and len(human) else None


def _spread(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
