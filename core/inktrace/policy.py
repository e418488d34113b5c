"""What makes the hook and the Action fail."""

import re

from inktrace.findings import Verdict
from inktrace.git.disclosure import Disclosure, State

POLICIES = ("advise", "require-disclosure", "block")


def objection(policy: str, verdict: Verdict | None, disclosure: Disclosure | None) -> str | None:
    """Why the policy fails a change, or None where it passes. What is not known yet is passed as None."""
    if policy == "require-disclosure" and disclosure and disclosure.state is State.UNANSWERED:
        return "this project asks whether AI was used, and no answer was found"
    if policy == "block" and disclosure and disclosure.declares_ai:
        return "this project does not accept AI-written changes, and AI use is declared"
    if policy == "block" and verdict and verdict.fails_check:
        return "this project does not accept changes whose verdict is flagged"
    return None


def stated_policy(settings_file: bytes) -> str:
    """The policy of a settings file that may be invalid: a typo elsewhere in it neither starts nor stops blocking."""
    stated = re.search(rf"""^policy:\s*["']?({"|".join(POLICIES)})\b""", settings_file.decode(errors="replace"), re.M)
    return stated.group(1) if stated else "advise"
