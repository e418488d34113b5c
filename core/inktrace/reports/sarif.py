"""The report for code scanning: SARIF 2.1.0."""

import hashlib
import json
import re
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from inktrace.changes import is_message
from inktrace.findings import FileReport, Finding, Outcome, Report
from inktrace.reports.flags import ranked_flags
from inktrace.reports.wording import finding_sentence, printable, verdict_sentence

MAX_RESULTS = 25_000
"""GitHub rejects a run with more."""

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_RULES = {
    "code": "Code reads as AI-written",
    "editlens": "A paragraph reads as AI-written",
    "econ": "A window of a paper reads as AI-written",
    "hc3": "A message reads as AI-written",
}
_HELP = (
    "One flagged part is a hint, and a verdict needs two. The false-positive rate is the share of human work that is "
    "flagged. A flag is about the text, not its author, and is no proof."
)


def render(report: Report) -> str:
    flags = [(file, finding) for file, finding in ranked_flags(report) if not is_message(file)]
    seen: Counter[str] = Counter()
    results = []
    for file, finding in sorted(flags[:MAX_RESULTS], key=lambda pair: (pair[0].path, pair[1].start_line)):
        identity = _identity(file, finding)
        seen[identity] += 1
        level = "warning" if report.flagged or file.flagged else "note"
        results.append(_result(file, finding, level, f"{identity}:{seen[identity]}"))
    problems = [
        {"level": "error", "message": _message(file.reason or ""), "locations": [_location(file.path)]}
        for file in report.files
        if file.outcome is Outcome.ERROR
    ]
    rules = [
        {"id": name, "shortDescription": {"text": title}, "fullDescription": {"text": _HELP}, "help": {"text": _HELP}}
        for name, title in _RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "inktrace", "version": version("inktrace"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": report.outcome is not Outcome.ERROR, "toolExecutionNotifications": problems}
        ],
        "results": results,
        "properties": {
            "outcome": report.outcome,
            "verdict": verdict_sentence(report),
            "falsePositiveRate": report.rate,
            "resultsLeftOut": len(flags) - len(results),
            "notRead": dict(report.not_read),
        },
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(file: FileReport, finding: Finding, level: str, fingerprint: str) -> dict[str, Any]:
    unit = finding.unit
    place = f" (page {unit.page})" if unit.page else f" (cell {unit.cell})" if unit.cell else ""
    # Pages and cells have no lines in the file, and code scanning needs one.
    lines = (1, 1) if place else (unit.start_line, unit.end_line)
    return {
        "ruleId": finding.detector,
        "level": level,
        "message": _message(f"{unit.name}{place}: {finding_sentence(finding)}"),
        "locations": [_location(unit.path or file.path, {"startLine": lines[0], "endLine": lines[1]})],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"score": finding.score, "falsePositiveRate": finding.result.rate, "model": finding.result.model},
    }


def _identity(file: FileReport, finding: Finding) -> str:
    """Stays the same when lines are added above a unit, or its body is edited."""
    unit = finding.unit
    name = unit.text.split("\n")[0].strip() if unit.kind == "block" else unit.name
    return hashlib.sha256(ascii((unit.path or file.path, unit.kind, name)).encode()).hexdigest()[:16]


def _location(path: str, region: dict[str, int] | None = None) -> dict[str, Any]:
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(path, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **({"region": region} if region else {})}}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` as a link and `{0}` as a placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")}
