"""Recognises the ways in which coding agents sign commits."""

import re

_CO_AUTHOR = r"^[ \t]*co-authored-by:.*"
# Each agent's pattern for the author field, then for a line of the message.
_SIGNATURES = {
    "claude": (
        r"(?:no-?reply|claude)@anthropic\.com|\bclaude\[bot\]",
        rf"{_CO_AUTHOR}(?:(?:no-?reply|claude)@anthropic\.com|claude\[bot\])|generated with \[?claude code",
    ),
    "copilot": (r"^copilot <|copilot-swe-agent", rf"^[ \t]*copilot-session:|{_CO_AUTHOR}copilot-swe-agent"),
    "cursor": (
        r"cursoragent@cursor\.com",
        rf"{_CO_AUTHOR}(?:cursoragent@cursor\.com|ai@cursor\.sh)|^made-with: cursor",
    ),
    "jules": (r"google-labs-jules", rf"{_CO_AUTHOR}google-labs-jules"),
    "devin": (r"devin-ai-integration", rf"{_CO_AUTHOR}devin-ai-integration"),
    "aider": (r"\(aider\)", rf"{_CO_AUTHOR}(?:aider \(|@aider\.chat)"),
    "codex": (r"^(?:openai )?codex <|codex@openai\.com", rf"{_CO_AUTHOR}(?:\bcodex\b|noreply@openai\.com)"),
    "gemini": (r"^gemini(?: cli)? <", rf"{_CO_AUTHOR}\bgemini\b(?!-code-assist)"),
    "openhands": (r"openhands@all-hands\.dev", rf"{_CO_AUTHOR}openhands@all-hands\.dev"),
}
_AUTHORS = {agent: re.compile(author, re.IGNORECASE) for agent, (author, _) in _SIGNATURES.items()}
_MESSAGES = {agent: re.compile(line, re.IGNORECASE | re.MULTILINE) for agent, (_, line) in _SIGNATURES.items()}
# People use these trailers for other people and for ordinary tools too, so the value has to name a model or an agent.
_TRAILER = re.compile(
    r"^[ \t]*(?:assisted|generated)-by:.*?"
    r"\b(claude|copilot|cursor|codex|gemini|(?:chat)?gpt|llm|ai|opencode|amp|goose)\b",
    re.IGNORECASE | re.MULTILINE,
)


def authoring_agent(author: str) -> str | None:
    """The agent that is the commit's author, given `Name <email>`."""
    return next((agent for agent, pattern in _AUTHORS.items() if pattern.search(author)), None)


def declared_agent(message: str) -> str | None:
    """The agent that a commit message credits. A bare Copilot co-author is not enough: an editor added it unasked."""
    if agent := next((agent for agent, pattern in _MESSAGES.items() if pattern.search(message)), None):
        return agent
    if trailer := _TRAILER.search(message):
        name = trailer.group(1).lower()
        return name if name in _SIGNATURES else "other"
    return None


def squash_inherits(message: str) -> bool:
    """Whether a squash merge has its declaration from a minority of its parts."""
    parts = message.partition("\n---------\n")[0].split("\n\n* ")[1:]
    return len(parts) > 1 and 2 * sum(declared_agent(part) is not None for part in parts) < len(parts)
