"""The third step: outputs, job summary, comment, labels and annotations."""

from http import HTTPStatus
from pathlib import Path

from inktrace.findings import Outcome
from inktrace_action.conversation import Conversation
from inktrace_action.github import GitHub, GitHubError
from inktrace_action.inputs import Inputs
from inktrace_action.job import Job, Result
from inktrace_action.runner import Runner


def publish(job: Job, result: Result, inputs: Inputs, runner: Runner, github: GitHub) -> int:
    """The exit status is the policy's. A report that cannot be delivered does not change it."""
    outputs = {
        "outcome": result.outcome,
        "flagged": str(result.outcome is Outcome.FLAGGED).lower(),
        "false-positive-rate": "" if result.rate is None else str(result.rate),
        "disclosure": result.disclosure or "",
        "flagged-parts": str(result.flagged_parts),
        "flagged-papers": str(result.flagged_papers),
        "passed": str(not result.status).lower(),
        "skipped": job.skipped,
        "sarif-file": _write_sarif(inputs.sarif_file, result, runner),
        "comment-url": "",
    }
    if inputs.quiet:
        runner.log("quiet: the result is in the step's outputs")
    else:
        _log(result, inputs, runner)
        runner.add_summary(result.summary)
        if job.pull and job.comments:
            conversation = Conversation(github, runner.repository, job.pull, inputs.comment_author)
            outputs["comment-url"] = _converse(conversation, result, inputs, runner)
    runner.set_outputs(outputs)
    return result.status


def _write_sarif(name: str, result: Result, runner: Runner) -> str:
    """A run without a result writes none: an empty file would close the alerts of the run before."""
    if not name or not result.sarif:
        return ""
    path = Path(runner.env.get("GITHUB_WORKSPACE") or Path.cwd(), name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # a checkout of the pull request could hold a link by this name
        path.write_text(result.sarif, encoding="utf-8")
    except OSError as error:
        runner.warn(f"could not write {name}: {error.strerror}")
        return ""
    return str(path)


def _log(result: Result, inputs: Inputs, runner: Runner) -> None:
    runner.log(result.headline)
    if result.status:
        runner.command("error", result.objection or result.failure, title="inktrace")
    elif result.failure:
        runner.warn(f"nothing was scored: {result.failure}")
    for annotation in result.annotations if inputs.annotations else ():
        lines = dict(zip(("line", "endLine"), annotation.lines or (), strict=False))
        runner.command("notice", annotation.message, title="inktrace", file=annotation.path, **lines)


def _converse(conversation: Conversation, result: Result, inputs: Inputs, runner: Runner) -> str:
    """The comment's address, if there is one."""
    if inputs.comment == "never" and not inputs.labels:
        return ""
    if conversation.is_outdated():
        runner.log("the pull request has a newer commit, so its comment and labels are left to that run")
        return ""
    comment = None
    try:
        if inputs.comment != "never":
            comment = conversation.put_comment(result.comment, result.notable or inputs.comment == "always")
    except GitHubError as error:
        _not_delivered("comment", error, runner)
    if comment and comment.user and not conversation.is_self(comment.user):
        runner.warn(f"set the input comment-author to {comment.user.login}, or each run will add a comment")
    try:
        if not result.failure:  # a failed run says nothing about the labels of the run before
            conversation.put_labels(inputs.labels, [result.outcome, result.disclosure or ""])
        elif label := inputs.labels.get(Outcome.ERROR):
            conversation.put_labels({Outcome.ERROR: label}, [Outcome.ERROR])
    except GitHubError as error:
        _not_delivered("labels", error, runner)
    return comment.html_url if comment else ""


def _not_delivered(what: str, error: GitHubError, runner: Runner) -> None:
    if error.status == HTTPStatus.FORBIDDEN and error.wait is None:  # the normal path for a fork's `pull_request` run
        runner.log(f"the token may not write the {what}; the report is in the job summary")
    else:
        runner.warn(f"could not write the {what} ({error}); the report is in the job summary")
