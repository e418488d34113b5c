"""A paper's own statement on AI use, which is quoted and not scored, and what a reader could not read."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from inktrace.units import Unit

AI_STATEMENT = "statement on AI use"
NOT_READ = "not read: "
"""Begins the reason of a unit that stands for a missing file or for scanned pages."""

# Patterns stay strings until a text names an AI: compiling them would slow every start.
_AI = (
    r"(?:(?-i:\bA\.?I\b|\bLLMs?\b|\bGenAI\b|\bGPT\b|\bClaude\b|\bGemini\b)|chatgpt|copilot|deepseek|grammarly|\bdeepl\b"
    r"|artificial intelligence|language models?)"
)
_TOOL = f"(?i){_AI}"
_TOOL_HINT = re.compile(
    r"AI|A\.I|LLM|GPT|gpt|Claude|Gemini|opilot|Deep[SsL]|Grammarly|ntelligence|anguage [Mm]odel|NTELLIGENCE"
)
_HEADING_WORD = (
    r"(?:the|an?|of|on|in|for|and|about|regarding|generative|assisted|technolog(?:y|ies)|tools?|large|writing|process"
    r"|scientific|manuscript|preparation|paper|authors?|[A-Z]|[\d.]+|declarations?|disclosures?|statements?|use|usage"
    rf"|assistance|acknowledge?ments?|{_AI})"
)
_DISCLOSING = r"(?i)\b(?:declaration|disclosure|statement|use|usage|assistance|acknowledge?ment)"
_HEADING_WORDS = rf"(?i)\b{_HEADING_WORD}\b|\W"
_RUN_IN_HEADING = re.compile(r"[^.:]{5,120}(?=[.:])")
_OWN_TEXT = (
    r"(?:this|the present|our|my) (?:paper|manuscript|article|work|text|thesis|document|report|draft|submission)"
)
_DECLARES = (
    rf"(?i)\b(?:preparation|preparing|writing|drafting|editing|creation|production) (?:of )?"
    rf"(?:{_OWN_TEXT}|the manuscript)"
    r"|\b(?:proofread|polish|copy-?edit|edit|draft|write|rewrite|rephrase|refine)(?:ing)? (?:\w+ ){0,3}?"
    rf"(?:{_OWN_TEXT}|the manuscript|(?:the|our|my) (?:prose|wording|writing))"
    rf"|\b(?:{_OWN_TEXT}|the manuscript) (?:was|were|has been|is) (?:\w+ ){{0,2}}(?:written|drafted|generated|edited"
    r"|prepared|produced|polished|proofread|revised) (?:\w+ ){0,2}(?:by|with|using|without)"
    r"|\b(?:we|I|the authors?(?:\(s\))?) (?:\w+ ){0,2}(?:used?|thanks?|acknowledges?)\b.{0,120}"
    r"\b(?:proofread|copy-?edit"
    r"|language (?:editing|polishing)|(?:writing|editorial|editing) assistance|(?:improve|check|correct) (?:\w+ ){0,2}"
    r"(?:grammar|readability|spelling))"
)
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])")
_SECTION_WORDS = 300
"""A longer section with such a heading is about AI, and is scored."""
_QUOTED_CHARACTERS = 1200


def mark_statements(units: Sequence[Unit]) -> list[Unit]:
    words: dict[str, int] = {}
    for unit in units:
        if _is_heading(unit.section) and not unit.skipped:
            words[unit.section] = words.get(unit.section, 0) + len(unit.text.split())
    return [
        replace(unit, skipped=AI_STATEMENT)
        if unit.kind == "paragraph"
        and not unit.skipped
        and (0 < words.get(unit.section, 0) <= _SECTION_WORDS or _declares(unit.text))
        else unit
        for unit in units
    ]


def ai_statement(units: Sequence[Unit]) -> str | None:
    """What the document says about its own use of AI, in its words."""
    text = " ".join(word for unit in units if unit.skipped == AI_STATEMENT for word in unit.text.split())
    return (text if len(text) <= _QUOTED_CHARACTERS else text[: _QUOTED_CHARACTERS - 1] + "…") or None


def reading_notes(units: Sequence[Unit]) -> tuple[str, ...]:
    """The parts of a document that could not be read, a line for each."""
    return tuple(dict.fromkeys(unit.skipped for unit in units if unit.skipped and unit.skipped.startswith(NOT_READ)))


@lru_cache(maxsize=1024)
def _is_heading(heading: str) -> bool:
    """Such as "Declaration of generative AI in the writing process", but not "The use of AI in hiring"."""
    names_ai = _TOOL_HINT.search(heading) and re.search(_TOOL, heading)
    return bool(names_ai and re.search(_DISCLOSING, heading)) and not re.sub(_HEADING_WORDS, "", heading)


@lru_cache(maxsize=4096)
def _declares(text: str) -> bool:
    text = " ".join(text.split())
    if not _TOOL_HINT.search(text):
        return False
    if (found := _RUN_IN_HEADING.match(text)) and _is_heading(found[0]):
        return True
    return any(re.search(_TOOL, sentence) and re.search(_DECLARES, sentence) for sentence in _SENTENCE_END.split(text))
