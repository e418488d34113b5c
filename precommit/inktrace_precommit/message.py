"""The `commit-msg` hook: the only stage at which trailers can be read."""

import re
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.git.disclosure import State, needs_answer, read_disclosure
from inktrace.git.repository import Commit, Repository
from inktrace.policy import objection
from inktrace.settings import Settings
from inktrace_precommit.output import say

# `git commit --verbose` puts the diff below this line.
_SCISSORS = re.compile(rb"^\S+ -+ >8 -+\r?$", re.MULTILINE)


def check_message(repository: Repository, settings: Settings, path: Path) -> str | None:
    """Returns the policy's objection, if it has one."""
    try:
        typed = _SCISSORS.split(path.read_bytes())[0]
    except OSError as error:
        raise InktraceError(f"{path}: {error.strerror}") from None
    message = repository.run("stripspace", "--strip-comments", stdin=typed).decode(errors="replace")
    author = repository.run("var", "GIT_AUTHOR_IDENT").decode(errors="replace").rpartition(">")[0] + ">"
    [merging] = repository.git_paths("MERGE_HEAD")
    commit = Commit("", ("HEAD", "MERGE_HEAD") if merging.exists() else (), author, 0, 0, message)
    disclosure = read_disclosure(settings, [commit])
    if disclosure.state is State.UNANSWERED and not needs_answer(commit):
        say("a merge, revert or fixup needs no disclosure of its own")
        return None
    say(f"disclosure: {disclosure.label}{f' ({disclosure.quote})' * bool(disclosure.quote)}")
    return objection(settings, None, disclosure)
