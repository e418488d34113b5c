"""Tells a list of references from prose, where no markup does: in a PDF and in Word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from inktrace.readers.paragraphs import QUOTATION
from inktrace.units import Unit

REFERENCES = "references"
REFERENCES_HEADING = re.compile(
    r"[\W\d]*(?:[A-Z]{1,4}\. ?)?(?:(?:supplement\w+|appendix|additional|further) )?"
    r"(?:references?(?: and notes| cited| list)?|bibliography|works cited|literature(?: cited)?)[\W\d]*",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_CITES = re.compile(
    r"\b[A-Z]\.[ ,-]|\b[A-Z][a-z]+ [A-Z]{1,3}[,.]|\d ?[–-] ?\d+\.|\d ?\(\d+\)|\bdoi\b|\barXiv\b|\bpp\.|\b[Vv]ol\."
    r"|\b(?:Journal|Review|Press|Proceedings|Quarterly|Econometrica|Working Paper|University|Conference)\b"
)
# Titles have "the", "of" and "and" too. These belong to sentences.
_SENTENCE_WORDS = re.compile(
    r"\b(?:is|are|was|were|be|been|has|have|we|that|this|these|which|it|its|not|as|by|than|also|but|can|may|our|their)\b"
)


def mark_references(units: Iterable[Unit]) -> Iterator[Unit]:
    """Joins the references of a page into one skipped unit."""
    for (listed, _), group in groupby(_marked(units), lambda unit: (unit.skipped == REFERENCES, unit.page)):
        run = list(group)
        if listed:
            text = "\n".join(unit.text for unit in run)
            run = [replace(run[0], text=text, end_line=run[-1].end_line, end_column=run[-1].end_column, line_pages=())]
        yield from run


def _marked(units: Iterable[Unit]) -> Iterator[Unit]:
    """Inside the list, all but plain prose is a reference, so an appendix without a heading is still read."""
    entries, section = 0, ""
    for unit in units:
        headed = REFERENCES_HEADING.fullmatch(unit.section)
        entries, section = entries if unit.section == section else 0, unit.section
        if unit.skipped and unit.skipped != QUOTATION:
            yield unit
        elif _is_reference(unit.text) or ((headed or entries >= 3) and not _is_prose(unit.text)):
            entries += 1
            yield replace(unit, skipped=REFERENCES)
        else:
            entries = 0
            yield replace(unit, section="") if headed else unit


def _is_reference(text: str) -> bool:
    if not _YEAR.search(text):
        return False
    words, cites = len(text.split()), len(_CITES.findall(text))
    return cites >= max(2, 0.05 * words) and len(_SENTENCE_WORDS.findall(text)) < 0.03 * words


def _is_prose(text: str) -> bool:
    words = len(text.split())
    return words >= 30 and len(_SENTENCE_WORDS.findall(text)) >= 0.06 * words > len(_CITES.findall(text)) * 1.5
