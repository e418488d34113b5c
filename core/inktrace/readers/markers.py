"""`inktrace: ignore`, in a comment inside a unit or on the line above it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from inktrace.readers.paragraphs import merge_short
from inktrace.units import Unit

MARKER = "inktrace: ignore"

_WORDS = r"[ \t]*+inktrace:[ \t]*+ignore(?![\w-])"
_REASON = r"[^\n]{0,500}?"
# Directly after a quotation mark or backtick, a marker is being quoted, not used.
_MARKER = re.compile(
    rf"(?<![\"'`])(?:<!--{_WORDS}{_REASON}-->|/\*++{_WORDS}{_REASON}\*/)"
    rf"|(?:(?<![^\s;{{}}):])(?://+|#+|%+)|^[ \t]*+(?:\.\.|\*)?){_WORDS}[^\n]*",
    re.MULTILINE,
)


def marker_lines(text: str) -> list[int]:
    if "inktrace:" not in text:
        return []
    return [number for number, line in enumerate(text.split("\n"), 1) if "inktrace:" in line and _MARKER.search(line)]


def apply_markers(text: str, units: Sequence[Unit]) -> list[Unit]:
    """Sets `ignored` on each unit that a marker covers, and takes the marker out of its text."""
    markers = marker_lines(text)
    if not markers:
        return list(units)
    lines = text.split("\n")
    cleaned, covered = [], []
    previous_end = 0
    for unit in units:
        above = unit.start_line - 1
        while unit.kind == "paragraph" and above > previous_end and not lines[above - 1].strip():
            above -= 1
        index = bisect_left(markers, max(above, min(previous_end + 1, unit.start_line)))
        is_covered = unit.path is None and index < len(markers) and markers[index] <= unit.end_line
        if is_covered:
            unit = replace(unit, text=_MARKER.sub("", unit.text))
        if unit.text.strip():
            cleaned.append(unit)
            covered.append(is_covered)
            previous_end = unit.end_line if unit.path is None else previous_end
    spread = _spread(cleaned, covered)
    return [replace(unit, ignored=True) if ignored else unit for unit, ignored in zip(cleaned, spread, strict=True)]


def _spread(units: list[Unit], covered: list[bool]) -> list[bool]:
    """Short paragraphs, such as list items, are scored as one, so a marker on any of them covers them all."""
    own = [unit.kind == "paragraph" and unit.path is None for unit in units]
    starts = [unit.start_line for unit in merge_short(u for u in units if u.kind == "paragraph") if unit.path is None]
    groups = [
        bisect_right(starts, unit.start_line) if is_own else None for unit, is_own in zip(units, own, strict=True)
    ]
    marked = {group for group, is_covered in zip(groups, covered, strict=True) if is_covered} - {None}
    return [is_covered or group in marked for group, is_covered in zip(groups, covered, strict=True)]
