"""The Action's inputs, which action.yml passes as `INPUT_*` variables, and what the runner tells it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from inktrace.errors import InktraceError
from inktrace.findings import Outcome
from inktrace.git.disclosure import State
from inktrace.policy import POLICIES

_ASSOCIATIONS = "owner member collaborator contributor first_time_contributor first_timer mannequin none"


@dataclass(frozen=True)
class Inputs:
    token: str = field(repr=False)
    pull_request: int | None
    policy: str | None
    waiver_label: str
    comment: str
    comment_author: str
    labels: Mapping[str, str]
    """The label for each outcome or disclosure state."""
    annotations: bool
    sarif_file: str
    quiet: bool
    skip_authors: Sequence[str]
    skip_associations: Sequence[str]
    skip_bots: bool
    skip_drafts: bool
    trust: Sequence[str]


def token_of(env: Mapping[str, str]) -> str:
    return (env.get("INPUT_TOKEN") or env.get("GITHUB_TOKEN", "")).strip()


def read_inputs(env: Mapping[str, str]) -> Inputs:
    def text(name: str, default: str = "") -> str:
        return env.get(f"INPUT_{name.upper().replace('-', '_')}", default).strip()

    def listed(name: str) -> list[str]:
        return text(name).lower().replace(",", " ").split()

    def choice(name: str, choices: Sequence[str], default: str) -> str:
        return _checked(name, text(name).lower(), choices) if text(name) else default

    def switch(name: str, default: bool = False) -> bool:
        return choice(name, ("true", "false"), str(default).lower()) == "true"

    number = text("pull-request")
    if number and not number.isdecimal():
        raise InktraceError(f"input pull-request: {number!r} is not a number")
    return Inputs(
        token=token_of(env),
        pull_request=int(number) if number else None,
        policy=choice("policy", POLICIES, "") or None,
        waiver_label=text("waiver-label", "inktrace-waived"),
        comment=choice("comment", ("auto", "always", "never"), "auto"),
        comment_author=text("comment-author"),
        labels=dict(_label(line) for line in text("labels").splitlines() if line.strip()),
        annotations=switch("annotations"),
        sarif_file=text("sarif-file"),
        quiet=switch("quiet"),
        skip_authors=listed("skip-authors"),
        skip_associations=[
            _checked("skip-associations", a, _ASSOCIATIONS.split()) for a in listed("skip-associations")
        ],
        skip_bots=switch("skip-bots", default=True),
        skip_drafts=switch("skip-drafts"),
        trust=text("trust").split(),
    )


def _checked(name: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise InktraceError(f"input {name}: {value!r} is not one of {', '.join(choices)}")
    return value


def _label(line: str) -> tuple[str, str]:
    key, _, label = map(str.strip, line.partition(":"))
    if not label:
        raise InktraceError(f"input labels: write {line.strip()!r} as `outcome: label`")
    return _checked("labels", key, [*Outcome, *State]), label
