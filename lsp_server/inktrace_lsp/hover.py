"""What a score means, on a unit's first line."""

import math
import re
from collections.abc import Sequence

from inktrace.findings import Span, Verdict
from inktrace.reports.wording import printable, rate_phrase
from inktrace_lsp.diagnostics import HELP
from inktrace_lsp.jobs import Mark

_RAREST = 1000
"""Past this, too few human samples scored so high for their share to be stated."""


def hover_text(mark: Mark, spans: Sequence[Span], verdict: Verdict, markdown: bool) -> str:
    code, bold = (_code, "**") if markdown else (printable, "")
    state = "reads as AI-written" if mark.flagged else "is not flagged"
    parts = [f"{bold}inktrace: this {mark.noun} {state} (score {mark.score:.2f}).{bold} {_meaning(mark, verdict)}"]
    if spans:
        weighed = [
            f"- line {min(mark.start_line + span.offset, mark.end_line) + 1}: {code(span.text)}" for span in spans
        ]
        parts.append("\n".join(["Weighed most:", *weighed]))
    facts = [rate_phrase(mark.rate), f"file {verdict.outcome.replace('_', ' ')}", code(mark.model)]
    parts.append(" · ".join([*facts, f"[help](<{HELP}>)"] if markdown else facts))
    return "\n\n".join(parts)


def _meaning(mark: Mark, verdict: Verdict) -> str:
    sentences = [f"{_share(mark.evidence)} human-written samples score this high."] if mark.evidence is not None else []
    if mark.flagged and not verdict.flagged:
        sentences.append("That is only a hint: some human work in any large project does.")
    return " ".join([*sentences, "A score describes style. It is not a probability, or proof of who wrote the text."])


def _share(evidence: float) -> str:
    if evidence >= math.log10(_RAREST):
        return f"Fewer than 1 in {_RAREST:,}"
    one_in = 10**evidence
    return f"About 1 in {float(f'{one_in:.2g}'):,.0f}" if one_in >= 10 else f"About {100 / one_in:.0f}% of"


def _code(text: str) -> str:
    """The user's text must stay text: no links, images or commands."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"
