"""Works out from the event which change to judge."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import msgspec

from inktrace.errors import InktraceError
from inktrace_action.github import GitHub, GitHubError
from inktrace_action.payloads import Event, PullRequest, User
from inktrace_action.runner import Runner

_QUEUED = re.compile(r"/pr-(\d+)-[0-9a-f]+$")


class NothingToJudgeError(Exception):
    """The event holds no change. The run is skipped, with this reason."""


@dataclass(frozen=True)
class Subject:
    head: str
    base_branch: str
    """Preferred to `base_commit`, which GitHub does not keep up to date. May be empty."""
    base_commit: str
    author: User
    pull: PullRequest | None = None
    is_pull: bool = False


def read_event(runner: Runner) -> Event:
    try:
        path = runner.env.get("GITHUB_EVENT_PATH")
        return msgspec.json.decode(Path(path).read_bytes(), type=Event) if path else Event()
    except (OSError, msgspec.DecodeError) as error:
        raise InktraceError(f"cannot read the event in GITHUB_EVENT_PATH: {error}") from None


def names_a_change(event: Event) -> bool:
    return any((event.pull_request, "pull_request" in event.issue, event.workflow_run, event.merge_group, event.after))


def find_subject(event: Event, number: int | None, github: GitHub, repository: str) -> Subject:
    pulls = f"/repos/{repository}/pulls"
    if number or "pull_request" in event.issue:
        return _of_pull(github.get(f"{pulls}/{number or event.issue['number']}", PullRequest))
    if pull := event.pull_request:
        pull = replace(pull, number=pull.number or event.number or 0)
        with suppress(GitHubError):  # a re-run gets the old event, from before a new push, answer or label
            pull = github.get(f"{pulls}/{pull.number}", PullRequest)
        return _of_pull(pull)
    if run := event.workflow_run:  # its own list of pull requests is empty for a fork
        owner = run.head_repository and run.head_repository.owner
        branch = quote(f"{owner.login if owner else ''}:{run.head_branch}", safe="")
        for pull in github.pages(f"{pulls}?head={branch}", PullRequest):
            if pull.head.sha == run.head_sha:
                return _of_pull(pull)
        raise NothingToJudgeError("no open pull request has this run's commit as its head")
    if group := event.merge_group:
        queued = _QUEUED.search(group.head_ref)
        pull = github.get(f"{pulls}/{queued.group(1)}", PullRequest) if queued else None
        return Subject(group.head_sha, "", group.base_sha, (pull and pull.user) or User(), pull)
    return _of_push(event, github, repository)


def _of_pull(pull: PullRequest) -> Subject:
    branch = pull.base.ref if pull.state == "open" else ""
    return Subject(pull.head.sha, branch, pull.base.sha, pull.user or User(), pull, is_pull=True)


def _of_push(event: Event, github: GitHub, repository: str) -> Subject:
    before, after = ("" if not (commit or "").strip("0") else commit or "" for commit in (event.before, event.after))
    if not after:
        raise NothingToJudgeError("the push deleted a branch")
    pull = None
    with suppress(GitHubError):  # a merged pull request gave its answer, or got its waiver, before it was merged
        pull = next(github.pages(f"/repos/{repository}/commits/{after}/pulls", PullRequest), None)
    # After a rebase, `before..after` holds other people's commits too.
    branch = event.repository.default_branch if event.forced or not before else ""
    return Subject(after, branch, before, (pull and pull.user) or event.sender or User(), pull)
