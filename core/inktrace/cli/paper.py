"""`inktrace paper`."""

import argparse
from dataclasses import replace

from inktrace.cli.model_options import add_model_arguments, with_model_flags
from inktrace.cli.options import rate
from inktrace.cli.reporting import FORMATS, exit_status, scan_listing
from inktrace.cli.running import add_running_arguments
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.files import find_papers
from inktrace.settings import load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FILE_OR_FOLDER")
    parser.add_argument("--no-gate", action="store_true", help="also score text that does not look like prose")
    parser.add_argument("--target-fpr", type=rate, metavar="R", help="a paper's false-positive rate (default: 0.001)")
    parser.add_argument("--fail", action="store_true", help="exit with status 1 when any paper is flagged")
    add_running_arguments(parser, FORMATS)
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="one object a line")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = load_settings().with_flags(
        paper_target_fpr=arguments.target_fpr, only="econ", gate=not arguments.no_gate
    )
    listing = find_papers(arguments.paths, settings)
    if not listing.targets:
        raise InktraceError(f"no papers in {', '.join(arguments.paths)}")
    # The listing has left out what a folder's settings exclude; a paper that the user named is read all the same.
    engine = Engine(replace(with_model_flags(settings, arguments), exclude=()))
    results, failed = scan_listing(engine, listing, arguments, papers=True)
    return exit_status(arguments.fail and results.census.files.flagged > 0, failed, results)
