"""What the short reports show of a change: its strongest flags, and how much was scored."""

from collections import Counter

from inktrace.changes import ChangeReport
from inktrace.findings import FileReport, Finding, Report
from inktrace.reports.wording import count, noun


def ranked_flags(report: Report) -> list[tuple[FileReport, Finding]]:
    """Flagged units, strongest first, then commit messages. Of a changed paper, only the windows that were touched."""
    touched = report.touched if isinstance(report, ChangeReport) else None

    def shown(file: FileReport, finding: Finding) -> bool:
        return touched is None or finding.unit.kind != "window" or finding in touched.get(file.path, ())

    flags = [(file, finding) for file, finding in report.findings() if finding.flagged and shown(file, finding)]
    return sorted(flags, key=lambda pair: _rank(pair[1]))


def _rank(finding: Finding) -> tuple[bool, float, float]:
    return finding.unit.kind == "commit", -(finding.result.evidence or 0), -(finding.score or 0)


def counted_noun(finding: Finding) -> str:
    """A noun that takes a plain plural."""
    return "code block" if finding.unit.kind == "block" else noun(finding)


def totals(report: Report) -> str:
    """For example: `3 functions, 1 paragraph`. Empty where nothing was scored."""
    scored = Counter(counted_noun(finding) for _, finding in report.findings() if finding.score is not None)
    return ", ".join(count(number, kind) for kind, number in scored.most_common())
