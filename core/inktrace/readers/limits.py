"""What inktrace refuses to read. Each limit is well above real documents; docs/formats.md lists them."""

from inktrace.errors import ReadError

MEGABYTE = 1_000_000
FILE_BYTES = 200 * MEGABYTE
"""PDF, Word and notebooks, which are mostly pictures."""
TEXT_BYTES = 20 * MEGABYTE
"""A source or markup file, or a LaTeX document with all that it includes."""
UNZIPPED_BYTES = 500 * MEGABYTE
UNZIPPED_XML_BYTES = 50 * MEGABYTE
"""Parsed XML takes about ten times its size in memory."""
PAGES = 2000
NESTING = 20
"""Files that include files."""
MARKUP_NESTING = 100
"""As the Markdown parser counts: a list and its item are two levels."""
INLINE_CHARACTERS = 50_000
RST_INLINE_CHARACTERS = 4000
"""Inline parsers are quadratic on some input. A longer paragraph keeps its markup, and longer HTML is not read."""


def largest(form: str | None) -> int:
    return FILE_BYTES if form in ("pdf", "word", "notebook") else TEXT_BYTES


def check_size(size: int, limit: int, what: str = "file") -> None:
    if size > limit:
        raise ReadError(f"{what} is larger than the limit of {limit // MEGABYTE} MB")
