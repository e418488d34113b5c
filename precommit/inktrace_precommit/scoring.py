"""Scores a change or whole files, prints the result, and returns the policy's objection if it has one."""

import os
from collections import Counter

from inktrace.changes import is_message, judge_edits, needs_engine
from inktrace.files import find_files
from inktrace.findings import Outcome, Report
from inktrace.git.changes import Change
from inktrace.git.disclosure import needs_answer, read_disclosure
from inktrace.git.edits import read_edits
from inktrace.policy import objection
from inktrace.readers.formats import file_type
from inktrace.reports.flags import ranked_flags, totals
from inktrace.reports.phrases import place
from inktrace.reports.wording import finding_sentence, printable, verdict_sentence
from inktrace.settings import Settings
from inktrace_precommit.output import say, say_result

_SHOWN = 5


def check_change(change: Change, settings: Settings) -> str | None:
    disclosure = read_disclosure(settings, change.commits) if any(map(needs_answer, change.commits)) else None
    with change.repository.blobs() as blobs:
        edits = read_edits(change, settings, blobs)
        report = Report(Outcome.SKIPPED, files=tuple(edits.left_out), not_read=edits.not_read)
        if needs_engine(change, edits, settings):
            from inktrace.engine import Engine

            report = judge_edits(Engine(settings), change, edits, blobs)
    objected = objection(settings, report, disclosure)
    command = _command(change, committed="GIT_INDEX_FILE" in os.environ and not objected)
    _print_report(report, command, f"disclosure: {disclosure.label}" if disclosure else "")
    return objected


def check_whole_files(names: set[str], settings: Settings) -> str | None:
    from inktrace.batch import scan_targets
    from inktrace.engine import Engine

    # A folder's listing leaves out vendored files and the parts of a paper, which named files would bring in.
    listed = find_files([os.path.relpath(settings.root)], settings).targets
    targets = [target for target in listed if target.project_path in names]
    not_read = Counter(map(file_type, names.difference(target.project_path for target in targets)))
    engine = Engine(settings)
    report = engine.report(scan_targets(engine, targets, texts=False), not_read)
    _print_report(report, "inktrace scan")
    return objection(settings, report, None)


def _command(change: Change, committed: bool) -> str:
    """Shows the change once the hook has ended, when a commit that went through is no longer staged."""
    if not change.head and not committed:
        return "inktrace scan --staged"
    return (
        f"inktrace scan --diff {change.base[:12]}..{(change.head or 'HEAD')[:12]}" if change.base else "inktrace scan"
    )


def _print_report(report: Report, command: str, remark: str = "") -> None:
    """`command` shows the whole report."""
    for file in report.files:
        if file.outcome is Outcome.ERROR:
            say(f"{file.path}: {file.reason}")
    scored = totals(report)
    say_result(scored and f"{verdict_sentence(report)}; scored {scored}", report.not_read, remark)
    for file in report.files:
        if file.paper and file.flagged:
            say(f"{file.path}: {verdict_sentence(file)}")
    for note in report.notes:
        say(note)
    if report.flagged:
        flags = ranked_flags(report)
        for file, finding in flags[:_SHOWN]:
            path = finding.unit.path or file.path
            where = place(finding, path)
            where = path if is_message(file) else where if where.startswith(path) else f"{path}, {where}"
            print(printable(f"  {where}  {finding.name}: {finding_sentence(finding)}"))
        print(f"  {f'and {len(flags) - _SHOWN:,} more. ' * (len(flags) > _SHOWN)}Details: {command}")
