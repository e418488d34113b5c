"""What readers take in and give out."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from inktrace.errors import ReadError

Kind = Literal["function", "block", "paragraph", "window", "message", "commit", "description"]


@dataclass(frozen=True, slots=True)
class Unit:
    """A piece of text that gets one score.

    Lines and columns count from 1, columns in code points; `end_column` is one past the last character.
    """

    kind: Kind
    name: str
    text: str
    start_line: int = 1
    end_line: int = 1
    start_column: int | None = None
    end_column: int | None = None
    name_line: int | None = None
    """The line of a function's name, below its comments and decorators."""
    language: str | None = None
    section: str = ""
    """The heading that a paragraph stands under."""
    page: int | None = None
    path: str | None = None
    """The file that holds the unit, where the document included it from another."""
    ignored: bool = False
    """An `inktrace: ignore` marker covers the unit."""
    skipped: str | None = None
    """Why the reader holds that the unit should not be scored."""
    cell: int | None = None
    """A notebook's cell, counted from 1. Lines then count within the cell."""
    line_pages: tuple[int, ...] = ()
    """The page of each line of `text`, for a paragraph that runs over several."""

    def page_at(self, offset: int) -> int | None:
        """The page of the line that is `offset` below the first."""
        return self.line_pages[offset] if offset < len(self.line_pages) else self.page


@dataclass(frozen=True, slots=True)
class Document:
    """A file, an editor's buffer or a git blob."""

    path: str
    """As reports show it."""
    data: bytes
    format: str | None = None
    """A language or prose format, where the path does not tell."""
    project_path: str | None = None
    """Relative to the project's root, with `/`, where `path` is not. Settings match against it."""
    load: Callable[[str], bytes] | None = None
    """Reads a file that this one includes, by a path relative to this one's folder. Raises ReadError."""

    @staticmethod
    def in_project(path: str, read: Callable[[str], bytes], shown: str | None = None) -> "Document":
        """A file that may include others. `read` gives any file of the project by its path, or raises ReadError."""

        def load(relative: str) -> bytes:
            included = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
            if included.startswith(("/", "../")) or ":" in relative or "\\" in relative:
                raise ReadError("outside the project")
            return read(included)

        return Document(shown or path, read(path), project_path=path, load=load)

    def project_path_of(self, unit: Unit) -> str:
        """Where in the project one of this document's units stands: in this file, or in one that it includes."""
        own = self.project_path or self.path
        if unit.path is None:
            return own
        relative = posixpath.relpath(unit.path, posixpath.dirname(self.path) or ".")
        return posixpath.normpath(posixpath.join(posixpath.dirname(own), relative))

    def text(self) -> str:
        """The content, with `\\n` line ends."""
        if self.data.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise ReadError("saved as UTF-16; save it as UTF-8")
        if b"\0" in self.data:
            raise ReadError("binary file, not text")
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise ReadError(f"line {line} is not UTF-8; save the file as UTF-8") from None
        return text.replace("\r\n", "\n").replace("\r", "\n")
