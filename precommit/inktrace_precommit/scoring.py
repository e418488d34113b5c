"""Works out from git's and pre-commit's signals what is being committed or pushed, and scores it."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from inktrace.changes import judge_edits, needs_engine
from inktrace.files import find_files, project_path
from inktrace.findings import Outcome, Report
from inktrace.git.changes import Change, range_change, staged_change, unpushed_change
from inktrace.git.disclosure import read_disclosure
from inktrace.git.edits import read_edits
from inktrace.git.repository import Repository
from inktrace.policy import objection
from inktrace.readers.formats import file_type
from inktrace.settings import Settings
from inktrace_precommit.output import print_report, say


def check_files(repository: Repository, settings: Settings, files: Sequence[str]) -> str | None:
    """Returns the policy's objection, if it has one."""
    names = {project_path(Path(file), repository.root) for file in files}
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if pushed := os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        change = unpushed_change(repository, end or pushed, start)
    elif start and end:
        change = range_change(repository, start, end)
    else:
        change = staged_change(repository)
        committing = change.others or "GIT_INDEX_FILE" in os.environ
        if not committing and not names <= {file.path for file in change.files}:
            return _check_whole_files(repository, settings, names)  # `--all-files` and `--files` stage nothing
    return _check(change.limited_to(names.__contains__) if names else change, settings)


def check_pushes(repository: Repository, settings: Settings) -> str | None:
    pushes = [line.split()[-3:] for line in sys.stdin.buffer.read().decode(errors="replace").splitlines()]
    heads = {head: pushed for head, _, pushed in pushes if repository.resolve(head)}  # a deletion names no commit
    if not heads:
        say("nothing to score")
    objections = [_check(unpushed_change(repository, head, pushed), settings) for head, pushed in heads.items()]
    return next(filter(None, objections), None)


def _check(change: Change, settings: Settings) -> str | None:
    disclosure = None
    if any(commit.has_own_message for commit in change.commits):
        disclosure = read_disclosure(settings, change.commits)
    with change.repository.blobs() as blobs:
        edits = read_edits(change, settings, blobs)
        report = Report(Outcome.SKIPPED, files=tuple(edits.left_out), not_read=edits.not_read)
        if needs_engine(change, edits, settings):
            from inktrace.engine import Engine

            report = judge_edits(Engine(settings), change, edits, blobs)
    selection = f"--diff {change.base[:12]}..{change.head[:12]}" if change.base and change.head else "."
    command = f"inktrace scan {selection if change.head else '--staged'}"
    print_report(report, command, f"disclosure: {disclosure.label}" if disclosure else "")
    return objection(settings, report, disclosure)


def _check_whole_files(repository: Repository, settings: Settings, names: set[str]) -> str | None:
    from inktrace.batch import scan_targets
    from inktrace.engine import Engine

    # A folder's listing leaves out vendored files and the parts of a paper, which named files would bring in.
    listed = find_files([os.path.relpath(repository.root)], settings).targets
    targets = [target for target in listed if target.project_path in names]
    not_read = Counter(map(file_type, names.difference(target.project_path for target in targets)))
    engine = Engine(settings)
    report = engine.report(scan_targets(engine, targets, texts=False), not_read)
    print_report(report, "inktrace scan")
    return objection(settings, report, None)
