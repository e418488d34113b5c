"""What the hooks print: one line when all is well."""

from inktrace.changes import is_message
from inktrace.findings import Outcome, Report
from inktrace.reports.flags import ranked_flags, totals
from inktrace.reports.phrases import place
from inktrace.reports.wording import count, finding_sentence, printable, verdict_sentence

_SHOWN = 5


def say(line: str) -> None:
    print(f"inktrace: {printable(line)}")


def print_report(report: Report, command: str, remark: str = "") -> None:
    """`command` shows the whole report."""
    for file in report.files:
        if file.outcome is Outcome.ERROR:
            say(f"{file.path}: {file.reason}")
    scored = totals(report)
    parts = [f"{verdict_sentence(report)}; scored {scored}" if scored else "nothing to score", remark]
    if report.not_read:
        parts.append(
            f"{count(sum(report.not_read.values()), 'file')} not read ({', '.join(list(report.not_read)[:_SHOWN])})"
        )
    say("; ".join(filter(None, parts)))
    for note in report.notes:
        say(note)
    for file in report.files:
        if file.paper and file.flagged:
            say(f"{file.path}: {verdict_sentence(file)}")
    if report.flagged:
        flags = ranked_flags(report)
        for file, finding in flags[:_SHOWN]:
            path = finding.unit.path or file.path
            where = place(finding, path)
            where = path if is_message(file) else where if where.startswith(path) else f"{path}, {where}"
            print(printable(f"  {where}  {finding.name}: {finding_sentence(finding)}"))
        print(f"  {f'and {len(flags) - _SHOWN:,} more. ' * (len(flags) > _SHOWN)}Details: {command}")
