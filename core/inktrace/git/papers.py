"""The papers that a change touches, read whole from git's objects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from inktrace.detectors.windows import LEAST_WORDS, body_of
from inktrace.errors import ReadError
from inktrace.findings import FileReport, Finding, Outcome
from inktrace.git.changes import Change
from inktrace.git.edits import Edit, unread
from inktrace.git.repository import Blobs
from inktrace.readers.documents import read_units
from inktrace.readers.formats import PAPER_SOURCES, format_of
from inktrace.readers.papers import Paper, Read, papers_holding
from inktrace.units import Document, Unit

if TYPE_CHECKING:
    from inktrace.engine import Engine

_RUN = 5
"""Words in a row that show a window's text to have been in the paper before."""


@dataclass(frozen=True)
class ChangedPaper:
    report: FileReport
    files: frozenset[str]
    """The changed files that it accounts for."""
    touched: tuple[Finding, ...] = ()
    """The flagged windows that differ from the paper as it was."""
    flag_is_new: bool = False
    """The change wrote most of two flagged windows, which is what a verdict takes."""

    def as_evidence(self) -> FileReport:
        """The paper as it counts toward the change's verdict: mending a typo does not make its text the author's."""
        if not self.report.paper or not self.report.flagged or self.flag_is_new:
            return self.report
        reason = "a paper is flagged, but not for text that this change wrote"
        paper = replace(self.report.paper, outcome=Outcome.NOT_FLAGGED, reason=reason)
        return replace(self.report, outcome=paper.outcome, reason=reason, paper=paper)


def may_be_in_paper(path: str, edit: Edit) -> bool:
    """Quarto's included Markdown starts with `_`; trying all Markdown would list the tree for every docs edit."""
    return edit.reworded and (edit.form in PAPER_SOURCES or (edit.form == "markdown" and "/_" in f"/{path}"))


def judge_papers(engine: "Engine", change: Change, edits: Mapping[str, Edit], blobs: Blobs) -> Iterator[ChangedPaper]:
    changed = {path: edit for path, edit in edits.items() if edit.reworded}
    tree = {file.path: file.after for file in change.files if file.after}
    if wanted := [path for path, edit in changed.items() if may_be_in_paper(path, edit)]:
        tree = change.repository.tree(change.head) if change.head else change.repository.index()
    read = _reader(tree, blobs)
    papers = papers_holding(wanted, tree, read)
    held = {path for paper in papers for path in (paper.root, *paper.parts, *paper.copies)}
    named = [path for path, edit in changed.items() if path not in held and engine.is_paper(edit.document, edit.form)]
    for paper in (*papers, *map(Paper, named)):
        sources = [path for path in (paper.root, *paper.parts) if path in changed]
        copies = [path for path in paper.copies if path in changed]
        root = paper.root if sources else copies[0]  # a PDF that changed alone may be newer than its source
        try:
            yield _judge(engine, change, root, {path: changed[path] for path in (*sources, *copies)}, read, blobs)
        except Exception as error:
            yield ChangedPaper(unread(root, error), frozenset((*sources, *copies)))


def _judge(
    engine: "Engine", change: Change, root: str, edits: Mapping[str, Edit], read: Read, blobs: Blobs
) -> ChangedPaper:
    if root in edits and (packed := edits[root].packed) is not None:
        whole, written = list(packed), edits[root].units()
    else:
        from inktrace.git.written import written_paragraphs

        whole, written = engine.read(Document.in_project(root, read), format_of(root) or ""), []
        for path, edit in edits.items():
            own = [unit for unit in whole if (unit.path or root) == path]
            written += written_paragraphs(edit.text, own, set(edit.written))
    report = engine.judge(root, written, paper=whole)
    flagged = [window for window in report.paper.findings if window.flagged] if report.paper and report.flagged else []
    earlier = _earlier_prose(change, root, blobs) if flagged else ""
    touched = [window for window in flagged if window.unit.text not in earlier]
    runs = set(_runs(earlier.split()))
    mostly_new = sum(_new_share(window.unit, runs) > 0.5 for window in touched)
    # Text that is new to the paper may still have been moved here from another file.
    wrote_enough = sum(len(unit.text.split()) for unit in written) >= LEAST_WORDS
    return ChangedPaper(report, frozenset(edits), tuple(touched), mostly_new >= 2 and wrote_enough)


def _reader(tree: Mapping[str, str], blobs: Blobs) -> Read:
    def read(path: str) -> bytes:
        if path not in tree:
            raise ReadError("no such file")
        return blobs.read(tree[path])

    return read


def _earlier_prose(change: Change, root: str, blobs: Blobs) -> str:
    """The paper's words before the change. A paper that is new under this name may be a deleted one, renamed."""
    form = format_of(root) or ""
    deleted = [file.path for file in change.files if not file.after and format_of(file.path) == form]
    words: list[str] = []
    for commit in filter(None, (change.base, *change.others)):
        tree = change.repository.tree(commit)
        read = _reader(tree, blobs)
        for path in [root] if root in tree else deleted:
            with suppress(ReadError):
                body = body_of(read_units(Document.in_project(path, read), form))
                words += [word for unit in body for word in unit.text.split()]
    return " ".join(words)


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(_RUN)), strict=False)


def _new_share(window: Unit, earlier: set[tuple[str, ...]]) -> float:
    runs = list(_runs(window.text.split()))
    return sum(run not in earlier for run in runs) / max(len(runs), 1)
