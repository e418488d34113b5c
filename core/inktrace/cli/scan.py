"""`inktrace scan`."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from inktrace.changes import scan_change
from inktrace.cli.model_options import add_model_arguments, with_model_flags
from inktrace.cli.options import rate
from inktrace.cli.reporting import FORMATS, exit_status, scan_listing, write
from inktrace.cli.running import add_running_arguments
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.files import find_files
from inktrace.findings import Report
from inktrace.git.changes import named_change, staged_change
from inktrace.git.repository import open_repository
from inktrace.languages import LANGUAGES
from inktrace.reports.results import Results
from inktrace.settings import DETECTORS, load_settings
from inktrace.units import Document, Unit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: .), or - for standard input"
    )
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--staged", action="store_true", help="score only what the next commit adds")
    change.add_argument("--diff", metavar="BASE[..HEAD]", help="score only what HEAD's commits add to BASE")
    parser.add_argument("--detector", choices=DETECTORS, help="run this detector alone; econ and hc3 take any prose")
    parser.add_argument("--language", choices=LANGUAGES, metavar="NAME", help="the language of code on standard input")
    parser.add_argument("--target-fpr", type=rate, metavar="R", help="a verdict's false-positive rate (default: 0.005)")
    parser.add_argument("--all", action="store_true", help="list every unit, not only flagged ones")
    parser.add_argument("--fail", action="store_true", help="exit with status 1 when the verdict is flagged")
    add_running_arguments(parser, FORMATS)
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    target = arguments.target_fpr
    settings = load_settings().with_flags(target_fpr=target, paper_target_fpr=target, only=arguments.detector)
    engine = Engine(with_model_flags(settings, arguments))
    of_change = arguments.staged or arguments.diff is not None
    if "-" in arguments.paths and (len(arguments.paths) > 1 or of_change):
        raise InktraceError("standard input (-) cannot be scanned together with paths, --staged or --diff")
    if arguments.language and arguments.paths != ["-"]:
        raise InktraceError("--language is for standard input (-); a file's extension tells its language")
    if of_change or arguments.paths == ["-"]:
        report = _scan_change(engine, arguments) if of_change else _scan_input(engine, arguments.language)
        results, failed = Results.of(report), False
        write(results, arguments)
    else:
        results, failed = scan_listing(engine, find_files(arguments.paths or ["."], engine.settings), arguments)
    return exit_status(arguments.fail and results.report.fails_check, failed, results)


def _scan_change(engine: Engine, arguments: argparse.Namespace) -> Report:
    repository = open_repository(Path.cwd())
    if arguments.diff == "":  # an unset variable in a script must not pass as an empty change
        raise InktraceError("--diff needs a revision, such as main")
    change = staged_change(repository) if arguments.staged else named_change(repository, arguments.diff)
    if arguments.paths:
        limits = [Path(path).resolve() for path in arguments.paths]

        def within(name: str, limits: list[Path] = limits) -> bool:
            return any((repository.root / name).is_relative_to(limit) for limit in limits)

        for path, limit in zip(arguments.paths, limits, strict=True):
            if not limit.exists() and not any(within(file.path, [limit]) for file in change.files):
                raise InktraceError(f"{path}: no such file or directory")
        change = change.limited_to(within)
    return scan_change(engine, change)


def _scan_input(engine: Engine, language: str | None) -> Report:
    if engine.settings.only == "code" and not language:
        raise InktraceError("code on standard input needs --language")
    document = Document("-", sys.stdin.buffer.read())
    if language or engine.settings.only in ("editlens", "econ"):
        return engine.report([engine.scan_document(replace(document, format=language or "markdown"))])
    text = document.text().rstrip()
    return engine.report([engine.judge("-", [Unit("message", "standard input", text, 1, text.count("\n") + 1)])])
