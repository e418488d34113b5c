"""The report for programs."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, TextIO

from inktrace.changes import ChangeReport
from inktrace.findings import FileReport, Finding, PaperReport, Report, Verdict
from inktrace.reports.results import Results

SCHEMA = 1


def render(report: Report) -> str:
    return json.dumps({**summary_fields(report), "files": [file_fields(file) for file in report.files]})


def write_object(results: Results, out: TextIO) -> None:
    """The files come first, so that none has to be kept until the verdict is known."""
    opening = before = '{"files": ['
    for file in results:
        out.write(before + json.dumps(file_fields(file)))
        before = ", "
    out.write(f"{opening if before == opening else ''}], {json.dumps(summary_fields(results.report))[1:]}\n")


def write_lines(results: Results, out: TextIO) -> None:
    """A line for each file, then one for the whole report. A run that was cut short lacks that last line."""
    for file in results:
        print(json.dumps({"type": "file", **file_fields(file)}), file=out, flush=True)
    print(json.dumps({"type": "summary", **summary_fields(results.report)}), file=out)


def write_papers(files: Iterable[FileReport], out: TextIO) -> None:
    for file in files:
        print(json.dumps({"schema": SCHEMA, **paper_fields(paper_of(file))}), file=out, flush=True)


def paper_of(file: FileReport) -> PaperReport:
    """A submission that could not be read still gets its row."""
    return file.paper or PaperReport(file.outcome, file.reason, path=file.path)


def summary_fields(report: Report) -> dict[str, Any]:
    fields = {
        "schema": SCHEMA,
        **_verdict_fields(report),
        "not_read": dict(report.not_read),
        "notes": list(report.notes),
    }
    if isinstance(report, ChangeReport):
        fields |= {
            "disclosure": report.disclosure and asdict(report.disclosure),
            "description": report.description and finding_fields(report.description),
            "touched_windows": {path: [window.name for window in windows] for path, windows in report.touched.items()},
            "new_markers": list(report.new_markers),
        }
    return fields


def file_fields(file: FileReport) -> dict[str, Any]:
    fields = {"path": file.path, **_verdict_fields(file), "units": [finding_fields(finding) for finding in file.units]}
    return fields | {"paper": paper_fields(file.paper)} if file.paper else fields


def paper_fields(paper: PaperReport) -> dict[str, Any]:
    return {
        "path": paper.path,
        **_verdict_fields(paper),
        "flagged": paper.flagged,
        "lr_k2": paper.lr_k2,
        "lr_threshold": paper.lr_threshold,
        "nn_k2": paper.nn_k2,
        "nn_threshold": paper.nn_threshold,
        "windows": paper.windows,
        "flagged_windows": sum(finding.flagged for finding in paper.findings),
        "words_found": paper.words_found,
        "words_scored": paper.words_scored,
        "model": paper.model,
        "ai_statement": paper.ai_statement,
        "notes": list(paper.notes),
    }


def finding_fields(finding: Finding) -> dict[str, Any]:
    unit, score = finding.unit, finding.result
    optional = {
        "language": unit.language,
        "page": unit.page,
        "cell": unit.cell,
        "path": unit.path,
        "nn_margin": score.nn_margin,
        "reason": score.reason,
    }
    return {
        "detector": finding.detector,
        "kind": unit.kind,
        "name": unit.name,
        "start_line": unit.start_line,
        "end_line": unit.end_line,
        "start_column": unit.start_column,
        "end_column": unit.end_column,
        "score": score.value,
        "outcome": score.outcome,
        "false_positive_rate": score.rate,
        "evidence": score.evidence,
        "model": score.model,
        "spans": [
            {"text": span.text, "line": min(unit.start_line + span.offset, unit.end_line), "weight": span.weight}
            for span in score.spans
        ],
        **{key: value for key, value in optional.items() if value is not None},
    }


def _verdict_fields(verdict: Verdict) -> dict[str, Any]:
    return {"outcome": verdict.outcome, "reason": verdict.reason, "false_positive_rate": verdict.rate}
