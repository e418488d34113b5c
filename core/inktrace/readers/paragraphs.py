"""What the prose readers share: a paragraph's unit, and merging short neighbours."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter

from inktrace.readers.boilerplate import is_licence
from inktrace.readers.chunks import Block
from inktrace.units import Unit

MERGE_BELOW_WORDS = 50
QUOTATION = "quotation"
CAPTION = re.compile(
    r"(?:(?:online|appendix|supplementary|extended data) )*(?:table|figure|fig\.?|algorithm|exhibit|listing) ?"
    r"[A-Z]{0,2}[.-]?(?:\d+(?:\.\d+)*+|[IVX]+\b)[a-z]?(?: ?[.:—–|-]|$| (?-i:[A-Z]))|(?:notes?|sources?) ?[:.—]"
    r"|this (?:table|figure) (?:report|show|present|plot|display|summari[sz]e|depict|provide|list)s",
    re.IGNORECASE,
)
"""Opens a caption or a table's note, where no markup says so."""
_QUOTED = re.compile(r'“[^“”]+”|(?<![^\s(])"[^"\s][^"]*"|«[^«»]+»')
_QUOTED_CHARACTERS = 80
_NAME_WORDS = 6
_place = attrgetter("section", "page", "path", "cell")


def opening_words(text: str) -> str:
    words = text.split(maxsplit=_NAME_WORDS)
    return " ".join(words[:_NAME_WORDS])[:80] + ("…" if len(words) > _NAME_WORDS else "")


def placed_paragraph(
    text: str,
    start_line: int,
    end_line: int,
    start_column: int | None = None,
    end_column: int | None = None,
    *,
    section: str = "",
    page: int | None = None,
    skipped: str | None = None,
) -> Unit:
    """`text` is the paragraph's words without markup, broken into lines as its source is."""
    text = unicodedata.normalize("NFC", text)
    skipped = skipped or _not_authored(text)
    place = start_line, end_line, start_column, end_column
    return Unit("paragraph", opening_words(text), text, *place, section=section, page=page, skipped=skipped)


def paragraph(text: str, lines: Sequence[str], start_line: int, end_line: int, section: str = "") -> Unit:
    """A paragraph that fills whole lines of its source. `text` is its words without markup."""
    first, last = lines[start_line - 1], lines[end_line - 1]
    columns = len(first) - len(first.lstrip()) + 1, len(last.rstrip()) + 1
    return placed_paragraph(text, start_line, end_line, *columns, section=section)


@lru_cache(maxsize=4096)
def _not_authored(text: str) -> str | None:
    """Quoted terms and titles are part of the author's sentence. Longer quotations count once they are half of it."""
    if is_licence(" ".join(text.split())):
        return "licence text"
    quoted = sum(len(found) for found in _QUOTED.findall(text) if len(found) > _QUOTED_CHARACTERS)
    return QUOTATION if 2 * quoted > len(text) else None


def paragraphs_of(blocks: Iterable[tuple[int, Block]], text: str) -> list[Unit]:
    """Places blocks, each given with the number of lines above its chunk, in their source."""
    lines = text.split("\n")
    units, section = [], ""
    for above, block in blocks:
        if block.heading:
            section = block.words
        elif block.words:
            units.append(paragraph(block.words, lines, above + block.first + 1, above + block.last + 1, section))
    return units


def merge_short(paragraphs: Iterable[Unit]) -> list[Unit]:
    """Joins short neighbours under one heading, such as list items, until they are long enough to score."""
    merged: list[Unit] = []
    words = MERGE_BELOW_WORDS
    for unit in paragraphs:
        count = len(unit.text.split())
        if max(words, count) < MERGE_BELOW_WORDS and _belong_together(merged[-1], unit):
            text = f"{merged[-1].text}\n\n{unit.text}"
            merged[-1] = replace(merged[-1], text=text, end_line=unit.end_line, end_column=unit.end_column)
            words += count
        else:
            merged.append(unit)
            words = count
    return merged


def _belong_together(first: Unit, second: Unit) -> bool:
    left_out = first.skipped or second.skipped or first.ignored or second.ignored
    return not left_out and _place(first) == _place(second)
