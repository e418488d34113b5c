"""Files that a document includes: each is read once, through `Document.load`, within the limits."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import replace

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.statements import NOT_READ
from inktrace.units import Document, Unit


class Includes:
    """Paths are relative to the root document's folder."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._seen = {posixpath.basename(document.path)}
        self._size = len(document.data)

    def open(self, candidates: Iterable[str], depth: int) -> tuple[str, str] | str:
        """The path and text of the first candidate that exists, or else why none was read."""
        causes = []
        for path in dict.fromkeys(map(posixpath.normpath, candidates)):
            if path in self._seen or self._document.load is None:
                return path, ""
            try:
                data = self._document.load(path)
            except ReadError as error:
                causes.append(f"{NOT_READ}{path}: {error}")
                continue
            self._seen.add(path)
            self._size += len(data)
            limits.check_size(self._size, limits.TEXT_BYTES, "document with its included files")
            if depth >= limits.NESTING:
                raise ReadError(f"files include each other more than {limits.NESTING} deep")
            try:
                return path, Document(path, data).text()
            except ReadError as error:
                raise ReadError(f"{path}: {error}") from None
        return causes[0]

    def placed(self, units: Sequence[Unit], path: str) -> list[Unit]:
        """Names the included file in each of its own units."""
        shown = posixpath.normpath(posixpath.join(posixpath.dirname(self._document.path), path))
        return [unit if unit.path else replace(unit, path=shown) for unit in units]


def missing(reason: str, command: str, line: int) -> Unit:
    """Stands where the file would have been read, so that every report shows the gap."""
    return Unit("paragraph", command[:80], command.partition("\n")[0], line, line, skipped=reason)
