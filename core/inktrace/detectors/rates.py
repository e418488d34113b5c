"""How high human work scores. Every cut and every stated rate is read from these tables."""

import json
import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from inktrace.errors import InktraceError
from inktrace.settings import CALIBRATION_FILE

FORMAT = 1
UNIT_RATE = 0.01
EXPECTED_FLAGS = 3
"""A rate is claimed only on `EXPECTED_FLAGS / rate` samples or more."""


def samples_needed(rate: float) -> int:
    return math.ceil(round(EXPECTED_FLAGS / rate, 6))


@dataclass(frozen=True)
class Tail:
    """A share `10 ** -evidence[i]` of the human samples reached `values[i]`. Both rise."""

    values: Sequence[float]
    evidence: Sequence[float]
    samples: int

    def __post_init__(self) -> None:
        for knots in (self.values, self.evidence):
            if not 1 < len(knots) == len(self.values) or sorted(set(map(float, knots))) != list(knots):
                raise ValueError("a table's values and evidence must be two rising lists of one length")

    def evidence_of(self, value: float) -> float:
        return max(0.0, _interpolate(value, self.values, self.evidence))

    def value_at(self, rate: float) -> float:
        return _interpolate(-math.log10(rate), self.evidence, self.values)

    def supports(self, rate: float) -> bool:
        return self.samples >= samples_needed(rate)


def _interpolate(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Past the last knot the line keeps the slope of the last few, which is steadier than that of the last two."""
    high = min(max(bisect_right(xs, x), 1), len(xs) - 1)
    low = max(high - 4, 0) if x > xs[-1] else high - 1
    return ys[high] + (x - xs[high]) * (ys[high] - ys[low]) / (xs[high] - xs[low])


@dataclass(frozen=True)
class SizeBin:
    """Sets of `smallest` units or more, up to the next bin, and the tail of their `strength`."""

    smallest: int
    tail: Tail


def strength(second_evidence: float, units: int) -> float:
    """Ten times the units give ten times the chances, so the second-highest must be ten times as rare."""
    return second_evidence - math.log10(units)


@dataclass(frozen=True)
class VerdictTable:
    bins: Sequence[SizeBin]

    def __post_init__(self) -> None:
        if not self.bins or self.bins[0].smallest != 2:
            raise ValueError("the first bin must start at two units")

    def _lines(self, units: int) -> list[tuple[Tail, int]]:
        """The set's own bin, and each smaller one at its largest size: a cut never falls as a set grows."""
        ends = [size_bin.smallest - 1 for size_bin in self.bins[1:]]
        return [
            (size_bin.tail, min(units, end))
            for size_bin, end in zip(self.bins, [*ends, units], strict=True)
            if size_bin.smallest <= units
        ]

    def chance(self, second_evidence: float, units: int) -> float:
        """The share of human sets of this size whose second-highest evidence is this high."""
        return 10 ** -min(tail.evidence_of(strength(second_evidence, size)) for tail, size in self._lines(units))

    def cut(self, rate: float, units: int) -> float:
        """The evidence that two units must reach."""
        return max(tail.value_at(rate) - strength(0, size) for tail, size in self._lines(units))

    def supports(self, rate: float, units: int) -> bool:
        return self._lines(units)[-1][0].supports(rate)


UNIT_BOUND = VerdictTable([SizeBin(2, Tail([0, 1], [math.log10(2), math.log10(20)], samples_needed(0.001)))])
"""Follows from the units' own rates, by Markov's inequality: if each of n units passes a cut with chance p, two pass it
with chance at most np/2, however they depend on each other."""


@dataclass(frozen=True)
class UnitRates:
    """One model's tails, by stratum: a kind of unit and, for code, its language."""

    model: str
    tails: Mapping[str, Tail]
    rate: float = UNIT_RATE

    def __post_init__(self) -> None:
        if not 0 < self.rate < 1:
            raise ValueError("a rate must be between 0 and 1")


@dataclass(frozen=True)
class Rates:
    """The built-in tables, or a calibration file."""

    detectors: Mapping[str, UnitRates] = field(default_factory=dict)
    verdicts: Mapping[str, VerdictTable] = field(default_factory=dict)
    """By the detector whose units make up a set, or `mixed`."""

    @classmethod
    def parse(cls, content: bytes, origin: str) -> "Rates":
        try:
            stored = json.loads(content)
            if stored["format"] != FORMAT:
                raise InktraceError(f"{origin} has format {stored['format']}; this version of inktrace reads {FORMAT}")
            detectors = {
                name: UnitRates(
                    entry["model"], {key: Tail(**tail) for key, tail in entry["tails"].items()}, float(entry["rate"])
                )
                for name, entry in stored["detectors"].items()
            }
            verdicts = {
                name: VerdictTable([SizeBin(int(entry["smallest"]), Tail(**entry["tail"])) for entry in table["bins"]])
                for name, table in stored["verdicts"].items()
            }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InktraceError(f"{origin} is damaged ({error}); delete it and calibrate again") from None
        return cls(detectors, verdicts)

    def to_json(self) -> str:
        text = json.dumps({"format": FORMAT, **asdict(self)}, separators=(", ", ": "))
        return text.replace("}, ", "},\n ") + "\n"


def stored_calibration(content: bytes | None) -> Rates:
    return Rates() if content is None else Rates.parse(content, CALIBRATION_FILE)
