"""`hc3`: whether a message reads as a chatbot's."""

import re

from inktrace.detectors.detector import Detector, english_of_length, sentences
from inktrace.findings import Score
from inktrace.units import Unit

LEAST_WORDS = 40

# A message's form tells which tool or template made it, and would stand in for its wording.
_FORM = re.compile(
    r"```[\s\S]*?```|<!--[\s\S]*?-->"  # code and comments
    r"|^[ \t]*(?:>|#+ |-{3,}|\(cherry picked).*$"  # quotations, headings, rules
    r"|^[ \t]*(?:[\w-]+-(?:by|id|to|on|with|session|for|url)|cc|fixes|closes|resolves|refs?|link|bug): .*$"  # trailers
    r"|^.*generated (?:with|by) \[?(?:claude|codex|cursor|copilot|devin).*$"
    r"|^[ \t]*(?:summary|changes|test plan|testing|details|motivation|problem|solution|root cause):?[ \t]*$"
    r"|^[ \t]*(?:[-*+•] +(?:\[[ x]\] +)?|\d+[.)] +)?(?:[a-z]+(?:\([^)\n]*\))?!?: )?"  # list marks, `fix(x): `
    r"|\(?#\d+\)?|\b[0-9a-f]{7,40}\b|https?://\S+"
    r"|\b(?:claude(?: code)?|anthropic|copilot|codex|cursor|gemini|jules|devin|aider|openhands|chatgpt|openai)\b",
    re.IGNORECASE | re.MULTILINE,
)


def _prepare(unit: Unit) -> str | Score:
    wording = _FORM.sub(lambda form: "\n" * form.group().count("\n"), unit.text)
    return english_of_length(wording, LEAST_WORDS)


HC3 = Detector("hc3", _prepare, sentences)
