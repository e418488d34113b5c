"""Paragraphs of a PDF, joined across columns, pages and floats. Tables, captions and formulae are set aside."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from inktrace.errors import ReadError
from inktrace.readers.bibliography import REFERENCES_HEADING, mark_references
from inktrace.readers.paragraphs import CAPTION, QUOTATION, placed_paragraph
from inktrace.readers.pdf_layout import BULLET, ENDED, blocks, page_lines
from inktrace.readers.pdf_lines import Line, Page, opened, read_page
from inktrace.readers.statements import NOT_READ
from inktrace.units import Unit

_SET_ASIDE = "table, caption or formula"
_WORD = re.compile(r"[^\W\d_]{3,}")
_COMPOUND = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)-\n(\S+) ?|(?<=\S[—–])\n(\S+) ?")
_NUMBERED = re.compile(r"(?:(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?|[IVX]+\.) [A-Z]|(?:Online |Supplementary )?Appendi[xc]")
_LETTER_SPACED = re.compile(r"(?:[A-Za-z] ){4,}[A-Za-z]")
_FOOTNOTE_NUMBER = re.compile(r"^(?:\d{1,3}\.? ?|[*∗†‡§¶⁎✩☆]+ ?)(?=[A-Z“])")
_IMPRINT = re.compile(
    r"under (?:the terms of )?(?:a|the) creative commons|creativecommons\.org/licenses|protected by copyright|©"
    r"|downloaded from https?:|jstor (?:archive|is a|to digitize)|terms (?:and|&) conditions of (?:use|access)"
    r"|nber working papers are circulated|views expressed (?:herein |in this \w+ )?are (?:solely )?those of"
    r"|no known competing financial|publisher does not give any warranty|may be used for research, teaching"
)
_HEADING_WORDS = 18
_LOOK_BACK = 30
_READABLE_WORDS = 1000


@dataclass
class _Paragraph:
    lines: list[Line]
    section: str
    skipped: str | None = None


def read_pdf(data: bytes) -> list[Unit]:
    """Lines count the text as read, from the first page on. A reader finds a paragraph by its page."""
    with opened(data) as pdf:
        pages = [read_page(page) for page in pdf]
    lines = page_lines(pages)
    _check_readable(pages, lines)
    words = Counter(_COMPOUND.findall(re.sub(r"\S+-\n\S+", "", "\n".join(line.text for line in lines).lower())))
    paragraphs = sorted(_paragraphs(lines), key=lambda paragraph: paragraph.lines[0].page)
    texts = ["\n".join(line.text for line in paragraph.lines) for paragraph in paragraphs]
    hyphenates = _hyphenates("\n".join(texts), words)
    units, number = [], 1
    for paragraph, text in zip(paragraphs, texts, strict=True):
        text = _BROKEN_WORD.sub(lambda found: _mended(found, words, hyphenates), text).strip()
        skipped = paragraph.skipped or ("publisher's notice" if _is_imprint(text) else None)
        line_pages = tuple(line.page for line in paragraph.lines)
        last = number + len(line_pages) - 1
        unit = placed_paragraph(text, number, last, section=paragraph.section, page=line_pages[0], skipped=skipped)
        units.append(replace(unit, line_pages=line_pages) if line_pages[-1] != unit.page else unit)
        number = last + 1
    return [*mark_references(units), *_scanned_pages(pages, number)]


def _check_readable(pages: Sequence[Page], lines: Sequence[Line]) -> None:
    text = " ".join(line.text for line in lines)
    words = len(_WORD.findall(text))
    if words < _READABLE_WORDS and 2 * sum(page.scanned for page in pages) >= len(pages):
        raise ReadError("scanned PDF without a text layer; run OCR on it first")
    if not any(page.pieces for page in pages):
        raise ReadError("PDF has no text layer: it is blank, scanned or drawn as outlines; run OCR on it first")
    letters = sum(map(str.isalpha, text))
    if len(text) > 2000 and letters < 0.3 * len(text) and sum(map(str.isdigit, text)) < 0.3 * len(text):
        raise ReadError("PDF's fonts do not map to Unicode, so its text is garbled; export it again or run OCR on it")


def _scanned_pages(pages: Sequence[Page], line: int) -> Iterator[Unit]:
    """One such page is a figure. Three in a row may be text that nobody read."""
    for scanned, group in groupby(enumerate(pages, 1), lambda entry: entry[1].scanned):
        numbers = [number for number, _ in group]
        if scanned and len(numbers) >= 3:
            reason = f"{NOT_READ}pages {numbers[0]} to {numbers[-1]} are pictures without a text layer"
            yield Unit("paragraph", "scanned pages", "", line, line, page=numbers[0], skipped=reason)


def _paragraphs(lines: Sequence[Line]) -> list[_Paragraph]:
    body = _body_type(lines)
    prose: list[_Paragraph] = []
    aside: dict[int, _Paragraph] = {}
    section, floating, barrier = "", None, 0
    for block in blocks(lines):
        first, text = block[0], " ".join(line.text for line in block)
        text = text.replace(" ", "") if _LETTER_SPACED.fullmatch(text) else text
        small = first.size < 0.94 * body.size
        if CAPTION.match(text) or _is_table(block) or (floating and _is_note(block, floating, small)):
            floating = block
        elif _is_heading(block, text, body):
            section, floating, barrier = text, None, len(prose)
            continue
        elif 2 * sum(map(len, _WORD.findall(text))) >= len(text.replace(" ", "")):
            floating = None
            recent = prose[max(len(prose) - _LOOK_BACK, 0 if small else barrier) :]
            before = next((other for other in reversed(recent) if _same_size(other.lines[-1], first)), None)
            if before and _continues(before.lines, block):
                before.lines += block
                continue
            if len(text.split()) > 3 or len(block) > 1:
                first.text = _FOOTNOTE_NUMBER.sub("", first.text) if small else first.text
                quoted = prose and _is_quotation(prose[-1].lines, block)
                prose.append(_Paragraph(block, section, QUOTATION if quoted else None))
                continue
        aside.setdefault(first.page, _Paragraph([], section, _SET_ASIDE)).lines.extend(block)
    return [*prose, *aside.values()]


def _body_type(lines: Sequence[Line]) -> Line:
    """A line in the type that most sentences are set in."""
    sentences = [line for line in lines if line.text[0].islower() and not line.gaps] or lines
    weights: Counter[tuple[str, int]] = Counter()
    for line in sentences:
        weights[line.font, round(2 * line.size)] += len(line.text)
    if not weights:
        return Line("", 0, 0, 0, 0, 0, "", False)
    commonest = weights.most_common(1)[0][0]
    return next(line for line in sentences if (line.font, round(2 * line.size)) == commonest)


def _is_table(block: Sequence[Line]) -> bool:
    """A gap or two in a line that reads as a sentence is loose justification, or room for a formula."""
    return all(line.gaps for line in block) and (
        len(block) > 2 or any(len(_WORD.findall(line.text)) < 3 * line.gaps + 2 for line in block)
    )


def _is_note(block: Sequence[Line], floating: Sequence[Line], small: bool) -> bool:
    """Small print right below a table or a caption belongs to it, as does the rest of a caption."""
    step = block[0].baseline - floating[-1].baseline
    unfinished = block[0].text[0].islower() and not floating[-1].gaps and not ENDED.search(floating[-1].text)
    limit = 4 if small else 1.5 * unfinished
    return block[0].page == floating[-1].page and 0 < step < limit * block[0].size


def _is_heading(block: Sequence[Line], text: str, body: Line) -> bool:
    if REFERENCES_HEADING.fullmatch(text) and not text.islower():
        return True
    first = block[0]
    if len(block) > 3 or len(text.split()) > _HEADING_WORDS or text[0].islower() or not _WORD.search(text):
        return False
    if first.size < 0.8 * body.size or re.search(r"[=<>≤≥]|[,;]$|\b(?:19|20)\d\d\b.*\.$", text):
        return False
    larger, other_font = first.size > 1.1 * body.size, all(line.font != body.font for line in block)
    stands_out = larger or all(line.bold and not body.bold for line in block) or text.isupper()
    if ENDED.search(text) and not text.endswith("?"):
        return stands_out and len(text.split()) < 8
    return stands_out or (bool(_NUMBERED.match(text)) and (other_font or len(text.split()) < 8) and text.count(",") < 2)


def _same_size(first: Line, second: Line) -> bool:
    return abs(first.size - second.size) < 0.07 * first.size


def _continues(lines: Sequence[Line], block: Sequence[Line]) -> bool:
    """Whether a block carries on the sentence that these lines left unfinished."""
    last, first = lines[-1], block[0]
    if ENDED.search(last.text) or BULLET.match(first.text) or first.page > last.page + 3:
        return False
    if first.text[0].islower():
        return True
    widest = max(line.right - line.left for line in (*lines[-4:], *block[:4]))
    full = last.right - last.left > 0.85 * widest and len(last.text) > 30 and not last.text.endswith(":")
    return (
        full and not (len(block) > 1 and first.left > block[1].left + 0.7 * first.size) and len(lines) + len(block) > 2
    )


def _is_quotation(lines: Sequence[Line], block: Sequence[Line]) -> bool:
    """Set in from both margins, below a line that announces it."""
    above = [line for line in lines[-4:] if line.page == block[0].page and line.baseline < block[0].baseline]
    if len(above) < 2 or len(block) < 2 or ENDED.search(above[-1].text) or BULLET.match(block[0].text):
        return False
    if block[0].page == 1 or not re.search(r"[a-z][:,]?$", above[-1].text) or not block[0].text[0].isalpha():
        return False
    left, right, em = min(line.left for line in above), max(line.right for line in above), block[0].size
    set_in = all(line.left > left + 0.9 * em and line.right < right - 0.9 * em for line in block)
    return set_in and abs(block[0].right - block[0].left) > 0.7 * (right - left)


def _is_imprint(text: str) -> bool:
    return len(text) < 1000 and bool(_IMPRINT.search(text.replace("\n", " ").lower()))


def _hyphenates(text: str, words: Counter[str]) -> bool:
    """Whether the typesetter breaks words. Word, by default, only breaks lines at hyphens that the author typed."""
    breaks = re.findall(r"\b([a-z]+)-\n([a-z]+)", text)
    return 4 * sum(head + tail in words for head, tail in breaks) >= sum(
        f"{head}-{tail}" in words for head, tail in breaks
    )


def _mended(found: re.Match[str], words: Counter[str], hyphenates: bool) -> str:
    """The rest of the document shows whether a hyphen at a line's end belongs to the word."""
    if found[3]:
        return f"{found[3]}\n"
    head, rest = found[1], found[2]
    tail = re.split(r"[\W\d_]", rest)[0]
    joined, compound = words[f"{head}{tail}".lower()], words[f"{head}-{tail}".lower()]
    if joined or compound:
        keep = compound > joined
    else:
        both_words = min(len(head), len(tail)) > 2 and head.lower() in words and tail in words
        keep = both_words or not hyphenates or not tail.islower() or head.isupper()
    return f"{head}{'-' * keep}{rest}\n"
