"""What a change's authors declared about their use of AI."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from inktrace.errors import InktraceError
from inktrace.git import declarations
from inktrace.git.agents import authoring_agent, squash_inherits
from inktrace.git.descriptions import Description, statements
from inktrace.git.repository import Commit
from inktrace.settings import SETTINGS_FILE, Settings

_QUOTE_CHARACTERS = 160
_WORDED_BY_GIT = re.compile(r"""(?:fixup|squash|amend)! |(?:Revert|Reapply) "|Merge (?:[\w-]+ ){1,2}['#]""")


class State(StrEnum):
    """Where sources disagree, the first of these wins."""

    AGENT_AUTHORED = "agent_authored"
    DECLARED_AI = "declared_ai"
    DECLARED_NONE = "declared_none"
    UNANSWERED = "unanswered"


_LABELS = {
    State.AGENT_AUTHORED: "agent-authored",
    State.DECLARED_AI: "declared AI",
    State.DECLARED_NONE: "declared none",
    State.UNANSWERED: "unanswered",
}


@dataclass(frozen=True, slots=True)
class Disclosure:
    state: State
    source: str = ""
    """Where the answer stands, such as `the description`."""
    quote: str = ""
    """The answer in the author's words. A trailer can be wrong, so a report shows what it relied on."""

    @property
    def label(self) -> str:
        return _LABELS[self.state]

    @property
    def declares_ai(self) -> bool:
        return self.state in (State.AGENT_AUTHORED, State.DECLARED_AI)


def read_disclosure(
    settings: Settings, commits: Sequence[Commit], description: Description | None = None
) -> Disclosure:
    order = list(State)
    answers = _answers(settings, commits, description)
    found = min(answers, key=lambda answer: order.index(answer.state), default=Disclosure(State.UNANSWERED))
    quote = " ".join(found.quote.split())
    return Disclosure(found.state, found.source, quote[:_QUOTE_CHARACTERS] + "…" * (len(quote) > _QUOTE_CHARACTERS))


def needs_answer(commit: Commit) -> bool:
    """False for a merge, a revert and a fixup, whose message git wrote."""
    return len(commit.parents) < 2 and not _WORDED_BY_GIT.match(commit.message)


def is_agent(settings: Settings, author: str) -> bool:
    """Whether `Name <email>` is a coding agent."""
    return bool(_matcher(settings, "agent_authors", authoring_agent)(author))


def _answers(settings: Settings, commits: Sequence[Commit], description: Description | None) -> Iterator[Disclosure]:
    says_ai = _matcher(settings, "declared_ai", declarations.says_ai)
    says_none = _matcher(settings, "declared_none", declarations.says_none)
    # "No AI tools were used" holds "AI tools were used", so a denial is looked for first.
    readings = [(State.DECLARED_NONE, says_none), (State.DECLARED_AI, says_ai)]

    def read(source: str, said: Sequence[str]) -> Iterator[Disclosure]:
        for statement in said:
            if state := next((state for state, says in readings if says(statement)), None):
                yield Disclosure(state, source, statement)

    if description:
        if is_agent(settings, f"{description.author} <>"):
            yield Disclosure(State.AGENT_AUTHORED, "the pull request's author", description.author)
        yield from read("the description", statements(description.text, description.template_lines()))
        if description.dropped_optional_section():
            yield Disclosure(State.DECLARED_NONE, "the description, whose AI section is deleted as the template asks")
    for commit in commits:
        if len(commit.parents) > 1:  # its message quotes other people's
            continue
        source = f"commit {commit.id[:7]}" if commit.id else "the commit"
        if is_agent(settings, commit.author):
            yield Disclosure(State.AGENT_AUTHORED, f"the author of {source}", commit.author)
        if squash_inherits(commit.message):
            source = f"a minor part of squashed {source}"
        yield from read(source, statements(commit.message))


def _matcher(settings: Settings, key: str, builtin: Callable[[str], object]) -> Callable[[str], object]:
    if key not in settings.disclosure:
        return builtin
    try:
        patterns = [re.compile(pattern, re.IGNORECASE) for pattern in settings.disclosure[key]]
    except re.error as error:
        raise InktraceError(f"{SETTINGS_FILE}: disclosure.{key}: {error.pattern!r}: {error.msg}") from None
    return lambda text: any(pattern.search(text) for pattern in patterns)
