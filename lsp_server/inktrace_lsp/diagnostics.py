"""Diagnostics, code lenses and the status line."""

from pathlib import Path

from lsprotocol import types

from inktrace.findings import Outcome
from inktrace.reports.wording import count, verdict_sentence
from inktrace_lsp.jobs import Mark, Paper, Window
from inktrace_lsp.lines import Lines
from inktrace_lsp.open_file import Buffer, OpenFile

SOURCE = "inktrace"
# The page ships with the server, so it matches this version and opens offline.
HELP = Path(__file__).with_name("marks.md").as_uri()
_MARKED_CHARACTERS = 80


def diagnostics(file: OpenFile, buffer: Buffer) -> list[types.Diagnostic]:
    found = [
        _diagnostic(mark_range(mark, buffer.lines), mark.sentence, mark.detector, mark.flagged and file.verdict.flagged)
        for mark in file.marks_in(buffer.uri)
        if mark.flagged or file.options.show_all_scores
    ]
    if file.paper and file.paper.windows:
        found.insert(0, _paper_diagnostic(file.paper, buffer))
    if (line := file.analysis.error_line) is not None:
        place = _opening(buffer.lines, min(line, len(buffer.lines.all) - 1))
        found.append(types.Diagnostic(place, file.verdict.reason or "", types.DiagnosticSeverity.Error, source=SOURCE))
    return found


def lenses(file: OpenFile, buffer: Buffer) -> list[types.CodeLens]:
    titles = [
        (mark.line, f"inktrace {mark.score:.2f}" + (" · reads as AI-written" if mark.flagged else ""))
        for mark in file.marks_in(buffer.uri)
    ]
    if file.paper:
        titles.insert(0, (0, f"inktrace: paper {verdict_sentence(file.paper.verdict)}"))
    return [types.CodeLens(buffer.lines.range(line, 0, 0), types.Command(title, "")) for line, title in titles]


def status(file: OpenFile) -> dict[str, object]:
    marks = file.analysis.marks
    flagged = sum(mark.flagged for mark in marks)
    sentence = verdict_sentence(file.verdict)
    if marks and file.verdict.outcome is not Outcome.ERROR:
        sentence += f"; {flagged} of {count(len(marks), 'scored part')} marked"
    if marks and file.options.changes_since:
        sentence += f", in changes since {file.options.changes_since}"
    return {"uri": file.uri, "outcome": file.verdict.outcome.value, "marks": flagged, "message": sentence}


def mark_range(mark: Mark, lines: Lines) -> types.Range:
    return _opening(lines, mark.line, mark.start_column if mark.line == mark.start_line else 0)


def _opening(lines: Lines, line: int, column: int = 0) -> types.Range:
    """The line from `column` on, or its first words where a whole paragraph stands on it."""
    text = lines[line].rstrip()
    start = len(text) - len(text[column:].lstrip())
    limit = start + _MARKED_CHARACTERS
    space = text.rfind(" ", start, limit + 1)
    return lines.range(line, start, len(text) if len(text) <= limit else space if space > 0 else limit)


def _diagnostic(place: types.Range, message: str, detector: str, in_verdict: bool) -> types.Diagnostic:
    severity = types.DiagnosticSeverity.Information if in_verdict else types.DiagnosticSeverity.Hint
    return types.Diagnostic(place, message, severity, detector, types.CodeDescription(HELP), SOURCE)


def _paper_diagnostic(paper: Paper, buffer: Buffer) -> types.Diagnostic:
    first = next((number for number, line in enumerate(buffer.lines.all) if line.strip()), 0)
    message = f"paper {verdict_sentence(paper.verdict)}; {paper.detail}"
    diagnostic = _diagnostic(_opening(buffer.lines, first), message, "econ", paper.verdict.flagged)
    diagnostic.related_information = [
        types.DiagnosticRelatedInformation(_location(window, buffer), f"{window.name} (score {window.score:.2f})")
        for window in paper.windows
    ]
    return diagnostic


def _location(window: Window, buffer: Buffer) -> types.Location:
    if window.uri == buffer.uri:
        return types.Location(window.uri, _opening(buffer.lines, window.line))
    start = types.Position(window.line, 0)
    return types.Location(window.uri, types.Range(start, start))
