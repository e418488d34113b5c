"""What makes the hook and the Action fail."""

import re

from inktrace.findings import Verdict
from inktrace.git.disclosure import Disclosure, State
from inktrace.settings import Settings

POLICIES = ("advise", "require-disclosure", "block")


def objection(settings: Settings, verdict: Verdict | None, disclosure: Disclosure | None) -> str | None:
    """Why the policy fails a change, or None where it passes. What is not known yet is passed as None."""
    if settings.policy == "require-disclosure" and disclosure and disclosure.state is State.UNANSWERED:
        own_wording = "declared_ai" in settings.disclosure or "declared_none" in settings.disclosure
        how = "as its contribution guide says" if own_wording else "with the line AI-assisted: yes, or AI-assisted: no"
        return f"this project asks whether AI was used. Answer {how}"
    if settings.policy == "block" and disclosure and disclosure.declares_ai:
        return "this project does not accept AI-written changes, and AI use is declared"
    if settings.policy == "block" and verdict and verdict.fails_check:
        return "this project does not accept changes whose verdict is flagged"
    return None


def stated_policy(settings_file: bytes) -> str:
    """The policy of a settings file that may be invalid: a typo elsewhere in it neither starts nor stops blocking."""
    stated = re.search(rf"""^policy:\s*["']?({"|".join(POLICIES)})\b""", settings_file.decode(errors="replace"), re.M)
    return stated.group(1) if stated else "advise"
