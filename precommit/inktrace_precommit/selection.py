"""Works out from git's and pre-commit's signals what is being committed or pushed."""

import os
import re
import sys

from inktrace.git.changes import Change, range_change, staged_change, unpushed_change
from inktrace.git.repository import Repository
from inktrace.languages import LANGUAGES
from inktrace.readers.formats import format_of

_FEW_FILES = 20
_FEW_WORDS = 12
"""Under half of the shortest unit that any detector scores."""


def selected_change(repository: Repository, names: set[str]) -> Change | None:
    """None where the named files are to be read whole: `--all-files` and `--files` stage nothing."""
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if pushed := os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        change = unpushed_change(repository, end or pushed, start)
    elif start and end:
        change = range_change(repository, start, end)
    else:
        change = staged_change(repository)
        committing = change.others or "GIT_INDEX_FILE" in os.environ
        if not committing and not names <= {file.path for file in change.files}:
            return None
    return change.limited_to(names.__contains__) if names else change


def pushed_changes(repository: Repository) -> list[Change]:
    """One for each commit that git lists on a pre-push hook's standard input. A deletion names none."""
    pushes = [line.split()[-3:] for line in sys.stdin.buffer.read().decode(errors="replace").splitlines()]
    heads = {head: pushed for head, _, pushed in pushes if repository.resolve(head)}
    return [unpushed_change(repository, head, pushed) for head, pushed in heads.items()]


def is_slight(change: Change) -> bool:
    """Whether a staged change plainly has nothing to score, so that settings and readers need not be loaded."""
    paths = [file.path for file in change.present if format_of(file.path)]
    if change.head or not paths:
        return not change.head
    if not change.base or len(paths) > _FEW_FILES or {*map(format_of, paths)} - {*LANGUAGES, "markdown", "rst", "text"}:
        return False
    added = change.repository.staged_lines(change.base, paths)
    return b"\0" not in added and len(re.findall(r"\w+", added.decode(errors="replace"))) <= _FEW_WORDS
