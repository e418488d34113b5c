"""Which lines of a change its author wrote, as opposed to kept, moved, re-indented or reformatted."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Levenshtein

_WORD = re.compile(r"\w+")
_SHINGLE = 4
"""Words in a row that show text to be taken from the removed lines, however it is wrapped or punctuated now."""
_MOVED_SHARE = 0.6


def written_lines(versions: Sequence[tuple[str, str]]) -> list[set[int]]:
    """For each file's text before and after one change, the lines of the new text that the change wrote."""
    differences = [_difference(before, after) for before, after in versions]
    removed: set[tuple[str, ...]] = set()
    for _, gone in differences:
        for run in _runs(gone):
            words = [_WORD.findall(gone[number].lower()) for number in run]
            removed.update(map(tuple, words), _shingles([word for line in words for word in line]))
    return [_not_moved(added, removed) for added, _ in differences]


def written_share(text: str, start_line: int, written: set[int]) -> float:
    """The share of a unit's words that stand on written lines."""
    counts = [len(_WORD.findall(line)) for line in text.split("\n")]
    return sum(count for number, count in enumerate(counts, start_line) if number in written) / max(sum(counts), 1)


def _difference(before: str, after: str) -> tuple[dict[int, str], dict[int, str]]:
    """The added and the removed lines, by number."""
    old, new = list(map(str.strip, before.split("\n"))), list(map(str.strip, after.split("\n")))
    added: dict[int, str] = {}
    removed: dict[int, str] = {}
    for edit in Levenshtein.opcodes(list(map(hash, old)), list(map(hash, new)), score_hint=64):
        if edit.tag != "equal":
            added.update(enumerate(new[edit.dest_start : edit.dest_end], edit.dest_start + 1))
            removed.update(enumerate(old[edit.src_start : edit.src_end], edit.src_start + 1))
    return added, removed


def _runs(lines: dict[int, str]) -> Iterator[list[int]]:
    for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
        yield [number for _, number in run]


def _shingles(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[offset:] for offset in range(_SHINGLE)), strict=False)


def _not_moved(added: dict[int, str], removed: set[tuple[str, ...]]) -> set[int]:
    written = set()
    for run in _runs(added):
        lines = [_WORD.findall(added[number].lower()) for number in run]
        words = [word for line in lines for word in line]
        moved = bytearray(len(words))
        if tuple(words) in removed:
            continue
        for index, shingle in enumerate(_shingles(words) if removed else ()):
            if shingle in removed:
                moved[index : index + _SHINGLE] = b"\1" * _SHINGLE
        position, is_new = 0, True
        for number, line in zip(run, lines, strict=True):
            if line:  # a line of brackets goes with the line above it
                known = moved.count(1, position, position + len(line))
                is_new = known < _MOVED_SHARE * len(line) and (len(line) < 3 or tuple(line) not in removed)
                position += len(line)
            if is_new and added[number]:
                written.add(number)
    return written
