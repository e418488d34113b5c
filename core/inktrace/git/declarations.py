"""The built-in patterns for a statement that AI was, or was not, used.

They are narrow on purpose. Many changes are about AI, and under `block` a wrong reading would reject one.
"""

import re

from inktrace.git.agents import declared_agent

_KIND = (
    r"(?:(?:gen(?:erative)?[ -]?)?AI|A\.I|LLMs?|(?:large )?language models?|artificial intelligence"
    r"|coding (?:agent|assistant)s?)"
)
_PRODUCT = (
    r"(?:claude|(?:github )?copilot|(?:openai )?(?:codex|opencode)|chat ?gpt|gpt-?\d\w*|(?:google )?gemini|aider"
    r"|windsurf|openhands|deepseek|qwen\d*|(?-i:Cursor|Opus \d|Sonnet|Grok|Kiro|Junie|Antigravity|Mistral))"
)
_AI = rf"(?:(?:an?|any|some) )?(?:{_KIND}|{_PRODUCT})\b"
_TOOLS = (
    rf"{_AI}(?: ?(?:/|or|and) ?{_AI})?(?:[ -](?:coding|code|based|powered|tool(?:s|ing)?|assistan(?:ce|ts?)|agents?))*"
)
_MADE = (
    r"(?:written|generated|(?:co-?)?authored|created|made|produced|drafted|developed|prepared|implemented|assisted"
    r"|refactored)"
)
_WORK = (
    r"(?:PR|pull request|patch|change|commit|contribution|code|fix|test|doc|documentation|implementation|description"
    r"|work)(?:e?s)?"
)
_THIS = (
    rf"(?:\b(?:this|these|my) (?:\w+ )?{_WORK}|^(?:(?:the|all|some|most|parts?)(?: of)?(?: the)? )?(?:\w+ )?{_WORK})"
    r"(?: (?:in|of|for) this \w+(?: request)?| here| and (?:the |its )?\w+)?"
)
_IS = r"(?:was|were|is|are|ha(?:s|ve) been)"
_PARTLY = r"(?:(?:\w+ly|in part|all) )?"
_HELP = r"(?:(?:the )?(?:help|assistance|aid|use|support) (?:of|from) )"
_BY = rf"(?:with|by|using|via) {_HELP}?"
# Sets "I used Claude to draft the tests" apart from "I used Claude as the back end".
_FOR_THIS = (
    r"(?: ?(?:$|[.,;:(!])| (?:to (?:help|assist|write|draft|generate|create|implement|prepare|refactor|produce|make)"
    r"|(?:for|in|on|during) (?:this|\w+ing|(?:the )?(?:tests?|code|docs|implementation|creation|preparation))"
    r"|while|here|at all)\b)"
)
# A trailer's key, or the heading or question that an answer stands under.
_QUESTION = (
    rf"(?:{_KIND}(?:[ /-]+(?:{_KIND}|tool(?:s|ing)?|used?|usage|for|assist\w+|generat\w+|disclosure|disclaimer"
    r"|declaration|statement|attribution|involvement|content|contribution|notice|in this PR))+(?: ?\([^)]*\))?"
    rf"|(?:use|usage|disclosure) of {_TOOLS}|(?:was|were|did|does|is|has|have)\b[^?]*\b{_KIND}\b[^?]*\?)\W?"
)
_TRAILER = r"(?:assisted|generated)-(?:by|with):"

# These two are slow to compile, so that waits until a statement mentions AI.
_DENIALS = (
    rf"^(?:{_QUESTION}|{_KIND}:|{_TRAILER}) ?(?:no(?:ne|pe)?|false|n/?a|not used)(?: used)? ?(?:$|[.,;:!(—–-])",
    rf"\bno {_TOOLS}(?:[ -](?:generated|assisted))?(?: code| content| text)? (?:{_IS} )?(?:used|involved){_FOR_THIS}",
    rf"(?:^|: )(?:no|without) {_TOOLS} ?(?:$|[.;!(])",
    rf"\b(?:I|we) (?:(?:did|have) ?n[o']t used?|never used|used no) {_TOOLS}",
    rf"(?:^|: ){_TOOLS} {_IS} ?n[o']t (?:used|involved){_FOR_THIS}",
    rf"{_THIS} (?:(?:contains?|includes?|has|uses) no|do(?:es)? ?n[o']t (?:contain|include)(?: any)?|{_IS} ?n[o']t)"
    rf" (?:{_KIND}[ -](?:generated|assisted|written|content)|[^.]{{0,60}}(?:{_MADE} {_BY}|output (?:from|of) ){_AI})",
    rf"(?:{_THIS} {_IS} |^|\bI )(?:{_PARTLY}{_MADE}|wrote)\b[^.]{{0,40}} without (?:using |{_HELP})?{_AI}",
    rf"{_THIS} {_IS} (?:entirely|fully|100%) (?:human|hand)[ -]written",
)
_DECLARATIONS = (
    rf"^{_QUESTION} ?(?:yes|true)\b",
    rf"^{_QUESTION}(?<=[:?]) (?:.*\b{_PRODUCT}\b|.*\b{_KIND}[ -](?:helped|assisted|wrote|provided)|.*\bwith {_AI})",
    rf"^{_KIND}-(?:used-for|tools?|assisted(?:-by)?|assistant|agent|model): \w",
    # People credit other people and ordinary tools with these trailers too. A model's name has a version or a slash.
    rf"^{_TRAILER} .*\b{_AI}|^assisted-by: (?!http)[^<@]*(?:\d\.\d|\w/\w)[^<@]*$|^{_TRAILER} \w+ (?-i:Code|Agent)$",
    rf"{_THIS} {_IS} {_PARTLY}{_MADE}(?: (?:and|or) \w+)? {_PARTLY}{_BY}{_AI}",
    rf"{_THIS} (?:{_IS} {_PARTLY}|contains? |includes? )(?:{_KIND}|{_PRODUCT})[ -](?:generated|assisted|written)",
    rf"{_THIS} (?:contains?|includes?) \w+ {_MADE} {_BY}{_AI}|^{_WORK} {_MADE} {_BY}{_PRODUCT}\b",
    rf"(?:^|: ){_PARTLY}{_MADE} {_PARTLY}{_BY}{_AI}|\bwith {_HELP}{_PRODUCT}\b|^with {_HELP}{_AI}",
    rf"^{_KIND}[ -](?:assisted|generated) ?(?:$|[.(:;,—])",
    rf"\b(?:I|we) (?:have |also )?used {_TOOLS}(?: \([^)]*\)| [\w.]*\d[\w.]*)?{_FOR_THIS}",
    rf"(?:^|: ){_TOOLS}(?: \([^)]*\))? (?:was|were|ha(?:s|ve) been) used{_FOR_THIS}",
)
# "If I used AI, I have reviewed it" and "no AI was used, or I have said where" are promises, not answers.
_CONDITIONAL = r"^(?:if|when|where|any|either|whether)\b|\bif (?:I|we|you|any|AI)\b|\bor,? (?:I|if|it|all|any)\b"
_ABOUT_AI = rf"\b(?:{_KIND}|{_PRODUCT})\b"
_ABOUT_WRITING = rf"(?:human|hand)[ -]written|^{_TRAILER}"
_SIGNED = r"[\w-]+: |generated with"
_PERSON = (
    r"\b(?:Claude|Ai) (?!Code|Opus|Sonnet|Haiku|Desktop|Agent|Assistant)[A-Z][^\W\dA-Z]+\b(?!.*(?:\d\.\d|anthropic))"
)


def says_ai(statement: str) -> bool:
    statement = re.sub(_PERSON, "someone", statement)
    signed = re.match(_SIGNED, statement, re.IGNORECASE) and declared_agent(statement)
    return bool(signed) or _says(_DECLARATIONS, statement)


def says_none(statement: str) -> bool:
    return _says(_DENIALS, statement)


def mentions_ai(text: str) -> bool:
    return _has(_ABOUT_AI, text)


def _says(patterns: tuple[str, ...], statement: str) -> bool:
    relevant = mentions_ai(statement) or _has(_ABOUT_WRITING, statement)
    return relevant and not _has(_CONDITIONAL, statement) and any(_has(pattern, statement) for pattern in patterns)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None
