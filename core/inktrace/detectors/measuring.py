"""Makes rate tables from the scores of human work. Training and `inktrace calibrate` both use it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inktrace.detectors.rates import SizeBin, Tail, VerdictTable, samples_needed, strength
from inktrace.models.model import Floats

SIZE_BINS = (2, 6, 21, 101)
_RATES = (0.9, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001)
_DIGITS = 4
_LEAST_PART = 200
_RESAMPLINGS = 200
_CONFIDENCE = 0.9

Mask = NDArray[np.bool_]
Sources = NDArray[np.integer]


@dataclass(frozen=True, slots=True)
class UnitSet:
    """A commit, a range of commits, a file, a folder or a paper, as the k=2 rule sees it."""

    units: int
    second: float
    """The second-highest evidence."""
    source: int = 0
    """Its repository. Sets from one repository share a style, and are not independent samples."""
    is_closest: bool = False
    """It is of the kind that users bring, and the rate must hold for that kind alone too."""

    @classmethod
    def of(cls, evidence: Sequence[float] | Floats) -> "UnitSet":
        distinct = np.unique(evidence)
        return cls(len(evidence), float(distinct[-2]) if len(distinct) > 1 else 0.0)


def measure_tail(values: Floats, *parts: Mask, sources: Sources | None = None, rate: float | None = None) -> Tail:
    """The tail down to the lowest rate that the values support, with a knot at `rate`.

    Each rate also holds for each of `parts` that is large enough to tell, such as recent work. With the repository of
    each value in `sources`, it holds in nine of ten resamplings of the repositories.
    """
    rates = [r for r in sorted({*_RATES, rate or _RATES[0]}, reverse=True) if len(values) >= samples_needed(r)]
    cuts = [_cuts(values, rates, sources), *(_cuts(values[part], rates) for part in parts if part.sum() >= _LEAST_PART)]
    knots: list[float] = []
    for cut in np.max(cuts, axis=0).tolist():
        # Just above the highest value that must stay unflagged, so that ties cannot push the share past its rate.
        knots.append(round(max([cut, *knots[-1:]]) + 10**-_DIGITS, _DIGITS))
    return Tail(knots, [round(-math.log10(share), 12) for share in rates], len(values))


def resamplings(sources: int, number: int) -> Floats:
    """How often each source is drawn, a row for each resampling."""
    return np.random.default_rng(0).multinomial(sources, [1 / sources] * sources, number).astype(np.float64)


def _cuts(values: Floats, rates: Sequence[float], sources: Sources | None = None) -> Floats:
    order = np.argsort(-values)
    source = np.zeros(len(values), np.intp) if sources is None else np.unique(sources, return_inverse=True)[1][order]
    cuts = []
    for draws in resamplings(source.max() + 1, _RESAMPLINGS if source.any() else 1):
        above = np.cumsum(draws[source])
        cuts.append(values[order[np.searchsorted(above, above[-1] * np.array(rates), "right")]])
    return np.asarray(np.quantile(cuts, _CONFIDENCE, axis=0))


def measure_table(sets: Sequence[UnitSet], rate: float) -> VerdictTable | None:
    """A bin too thin to support `rate` joins its neighbour. None where all the sets together are too few."""
    sizes = np.array([entry.units for entry in sets])
    strengths = np.array([strength(entry.second, entry.units) for entry in sets])
    starts: list[int] = []
    end = math.inf
    for start in reversed(SIZE_BINS):
        if np.count_nonzero((sizes >= start) & (sizes < end)) >= samples_needed(rate):
            starts.insert(0, start)
            end = start
    if not starts:
        return None
    starts[0] = SIZE_BINS[0]
    sources, closest = (
        np.array([entry.source for entry in sets], np.uint64),
        np.array([entry.is_closest for entry in sets]),
    )
    masks = ((sizes >= start) & (sizes < end) for start, end in zip(starts, [*starts[1:], math.inf], strict=True))
    tails = (measure_tail(strengths[mask], closest[mask], sources=sources[mask], rate=rate) for mask in masks)
    return VerdictTable(list(map(SizeBin, starts, tails)))
