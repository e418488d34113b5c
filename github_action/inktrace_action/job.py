"""What the three steps hand to each other, as files in one folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from inktrace.errors import InktraceError
from inktrace.findings import Outcome
from inktrace.git.disclosure import State
from inktrace.git.repository import Repository
from inktrace_action.payloads import PullRequest


@dataclass(frozen=True)
class Job:
    """What the fetch step found."""

    repository_url: str
    policy: str = "advise"
    pull: PullRequest | None = None
    comments: bool = False
    """False for a push and a merge queue, which only borrow their pull request's description and labels."""
    base: str = ""
    """The commit whose settings apply, and that `head` is compared with."""
    head: str = ""
    waived_by: str = ""
    trust: tuple[str, ...] = ()
    skipped: str = ""
    error: str = ""


@dataclass(frozen=True)
class Annotation:
    message: str
    path: str
    lines: tuple[int, int] | None


@dataclass(frozen=True)
class Result:
    """What the scan step found. It is plain text and numbers, so that the step with the token parses nothing else."""

    outcome: Outcome
    headline: str
    comment: str
    summary: str
    notable: bool = False
    """Worth a new comment."""
    status: int = 0
    """The exit status that the policy asks for."""
    objection: str = ""
    failure: str = ""
    rate: float | None = None
    disclosure: State | None = None
    flagged_parts: int = 0
    flagged_papers: int = 0
    annotations: tuple[Annotation, ...] = ()
    sarif: str = ""


T = TypeVar("T", Job, Result)


def objects(folder: Path) -> Repository:
    """The fetched commits. The repository is bare, so no file of the pull request is ever written to disk."""
    return Repository(folder / "objects.git", ("--git-dir=.",))


def save(folder: Path, value: Job | Result) -> None:
    _path(folder, type(value)).write_bytes(msgspec.json.encode(value))


def load(folder: Path, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(_path(folder, shape).read_bytes(), type=shape)
    except (OSError, msgspec.DecodeError) as error:
        raise InktraceError(f"the step before left no {shape.__name__.lower()}: {error}") from None


def _path(folder: Path, shape: type) -> Path:
    return folder / f"{shape.__name__.lower()}.json"
