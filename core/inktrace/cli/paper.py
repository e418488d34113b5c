"""`inktrace paper`."""

import argparse
import json

from inktrace.cli.options import rate
from inktrace.cli.progress import with_progress
from inktrace.engine import Engine
from inktrace.errors import InktraceError, ReadError
from inktrace.files import find_files
from inktrace.findings import Outcome, PaperReport
from inktrace.readers.formats import PAPER_FORMATS, format_of
from inktrace.reports.json import paper_fields
from inktrace.settings import load_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FILE_OR_FOLDER")
    parser.add_argument("--no-gate", action="store_true", help="also score text that does not look like prose")
    parser.add_argument("--target-fpr", type=rate, metavar="R", help="a paper's false-positive rate (default: 0.001)")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="one object a line")


def run(arguments: argparse.Namespace) -> int:
    engine = Engine(load_settings().with_flags(paper_target_fpr=arguments.target_fpr))
    paths = [
        target.path
        for target in find_files(arguments.paths, engine.settings).targets
        if target.named or format_of(target.path) in PAPER_FORMATS or engine.settings.names_paper(target.project_path)
    ]
    if not paths:
        raise InktraceError(f"no papers in {', '.join(arguments.paths)}")
    papers = [_judge(engine, path, not arguments.no_gate) for path in with_progress(paths, len(paths), "Reading")]
    if arguments.format == "json":
        for paper in papers:
            print(json.dumps(paper_fields(paper)))
    else:
        from rich.console import Console

        from inktrace.reports.terminal import print_papers

        print_papers(papers, Console())
    return 2 if any(paper.outcome is Outcome.ERROR for paper in papers) else 0


def _judge(engine: Engine, path: str, gate: bool) -> PaperReport:
    try:
        return engine.score_paper(path, gate)
    except ReadError as error:
        return PaperReport(Outcome.ERROR, str(error), path=path)
