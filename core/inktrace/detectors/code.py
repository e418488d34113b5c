"""`code`: functions, and blocks of added lines."""

import re
from itertools import islice

from inktrace.detectors.detector import Detector
from inktrace.findings import Outcome, Score
from inktrace.languages import LANGUAGES, literals
from inktrace.units import Unit

LEAST_WORDS = 25
"""Names, keywords, numbers and the words of comments and strings. Unlike lines, no formatter changes their number."""

_WORD = re.compile(r"\w+")


def _prepare(unit: Unit) -> str | Score:
    if next(islice(_WORD.finditer(unit.text), LEAST_WORDS - 1, None), None):
        return unit.text
    return Score(None, Outcome.TOO_SHORT, f"under {LEAST_WORDS} words")


def _lines(text: str, language: str | None) -> list[tuple[int, str]]:
    """Each line, with a comment or string of several lines kept whole."""
    masked = literals(LANGUAGES[language or ""]).sub(lambda literal: literal.group().replace("\n", "\0"), text)
    parts, offset = [], 0
    for line in masked.split("\n"):
        if line.strip():
            parts.append((offset, line.replace("\0", "\n")))
        offset += line.count("\0") + 1
    return parts


CODE = Detector("code", _prepare, _lines)
