"""What a commit's date and declarations say about who wrote it."""

import re
from datetime import UTC, datetime

from inktrace.git.agents import authoring_agent, declared_agent, squash_inherits
from inktrace.git.repository import Commit

COPILOT_PREVIEW = datetime(2021, 6, 1, tzinfo=UTC).timestamp()
CHATGPT_RELEASE = datetime(2022, 11, 1, tzinfo=UTC).timestamp()
HUMAN_LABELS = ("human", "placebo", "banned")

_BOT = re.compile(r"\[bot\]|\bbot\b|dependabot|renovate|github-actions|weblate", re.IGNORECASE)
_HINTS_AT_AI = re.compile(r"copilot|claude|chatgpt|codex|gemini|\bllm\b|^(?:assisted|generated)-by", re.I | re.M)


def label_commit(commit: Commit, bans_ai_since: str) -> tuple[str, str] | None:
    """The label and, for `ai`, the agent. A recent commit that declares nothing has no label."""
    if not commit.has_own_message:
        return None
    if commit.committed < CHATGPT_RELEASE:
        if _BOT.search(commit.author):
            return None
        return ("human" if commit.committed < COPILOT_PREVIEW else "placebo"), ""
    if agent := authoring_agent(commit.author):
        return "ai", agent
    if agent := declared_agent(commit.message):
        return None if squash_inherits(commit.message) else ("ai", agent)
    month = datetime.fromtimestamp(commit.authored, UTC).strftime("%Y-%m")
    if bans_ai_since and month > bans_ai_since and not _BOT.search(commit.author):
        return None if _HINTS_AT_AI.search(commit.message) else ("banned", "")
    return None
