"""`inktrace scan`."""

import argparse
import sys
from dataclasses import replace

from inktrace.cli.model_options import add_model_arguments, with_model_flags
from inktrace.cli.options import rate
from inktrace.cli.reporting import FORMATS, exit_status, scan_listing, write
from inktrace.cli.running import add_running_arguments
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.files import find_files
from inktrace.findings import Report
from inktrace.languages import LANGUAGES
from inktrace.reports.results import Results
from inktrace.settings import DETECTORS, load_settings
from inktrace.units import Document, Unit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: .), or - for standard input"
    )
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
    if "-" in arguments.paths and len(arguments.paths) > 1:
        raise InktraceError("standard input (-) cannot be scanned together with paths")
    if arguments.language and arguments.paths != ["-"]:
        raise InktraceError("--language is for standard input (-); a file's extension tells its language")
    if arguments.paths == ["-"]:
        results, failed = Results.of(_scan_input(engine, arguments.language)), False
        write(results, arguments)
    else:
        results, failed = scan_listing(engine, find_files(arguments.paths or ["."], engine.settings), arguments)
    return exit_status(arguments.fail and results.report.fails_check, failed, results)


def _scan_input(engine: Engine, language: str | None) -> Report:
    if engine.settings.only == "code" and not language:
        raise InktraceError("code on standard input needs --language")
    document = Document("-", sys.stdin.buffer.read())
    if language or engine.settings.only in ("editlens", "econ"):
        return engine.report([engine.scan_document(replace(document, format=language or "markdown"))])
    text = document.text().rstrip()
    return engine.report([engine.judge("-", [Unit("message", "standard input", text, 1, text.count("\n") + 1)])])
