"""Tables for a spreadsheet, written row by row."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from inktrace.findings import FileReport
from inktrace.reports.json import finding_fields, paper_fields, paper_of
from inktrace.reports.wording import printable

_UNIT_COLUMNS = (
    *("path", "file_outcome", "detector", "kind", "name", "start_line", "end_line", "page", "cell", "included_path"),
    *("score", "outcome", "false_positive_rate", "evidence", "model", "reason"),
)
_PAPER_COLUMNS = (
    *("path", "outcome", "flagged", "lr_k2", "lr_threshold", "nn_k2", "nn_threshold", "windows", "flagged_windows"),
    *("words_scored", "words_found", "false_positive_rate", "model", "reason", "ai_statement", "notes"),
)
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_units(files: Iterable[FileReport], out: TextIO) -> None:
    write_rows(_UNIT_COLUMNS, (row for file in files for row in _unit_rows(file)), out)


def write_papers(files: Iterable[FileReport], out: TextIO) -> None:
    write_rows(_PAPER_COLUMNS, (paper_fields(paper_of(file)) for file in files), out)


def write_rows(columns: Sequence[str], rows: Iterable[Mapping[str, Any]], out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _unit_rows(file: FileReport) -> Iterator[dict[str, Any]]:
    """A file without units still gets a row, so that none goes missing."""
    own = {"path": file.path, "file_outcome": file.outcome}
    if not file.units:
        yield own | {"outcome": file.outcome, "reason": file.reason}
    for finding in file.units:
        yield finding_fields(finding) | own | {"included_path": finding.unit.path}


def _cell(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula; after an apostrophe it is text."""
    if isinstance(value, list):
        value = "; ".join(value)
    if isinstance(value, str):
        return "'" * value.lstrip(" ").startswith(_FORMULA_STARTS) + printable(value)
    return str(value).lower() if isinstance(value, bool) else value
