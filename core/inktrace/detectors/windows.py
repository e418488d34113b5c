"""Cuts a paper's prose into the windows that `econ` scores."""

import re
from collections.abc import Sequence

from inktrace.models.english import is_english
from inktrace.units import Unit

WINDOW_WORDS = 250
LEAST_WORDS = 120
_PARAGRAPH_WORDS = 25
_PLAIN_SHARE = 0.7

_REFERENCES = re.compile(r"[\W\d]*(?:references?|bibliography|works cited|literature cited)\W*", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"\W*[^\W\d_]{2,}(?:[-'’–—/][^\W\d_]+)*\W*|[aAI]")


def is_prose(text: str) -> bool:
    """The gate: leaves out headings, table rows, formulae and other languages."""
    words = text.split()
    plain = sum(_PLAIN_WORD.fullmatch(word) is not None for word in words)
    return len(words) >= _PARAGRAPH_WORDS and plain >= _PLAIN_SHARE * len(words) and is_english(text)


def body_of(paragraphs: Sequence[Unit], gate: bool = True) -> list[Unit]:
    return [
        unit
        for unit in paragraphs
        if not (unit.skipped or unit.ignored or _REFERENCES.fullmatch(unit.section))
        and (not gate or is_prose(unit.text))
    ]


def cut_windows(body: Sequence[Unit]) -> list[Unit]:
    """Windows do not overlap, and a short last one is dropped unless it is the only one."""
    words = [
        (word, unit, offset)
        for unit in body
        for offset, line in enumerate(unit.text.split("\n"))
        for word in line.split()
    ]
    windows: list[Unit] = []
    for start in range(0, len(words), WINDOW_WORDS):
        chunk = words[start : start + WINDOW_WORDS]
        if len(chunk) >= LEAST_WORDS or not windows:
            _, first, offset = chunk[0]
            # A window that runs on into another included file or cell is placed in the one where it starts.
            lines = [
                min(unit.start_line + below, unit.end_line)
                for _, unit, below in chunk
                if (unit.path, unit.cell) == (first.path, first.cell)
            ]
            text = " ".join(word for word, _, _ in chunk)
            name = f"window {len(windows) + 1}"
            page = first.page_at(offset)
            windows.append(
                Unit("window", name, text, lines[0], max(lines), page=page, path=first.path, cell=first.cell)
            )
    return windows
