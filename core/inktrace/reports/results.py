"""A report whose files arrive one at a time, and the counts that every format shows."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from inktrace.changes import ChangeReport, is_message
from inktrace.detectors.rates import strength
from inktrace.detectors.verdict import Tally
from inktrace.findings import NOT_MEASURED, FileReport, Finding, Outcome, Report
from inktrace.reports.phrases import expected
from inktrace.reports.wording import count, noun, percent

_TYPES = 12

Rank = tuple[bool, bool, int, float, float]


@dataclass
class Chance:
    """Flags among things that have a measured rate, beside the number that as many human ones would get."""

    judged: int = 0
    flagged: int = 0
    expected: float = 0
    rates: set[float] = field(default_factory=set)

    def add(self, flagged: bool, rate: float | None) -> None:
        if rate is not None:
            self.judged += 1
            self.flagged += flagged
            self.expected += rate
            self.rates.add(rate)

    def sentence(self, thing: str, among: int = 0) -> str:
        rates = " or ".join(map(percent, sorted(self.rates)))
        flags = f"{self.flagged:,} of {count(self.judged, 'judged ' * (self.judged < among) + thing)} flagged"
        return f"{flags}; {expected(self.expected)} expected by chance (false-positive rate {rates} a {thing})."


@dataclass
class Census:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    """Of files."""
    files: Chance = field(default_factory=Chance)
    parts: Chance = field(default_factory=Chance)
    scored: Counter[str] = field(default_factory=Counter)
    unmeasured: Counter[str] = field(default_factory=Counter)
    not_scored: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    models: set[str] = field(default_factory=set)

    def add(self, file: FileReport) -> None:
        if not is_message(file):
            self.outcomes[file.outcome] += 1
            self.files.add(file.flagged, file.rate)
        if file.outcome is Outcome.SKIPPED and not file.units:
            self.not_scored["file", file.reason] += 1
        if file.paper and file.reason == NOT_MEASURED:
            self.unmeasured["paper"] += 1
        for finding in file.units:
            score, kind = finding.result, finding.unit.kind
            if score.value is None:
                self.not_scored[kind, score.reason] += 1
                continue
            self.scored[kind] += 1
            if kind != "window":  # a window's rate is its paper's
                if score.rate is None:
                    self.unmeasured["part"] += 1
                self.parts.add(score.flagged, score.rate)
            if score.model:
                self.models.add(score.model)


class Results:
    """Iterate once for the files; `report` and `census` are then complete."""

    def __init__(self, files: Iterable[FileReport], summarise: Callable[[Tally], Report]) -> None:
        self._files, self._summarise = files, summarise
        self._tally = Tally()
        self.census = Census()

    @classmethod
    def of(cls, report: Report) -> "Results":
        return cls(report.files, lambda _: report)

    def __iter__(self) -> Iterator[FileReport]:
        for file in self._files:
            self._tally.add_file(file)
            self.census.add(file)
            yield file

    @cached_property
    def report(self) -> Report:
        """The verdict and what was not read. It need not hold the files."""
        return self._summarise(self._tally)

    def summary(self, papers: bool = False, brief: bool = False) -> list[str]:
        """What was scored, by what, and what was left out."""
        census, report = self.census, self.report
        scored = ", ".join(count(number, kind) for kind, number in census.scored.most_common()) or "nothing"
        lines = [f"Scored {scored} in {count(census.outcomes.total(), 'file')}."]
        if not papers and census.parts.judged:
            lines.append(census.parts.sentence("part"))
        if census.files.judged > 1 or (papers and census.files.judged):
            lines.append(census.files.sentence("paper" if papers else "file", census.outcomes.total()))
        if census.files.flagged and not papers and not report.flagged and not report.reason:
            lines.append("The flagged files are no stronger than chance allows among so many parts.")
        lines += [f"{NOT_MEASURED.capitalize()} for {count(n, kind)}." for kind, n in census.unmeasured.items()]
        if left := [f"{count(number, kind)} ({why})" for (kind, why), number in census.not_scored.most_common()]:
            lines.append(f"Not scored: {', '.join(left)}.")
        if errors := census.outcomes[Outcome.ERROR]:
            lines.append(f"Could not read {count(errors, 'file')}.")
        if report.not_read:
            lines.append(f"Files not read: {_not_read(report, _TYPES if brief else len(report.not_read))}.")
        if census.models:
            lines.append(f"Models: {', '.join(sorted(census.models))}.")
        if isinstance(report, ChangeReport):
            lines += _declared(report)
        return [*lines, *report.notes]


def _not_read(report: Report, most: int) -> str:
    """A document that was taken for a figure or a copy matters more than any number of images, so it comes first."""
    counts = sorted(report.not_read.items(), key=lambda entry: ("(" not in entry[0], entry[0].startswith(".")))
    rest = counts[most:] if len(counts) > most + 1 else []
    named = ", ".join(f"{kind} {number:,}" for kind, number in counts[: len(counts) - len(rest)])
    return f"{named}, and {sum(number for _, number in rest):,} of {len(rest):,} other types" if rest else named


def _declared(report: ChangeReport) -> Iterator[str]:
    if said := report.disclosure:
        source, quote = f", by {said.source}" * bool(said.source), f": “{said.quote}”" * bool(said.quote)
        yield f"Disclosure: {said.label}{source}{quote or '.'}"
    if report.new_markers:
        yield f"New `inktrace: ignore` markers: {', '.join(report.new_markers)}."


def judged_parts(file: FileReport) -> list[Finding]:
    """The scored units that the file's verdict rests on."""
    return [finding for finding in (file.paper.findings if file.paper else file.units) if finding.score is not None]


def flagged_share(file: FileReport) -> str:
    """For example: `3 of 12 functions`."""
    parts = judged_parts(file)
    kinds = {finding.unit.kind for finding in parts}
    kind = noun(parts[0]) if len(kinds) == 1 and kinds != {"block"} else "part"
    return f"{sum(finding.flagged for finding in parts):,} of {count(len(parts), kind)}"


def part_rank(finding: Finding) -> tuple[bool, float, float]:
    return finding.flagged, finding.result.evidence or 0, finding.score or 0


def file_rank(file: FileReport) -> Rank:
    """Sorts files by evidence: the verdict, then how rare the second-highest part is in human work of this size."""
    parts = judged_parts(file)
    rare = heapq.nlargest(2, (evidence for part in parts if (evidence := part.result.evidence) is not None))
    high = heapq.nlargest(2, (part.score or 0 for part in parts))
    hinted = not file.paper and any(part.flagged for part in parts)
    read = file.outcome is not Outcome.ERROR
    return (
        file.flagged,
        hinted,
        read + len(high),
        strength(rare[-1], len(parts)) if rare else -math.inf,
        min(high, default=0),
    )
