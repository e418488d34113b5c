"""What sets one detector apart from another."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from inktrace.findings import Outcome, Score
from inktrace.models.english import is_english
from inktrace.units import Unit

_WORD = re.compile(r"[^\W_]+")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|(?=\n\s*\n)|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Detector:
    name: str
    prepare: Callable[[Unit], str | Score]
    """The text that the model reads, or why the unit is not scored."""
    parts: Callable[[str, str | None], list[tuple[int, str]]]
    """The pieces that a finding may name as reasons, each with its line offset."""


def stratum(unit: Unit) -> str:
    """The human work that a unit is compared with."""
    return f"{unit.kind}/{unit.language}" if unit.language else unit.kind


def english_of_length(text: str, least_words: int) -> str | Score:
    # Chinese and Japanese put no spaces between words, so length is judged by characters first.
    if len(text) >= 3 * least_words and not is_english(text):
        return Score(None, Outcome.SKIPPED, "not English prose")
    if len(_WORD.findall(text)) < least_words:
        return Score(None, Outcome.TOO_SHORT, f"under {least_words} words")
    return text


def sentences(text: str, language: str | None) -> list[tuple[int, str]]:
    found, line, position = [], 0, 0
    for sentence in _SENTENCE.finditer(text):
        line += text.count("\n", position, sentence.start())
        position = sentence.start()
        found.append((line, sentence.group()))
    return found
