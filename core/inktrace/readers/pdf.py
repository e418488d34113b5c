"""Paragraphs of a PDF, joined across columns, pages and floats, without tables, captions or formulae."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from inktrace.errors import ReadError
from inktrace.readers.paragraphs import placed_paragraph
from inktrace.readers.pdf_lines import Line, read_pages, usual_leading
from inktrace.units import Unit

_ENDED = re.compile(r"[.?!:][\W\d]{0,4}$")
_CAPTION = re.compile(r"(?:table|figure|fig\.) ?[A-Z]?\.?[\dIVX.]*[\dIVX](?:[.:—]|$)|(?:notes?|sources?) ?[:.]", re.I)


def read_pdf(data: bytes) -> list[Unit]:
    lines = [line for page in read_pages(data) for line in page.lines]
    if not lines:
        raise ReadError("scanned PDF without a text layer; run OCR on it first")
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[round(line.size)] += len(line.text)
    body = sizes.most_common(1)[0][0]
    runs: list[tuple[str, list[Line]]] = []
    section = ""
    for run in _runs(lines):
        text = " ".join(line.text for line in run)
        if len(text.split()) < 12 and (run[0].bold or run[0].size > body + 1 or text.isupper()):
            section = text
        elif _CAPTION.match(text) or sum(line.gaps for line in run) >= len(run) or run[0].size < body - 1.5:
            continue
        elif runs and runs[-1][0] == section and text[0].islower() and not _ENDED.search(runs[-1][1][-1].text):
            runs[-1][1].extend(run)
        elif len(text.split()) > 5:
            runs.append((section, run))
    units, number = [], 1
    for section, run in runs:
        text = re.sub(r"(?<=[a-z])-\n([a-z]\S*) ?", "\\1\n", "\n".join(line.text for line in run))
        units.append(placed_paragraph(text, number, number + len(run) - 1, section=section, page=run[0].page))
        number += len(run)
    return units


def _runs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    leading = usual_leading(lines)
    run = [lines[0]]
    for line in lines[1:]:
        above = run[-1]
        step = line.baseline - above.baseline
        near = 0 < step < 1.25 * leading.get(round(line.size), 1.2 * line.size) and abs(line.size - above.size) < 0.6
        if not near or line.bold != above.bold or (line.left > above.left + 5 and _ENDED.search(above.text)):
            yield run
            run = []
        run.append(line)
    yield run
