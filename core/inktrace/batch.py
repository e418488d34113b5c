"""Scans many files."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from inktrace.errors import ReadError
from inktrace.files import Target
from inktrace.findings import FileReport, Outcome

if TYPE_CHECKING:
    from inktrace.engine import Engine


def scan_targets(engine: "Engine", targets: Sequence[Target]) -> Iterator[FileReport]:
    for target in targets:
        try:
            yield engine.scan_document(target.read())
        except ReadError as error:
            yield FileReport(Outcome.ERROR, str(error), path=target.path)
