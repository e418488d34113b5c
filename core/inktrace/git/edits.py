"""Reads a change's files and finds the lines that it wrote. Loads no model."""

import codecs
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from inktrace.errors import InktraceError, ReadError
from inktrace.files import foreign_reasons
from inktrace.findings import FileReport, Outcome
from inktrace.git.authorship import written_lines, written_share
from inktrace.git.changes import Change
from inktrace.git.repository import Blobs, ChangedFile
from inktrace.languages import LANGUAGES
from inktrace.readers import limits
from inktrace.readers.documents import NotAuthoredError, authored_text, read_units
from inktrace.readers.formats import format_of
from inktrace.readers.markers import apply_markers, marker_lines
from inktrace.settings import Settings
from inktrace.units import Document, Unit

MAX_TEXT_BYTES = 2_000_000
"""Larger sources are amalgamations or data, and slow to compare."""
PACKED = frozenset({"pdf", "word", "notebook"})
"""Formats whose lines say nothing about their text, so versions are compared by the units read from them."""
NOT_WRITTEN = "no newly written text"

_MAX_SOURCE_BYTES = 200_000
"""A larger file that is not scored itself, such as a lock file, is not searched for the origin of moved text."""
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True)
class Edit:
    """One file as the change leaves it."""

    document: Document
    form: str
    text: str
    written: frozenset[int] = frozenset()
    """The lines of `text` that the change wrote."""
    packed: tuple[Unit, ...] | None = None
    """For a packed format, the units that `text` lists one after another."""
    reworded: bool = True
    """Whether its words differ at all. A paper is judged again even where no whole line is new."""

    def units(self) -> list[Unit]:
        """What the change wrote here. Raises ReadError."""
        if self.packed is None:
            return written_units(self.document, self.form, set(self.written))
        from inktrace.git.written import MOSTLY_REWRITTEN

        units, line, written = [], 1, set(self.written)
        for unit in self.packed:
            if written_share(unit.text, line, written) >= MOSTLY_REWRITTEN:
                units.append(unit)
            line += unit.text.count("\n") + 1
        return units


@dataclass
class Edits:
    files: dict[str, Edit] = field(default_factory=dict)
    left_out: list[FileReport] = field(default_factory=list)
    """Files that were skipped or could not be read."""
    not_read: Counter[str] = field(default_factory=Counter)


def written_units(document: Document, form: str, written: set[int]) -> list[Unit]:
    """The units of a text file that stand mostly on `written` lines, with markers applied. Raises ReadError."""
    from inktrace.git.written import written_code, written_paragraphs
    from inktrace.readers.functions import read_functions

    text = authored_text(document, form)
    if form not in LANGUAGES:
        return written_paragraphs(text, [unit for unit in read_units(document, form) if not unit.path], written)
    markers = marker_lines(text)
    if not markers:
        return written_code(text, LANGUAGES[form], written)
    touched = apply_markers(text, read_functions(text, LANGUAGES[form], sorted(written)))
    ignored = [unit for unit in touched if unit.ignored]
    rest = written.difference(*(range(unit.start_line, unit.end_line + 1) for unit in ignored))
    units = [
        # A block may span a marker that belongs to a function between its lines.
        apply_markers(text, [unit]) if marker_lines(unit.text) or unit.start_line - 1 in markers else [unit]
        for unit in written_code(text, LANGUAGES[form], rest)
    ]
    return sorted([*ignored, *(unit for marked in units for unit in marked)], key=lambda unit: unit.start_line)


def read_edits(change: Change, settings: Settings, blobs: Blobs) -> Edits:
    edits = Edits()
    files = _authored_files(change, settings, edits)
    if not files:
        return edits
    repository = change.repository
    sides = [change.files, *(repository.difference(other, change.head) for other in change.others)]
    for side in sides:
        # A file that is unchanged on one side, or is there under another name, is that side's work.
        differing, existing = {file.path for file in side if file.before != file.after}, {file.before for file in side}
        inherited = {file.path for file in files if file.path not in differing or file.after in existing}
        edits.left_out += [FileReport(Outcome.SKIPPED, NOT_WRITTEN, path=path) for path in sorted(inherited)]
        files = [file for file in files if file.path not in inherited]
    paths = {file.path for file in files}
    sides[1:] = [[file for file in side if file.path in paths or not file.after] for side in sides[1:]]
    sizes = repository.sizes({blob for side in sides for file in side for blob in (file.before, file.after) if blob})
    for file in files:
        try:
            edits.files[file.path] = _read(file, sizes, blobs)
        except Exception as error:
            edits.left_out.append(unread(file.path, error))
    for side in sides if edits.files else ():
        _keep_written(edits.files, side, sizes, blobs)
    return edits


def unread(path: str, error: Exception) -> FileReport:
    """One file that trips a parser must not cost the others their scores. A model that fails does end the job."""
    if not isinstance(error, InktraceError):
        return FileReport(Outcome.ERROR, f"inktrace failed on it ({type(error).__name__})", path=path)
    if not isinstance(error, ReadError):
        raise error
    return FileReport(Outcome.SKIPPED if isinstance(error, NotAuthoredError) else Outcome.ERROR, str(error), path=path)


def earlier_text(path: str, data: bytes) -> str:
    """A version to compare with. It may be broken, or in the encoding that the change converts it from."""
    if (form := format_of(path)) in PACKED:
        try:
            return _listed(read_units(Document(path, data), form))
        except ReadError:
            return ""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return data.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def size_limit(path: str) -> int:
    return limits.FILE_BYTES if format_of(path) in PACKED else MAX_TEXT_BYTES


def _authored_files(change: Change, settings: Settings, edits: Edits) -> list[ChangedFile]:
    readable = [file for file in change.present if format_of(file.path)]
    edits.not_read.update(change.unreadable_types())
    reasons = foreign_reasons(change.repository, [file.path for file in readable], cached=change.head is None)
    reasons |= {file.path: "excluded by the settings" for file in readable if settings.excludes(file.path)}
    edits.left_out += [FileReport(Outcome.SKIPPED, reason, path=path) for path, reason in reasons.items()]
    return [file for file in readable if file.path not in reasons]


def _read(file: ChangedFile, sizes: Mapping[str, int], blobs: Blobs) -> Edit:
    form, limit = format_of(file.path) or "", size_limit(file.path)
    for blob in filter(None, (file.before, file.after)):
        if blob not in sizes:
            raise ReadError("its content is not in this clone")
        if sizes[blob] > limit:
            raise NotAuthoredError(f"over {limit // 1_000_000} MB")
    document = Document(file.path, blobs.read(file.after or ""))
    if document.data.startswith(_LFS_POINTER):
        raise NotAuthoredError("stored in Git LFS")
    if form == "pdf":
        from inktrace.readers.pdf_lines import is_document

        if not is_document(document.data):
            raise NotAuthoredError("a figure or slides")
    packed = tuple(read_units(document, form)) if form in PACKED else None
    text = authored_text(document, form) if packed is None else _listed(packed)
    return Edit(document, form, text, frozenset(range(1, text.count("\n") + 2)), packed)


def _listed(units: Iterable[Unit]) -> str:
    return "\n".join(unit.text for unit in units)


def _keep_written(edits: dict[str, Edit], side: Sequence[ChangedFile], sizes: Mapping[str, int], blobs: Blobs) -> None:
    """Narrows each edit to the lines that are new against this side of the change."""

    def text(path: str, blob: str | None) -> str:
        return earlier_text(path, blobs.read(blob)) if blob in sizes and blob else ""

    scored = [file for file in side if file.path in edits]
    versions = [(text(file.path, file.before), edits[file.path].text) for file in scored]
    for file in side:  # text may have come from any other file, even one that inktrace does not score
        limit = size_limit(file.path) if format_of(file.path) and not file.after else _MAX_SOURCE_BYTES
        fits = max(sizes.get(blob or "", 0) for blob in (file.before, file.after)) <= limit
        if file.path not in edits and file.before and fits and "\0" not in (before := text(file.path, file.before)):
            versions.append((before, text(file.path, file.after)))
    for file, (before, after), written in zip(scored, versions, written_lines(versions), strict=False):
        edit = edits[file.path]
        reworded = edit.reworded and bool(written or before.split() != after.split())
        edits[file.path] = replace(edit, written=edit.written & written, reworded=reworded)
