"""`inktrace: ignore`, in a comment inside a unit or on the line above it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from inktrace.units import Unit

_MARKER = re.compile(
    r"<!--[ \t]*inktrace:[ \t]*ignore\b[^\n]*?-->|/\*[ \t]*inktrace:[ \t]*ignore\b[^\n]*?\*/"
    r"|(?:(?<![^\s;{}):])(?://+|#+|%+)|^[ \t]*(?:\.\.|\*)?)[ \t]*inktrace:[ \t]*ignore\b[^\n]*",
    re.MULTILINE,
)


def marker_lines(text: str) -> list[int]:
    if "inktrace:" not in text:
        return []
    return [number for number, line in enumerate(text.split("\n"), 1) if _MARKER.search(line)]


def apply_markers(text: str, units: Sequence[Unit]) -> list[Unit]:
    """Sets `ignored` on each unit that a marker covers, and takes the marker out of its text."""
    markers = marker_lines(text)
    if not markers:
        return list(units)
    lines = text.split("\n")
    marked = []
    previous_end = 0
    for unit in units:
        above = unit.start_line - 1
        while unit.kind == "paragraph" and above > previous_end and not lines[above - 1].strip():
            above -= 1
        index = bisect_left(markers, max(above, min(previous_end + 1, unit.start_line)))
        if unit.path is None and index < len(markers) and markers[index] <= unit.end_line:
            unit = replace(unit, ignored=True, text=_MARKER.sub("", unit.text))
        if unit.text.strip():
            marked.append(unit)
            previous_end = unit.end_line if unit.path is None else previous_end
    return marked
