"""Makes rate tables from the scores of human work. Training and `inktrace calibrate` both use it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inktrace.detectors.rates import SizeBin, Tail, VerdictTable, samples_needed, strength
from inktrace.models.model import Floats

SIZE_BINS = (2, 6, 21, 101)
_RATES = (0.9, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002, 0.0001)
_DIGITS = 4


@dataclass(frozen=True, slots=True)
class UnitSet:
    """A commit, a range of commits, a file, a folder or a paper, as the k=2 rule sees it."""

    units: int
    second: float
    """The second-highest evidence."""

    @classmethod
    def of(cls, evidence: Sequence[float] | Floats) -> "UnitSet":
        distinct = np.unique(evidence)
        return cls(len(evidence), float(distinct[-2]) if len(distinct) > 1 else 0.0)


def measure_tail(*samples: Floats, rate: float | None = None) -> Tail:
    """The tail down to the lowest rate that the samples support, with a knot at `rate`.

    Given several kinds of human work, each rate holds for the kind that scores highest.
    """
    total = sum(map(len, samples))
    rates = [r for r in sorted({*_RATES, rate or _RATES[0]}, reverse=True) if total >= samples_needed(r)]
    values: list[float] = []
    for share in rates:
        large_enough = [sample for sample in samples if len(sample) >= samples_needed(share)]
        cut = max(_cut(sample, share) for sample in large_enough or [np.concatenate(samples)])
        values.append(round(max(cut, *(value + 10**-_DIGITS for value in values[-1:]), -math.inf), _DIGITS))
    return Tail(values, [round(-math.log10(share), 12) for share in rates], total)


def _cut(sample: Floats, rate: float) -> float:
    """Just above the highest value that must stay unflagged, so that ties cannot push the share past `rate`."""
    place = len(sample) - 1 - int(rate * len(sample))
    return float(np.partition(sample, place)[place]) + 10**-_DIGITS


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
    spans = zip(starts, [*starts[1:], math.inf], strict=True)
    return VerdictTable(
        [SizeBin(start, measure_tail(strengths[(sizes >= start) & (sizes < end)], rate=rate)) for start, end in spans]
    )
