"""A file that is open in the editor, and what is known about it."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path

from inktrace.findings import Verdict
from inktrace_lsp.jobs import Analysis, Job, Mark, Paper, Place, skipped
from inktrace_lsp.lines import Lines
from inktrace_lsp.options import Options
from inktrace_lsp.places import Stamp


@dataclass
class Buffer:
    """A document's text, or one cell's."""

    uri: str
    language_id: str
    version: int
    lines: Lines


@dataclass(eq=False)
class OpenFile:
    uri: str
    buffers: dict[str, Buffer]
    """By URI. A notebook has one for each cell."""
    is_notebook: bool = False
    options: Options = field(default_factory=Options)
    place: Place | None = None
    watched: list[Path] = field(default_factory=list)
    stamp: Stamp = ()
    epoch: int = 0
    revision: int = 0
    """Rises whenever the answer may have changed. An answer for an older revision is dropped."""
    current: asyncio.Event = field(default_factory=asyncio.Event)
    """Set while `analysis` is that of the present text."""
    timer: asyncio.TimerHandle | None = None
    job: Job | None = None
    analysis: Analysis = field(default_factory=lambda: skipped("not scored yet"))
    paper: Paper | None = None
    """As last opened or saved. An edit moves every later window, so judging again would rescore them all."""
    paper_due: bool = True
    problems: set[str] = field(default_factory=set)
    """All those since the last save, so that one which comes and goes with the typing is shown once."""
    halted: bool = False
    """A model failed after a long wait. It is tried again on a save or a change of settings, not on each keystroke."""

    @property
    def verdict(self) -> Verdict:
        return self.paper.verdict if self.paper else self.analysis.verdict

    def marks_in(self, uri: str) -> list[Mark]:
        return [mark for mark in self.analysis.marks if mark.uri == uri]

    def accept(self, job: Job | None, analysis: Analysis) -> None:
        self.job, self.analysis = job, analysis
        self.problems.update(analysis.problems)
        if analysis.paper or not analysis.is_paper:
            self.paper = analysis.paper
        self.paper_due = self.paper is None
        self.current.set()

    def replace_text(self, buffer: Buffer, lines: Lines) -> None:
        if self.paper:
            windows = [
                window._replace(line=_moved(window.line, buffer.lines.all, lines.all))
                if window.uri == buffer.uri
                else window
                for window in self.paper.windows
            ]
            self.paper = self.paper._replace(windows=tuple(windows))
        buffer.lines = lines


def _moved(line: int, old: list[str], new: list[str]) -> int:
    """Where a line stands after one edit."""
    edited = next((number for number, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old))
    return min(line if line < edited else max(edited, line + len(new) - len(old)), len(new) - 1)
