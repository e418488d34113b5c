"""Paragraphs of plain text: runs of lines between blank ones, without quoted (`>`) lines."""

from itertools import groupby

from inktrace.readers.paragraphs import paragraph
from inktrace.units import Unit


def read_plain(text: str) -> list[Unit]:
    lines = text.split("\n")
    units = []
    for is_prose, group in groupby(range(len(lines)), lambda index: lines[index].lstrip()[:1] not in ("", ">")):
        if is_prose:
            run = list(group)
            units.append(paragraph("\n".join(lines[run[0] : run[-1] + 1]).strip(), lines, run[0] + 1, run[-1] + 1))
    return units
