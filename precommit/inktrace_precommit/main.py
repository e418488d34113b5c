"""`inktrace-precommit`. It imports little until there is something to score."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.git.repository import find_root, open_repository
from inktrace.policy import POLICIES, stated_policy
from inktrace.settings import SETTINGS_FILE, Settings, load_settings
from inktrace_precommit.output import say, say_result
from inktrace_precommit.selection import is_slight, pushed_changes, selected_change

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 lets git go on, 1 is the policy's objection, 2 is a failure that the policy cannot pass over."""
    _spare_start_and_exit()
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        objection = _run(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:  # whatever went wrong, advice must not stand between an author and a commit
        cause = str(error) if isinstance(error, InktraceError) else f"{type(error).__name__}: {error}"
        if arguments.install or _needed_by_policy(arguments):
            say(f"failed: {cause}")
            return 2
        say(f"failed, so nothing was checked: {cause}")
        return 0
    if objection:
        say(f"stopped: {objection}")
    return 1 if objection else 0


def _spare_start_and_exit() -> None:
    """Most of a run is imports. Collecting garbage among them, and starting threads for numpy, only slow it."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="inktrace-precommit", description="Scores what a commit or a push adds.")
    parser.add_argument("files", nargs="*", metavar="FILE", help="limit the check to these, as pre-commit does")
    parser.add_argument("--policy", choices=POLICIES, help=f"instead of the policy in {SETTINGS_FILE}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--commit-msg", action="store_true", help="read the disclosure in the message FILE")
    mode.add_argument("--pre-push", action="store_true", help="score the pushes that git lists on standard input")
    mode.add_argument("--install", action="store_true", help="add plain pre-commit and commit-msg hooks here")
    return parser


def _run(arguments: argparse.Namespace) -> str | None:
    repository = open_repository(Path.cwd())
    if arguments.install:
        from inktrace_precommit.install import install

        install(repository)
        return None
    if arguments.commit_msg:
        from inktrace_precommit.message import check_message

        if len(arguments.files) != 1:
            raise InktraceError("--commit-msg needs the path of the message file, which git passes as $1")
        return check_message(repository, _settings(arguments), Path(arguments.files[0]))
    names = {Path(os.path.relpath(file, repository.root)).as_posix() for file in arguments.files}
    changes = pushed_changes(repository) if arguments.pre_push else [selected_change(repository, names)]
    if all(change and is_slight(change) for change in changes):
        say_result("", Counter(kind for change in changes if change for kind in change.unreadable_types()))
        return None
    from inktrace_precommit.scoring import check_change, check_whole_files

    settings = _settings(arguments)
    found = [check_change(change, settings) if change else check_whole_files(names, settings) for change in changes]
    return next(filter(None, found), None)


def _settings(arguments: argparse.Namespace) -> Settings:
    return load_settings().with_flags(policy=arguments.policy)


def _needed_by_policy(arguments: argparse.Namespace) -> bool:
    """Whether the policy depends on the check that failed."""
    policy: str | None = arguments.policy
    with suppress(OSError):
        policy = policy or stated_policy(((find_root(Path.cwd()) or Path()) / SETTINGS_FILE).read_bytes())
    return policy == "block" or (policy == "require-disclosure" and bool(arguments.commit_msg))
