"""The report for programs."""

import json
from typing import Any

from inktrace.findings import FileReport, Finding, PaperReport, Report, Verdict

SCHEMA = 1


def render(report: Report) -> str:
    return json.dumps({**summary_fields(report), "files": [file_fields(file) for file in report.files]})


def summary_fields(report: Report) -> dict[str, Any]:
    return {"schema": SCHEMA, **_verdict_fields(report), "not_read": dict(report.not_read), "notes": list(report.notes)}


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
        "words_found": paper.words_found,
        "words_scored": paper.words_scored,
        "model": paper.model,
    }


def finding_fields(finding: Finding) -> dict[str, Any]:
    unit, score = finding.unit, finding.result
    optional = {"language": unit.language, "page": unit.page, "path": unit.path, "reason": score.reason}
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
