"""The report for a person at a terminal."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from inktrace.findings import FileReport, Finding, Outcome, PaperReport, Report
from inktrace.reports.wording import count, finding_sentence, noun, printable, rate_phrase, verdict_sentence

_STYLES = {Outcome.FLAGGED: "bold yellow", Outcome.NOT_FLAGGED: "green", Outcome.ERROR: "red"}


def print_report(report: Report, console: Console, every_unit: bool = False) -> None:
    for file in report.files:
        shown = [finding for finding in file.units if finding.flagged or every_unit]
        if shown or file.paper or file.outcome is Outcome.ERROR or len(report.files) == 1:
            _print_file(file, shown, console)
    scored = Counter(noun(finding) for _, finding in report.findings() if finding.score is not None)
    totals = ", ".join(count(number, kind) for kind, number in scored.items()) or "nothing"
    lines = [f"Scored {totals} in {count(len(report.files), 'file')}."]
    if left_out := _left_out(report):
        lines.append(f"Not scored: {left_out}.")
    if report.not_read:
        lines.append(f"Files not read: {', '.join(f'{kind} {number:,}' for kind, number in report.not_read.items())}.")
    if models := sorted({finding.result.model for _, finding in report.findings() if finding.result.model}):
        lines.append(f"Models: {', '.join(models)}.")
    for line in (*lines, *report.notes):
        _print(console, line, "dim")
    _print(console, f"Verdict: {verdict_sentence(report)}", _STYLES.get(report.outcome, ""))


def print_papers(papers: Sequence[PaperReport], console: Console) -> None:
    table = Table("Paper", "Outcome", "lr_k2", "Threshold", "Windows", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for paper in papers:
        outcome = paper.outcome.replace("_", " ") + f": {paper.reason}" * bool(paper.reason)
        values = ["" if value is None else f"{value:.3f}" for value in (paper.lr_k2, paper.lr_threshold)]
        table.add_row(
            Text(printable(paper.path)),
            Text(printable(outcome), _STYLES.get(paper.outcome, "")),
            *values,
            str(paper.windows),
        )
    console.print(table)
    for model, rate in sorted({(paper.model, paper.rate) for paper in papers if paper.rate}):
        _print(console, f"{model}, {rate_phrase(rate)} a paper.", "dim")


def _print_file(file: FileReport, shown: Sequence[Finding], console: Console) -> None:
    hint_only = shown and file.outcome is Outcome.NOT_FLAGGED and any(finding.flagged for finding in shown)
    verdict = verdict_sentence(file) + "; single parts are only hints" * bool(hint_only)
    _print(console, f"{file.path}: {verdict}", _STYLES.get(file.outcome, ""))
    for finding in shown:
        unit = finding.unit
        place = f"page {unit.page}" if unit.page else f"{unit.path or file.path}:{unit.start_line}"
        _print(console, f"  {place}  {unit.name}: {finding_sentence(finding)}", "")
        for span in finding.result.spans[:1]:
            _print(console, f"      weighs most: {span.text}", "dim")


def _left_out(report: Report) -> str:
    reasons = Counter(
        f"{finding.detector}: {finding.result.reason}" for _, finding in report.findings() if finding.score is None
    )
    reasons.update(
        f"file: {file.reason}" for file in report.files if file.outcome is Outcome.SKIPPED and not file.units
    )
    return ", ".join(f"{number:,} ({reason})" for reason, number in reasons.most_common())


def _print(console: Console, line: str, style: str) -> None:
    console.print(Text(printable(line), style), soft_wrap=True)
