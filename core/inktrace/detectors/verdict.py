"""The k=2 rule: a verdict needs two flagged units, and the cut rises with the number of units."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from inktrace.detectors.rates import VerdictTable
from inktrace.findings import NOT_MEASURED, FileReport, Finding, Outcome, PaperReport, Verdict


def family(detectors: set[str]) -> str:
    """The table that was measured on sets like this one."""
    return next(iter(detectors)) if detectors in ({"code"}, {"editlens"}, {"econ"}) else "mixed"


def members(family: str) -> set[str]:
    return {"code", "editlens", "hc3"} if family == "mixed" else {family}


@dataclass
class Tally:
    """All that the rule needs to know of any number of findings."""

    measured: int = 0
    detectors: set[str] = field(default_factory=set)
    strongest: list[float] = field(default_factory=list)
    """The two highest values of evidence among flagged units. Copies of one text share a value and count once."""
    unmeasured_flags: int = 0
    outcomes: dict[Outcome, str | None] = field(default_factory=dict)
    """Each outcome met, with its first reason."""
    papers: int = 0
    strongest_paper: PaperReport | None = None

    def add(self, findings: Iterable[Finding]) -> "Tally":
        for finding in findings:
            score = finding.result
            self.outcomes.setdefault(score.outcome, score.reason)
            if score.evidence is None:
                self.unmeasured_flags += score.flagged
                continue
            self.measured += 1
            self.detectors.add(finding.detector)
            if score.flagged:
                self.strongest = sorted({*self.strongest, score.evidence})[-2:]
        return self

    def add_file(self, file: FileReport) -> None:
        """A paper counts by its own verdict, not by its paragraphs."""
        if not file.paper:
            self.add(file.units)
        elif file.paper.lr_k2 is not None:
            self.papers += 1
            if not self.strongest_paper or _paper_rank(file.paper) < _paper_rank(self.strongest_paper):
                self.strongest_paper = file.paper
        self.outcomes.setdefault(file.outcome, file.reason)

    def verdict(self, tables: Mapping[str, VerdictTable], rate: float) -> Verdict:
        """Papers and the other units share `rate`, so that it holds for all of them together."""
        paper = self.strongest_paper
        if paper is None:
            return self._of_units(tables, rate, rate)
        paper_rate = min(paper.rate or 0, rate / 2) if self.measured > 1 else paper.rate or 0
        of_units = self._of_units(tables, rate, rate - paper_rate)
        stated = rate if self.measured > 1 else paper.rate
        if of_units.fails_check:
            return of_units
        if paper.flagged and (paper.chance is None or paper.chance <= paper_rate / self.papers):
            return Verdict(Outcome.FLAGGED, paper.reason, paper.rate and stated)
        if of_units.flagged:
            return of_units
        reason = "a paper is flagged, but not more strongly than chance allows here" if paper.flagged else paper.reason
        return Verdict(Outcome.NOT_FLAGGED, reason, stated)

    def _of_units(self, tables: Mapping[str, VerdictTable], stated: float, rate: float) -> Verdict:
        table = tables.get(family(self.detectors))
        supported = table is not None and self.measured > 1 and table.supports(stated, self.measured)
        if table and supported and len(self.strongest) == 2 and self.strongest[0] >= table.cut(rate, self.measured):
            return Verdict(Outcome.FLAGGED, None, stated)
        if self.unmeasured_flags >= 2:  # only a published model flags without a rate, at its card's threshold
            return Verdict(Outcome.FLAGGED, NOT_MEASURED)
        if supported:
            return Verdict(Outcome.NOT_FLAGGED, None, stated)
        if self.measured == 1:
            return Verdict(Outcome.NOT_FLAGGED, "a verdict needs two units")
        if Outcome.FLAGGED in self.outcomes or Outcome.NOT_FLAGGED in self.outcomes:
            return Verdict(Outcome.NOT_FLAGGED, NOT_MEASURED)
        for outcome in (Outcome.ERROR, Outcome.TOO_SHORT, Outcome.SKIPPED):
            if outcome in self.outcomes:
                return Verdict(outcome, self.outcomes[outcome])
        return Verdict(Outcome.SKIPPED, "nothing to score")


def _paper_rank(paper: PaperReport) -> tuple[bool, float]:
    return not paper.flagged, 1 if paper.chance is None else paper.chance
