"""What `scan`, `paper` and `history` share: how the work is run, and where the report goes."""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, TypeVar

from inktrace.batch.jobs import Plan
from inktrace.cli.options import positive
from inktrace.cli.progress import with_progress
from inktrace.errors import InktraceError
from inktrace.readers.formats import format_of

T = TypeVar("T")

_FORMAT_OF_SUFFIX = {".md": "markdown", ".htm": "html", ".ndjson": "jsonl"}


def add_running_arguments(parser: argparse.ArgumentParser, formats: Sequence[str], cluster: bool = True) -> None:
    parser.add_argument("--format", choices=formats, help="default: what --output's extension says, or text")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write the report here, as UTF-8")
    group = parser.add_argument_group("big runs")
    group.add_argument("-j", "--jobs", type=positive, metavar="N", help="processes (default: every core, if it helps)")
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    if cluster:
        group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster (the `cluster` extra)")
    parser.set_defaults(formats=formats, scheduler=None)


def plan_of(arguments: argparse.Namespace) -> Plan:
    return Plan(arguments.jobs, arguments.scheduler, not arguments.no_cache)


def format_of_report(arguments: argparse.Namespace) -> str:
    suffix = arguments.output.suffix.lower() if arguments.output else ""
    implied = _FORMAT_OF_SUFFIX.get(suffix, suffix[1:])
    return str(arguments.format or (implied if implied in arguments.formats else "text"))


def tracked(
    items: Iterable[T], total: int, description: str, arguments: argparse.Namespace, streams: bool
) -> Iterable[T]:
    """No bar where a report that `streams` is writing its rows to the same terminal."""
    shared = streams and not arguments.output and sys.stdout.isatty()
    return items if shared else with_progress(items, total, description)


@contextmanager
def report_stream(output: Path | None) -> Iterator[TextIO]:
    """An earlier report is replaced only by a whole one."""
    if output is None:
        yield sys.stdout
        return
    if output.is_file() and format_of(output.name) not in (None, "markdown", "text"):  # `paper -o *.pdf`
        raise InktraceError(f"--output would replace {output}, which is not a report")
    in_place = output.exists() and not output.is_file()
    final = output if in_place else output.resolve()
    partial = final if in_place else final.with_name(f"{final.name}.partial")
    try:
        out = partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")
    except OSError as error:
        raise InktraceError(f"cannot write {output}: {error.strerror}") from None
    try:
        with out:
            yield out
        if not in_place:
            partial.replace(final)
    except OSError as error:
        raise InktraceError(f"{error.filename or output}: {error.strerror}") from None
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)
