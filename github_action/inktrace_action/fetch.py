"""The first step: finds the change and fetches it. It has the token, and opens none of the contributor's files."""

from dataclasses import replace
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.git.disclosure import is_agent
from inktrace.policy import stated_policy
from inktrace_action.base import read_base
from inktrace_action.clone import Clone, sources
from inktrace_action.github import GitHub
from inktrace_action.inputs import Inputs
from inktrace_action.job import Job, objects
from inktrace_action.runner import Runner
from inktrace_action.subject import NothingToJudgeError, Subject, find_subject, names_a_change, read_event


def fetch(folder: Path, inputs: Inputs, runner: Runner, github: GitHub) -> Job:
    """Raises only for a workflow that is set up wrongly. Any other failure is the job's `error`."""
    event = read_event(runner)
    if not runner.repository:
        raise InktraceError("GITHUB_REPOSITORY is not set; this command runs in a GitHub workflow")
    if not inputs.pull_request and not names_a_change(event):
        raise InktraceError("this event names no change; give a number in the input pull-request")
    job = Job(runner.repository_url, inputs.policy or "advise", trust=tuple(inputs.trust))
    try:
        subject = find_subject(event, inputs.pull_request, github, runner.repository)
        labels = {label.name.lower() for label in subject.pull.labels} if subject.pull else set()
        waiver = inputs.waiver_label if inputs.waiver_label.lower() in labels else ""
        job = replace(job, pull=subject.pull, comments=subject.is_pull, head=subject.head, waived_by=waiver)
        _skip_by_inputs(subject, inputs)
        clone = Clone(objects(folder), sources(runner, inputs.token))
        clone.create(subject.head)
        # The base comes first, so that the policy is known even if the change cannot be fetched.
        base = (subject.base_branch and clone.branch(subject.base_branch)) or _named_base(clone, subject)
        project = read_base(clone.repository, base)
        job = replace(job, policy=inputs.policy or stated_policy(project.settings_file or b""))
        settings = project.settings(folder)
        job = replace(job, policy=inputs.policy or settings.policy)
        if inputs.skip_bots and subject.author.type == "Bot" and not is_agent(settings, f"{subject.author.login} <>"):
            raise NothingToJudgeError("its author is a bot")
        clone.connect(base, subject.head, subject.pull.commits if subject.is_pull and subject.pull else None)
        if base != subject.base_commit and clone.repository.merge_base(base, subject.head) == subject.head:
            base = _named_base(clone, subject)  # the branch holds the change by now
            clone.connect(base, subject.head, None)
        return replace(job, base=base)
    except NothingToJudgeError as reason:
        return replace(job, skipped=str(reason))
    except Exception as error:  # the policy decides whether a failure fails the check
        return replace(job, error=runner.without_token(str(error) or type(error).__name__))


def _named_base(clone: Clone, subject: Subject) -> str:
    if not subject.base_commit:
        raise NothingToJudgeError("the push has no earlier state to compare with")
    return clone.commit(subject.base_commit)


def _skip_by_inputs(subject: Subject, inputs: Inputs) -> None:
    if subject.author.login.lower() in inputs.skip_authors:
        raise NothingToJudgeError("its author is listed in skip-authors")
    if subject.pull and subject.pull.author_association.lower() in inputs.skip_associations:
        raise NothingToJudgeError(
            f"skip-associations lists {subject.pull.author_association.lower().replace('_', ' ')}"
        )
    if subject.is_pull and subject.pull and subject.pull.draft and inputs.skip_drafts:
        raise NothingToJudgeError("it is a draft")
