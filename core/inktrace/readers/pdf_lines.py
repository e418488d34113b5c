"""The printed lines of a PDF in reading order, without running heads, page numbers or line numbers."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pymupdf

from inktrace.errors import ReadError
from inktrace.readers import limits

# Ligatures are expanded and pictures left out, because neither flag is set.
_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
_BOLD_FONT = re.compile(r"bold|black|demi|medi|cmbx|sfbx|\.b$|-bd|tb$", re.IGNORECASE)
_MARK = re.compile(r"[\d\s,–*∗†‡§¶]+")
_LOOSE_ACCENT = re.compile(r"([´¨˜ˆˇ˘¸˚˝])([^\W\d_])")
_COMBINING = dict(zip("´¨˜ˆˇ˘¸˚˝", "\u0301\u0308\u0303\u0302\u030c\u0306\u0327\u030a\u030b", strict=True))
# TeX's older fonts carry no Unicode table, so their ligatures, quotes and dashes arrive as slot numbers.
_TEX_SLOTS = str.maketrans(
    {0x0B: "ff", 0x0C: "fi", 0x0E: "ffi", 0x0F: "ffl", 0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi", 0x1F: "ffl"}
    | {0x10: "“", 0x11: "”", 0x15: "–", 0x16: "—"}
)
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:[A-Z]?\W?\d+|[ivxl]+)(?: of \d+)?\W*", re.IGNORECASE)
_EDGE_LINES = 3
_CELL_GAP = 1.6
"""In ems. Justified text stretches a space to less than this."""


@dataclass(slots=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    italic: bool
    gaps: int = 0
    """Spaces as wide as those between a table's cells."""


@dataclass(frozen=True, slots=True)
class Page:
    lines: list[Line]
    width: float
    height: float
    pictured: bool
    """One picture covers most of the page."""


def read_pages(data: bytes) -> list[Page]:
    # MuPDF prints what it repairs on standard output, where the reports go.
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with _open(data) as pdf:
            pages = [_read_page(page) for page in pdf]
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase):
        raise ReadError("damaged PDF; download or export it again") from None
    finally:
        pymupdf.TOOLS.reset_mupdf_warnings()
    _drop_running_heads(pages)
    return pages


def _open(data: bytes) -> Any:
    if b"%PDF-" not in data[:1024]:
        raise ReadError("not a PDF, despite its name")
    pdf = pymupdf.open(stream=data, filetype="pdf")
    if pdf.needs_pass:
        raise ReadError("encrypted PDF; save a copy without the password")
    if pdf.page_count > limits.PAGES:
        raise ReadError(f"PDF has {pdf.page_count} pages; the limit is {limits.PAGES}")
    if not pdf.page_count:
        raise ValueError
    return pdf


def _read_page(page: Any) -> Page:
    found = page.get_text("dict", flags=_FLAGS)
    pieces = [
        piece
        for block in found["blocks"]
        for line in block.get("lines", ())
        if line["dir"][0] > 0.99 and (piece := _piece(line["spans"], page.number + 1))
    ]
    pictured = sum(len(piece.text) for piece in pieces) < 200 and any(
        pymupdf.Rect(image["bbox"]).get_area() > 0.3 * page.rect.get_area() for image in page.get_image_info()
    )
    return Page(list(_joined(_without_line_numbers(pieces))), found["width"], found["height"], pictured)


def _piece(spans: list[dict[str, Any]], page: int) -> Line | None:
    main = max(spans, key=lambda span: len(span["text"].strip()), default=None)
    if main is None:
        return None
    size, baseline = main["size"], main["origin"][1]
    text = "".join(
        span["text"]
        if span["size"] > 0.85 * size or span["origin"][1] > baseline - 0.15 * size or not _MARK.fullmatch(span["text"])
        else " " * span["text"].endswith(" ")  # a footnote's mark
        for span in spans
    ).translate(_TEX_SLOTS)
    if not text.isascii():
        text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _COMBINING[found[1]], text)
        text = unicodedata.normalize("NFKC", text)
    text = " ".join(text.split())
    bold = bool(main["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(main["font"]))
    italic = bool(main["flags"] & pymupdf.TEXT_FONT_ITALIC)
    return Line(text, page, spans[0]["bbox"][0], spans[-1]["bbox"][2], baseline, size, bold, italic) if text else None


def _without_line_numbers(pieces: list[Line]) -> list[Line]:
    """Line numbers are bare numbers to the left or right of all the page's text."""
    words = [piece for piece in pieces if len(piece.text) > 30]
    if not words:
        return pieces
    left, right = min(piece.left for piece in words), max(piece.right for piece in words)
    return [piece for piece in pieces if not (piece.text.isdecimal() and (piece.right < left or piece.left > right))]


def _joined(pieces: Sequence[Line]) -> Iterator[Line]:
    """MuPDF breaks a line at each wide space and at tall formulae."""
    line: Line | None = None
    longest = 0
    for piece in pieces:
        em = max(piece.size, line.size) if line else 0
        if line and abs(piece.baseline - line.baseline) < 0.75 * em and piece.left > line.right - 2.5 * em:
            gap = piece.left - line.right
            line.gaps += gap > _CELL_GAP * em
            line.text += " " * (gap > 0.15 * em) + piece.text
            line.right = max(line.right, piece.right)
            if len(piece.text) > longest:
                longest = len(piece.text)
                line.size, line.baseline, line.bold, line.italic = piece.size, piece.baseline, piece.bold, piece.italic
        else:
            if line:
                yield line
            line, longest = piece, len(piece.text)
    if line:
        yield line


def _drop_running_heads(pages: Sequence[Page]) -> None:
    """A running head is a line at a page's edge that comes again at that height, but for its numbers."""
    edges: defaultdict[tuple[str, int], list[Line]] = defaultdict(list)
    dropped = set()
    for page in pages:
        lines = sorted(page.lines, key=lambda line: line.baseline)
        for line in (*lines[:_EDGE_LINES], *lines[_EDGE_LINES:][-_EDGE_LINES:]):
            edges[re.sub(r"[\W\d]+", "", line.text), round(line.baseline / 12)].append(line)
        dropped |= {id(line) for line in lines[:1] + lines[-1:] if _PAGE_NUMBER.fullmatch(line.text)}
    for lines in edges.values():
        if len({line.page for line in lines}) >= (3 if len(pages) > 5 else 2):
            dropped |= set(map(id, lines))
    for page in pages:
        page.lines[:] = [line for line in page.lines if id(line) not in dropped]


def usual_leading(lines: Sequence[Line]) -> dict[int, float]:
    """The commonest distance between full lines, for each size of type."""
    steps: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for above, line in pairwise(lines):
        if len(above.text) > 35 and abs(above.size - line.size) < 0.5 and line.baseline > above.baseline:
            steps[round(line.size)][round(line.baseline - above.baseline)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in steps.items()}
