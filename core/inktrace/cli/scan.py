"""`inktrace scan`."""

import argparse
import sys
from dataclasses import replace

from inktrace.batch import scan_targets
from inktrace.cli.options import rate
from inktrace.cli.progress import with_progress
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.files import find_files
from inktrace.findings import Outcome, Report
from inktrace.languages import LANGUAGES
from inktrace.settings import DETECTORS, load_settings
from inktrace.units import Document, Unit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: .), or - for standard input"
    )
    parser.add_argument("--detector", choices=DETECTORS, help="run this detector alone; econ and hc3 take any prose")
    parser.add_argument("--language", choices=LANGUAGES, metavar="NAME", help="the language of code on standard input")
    parser.add_argument("--target-fpr", type=rate, metavar="R", help="a verdict's false-positive rate (default: 0.005)")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--all", action="store_true", help="list every unit, not only flagged ones")
    parser.add_argument("--fail", action="store_true", help="exit with status 1 when the verdict is flagged")


def run(arguments: argparse.Namespace) -> int:
    target = arguments.target_fpr
    engine = Engine(load_settings().with_flags(target_fpr=target, paper_target_fpr=target, only=arguments.detector))
    if arguments.paths == ["-"]:
        report, named = _scan_input(engine, arguments.language), {"-"}
    else:
        listing = find_files(arguments.paths or ["."], engine.settings)
        files = with_progress(scan_targets(engine, listing.targets), len(listing.targets), "Scanning")
        report = engine.report(files, listing.not_read)
        named = {target.path for target in listing.targets if target.named}
    _write(report, arguments)
    if arguments.fail and report.fails_check:
        return 1
    named_file_failed = any(file.outcome is Outcome.ERROR and file.path in named for file in report.files)
    return 2 if named_file_failed or report.outcome is Outcome.ERROR else 0


def _scan_input(engine: Engine, language: str | None) -> Report:
    document = Document("-", sys.stdin.buffer.read())
    if engine.settings.only == "code" and not language:
        raise InktraceError("code on standard input needs --language")
    if language or engine.settings.only in ("editlens", "econ"):
        return engine.report([engine.scan_document(replace(document, format=language or "markdown"))])
    text = document.text().rstrip()
    return engine.report([engine.judge("-", [Unit("message", "standard input", text, 1, text.count("\n") + 1)])])


def _write(report: Report, arguments: argparse.Namespace) -> None:
    if arguments.format == "json":
        from inktrace.reports.json import render

        print(render(report))
    else:
        from rich.console import Console

        from inktrace.reports.terminal import print_report

        print_report(report, Console(), arguments.all)
