"""The words that every front end uses. They describe the text, never the person."""

from inktrace.findings import NOT_MEASURED, Finding, Outcome, Verdict

_NOUNS = {"block": "block of added lines", "commit": "commit message", "description": "description"}


def percent(rate: float) -> str:
    return f"{100 * rate:.3g}%"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def noun(finding: Finding) -> str:
    return _NOUNS.get(finding.unit.kind, finding.unit.kind)


def rate_phrase(rate: float | None) -> str:
    return NOT_MEASURED if rate is None else f"false-positive rate {percent(rate)}"


def finding_sentence(finding: Finding) -> str:
    """For example: `function reads as AI-written (score 0.97, false-positive rate 1%)`."""
    score = finding.result
    if score.value is None:
        return f"{noun(finding)} not scored: {score.reason}"
    state = "reads as AI-written" if score.flagged else "not flagged"
    return f"{noun(finding)} {state} (score {score.value:.2f}, {rate_phrase(score.rate)})"


def verdict_sentence(verdict: Verdict) -> str:
    """For example: `flagged: two or more parts read as AI-written (false-positive rate 0.5%)`."""
    if verdict.flagged:
        return f"flagged: two or more parts read as AI-written ({rate_phrase(verdict.rate)})"
    label = verdict.outcome.replace("_", " ")
    if verdict.outcome is Outcome.NOT_FLAGGED and not verdict.reason:
        return f"{label} ({rate_phrase(verdict.rate)})"
    return f"{label}: {verdict.reason}"


def printable(text: str) -> str:
    """A file's name or text must not move the cursor, start a new line or reverse the words around it."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
