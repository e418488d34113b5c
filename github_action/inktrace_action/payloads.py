"""The fields that the Action reads from GitHub's replies and events."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class User:
    login: str = ""
    type: str = "User"


@dataclass(frozen=True)
class Label:
    name: str


@dataclass(frozen=True)
class Branch:
    sha: str
    ref: str = ""


@dataclass(frozen=True)
class PullRequest:
    base: Branch
    head: Branch
    number: int = 0
    state: str = "open"
    body: str | None = None
    user: User | None = None
    author_association: str = ""
    draft: bool = False
    labels: tuple[Label, ...] = ()
    commits: int | None = None


@dataclass(frozen=True)
class Comment:
    id: int
    body: str | None = None
    user: User | None = None
    html_url: str = ""


@dataclass(frozen=True)
class IssueEvent:
    event: str = ""
    actor: User | None = None
    label: Label | None = None


@dataclass(frozen=True)
class Project:
    default_branch: str = ""
    owner: User | None = None


@dataclass(frozen=True)
class WorkflowRun:
    head_sha: str
    head_branch: str | None = None
    head_repository: Project | None = None


@dataclass(frozen=True)
class MergeGroup:
    base_sha: str
    head_sha: str
    head_ref: str = ""


@dataclass(frozen=True)
class Event:
    number: int | None = None
    pull_request: PullRequest | None = None
    issue: dict[str, Any] = field(default_factory=dict)
    workflow_run: WorkflowRun | None = None
    merge_group: MergeGroup | None = None
    before: str | None = None
    after: str | None = None
    forced: bool = False
    repository: Project = Project()
    sender: User | None = None
