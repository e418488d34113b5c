"""The built-in patterns for a statement that AI was, or was not, used.

They are narrow on purpose. Many changes are about AI, and under `block` a wrong reading would reject one.
"""

import re

from inktrace.git.agents import declared_agent

_KIND = r"(?:(?:gen(?:erative)?[ -]?)?AI|A\.I|LLMs?|(?:large )?language models?|artificial intelligence|coding (?:agent|assistant)s?)"
_PRODUCT = (
    r"(?:claude|(?:github )?copilot|(?:openai )?codex|chat ?gpt|gpt-?\d|(?:google )?gemini|(?-i:Cursor|Devin AI|Opus|Sonnet)"
    r"|aider|windsurf|opencode|openhands|deepseek|qwen|grok)"
)
_AI = rf"(?:(?:an?|any|some|the) )?(?:{_KIND}|{_PRODUCT})\b"
_TOOLS = rf"{_AI}(?: ?(?:/|or|and) ?{_AI})?(?:[ -](?:coding|code|based|powered|tool(?:s|ing)?|assistan(?:ce|ts?)|agents?|help))*"
_MADE = r"(?:written|generated|(?:co-?)?authored|created|made|produced|drafted|developed|prepared|implemented|assisted|refactored)"
_WORK = r"(?:PR|pull request|patch|change|commit|contribution|code|fix|test|doc|documentation|implementation|description|work)(?:e?s)?"
_THIS = (
    rf"(?:(?:this|these|my) (?:\w+ )?{_WORK}|^(?:(?:the|all|some|most|parts?)(?: of)?(?: the)? )?(?:\w+ )?{_WORK})"
    r"(?: (?:in|of|for) this \w+(?: request)?| here| and (?:the |its )?\w+)?"
)
_IS = r"(?:was|were|is|are|ha(?:s|ve) been)"
_PARTLY = r"(?:(?:\w+ly|in part|all) )?"
_BY = r"(?:with|by|using|via) (?:(?:the )?(?:help|assistance|aid|use|support) (?:of|from) )?"
_FOR_THIS = (
    r"(?: ?(?:$|[.,;:(!])| (?:to (?:help|assist|write|draft|generate|create|implement|prepare|refactor|produce)"
    r"|for (?:this|writing|drafting|the (?:tests|code|docs|implementation))|(?:in|on) (?:this|preparing|writing|creating|the (?:creation|making))"
    r"|while|here|at all)\b)"
)
# A trailer's key, or the heading or question that an answer stands under.
_QUESTION = (
    rf"(?:{_KIND}(?:[ /-]+(?:{_KIND}|tool(?:s|ing)?|use[d]?|usage|for|assist\w+|generat\w+|disclosure|declaration|statement"
    r"|attribution|involvement|content|code|contribution|notice))+(?: ?\([^)]*\))?"
    rf"|(?:use|usage|disclosure) of {_TOOLS}|(?:was|were|did|does|is|has|have)\b[^?]*\b{_KIND}\b[^?]*\?)"
)
_NO = r"(?:no(?:ne|pe)?|false|n/?a|not (?:used|applicable))(?: used)? ?(?:$|[.,;!(—–-])"

# Compiling these takes longer than a whole hook run with nothing to score, so it waits for a mention of AI.
_NONE = (
    rf"^(?:{_QUESTION}|{_KIND}|(?:assisted|generated)-by):? ?{_NO}"
    rf"|\bno {_TOOLS}(?:[ -](?:generated|assisted))?(?: (?:code|content|text))? (?:{_IS} )?(?:used|involved)(?:{_FOR_THIS})"
    rf"|(?:^|: )(?:no|without) {_TOOLS} ?(?:$|[.;!(])"
    rf"|\b(?:I|we) (?:did ?n[o']t|have ?n[o']t|never) used? {_TOOLS}|\b(?:I|we) used no {_TOOLS}"
    rf"|(?:^|: ){_TOOLS} {_IS} ?n[o']t (?:used|involved){_FOR_THIS}"
    rf"|{_THIS} (?:(?:contains?|includes?|has|uses) no|do(?:es)? ?n[o']t (?:contain|include)(?: any)?|{_IS} ?n[o']t)"
    rf" (?:{_KIND}[ -](?:generated|assisted|written|content)|(?:\w+ )?{_MADE} {_BY}{_AI})"
    rf"|(?:{_THIS} {_IS} |^|\bI )(?:{_PARTLY}{_MADE}|wrote)\b[^.]{{0,40}} without (?:using |(?:the )?(?:use|help|aid|assistance) (?:of|from) )?{_AI}"
    rf"|{_THIS} {_IS} (?:entirely|fully|100%) (?:human|hand)[ -]written"
)
_SOME = (
    rf"^(?:{_QUESTION}):? ?(?:yes|true)\b|^{_KIND}(?:-used-for|-tools?|-assisted(?:-by)?|-assistant|-model): \w"
    rf"|^{_QUESTION}:? .*\b(?:{_PRODUCT}|{_KIND} (?:helped|assisted|wrote))\b|^(?:assisted|generated)-by: .*\b{_AI}"
    rf"|{_THIS} {_IS} {_PARTLY}(?:{_MADE}(?: (?:and|or) \w+)? {_PARTLY}{_BY}{_AI}|(?:{_KIND}|{_PRODUCT})[ -](?:generated|assisted|written))"
    rf"|{_THIS} (?:contains?|includes?) (?:{_KIND}[ -](?:generated|assisted)|\w+ {_MADE} {_BY}{_AI})"
    rf"|^{_PARTLY}{_MADE} {_PARTLY}{_BY}{_AI}|^{_KIND}[ -](?:assisted|generated) ?(?:$|[.(:;,])"
    rf"|\b(?:I|we) (?:have |also )?used {_TOOLS}(?: \([^)]*\)| [\w.]*\d[\w.]*)?{_FOR_THIS}"
    rf"|(?:^|: ){_TOOLS}(?: \([^)]*\))? {_IS} used{_FOR_THIS}"
)
# "If I used AI, I have reviewed it" and "no AI was used, or I have said where" are promises, not answers.
_CONDITIONAL = re.compile(r"^(?:if|when|where|any|either|whether)\b|,? or,? (?:I|if|it|all|any)\b", re.IGNORECASE)
_ABOUT_AI = re.compile(rf"\b(?:{_KIND}|{_PRODUCT})\b", re.IGNORECASE)
_ABOUT_WRITING = re.compile(r"(?:human|hand)[ -]written|^(?:assisted|generated)-by", re.IGNORECASE)


def says_ai(statement: str) -> bool:
    return declared_agent(statement) is not None or _says(_SOME, statement)


def says_none(statement: str) -> bool:
    return _says(_NONE, statement)


def mentions_ai(text: str) -> bool:
    return bool(_ABOUT_AI.search(text))


def _says(pattern: str, statement: str) -> bool:
    relevant = mentions_ai(statement) or _ABOUT_WRITING.search(statement)
    return bool(relevant and re.search(pattern, statement, re.IGNORECASE) and not _CONDITIONAL.search(statement))
