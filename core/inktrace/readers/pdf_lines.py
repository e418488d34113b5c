"""The text of a PDF's pages as MuPDF finds it, in pieces of at most a line, with spaces and ligatures restored."""

# PyMuPDF is only partly annotated.
# mypy: disallow-untyped-calls=False

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pymupdf

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.formats import wrong_content

_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE
_BOLD_FONT = re.compile(r"bold|black|demi|medi|cmbx|sfbx|\.b(?:\+\w+)?$|-bd|tb$", re.IGNORECASE)
_MARK = re.compile(r"[\d\s,–*∗†‡§¶⁎✩☆]+|[ivxl]+ ?")
_COMBINING = dict(zip("´¨˜ˆˇ˘¸˚˝", "\u0301\u0308\u0303\u0302\u030c\u0306\u0327\u030a\u030b", strict=True))
_LOOSE_ACCENT = re.compile(rf"([{''.join(_COMBINING)}])([^\W\d_])")
# TeX's older fonts carry no Unicode table, so their ligatures, quotes and dashes arrive as slot numbers.
_LIGATURE_SLOTS = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ["ff", "fi", "fl", "ffi", "ffl"] * 2, strict=True))
_SLOTS = _LIGATURE_SLOTS | {"\x10": "“", "\x11": "”", "\x15": "–", "\x16": "—"}
_SLOT = re.compile(rf"[{''.join(_SLOTS)}](?:(?=[A-Za-z]{{2}})|(?<=[a-z]{{2}}.)|(?<=[a-z][.,].)|(?<=\bo.))")
_UNPRINTED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff\ue000-\uf8ff]")
# Scientific Word's fonts print these ligatures from the slots of other signs.
_WRONG_LIGATURES = {"…": "fi", "‡": "fl", "¤": "ff", "¢": "ffi"}
_WRONG_LIGATURE = re.compile(r"[…‡](?=[a-z])|(?<=[A-Za-z])¤|(?<=[A-Za-z])¢ ?(?=[a-z])")
_RUN_TOGETHER = re.compile(r"[a-z]{21}")
_WORD_SPACE = 0.085
"""In ems. MuPDF wants 0.15, which tightly justified lines fall short of."""
_SMALLEST_TYPE = 3
_LEAST_PAGE_HEIGHT = 500
_LETTER_AND_A4 = (11 / 8.5, 297 / 210)
_PAGE_WORDS = 100
_SCANNED_CHARACTERS = 300


@dataclass(slots=True)
class Line:
    text: str
    page: int
    left: float
    right: float
    baseline: float
    size: float
    font: str
    bold: bool
    gaps: int = 0
    """Spaces as wide as those between a table's cells."""


@dataclass(frozen=True, slots=True)
class Page:
    pieces: list[Line]
    width: float
    scanned: bool
    """Pictures cover most of the page, and it has next to no text."""


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    limits.check_size(len(data), limits.FILE_BYTES)
    if b"%PDF-" not in data[:1024]:
        raise wrong_content(data, "PDF")
    # MuPDF prints what it repairs on standard output, where the reports go.
    pymupdf.TOOLS.mupdf_display_errors(False)
    try:
        with pymupdf.open(stream=data, filetype="pdf") as pdf:
            if pdf.needs_pass:
                raise ReadError("encrypted PDF; save a copy without the password")
            if pdf.page_count > limits.PAGES:
                raise ReadError(f"PDF has {pdf.page_count} pages; the limit is {limits.PAGES}")
            if not pdf.page_count or (pdf.is_repaired and b"%%EOF" not in data.rstrip(b"\0")[-65536:]):
                raise ReadError("damaged or incomplete PDF; download or export it again")
            yield pdf
    except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase):
        raise ReadError("damaged PDF; download or export it again") from None
    finally:
        pymupdf.TOOLS.reset_mupdf_warnings()


def is_document(data: bytes) -> bool:
    """Whether a PDF is pages of text, or scans of them, and not a figure or slides."""
    with opened(data) as pdf:
        upright = pdf[0].rect.height > max(1.2 * pdf[0].rect.width, _LEAST_PAGE_HEIGHT)
        if pdf.page_count == 1 and not upright:
            return False
        if pdf.page_count > 4 and upright:
            return True
        shape = pdf[0].rect.height / max(pdf[0].rect.width, 1)
        may_be_scan = upright and (pdf.page_count > 1 or any(abs(shape - sheet) < 0.02 for sheet in _LETTER_AND_A4))
        return any(
            len(re.findall(r"\b[a-z]{2,} (?=[a-z])", page.get_text())) >= _PAGE_WORDS
            or (may_be_scan and is_pictured(page))
            for page in pdf.pages(0, min(pdf.page_count, 4))
        )


def opening_text(data: bytes) -> str:
    """The lines of the first pages that read as parts of sentences."""
    with opened(data) as pdf:
        text = "".join(page.get_text(flags=_FLAGS) for page in pdf.pages(0, min(pdf.page_count, 4)))
    return " ".join(line for line in text.replace("-\n", "").split("\n") if line[:1].islower() or len(line) > 60)


def read_page(page: Any) -> Page:
    text_page = page.get_textpage(flags=_FLAGS)
    lines = _lines(text_page.extractDICT())
    if any(_RUN_TOGETHER.search(span["text"]) for line in lines for span in line["spans"]):
        lines = _lines(text_page.extractRAWDICT())
        for line in lines:
            for span in line["spans"]:
                span["text"] = _spaced(span["chars"], span["size"])
    directions: Counter[tuple[int, int]] = Counter()
    for line in lines:
        directions[round(line["dir"][0]), round(line["dir"][1])] += sum(len(span["text"]) for span in line["spans"])
    # Text that runs another way is a watermark, a stamp or the label of an axis.
    x, y = directions.most_common(1)[0][0] if lines else (1, 0)
    kept = [line["spans"] for line in lines if line["dir"][0] * x + line["dir"][1] * y > 0.99]
    if (x, y) != (1, 0):
        kept = [[_upright(span, x, y) for span in spans] for spans in kept]
    pieces = [piece for spans in kept if (piece := _piece(spans, page.number + 1))]
    scanned = directions.total() < _SCANNED_CHARACTERS and is_pictured(page)
    return Page(pieces, page.cropbox.height if y else page.cropbox.width, scanned)


def is_pictured(page: Any) -> bool:
    covered = sum([pymupdf.Rect(image["bbox"]).get_area() for image in page.get_image_info()])
    return bool(covered > 0.6 * page.rect.get_area())


def _lines(found: dict[str, Any]) -> list[dict[str, Any]]:
    return [line for block in found["blocks"] for line in block.get("lines", ()) if line["spans"]]


def _spaced(characters: list[dict[str, Any]], size: float) -> str:
    gaps = [after["bbox"][0] - before["bbox"][2] for before, after in pairwise(characters)]
    wide = max(sorted(gaps)[len(gaps) // 2] if gaps else 0, 0) + _WORD_SPACE * size
    return "".join(" " * (gap > wide) + found["c"] for gap, found in zip([0, *gaps], characters, strict=False))


def _upright(span: dict[str, Any], x: int, y: int) -> dict[str, Any]:
    turn = pymupdf.Matrix(x, -y, y, x, 0, 0)
    return span | {"bbox": tuple(pymupdf.Rect(span["bbox"]) * turn), "origin": pymupdf.Point(span["origin"]) * turn}


def _piece(spans: list[dict[str, Any]], page: int) -> Line | None:
    main = spans[0] if len(spans) == 1 else max(spans, key=lambda span: len(span["text"].strip()))
    size, baseline = main["size"], main["origin"][1]
    text, left, right = "", spans[0]["bbox"][0], spans[0]["bbox"][0]
    for span in spans:
        raised = span["size"] < 0.85 * size and span["origin"][1] < baseline - 0.15 * size
        if raised and _MARK.fullmatch(span["text"]):  # a footnote's mark
            text += " " * span["text"].endswith(" ")
        else:
            text += " " * (span["bbox"][0] - right > 0.14 * size) + span["text"]
        right = span["bbox"][2]
    text = " ".join((text if text.isascii() and text.isprintable() else _restored(text)).split())
    if not text or size < _SMALLEST_TYPE:
        return None
    font = main["font"]
    bold = bool(main["flags"] & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(font))
    return Line(text, page, left, right, baseline, size, font, bold)


def _restored(text: str) -> str:
    text = _SLOT.sub(lambda found: _SLOTS[found[0]], text)
    text = _WRONG_LIGATURE.sub(lambda found: _WRONG_LIGATURES[found[0][0]], text)
    text = _LOOSE_ACCENT.sub(lambda found: found[2].replace("ı", "i") + _COMBINING[found[1]], text)
    text = re.sub(r"[\u00ad\u2010\u2011](?=\s*$)|[\u2010\u2011]", "-", text)
    return unicodedata.normalize("NFKC", _UNPRINTED.sub("", text)).replace("‘‘", "“").replace("’’", "”")
