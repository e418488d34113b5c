"""`inktrace calibrate`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path

from rich.console import Console
from rich.table import Table

from inktrace.batch import scan_targets
from inktrace.calibration import (
    Group,
    Measurement,
    calibrate,
    commit_group,
    file_groups,
    tree_reports,
    undeclared_commits,
)
from inktrace.cli.model_options import add_model_arguments, with_model_flags
from inktrace.cli.options import day, positive, rate
from inktrace.cli.progress import with_progress
from inktrace.detectors.rates import UNIT_RATE, stored_calibration
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.files import find_files
from inktrace.findings import Outcome
from inktrace.git.repository import open_repository
from inktrace.reports.wording import percent, printable
from inktrace.settings import CALIBRATION_FILE, DETECTORS, load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files and folders that people wrote")
    add("--before", type=day, metavar="DATE", help="use this repository's history before this date")
    add("--commits", type=positive, default=2000, metavar="N", help="with --before: how many of them (default: 2000)")
    add("--target-fpr", type=rate, default=UNIT_RATE, metavar="R", help="the share of units to flag (default: 0.01)")
    add("--detector", choices=DETECTORS, help="calibrate this detector alone; econ and hc3 take any prose")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.paths and not arguments.before:
        raise InktraceError("name the known-human work: --before DATE, or a folder")
    settings = with_model_flags(load_settings(), arguments).with_flags(only=arguments.detector)
    earlier = stored_calibration(settings.calibration)
    engine = Engine(replace(settings, calibration=None))
    groups = _folder_groups(engine, arguments.paths)
    if arguments.before:
        groups += _history_groups(engine, arguments.before, arguments.commits)
    result = calibrate(engine, groups, arguments.target_fpr, earlier)
    if not result.measurements:
        raise InktraceError("found nothing long enough to score; nothing was written")
    Console().print(_table(result.measurements))
    if not result.rates.detectors:
        most = max(result.measurements, key=lambda measurement: measurement.samples)
        raise InktraceError(
            f"a rate of {percent(arguments.target_fpr)} needs {most.needed:,} units of one kind, "
            f"and the most found is {most.samples:,} ({most.name}); nothing was written"
        )
    _write(settings.root / CALIBRATION_FILE, result.rates.to_json())
    return 0


def _folder_groups(engine: Engine, paths: Sequence[str]) -> list[Group]:
    targets = find_files(paths, engine.settings).targets
    files = list(with_progress(scan_targets(engine, targets), len(targets), "Scoring files"))
    for file, target in zip(files, targets, strict=True):
        if file.outcome is Outcome.ERROR:
            if target.named:
                raise InktraceError(printable(f"{file.path}: {file.reason}"))
            print(printable(f"{file.path}: {file.reason}"))
    return list(file_groups(files))


def _history_groups(engine: Engine, before: date, limit: int) -> list[Group]:
    repository = open_repository(Path.cwd())
    commits = undeclared_commits(repository, datetime.combine(before, time(), UTC).timestamp())[:limit]
    if not commits:
        raise InktraceError(f"no commit before {before:%Y-%m-%d} that declares no agent; nothing was written")
    print(f"Reading the tree of {commits[0].id[:12]} and the {len(commits):,} commits up to it.")
    groups = list(file_groups(tree_reports(engine, repository, commits[0])))
    return groups + [
        commit_group(engine, repository, c) for c in with_progress(commits, len(commits), "Scoring commits")
    ]


def _table(measurements: Sequence[Measurement]) -> Table:
    table = Table("Detector", "Kind", "Samples", "Flagged before", "Flagged after", box=None, pad_edge=False)
    for entry in measurements:
        before = "no threshold" if entry.before is None else percent(entry.before)
        after = "unchanged" if entry.after is None else percent(entry.after)
        after += f" (own cuts need {entry.needed:,})" * (entry.samples < entry.needed)
        table.add_row(entry.detector, entry.name, f"{entry.samples:,}", before, after)
    return table


def _write(path: Path, content: str) -> None:
    partial = path.with_suffix(".part")
    try:
        partial.write_text(content, encoding="utf-8", newline="\n")
        partial.replace(path)
    except OSError as error:
        raise InktraceError(f"cannot write {path}: {error.strerror}") from None
    print(f"Wrote {path}. Commit it: the command, the editor, the hook and the Action all read it.")
