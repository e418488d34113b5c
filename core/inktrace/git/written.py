"""The units that a change wrote. Scans and training both read changes through this module."""

from collections.abc import Sequence

from inktrace.git.authorship import written_share
from inktrace.languages import Language
from inktrace.readers.blocks import read_blocks
from inktrace.readers.functions import read_functions
from inktrace.units import Unit

MOSTLY_REWRITTEN = 2 / 3


def written_code(text: str, language: Language, written: set[int]) -> list[Unit]:
    """New or mostly rewritten functions, and blocks of the other written lines."""
    if not written:
        return []
    functions = [
        unit
        for unit in read_functions(text, language, sorted(written))
        if written_share(unit.text, unit.start_line, written) >= MOSTLY_REWRITTEN
    ]
    rest = written.difference(*(range(unit.start_line, unit.end_line + 1) for unit in functions))
    return sorted([*functions, *read_blocks(text, language, rest)], key=lambda unit: unit.start_line)


def written_paragraphs(text: str, paragraphs: Sequence[Unit], written: set[int]) -> list[Unit]:
    """New or mostly rewritten paragraphs."""
    lines = text.split("\n")
    return [
        unit
        for unit in paragraphs
        if written_share("\n".join(lines[unit.start_line - 1 : unit.end_line]), unit.start_line, written)
        >= MOSTLY_REWRITTEN
    ]
