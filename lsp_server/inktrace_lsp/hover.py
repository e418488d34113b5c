"""What a score means, on a unit's first line."""

import re
from collections.abc import Sequence

from inktrace.findings import Span, Verdict
from inktrace.reports.wording import percent, printable, verdict_sentence
from inktrace_lsp.diagnostics import HELP
from inktrace_lsp.jobs import Mark

_RAREST = 1000
"""Past this, too few human samples scored so high for their share to be stated."""


def hover_text(mark: Mark, spans: Sequence[Span], verdict: Verdict, markdown: bool) -> str:
    code, bold = (_code, "**") if markdown else (printable, "")
    state = "reads as AI-written" if mark.flagged else "is not flagged"
    facts = [
        _rate(mark),
        f"File {verdict_sentence(verdict)}."
        + (" One mark alone is only a hint." if mark.flagged and not verdict.flagged else ""),
        f"Model: {code(mark.model)}",
    ]
    parts = [f"{bold}inktrace: this {mark.noun} {state} (score {mark.score:.2f}){bold}", _meaning(mark), _list(facts)]
    if spans:
        weighed = [f"line {min(mark.start_line + span.offset, mark.end_line) + 1}: {code(span.text)}" for span in spans]
        parts += ["Weighed most:", _list(weighed)]
    if markdown:
        parts.append(f"[What a mark means](<{HELP}>)")
    return "\n\n".join(parts)


def _meaning(mark: Mark) -> str:
    caveat = "The score runs from 0 to 1 and describes style: it is not a probability, or proof of who wrote it."
    if mark.evidence is None:
        return caveat
    one_in = 10 ** min(mark.evidence, 9)
    if one_in >= _RAREST:
        share = f"Fewer than 1 in {_RAREST:,}"
    else:
        share = f"About 1 in {float(f'{one_in:.2g}'):.0f}" if one_in >= 10 else f"About {100 / one_in:.0f}% of"
    return f"{share} human-written samples score this high. {caveat}"


def _rate(mark: Mark) -> str:
    if mark.rate is None:
        return "False-positive rate not measured for this kind of text."
    return f"False-positive rate {percent(mark.rate)}: that share of human-written samples gets a mark."


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _code(text: str) -> str:
    """The user's text must stay text: no links, images or commands."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{printable(text)}{padding}{fence}"
