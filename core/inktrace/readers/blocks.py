"""Pools the lines that a change adds inside existing functions, and at top level, into blocks."""

import re
from collections.abc import Iterator

from inktrace.languages import Language, literals
from inktrace.readers.boilerplate import is_licence
from inktrace.units import Unit

BLOCK_WORDS = 120
"""A block closes at the first gap after this many words: about the size of a 25-line function."""

# Imports name the framework and the year, not the author.
_IMPORT = re.compile(r"\s*(?:import|from \S+ import|#\s*include|using [\w.]+;|(?:pub )?use [\w\\:]+|package|require)\b")
_WORD = re.compile(r"\w+")


def read_blocks(text: str, language: Language, written: set[int]) -> list[Unit]:
    """Blocks of the `written` lines. Lines between them are left empty, so a block's text keeps its line numbers."""
    lines = text.split("\n")
    numbers = sorted(n for n in _whole_literals(text, language, written) if not _IMPORT.match(lines[n - 1]))
    runs = [run for run in _runs(numbers, lines) if not is_licence("\n".join(lines[n - 1] for n in run))]
    pools: list[list[int]] = []
    words = BLOCK_WORDS
    for run in runs:
        if words >= BLOCK_WORDS:
            pools.append([])
            words = 0
        pools[-1] += run
        words += sum(len(_WORD.findall(lines[n - 1])) for n in run)
    if len(pools) > 1 and words < BLOCK_WORDS / 3:
        pools[-2:] = [pools[-2] + pools[-1]]
    return [_block(pool, lines, language) for pool in pools]


def _whole_literals(text: str, language: Language, written: set[int]) -> set[int]:
    """Takes a comment or string of several lines whole or not at all: half of one would be read as code."""
    kept = set(written)
    line, position, last = 1, 0, max(written, default=0)
    for literal in literals(language).finditer(text):
        if height := literal.group().count("\n"):
            line += text.count("\n", position, literal.start())
            position = literal.start()
            if line > last:
                break
            span = range(line, line + height + 1)
            if 2 * len(written.intersection(span)) >= len(span):
                kept.update(span)
            else:
                kept.difference_update(span)
    return kept


def _runs(numbers: list[int], lines: list[str]) -> Iterator[list[int]]:
    """Groups lines that have nothing but blank lines between them."""
    run: list[int] = []
    for number in numbers:
        if run and any(line.strip() for line in lines[run[-1] : number - 1]):
            yield run
            run = []
        run.append(number)
    if run:
        yield run


def _block(pool: list[int], lines: list[str], language: Language) -> Unit:
    start, end, members = pool[0], pool[-1], set(pool)
    text = "\n".join(lines[n - 1] if n in members else "" for n in range(start, end + 1))
    return Unit("block", "added lines", text, start, end, 1, len(lines[end - 1]) + 1, language=language.name)
