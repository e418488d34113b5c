"""Takes `scan` and `paper` from a list of files to a written report."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import TextIO

from inktrace.batch import scan_targets
from inktrace.cli.running import format_of_report, plan_of, report_stream, tracked
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.files import Listing, Target
from inktrace.findings import FileReport, Outcome
from inktrace.reports import csv, json
from inktrace.reports.results import Results
from inktrace.reports.wording import printable, verdict_sentence

FORMATS = ("text", "json", "jsonl", "csv", "sarif", "markdown", "html")


def scan_listing(
    engine: Engine, listing: Listing, arguments: argparse.Namespace, papers: bool = False
) -> tuple[Results, bool]:
    """Scans, and writes the report. Also tells whether a file that the user named could not be read."""
    targets = _without_output(listing.targets, arguments)
    form = format_of_report(arguments)
    failed: list[Target] = []

    def watched(files: Iterable[FileReport]) -> Iterator[FileReport]:
        for file, target in zip(files, targets, strict=True):
            if file.outcome is Outcome.ERROR or (papers and not file.paper):
                failed.extend([target] * target.named)
                if form != "text" or arguments.output:
                    print(f"inktrace: {printable(f'{file.path}: {file.reason}')}", file=sys.stderr)
            yield file

    with closing(scan_targets(engine, targets, plan_of(arguments), texts=form == "html")) as files:
        streams = form in ("json", "jsonl", "csv") or (form == "text" and not papers and arguments.all)
        shown = tracked(watched(files), len(targets), "Scanning", arguments, streams)
        results = Results(shown, lambda tally: engine.summary(tally, listing.not_read))
        write(results, arguments, papers)
    return results, bool(failed)


def write(results: Results, arguments: argparse.Namespace, papers: bool = False) -> None:
    form = format_of_report(arguments)
    with report_stream(arguments.output) as out:
        if form == "text":
            from inktrace.reports import terminal

            terminal.write_papers(results, out) if papers else terminal.write_report(results, out, arguments.all)
        elif form == "csv":
            (csv.write_papers if papers else csv.write_units)(results, out)
        elif form in ("json", "jsonl"):
            (json.write_papers if papers else json.write_object if form == "json" else json.write_lines)(results, out)
        elif form == "html":
            from inktrace.reports import html

            html.write_report(results, out, papers)
        else:
            _write_for_review(results, form, out)
    if form == "csv" or arguments.output:  # a table has no place for these, and a file is not on the screen
        verdict = [] if papers else [f"Verdict: {verdict_sentence(results.report)}"]
        print(*map(printable, [*results.summary(papers), *verdict]), sep="\n", file=sys.stderr)


def _write_for_review(results: Results, form: str, out: TextIO) -> None:
    from inktrace.reports import markdown, sarif

    files = tuple(results)
    print((sarif if form == "sarif" else markdown).render(replace(results.report, files=files)), file=out)


def _without_output(targets: list[Target], arguments: argparse.Namespace) -> list[Target]:
    """The last run's report is not the authors' work, and a report must not replace the file that it is about."""
    if not arguments.output or not arguments.output.is_file():
        return targets
    output = os.path.realpath(arguments.output)
    if any(target.named and os.path.realpath(target.path) == output for target in targets):
        raise InktraceError(f"--output would replace {arguments.output}, which is being scanned")
    return [target for target in targets if os.path.realpath(target.path) != output]


def exit_status(fails: bool, named_file_failed: bool, results: Results) -> int:
    """A broken file among a folder's many is reported, and the job is still done."""
    return 1 if fails else 2 if named_file_failed or results.report.outcome is Outcome.ERROR else 0
