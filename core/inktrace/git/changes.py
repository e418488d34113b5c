"""The changes that can be scored: what is staged, a range, a push and one past commit."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from inktrace.errors import InktraceError
from inktrace.git.repository import ChangedFile, Commit, Repository
from inktrace.readers.formats import file_type, format_of

# Each holds the commit whose text git has put in the index, or for a revert that commit's child.
_IN_PROGRESS = {"MERGE_HEAD": "", "CHERRY_PICK_HEAD": "", "REVERT_HEAD": "^", "SQUASH_MSG": ""}
_LISTED_COMMIT = re.compile(r"^(?:Squashed commit of the following:\s+commit )?([0-9a-f]{40,64})$", re.MULTILINE)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.MULTILINE)
_MAX_OTHERS = 20
"""Each merged or reverted commit costs a diff, so only the newest are compared."""


@dataclass(frozen=True)
class Change:
    repository: Repository
    base: str | None
    """None before a first commit."""
    head: str | None
    """None for the index."""
    files: tuple[ChangedFile, ...]
    commits: tuple[Commit, ...] = ()
    """The authors' own commits, newest first."""
    others: tuple[str, ...] = ()
    """Commits whose text the change brings in without writing it: merged branches, and the state before a revert."""
    merged_in: int = 0
    """How many commits came with merged branches."""
    wanted: Callable[[str], bool] | None = None
    """Limits what is scored, by path from the root. Text moved from the other files still counts as moved."""

    @property
    def present(self) -> list[ChangedFile]:
        """The wanted files that exist after the change."""
        return [file for file in self.files if file.after and (not self.wanted or self.wanted(file.path))]

    def unreadable_types(self) -> list[str]:
        return [file_type(file.path) for file in self.present if not format_of(file.path)]

    def limited_to(self, wanted: Callable[[str], bool]) -> "Change":
        return replace(self, wanted=wanted)


def staged_change(repository: Repository) -> Change:
    """What the next commit adds, from the index that git names in `GIT_INDEX_FILE`."""
    base = repository.resolve("HEAD")
    others = []
    for path, suffix in zip(repository.git_paths(*_IN_PROGRESS), _IN_PROGRESS.values(), strict=True):
        with suppress(FileNotFoundError):
            listed = _LISTED_COMMIT.findall(path.read_text(errors="replace"))
            others += [other for commit in listed if (other := repository.resolve(commit + suffix))]
    files = repository.difference(base or repository.empty_tree(), None)
    return Change(repository, base, None, tuple(files), others=tuple(others))


def named_change(repository: Repository, revisions: str) -> Change:
    """`BASE`, `BASE..HEAD` or `BASE...HEAD`, as a user types it."""
    base, head, *_ = *re.split(r"\.{2,3}", revisions, maxsplit=1), ""
    return range_change(repository, base or "HEAD", head or "HEAD")


def range_change(repository: Repository, base: str, head: str) -> Change:
    """What `head` adds to `base`, as a pull request shows it: from their merge base."""
    base_id, head_id = _commit_id(repository, base), _commit_id(repository, head)
    start = repository.merge_base(base_id, head_id)
    if start is None:
        raise InktraceError(f"{base} and {head} share no history here; in a shallow clone, run `git fetch --unshallow`")
    # Where commit dates run backwards, git can miss that the base holds the merge base.
    commits = repository.commits(head_id, "--not", base_id, start)
    merged = _merged_branches(repository, commits, head_id)
    own = repository.commits(head_id, "--not", base_id, start, *merged) if merged else commits
    change = _change(repository, start, head_id, own, merged)
    return replace(change, merged_in=len(commits) - len(own))


def unpushed_change(repository: Repository, head: str, pushed: str | None = None) -> Change:
    """The commits of `head` that no remote has. `pushed` is where the remote's branch stands, if it exists."""
    head = _commit_id(repository, head)
    known = [known] if pushed and (known := repository.resolve(pushed)) else []
    commits = repository.commits(head, "--not", "--remotes", *known)
    if not commits:
        return Change(repository, head, head, ())
    line = _first_parents(commits, head)
    base = line[-1].parents[0] if line[-1].parents else None
    ids = {commit.id for commit in commits}
    edges = dict.fromkeys(parent for commit in commits for parent in commit.parents if parent not in ids)
    return _change(repository, base, head, commits, [edge for edge in edges if edge != base])


def commit_change(repository: Repository, commit: Commit) -> Change:
    """One past commit. A merge is read as the pull request that it closed: all that it adds to its first parent."""
    base = commit.parents[0] if commit.parents else None
    commits = repository.commits(commit.id, f"^{base}") if len(commit.parents) > 1 else [commit]
    return _change(repository, base, commit.id, commits, [])


def _change(
    repository: Repository, base: str | None, head: str, commits: Sequence[Commit], merged: Sequence[str]
) -> Change:
    own = {commit.id for commit in commits}
    reverted = (repository.resolve(named) for commit in commits for named in _REVERTS.findall(commit.message))
    # The state before one of the change's own commits is still the change's own text.
    restored = [
        state for commit in reverted if commit and commit not in own if (state := repository.resolve(f"{commit}^"))
    ]
    files = repository.difference(base or repository.empty_tree(), head)
    return Change(
        repository, base, head, tuple(files), tuple(commits), (*merged[:_MAX_OTHERS], *restored[:_MAX_OTHERS])
    )


def _commit_id(repository: Repository, revision: str) -> str:
    if commit := repository.resolve(revision):
        return commit
    raise InktraceError(f"{revision!r} is not a commit in this repository")


def _first_parents(commits: Sequence[Commit], head: str) -> list[Commit]:
    by_id = {commit.id: commit for commit in commits}
    line = []
    while commit := by_id.get(head):
        line.append(commit)
        head = commit.parents[0] if commit.parents else ""
    return line


def _merged_branches(repository: Repository, commits: Sequence[Commit], head: str) -> list[str]:
    """The tips of other people's work, or of other branches, that were merged into this line of commits.

    A line of nothing but merges is a pull request being merged, and then the merged side is the change itself.
    """
    line = _first_parents(commits, head)
    authors = {commit.author for commit in line if len(commit.parents) < 2}
    author_of = {commit.id: commit.author for commit in commits}
    tips = [tip for commit in line for tip in commit.parents[1:] if authors and tip in author_of]

    def on_another_branch(tip: str) -> bool:
        where = f"--contains={tip}", f"--no-contains={head}", "refs/heads", "refs/remotes"
        return bool(repository.run("for-each-ref", "--count=1", *where))

    return [tip for tip in tips[:_MAX_OTHERS] if author_of[tip] not in authors or on_another_branch(tip)]
