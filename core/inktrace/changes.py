"""Scores what a git change wrote, and joins it to what its authors declared."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING

from inktrace.detectors import code, editlens, hc3
from inktrace.findings import FileReport, Finding, Outcome, Report
from inktrace.git.changes import Change
from inktrace.git.descriptions import Description
from inktrace.git.disclosure import Disclosure, is_agent, read_disclosure
from inktrace.git.earlier import without_earlier_text
from inktrace.git.edits import NOT_WRITTEN, Edit, Edits, read_edits, unread
from inktrace.git.papers import ChangedPaper, judge_papers, may_be_in_paper
from inktrace.git.repository import Blobs, Commit
from inktrace.languages import LANGUAGES
from inktrace.readers.markers import marker_lines
from inktrace.readers.paragraphs import opening_words
from inktrace.reports.wording import count
from inktrace.settings import Settings
from inktrace.units import Unit

if TYPE_CHECKING:
    from inktrace.engine import Engine

_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeReport(Report):
    """Among `files`, each commit message has an entry whose path is `commit` and the start of its id."""

    disclosure: Disclosure | None = None
    """None for a staged change, which has no message yet."""
    description: Finding | None = None
    """The pull request's description. It counts toward no verdict."""
    touched: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    """For each paper, the flagged windows that the change touched."""
    new_markers: tuple[str, ...] = ()
    """`path:line` of each `inktrace: ignore` marker that the change adds."""


def scan_change(engine: "Engine", change: Change, description: Description | None = None) -> ChangeReport:
    """One verdict from the code, prose and commit messages that the change wrote."""
    with change.repository.blobs() as blobs:
        return judge_edits(engine, change, read_edits(change, engine.settings, blobs), blobs, description)


def is_message(file: FileReport) -> bool:
    """Whether a report's entry is a commit message rather than a file."""
    return any(finding.unit.kind == "commit" for finding in file.units)


def needs_engine(change: Change, edits: Edits, settings: Settings) -> bool:
    """Whether anything in the change could be long enough to score."""
    return any(len(_WORD.findall(commit.message)) >= hc3.LEAST_WORDS for commit in change.commits) or any(
        _long_enough(edit) or may_be_in_paper(path, edit) or settings.names_paper(path)
        for path, edit in edits.files.items()
    )


def judge_edits(
    engine: "Engine", change: Change, edits: Edits, blobs: Blobs, description: Description | None = None
) -> ChangeReport:
    reports, papers = _judge_files(engine, change, edits.files, blobs)
    flagged: dict[str, list[Finding]] = {}
    for file in reports.values():
        for finding in file.units:
            if finding.flagged and (path := finding.unit.path or file.path) in edits.files:
                flagged.setdefault(path, []).append(finding)
    if narrowed := without_earlier_text(change, edits.files, flagged, blobs):
        reports, papers = _judge_files(engine, change, edits.files | narrowed, blobs)
    evidence = {paper.report.path: paper.as_evidence() for paper in papers}
    touched = {paper.report.path: paper.touched for paper in papers if paper.report.flagged}
    others = [*sorted(edits.left_out, key=lambda file: file.path), *_judge_messages(engine, change.commits)]
    report = engine.report([*(reports | evidence).values(), *others], edits.not_read)
    notes = [*report.notes, *(_paper_note(reports[path], found) for path, found in touched.items())]
    if change.merged_in:
        notes.append(f"Not scored: {count(change.merged_in, 'commit')} merged in from other branches")
    report = replace(report, files=(*reports.values(), *others), notes=tuple(notes))
    return ChangeReport(
        **{entry.name: getattr(report, entry.name) for entry in fields(report)},
        disclosure=read_disclosure(engine.settings, change.commits, description) if change.head else None,
        description=_judge_description(engine, description) if description else None,
        touched=touched,
        new_markers=tuple(
            f"{path}:{line}"
            for path, edit in edits.files.items()
            for line in marker_lines(edit.text)
            if line in edit.written
        ),
    )


def _judge_files(
    engine: "Engine", change: Change, edits: Mapping[str, Edit], blobs: Blobs
) -> tuple[dict[str, FileReport], list[ChangedPaper]]:
    papers = list(judge_papers(engine, change, edits, blobs))
    in_papers = {path for paper in papers for path in paper.files}
    reports = {path: _judge_file(engine, path, edit) for path, edit in edits.items() if path not in in_papers}
    reports |= {paper.report.path: paper.report for paper in papers}
    return dict(sorted(reports.items())), papers


def _judge_file(engine: "Engine", path: str, edit: Edit) -> FileReport:
    if not edit.written:
        return FileReport(Outcome.SKIPPED, NOT_WRITTEN, path=path)
    try:
        units = edit.units() if _long_enough(edit) else []
    except Exception as error:
        return unread(path, error)
    return engine.judge(path, units) if units else FileReport(Outcome.TOO_SHORT, "too little new text", path=path)


def _long_enough(edit: Edit) -> bool:
    """Most edits are too small to hold a unit that is scored, and parsing is most of their cost."""
    lines = edit.text.split("\n")
    words = sum(len(_WORD.findall(lines[number - 1])) for number in edit.written)
    return 2 * words >= (code.LEAST_WORDS if edit.form in LANGUAGES or edit.packed else editlens.LEAST_WORDS)


def _judge_messages(engine: "Engine", commits: Sequence[Commit]) -> list[FileReport]:
    if not engine.settings.runs("hc3"):
        return []
    reports = []
    for commit in reversed(commits):
        text = commit.message.rstrip()
        from_template = "[bot]" in commit.author and not is_agent(engine.settings, commit.author)
        if commit.has_own_message and not from_template and len(_WORD.findall(text)) >= hc3.LEAST_WORDS:
            unit = Unit("commit", opening_words(text.partition("\n")[0]), text, 1, text.count("\n") + 1)
            reports.append(engine.judge(f"commit {commit.id[:12]}", [unit]))
    return reports


def _judge_description(engine: "Engine", description: Description) -> Finding | None:
    text = description.own_text()
    units = engine.judge("description", [Unit("description", "description", text, 1, text.count("\n") + 1)]).units
    return units[0] if units else None


def _paper_note(paper: FileReport, touched: Sequence[Finding]) -> str:
    flagged = sum(finding.flagged for finding in paper.units if finding.unit.kind == "window")
    names = f" ({', '.join(window.name for window in touched)})" if touched else ""
    return f"{paper.path}: this change touched {len(touched) or 'none'} of {count(flagged, 'flagged window')}{names}"
