"""Only my changes: what a buffer holds that the merge base with a git ref did not."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from inktrace.errors import InktraceError, ReadError
from inktrace.git.authorship import written_lines
from inktrace.git.edits import Edit, earlier_text, size_limit, written_units
from inktrace.git.repository import Repository, parse_raw
from inktrace.git.written import written_paragraphs
from inktrace.readers.documents import NotAuthoredError
from inktrace.readers.formats import format_of
from inktrace.units import Document, Unit
from inktrace_lsp.jobs import Job

_MOVED_CHARACTERS = 300_000
"""How much text removed from other files is searched, on each edit, for the origin of the buffer's."""
_MOVED_FILES = 200


def changed_code(job: Job, document: Document, form: str) -> list[Unit]:
    return _some(job, written_units(document, form, _written(job, document.path, document.text())))


def changed_paragraphs(job: Job, document: Document, paragraphs: Sequence[Unit]) -> list[Unit]:
    text = document.text()
    return _some(job, written_paragraphs(text, paragraphs, _written(job, document.path, text)))


def changed_cells(job: Job, name: str, units: Sequence[Unit]) -> list[Unit]:
    text = "\n".join(unit.text for unit in units)
    edit = Edit(Document(name, b""), "notebook", text, frozenset(_written(job, name, text)), tuple(units))
    return _some(job, edit.units())


def _some(job: Job, units: list[Unit]) -> list[Unit]:
    if not units:
        raise NotAuthoredError(f"nothing new since {job.since}")
    return units


def _written(job: Job, name: str, text: str) -> set[int]:
    before, removed_elsewhere = _earlier(job.place.root, name, job.since, job.trusted, job.epoch)
    return written_lines([(before, text), (removed_elsewhere, "")])[0]


@lru_cache(maxsize=16)
def _earlier(root: Path, name: str, since: str, trusted: bool, epoch: int) -> tuple[str, str]:
    """The file at the base, and what other files of its format have lost since: renamed or moved text is not new."""
    repository = Repository(root)
    commit, head = repository.resolve(since), repository.resolve("HEAD")
    if head is None:
        return "", ""
    if commit is None:
        raise InktraceError(f"inktrace.changesSince: {root.name} has no branch, tag or commit named {since!r}")
    base = repository.merge_base(commit, head) or commit
    # Comparing with the work tree can run the repository's own filter programs.
    listing = repository.run("diff-index", *([] if trusted else ["--cached"]), "-z", "--no-renames", base, "--")
    others = [
        (file.path, file.before)
        for _, files in parse_raw(listing)
        for file in files
        if file.before and file.path != name and format_of(file.path) == format_of(name)
    ]
    others.sort(key=lambda other: (root / other[0]).exists())  # deleted files first: the buffer may be one, renamed
    own = repository.tree(base).get(name)
    with repository.blobs() as blobs:
        before = earlier_text(name, blobs.read(own)) if own else ""
        lost = [line for path, blob in others[:_MOVED_FILES] for line in _lost(root, path, blobs.read(blob))]
    return before, "\n".join(lost)[:_MOVED_CHARACTERS]


def _lost(root: Path, path: str, before: bytes) -> Iterator[str]:
    if len(before) > size_limit(path):
        return
    try:
        kept = set(earlier_text(path, (root / path).read_bytes()).split("\n"))
    except (OSError, ReadError):
        kept = set()
    yield from (line for line in earlier_text(path, before).split("\n") if line not in kept)
