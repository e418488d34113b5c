"""What passes between the server and its worker. Tuples of plain values, which are the quickest to send.

Lines and columns count from 0 here, columns in code points.
"""

from pathlib import Path
from typing import NamedTuple

from inktrace.findings import Outcome, Span, Verdict


class Place(NamedTuple):
    """Where a file stands. An unsaved buffer has no `path`, and outside any workspace no `root` either."""

    name: str
    path: Path | None
    root: Path | None


class Part(NamedTuple):
    """A whole buffer, or one cell of a notebook."""

    uri: str
    text: str
    language_id: str


class Job(NamedTuple):
    place: Place
    parts: tuple[Part, ...]
    is_notebook: bool
    judge_paper: bool
    since: str
    """A git ref, for only the changes since it; empty for everything."""
    trusted: bool
    epoch: int
    """Rises on open, on save and when a watched file changes. The worker reads the disk and git once in each."""


class Explain(NamedTuple):
    """Asks for the spans of a job's unit that was not flagged."""

    job: Job
    number: int


class Mark(NamedTuple):
    """A scored unit."""

    uri: str
    form: str
    detector: str
    noun: str
    line: int
    """The one line that is marked: a function's name, or a paragraph's opening."""
    start_line: int
    start_column: int
    end_line: int
    score: float
    flagged: bool
    sentence: str
    rate: float | None
    evidence: float | None
    model: str
    spans: tuple[Span, ...]


class Window(NamedTuple):
    uri: str
    line: int
    name: str
    score: float


class Paper(NamedTuple):
    verdict: Verdict
    detail: str
    windows: tuple[Window, ...]
    """The two that scored highest."""


class Analysis(NamedTuple):
    verdict: Verdict
    marks: tuple[Mark, ...] = ()
    is_paper: bool = False
    paper: Paper | None = None
    """Only where the job asked for it."""
    problems: tuple[str, ...] = ()
    """What the user must be told, as opposed to a buffer that does not parse yet."""
    error_line: int | None = None
    """Where a settings file breaks its schema."""


def skipped(reason: str) -> Analysis:
    return Analysis(Verdict(Outcome.SKIPPED, reason))


def failed(cause: str) -> Analysis:
    return Analysis(Verdict(Outcome.ERROR, cause), problems=(cause,))
