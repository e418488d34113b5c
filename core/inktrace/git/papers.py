"""The papers that a change touches, read whole from git's objects."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from inktrace.detectors.windows import body_of
from inktrace.errors import ReadError
from inktrace.findings import FileReport, Finding, Outcome
from inktrace.git.changes import Change
from inktrace.git.edits import Edit, size_limit, unread
from inktrace.git.repository import Blobs, Repository
from inktrace.git.written import written_paragraphs
from inktrace.readers.documents import read_units
from inktrace.readers.formats import INCLUDING, PAPER_FORMATS, format_of
from inktrace.readers.papers import Paper, papers_holding
from inktrace.units import Document, Unit

if TYPE_CHECKING:
    from inktrace.engine import Engine

_RUN = 5
"""Words in a row that show a window's text to have been in the paper before."""


@dataclass(frozen=True, slots=True)
class Touch:
    """A flagged window that differs from the paper as it was."""

    window: Finding
    new_share: float
    """The share of its words that the change wrote."""


@dataclass(frozen=True)
class ChangedPaper:
    report: FileReport
    files: frozenset[str]
    """The changed files that it accounts for."""
    touched: tuple[Touch, ...] = ()


def judge_papers(engine: "Engine", change: Change, edits: Mapping[str, Edit], blobs: Blobs) -> Iterator[ChangedPaper]:
    repository = change.repository
    changed = {path: edit for path, edit in edits.items() if edit.written}
    papers = [
        Paper(path)
        for path, edit in changed.items()
        if edit.form not in PAPER_FORMATS and engine.is_paper(edit.document, edit.form)
    ]
    tree = {file.path: file.after for file in change.files if file.after}
    if wanted := [path for path, edit in changed.items() if edit.form in PAPER_FORMATS]:
        tree = repository.tree(change.head) if change.head else repository.index()
        papers += papers_holding(wanted, tree, _reader(repository, tree, blobs))
    read = _reader(repository, tree, blobs)
    for paper in papers:
        sources = [path for path in (paper.root, *paper.parts) if path in changed]
        copies = [path for path in paper.copies if path in changed]
        files = frozenset((*sources, *copies))
        root = paper.root if sources else copies[0]  # a PDF that changed alone may be newer than its source
        try:
            yield ChangedPaper(*_judge(engine, change, root, changed, read, blobs, files))
        except Exception as error:
            yield ChangedPaper(unread(root, error), files)


def _judge(
    engine: "Engine",
    change: Change,
    root: str,
    edits: Mapping[str, Edit],
    read: Callable[[str], bytes],
    blobs: Blobs,
    files: frozenset[str],
) -> tuple[FileReport, frozenset[str], tuple[Touch, ...]]:
    if root in edits and edits[root].form not in INCLUDING:
        edit = edits[root]
        whole, written = list(edit.packed or read_units(edit.document, edit.form)), edit.units()
    else:
        whole = read_units(Document.in_project(root, read), format_of(root) or "")
        written = [
            unit
            for path, edit in edits.items()
            if path in files
            for unit in written_paragraphs(edit.text, [u for u in whole if (u.path or root) == path], set(edit.written))
        ]
    report = engine.judge(root, written, paper=whole)
    flagged = [window for window in report.paper.findings if window.flagged] if report.paper else []
    earlier = _earlier_prose(change, root, blobs) if flagged else ""
    runs = set(_runs(earlier.split()))
    touched = [Touch(window, _new_share(window.unit, runs)) for window in flagged if window.unit.text not in earlier]
    return report, files, tuple(touched)


def as_evidence(paper: ChangedPaper) -> FileReport:
    """The paper as it counts toward the change's verdict: mending a typo does not make its text the author's."""
    report = paper.report
    if not report.paper or not report.flagged or sum(touch.new_share > 0.5 for touch in paper.touched) >= 2:
        return report
    reason = "a paper is flagged, but not for text that this change wrote"
    result = replace(report.paper, outcome=Outcome.NOT_FLAGGED, reason=reason)
    return replace(report, outcome=result.outcome, reason=reason, paper=result)


def _reader(repository: Repository, tree: Mapping[str, str], blobs: Blobs) -> Callable[[str], bytes]:
    def read(path: str) -> bytes:
        if path not in tree:
            raise ReadError("no such file")
        if repository.sizes([tree[path]]).get(tree[path], 0) > size_limit(path):
            raise ReadError(f"over {size_limit(path) // 1_000_000} MB")
        return blobs.read(tree[path])

    return read


def _earlier_prose(change: Change, root: str, blobs: Blobs) -> str:
    """The paper's words before the change. A paper that is new under this name may be a deleted one, renamed."""
    form = format_of(root) or ""
    deleted = [file.path for file in change.files if not file.after and format_of(file.path) == form]
    words: list[str] = []
    for commit in filter(None, (change.base, *change.others)):
        tree = change.repository.tree(commit)
        read = _reader(change.repository, tree, blobs)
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
