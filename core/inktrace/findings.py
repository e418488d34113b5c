"""What the engine returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from inktrace.units import Unit

NOT_MEASURED = "rate not measured"


class Outcome(StrEnum):
    FLAGGED = "flagged"
    NOT_FLAGGED = "not_flagged"
    TOO_SHORT = "too_short"
    SKIPPED = "skipped"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Span:
    """A part of a unit, and how far it pushed the score up, in log-odds."""

    text: str
    offset: int
    """Lines below the unit's first."""
    weight: float


@dataclass(frozen=True, slots=True)
class Score:
    """One text's score. `value` runs from 0 to 1 and is not a probability; None if the text was not scored."""

    value: float | None
    outcome: Outcome
    reason: str | None = None
    rate: float | None = None
    """The share of human units that the cut flags. None where it has not been measured."""
    evidence: float | None = None
    """-log10 of the share of human units that score this high: 2 is one in a hundred."""
    model: str | None = None
    spans: tuple[Span, ...] = ()
    """What weighed most, for a flagged text."""
    nn_margin: float | None = None
    """The network's margin for a window, where the model has a network beside its regression."""
    margin: float | None = None
    """The model's own number, in log-odds. Cuts are set on it."""

    @property
    def flagged(self) -> bool:
        return self.outcome is Outcome.FLAGGED


@dataclass(frozen=True, slots=True)
class Finding:
    """A unit and its score."""

    detector: str
    unit: Unit
    result: Score

    @property
    def name(self) -> str:
        return self.unit.name

    @property
    def start_line(self) -> int:
        return self.unit.start_line

    @property
    def end_line(self) -> int:
        return self.unit.end_line

    @property
    def score(self) -> float | None:
        return self.result.value

    @property
    def outcome(self) -> Outcome:
        return self.result.outcome

    @property
    def flagged(self) -> bool:
        return self.result.flagged


@dataclass(frozen=True, slots=True)
class Verdict:
    """The k=2 rule's answer for a file, a paper or a whole report."""

    outcome: Outcome
    reason: str | None = None
    rate: float | None = None
    """The share of human work of this size that the rule flags, at most. None where it has not been measured."""

    @property
    def flagged(self) -> bool:
        return self.outcome is Outcome.FLAGGED

    @property
    def fails_check(self) -> bool:
        """A flag without a measured rate fails nothing."""
        return self.flagged and self.rate is not None


@dataclass(frozen=True, slots=True, kw_only=True)
class PaperReport(Verdict):
    path: str
    lr_k2: float | None = None
    """The second-highest window score of the regression."""
    lr_threshold: float | None = None
    nn_k2: float | None = None
    """The second-highest margin of the network. None where the model has no network."""
    nn_threshold: float | None = None
    chance: float | None = None
    """The share of human papers with evidence this strong."""
    findings: tuple[Finding, ...] = ()
    """One for each window."""
    words_found: int = 0
    words_scored: int = 0
    model: str | None = None
    ai_statement: str | None = None
    """What the paper itself says about its use of AI. It is not scored."""
    notes: tuple[str, ...] = ()
    """What could not be read, such as a missing `\\input` target."""

    @property
    def windows(self) -> int:
        return len(self.findings)


@dataclass(frozen=True, slots=True, kw_only=True)
class FileReport(Verdict):
    path: str
    units: tuple[Finding, ...] = ()
    paper: PaperReport | None = None
    """Set where the file is a paper. Its verdict is then the file's, and its windows are among `units`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Report(Verdict):
    files: tuple[FileReport, ...] = ()
    not_read: Mapping[str, int] = field(default_factory=dict)
    """Files that were passed over, counted by language or extension."""
    notes: tuple[str, ...] = ()

    def findings(self) -> Iterator[tuple[FileReport, Finding]]:
        return ((file, finding) for file in self.files for finding in file.units)
