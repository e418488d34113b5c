"""Words the result of a run, and applies the policy to it."""

from dataclasses import replace

from inktrace.changes import ChangeReport, is_message
from inktrace.findings import Outcome
from inktrace.git.changes import Change
from inktrace.git.disclosure import Disclosure
from inktrace.policy import objection
from inktrace.reports import sarif
from inktrace.reports.flags import ranked_flags
from inktrace.reports.markdown import Context, disclosure_line, literal, render, words
from inktrace.reports.wording import finding_sentence, printable, verdict_sentence
from inktrace.settings import CALIBRATION_FILE, SETTINGS_FILE, Settings
from inktrace_action.job import Annotation, Job, Result

# GitHub's limits, less room for the comment's marker and the summary's remark about a refused comment.
COMMENT_BYTES = 65_536 - 100
SUMMARY_BYTES = 2**20 - 2000
MAX_ANNOTATIONS = 10
"""GitHub shows no more of one level from one step."""


def skipped(job: Job) -> Result:
    text = f"### inktrace: skipped\n\nThis change was not checked: {words(job.skipped)}.\n"
    return Result(Outcome.SKIPPED, f"skipped: {job.skipped}", text, text)


def failed(job: Job, cause: str, settings: Settings | None = None, disclosure: Disclosure | None = None) -> Result:
    """`require-disclosure` needs no score, so where the disclosure was read, that alone decides."""
    cause = printable(cause)[:500]
    objected = (settings and objection(settings, None, disclosure)) or ""
    undecided = job.policy == "block" or (job.policy == "require-disclosure" and not disclosure)
    lines = [f"**Verdict:** none, because inktrace failed: {literal(cause)}"]
    lines += [disclosure_line(disclosure)] if disclosure else []
    lines += _policy_lines(job, objected or "the check cannot pass without a result" * undecided)
    text = "### inktrace: error\n\n" + "".join(f"- {line}\n" for line in lines)
    status = 0 if job.waived_by else 1 if objected else 2 * undecided
    result = Result(Outcome.ERROR, f"error: {cause}", text, text, notable=status == 1, status=status, failure=cause)
    return replace(result, objection=objected, disclosure=disclosure.state if disclosure else None)


def judged(job: Job, settings: Settings, change: Change, report: ChangeReport) -> Result:
    objected = objection(settings, report, report.disclosure) or ""
    remarks = _policy_lines(job, objected)
    edited = [file.path for file in change.files if file.path in (SETTINGS_FILE, CALIBRATION_FILE, ".gitattributes")]
    if edited:
        remarks.append(f"This change edits {', '.join(map(literal, edited))}. The base branch's version was used.")
    command = f"git fetch origin {job.head} && inktrace scan --diff {job.base[:12]}..{job.head[:12]}"
    context = Context(job.repository_url, job.head, command, remarks)
    flags = ranked_flags(report)
    annotations = [
        Annotation(
            printable(f"{finding.name}: {finding_sentence(finding)}"),
            (finding.unit.path or file.path).encode(errors="replace").decode(),
            None if finding.unit.page or finding.unit.cell else (finding.start_line, finding.end_line),
        )
        for file, finding in flags
        if not is_message(file)
    ]
    status = int(bool(objected) and not job.waived_by)
    return Result(
        report.outcome,
        printable(verdict_sentence(report)),
        render(report, context, COMMENT_BYTES),
        render(report, context, SUMMARY_BYTES),
        notable=bool(status) or _is_notable(job, change, report),
        status=status,
        objection=objected,
        rate=report.rate,
        disclosure=report.disclosure.state if report.disclosure else None,
        flagged_parts=len(flags),
        flagged_papers=sum(file.flagged for file in report.files if file.paper),
        annotations=tuple(annotations[:MAX_ANNOTATIONS]),
        sarif=sarif.render(report),
    )


def _is_notable(job: Job, change: Change, report: ChangeReport) -> bool:
    """A hint alone is not: at one in a hundred functions, many a human pull request holds one."""
    has_paper = any(file.paper and file.paper.lr_k2 is not None for file in report.files)
    has_place = any(not is_message(file) for file, _ in ranked_flags(report))
    guides_reading = has_place and bool(report.disclosure and report.disclosure.declares_ai)
    escapes_block = job.policy == "block" and bool(report.new_markers or change.merged_in)
    return report.flagged or has_paper or guides_reading or escapes_block


def _policy_lines(job: Job, objected: str) -> list[str]:
    if job.policy == "advise":
        return []
    state = f"fails: {objected}" if objected else "passes"
    state = f"waived by the label {literal(job.waived_by)}" if objected and job.waived_by else state
    return [f"**Policy** `{job.policy}`: {state}"]
