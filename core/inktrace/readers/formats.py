"""Which format a path holds. Imports no parser, so that a change with nothing to score costs nothing."""

import posixpath
import re
from functools import lru_cache

from inktrace.errors import ReadError
from inktrace.languages import LANGUAGES

_PROSE = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".qmd": "quarto",
    ".rmd": "quarto",
    ".rst": "rst",
    ".ipynb": "notebook",
    ".docx": "word",
    ".ltx": "latex",
    ".rnw": "latex",
    ".txt": "text",
    ".tex": "latex",
    ".pdf": "pdf",
}
_FORMATS = _PROSE | {extension: language.name for language in LANGUAGES.values() for extension in language.extensions}
_NOT_READ = re.compile(
    r"(?:^|/)(?:(?:cmakelists|robots|[\w-]*(?:requirements|constraints)[\w.-]*)\.txt"
    r"|(?:~\$|\._|\.ipynb_checkpoints/)[^/]*)$"  # what Word, macOS and Jupyter leave beside a document
)

PAPER_SOURCES = ("quarto", "latex", "word", "pdf")
"""Formats that can hold a paper. Where one paper has several, the first is nearest to what the author typed."""
INCLUDING = frozenset({"latex", "quarto"})
"""Formats whose reader calls `Document.load`."""


@lru_cache(maxsize=1 << 16)
def format_of(path: str) -> str | None:
    """A language or prose format, or None where inktrace has no reader."""
    lower = path.lower()
    form = _FORMATS.get(lower[lower.rfind(".") :])
    return None if form and _NOT_READ.search(lower) else form


def wrong_content(data: bytes, expected: str) -> ReadError:
    """The error for a file that does not hold what its name says."""
    if data.startswith(b"version https://git-lfs"):
        return ReadError(f"a Git LFS pointer, not the {expected}; run `git lfs pull`")
    return ReadError(f"not a {expected}, despite its name" if data else "empty file")


def file_type(path: str) -> str:
    """How a report names the type of a file that it did not read."""
    return format_of(path) or posixpath.splitext(path.lower())[1] or "no extension"
