"""The editor's settings, under `inktrace`. What is scored, and how strictly, is set in `.inktrace.yaml`."""

import difflib
import json
from dataclasses import dataclass, replace

SECTION = "inktrace"
_FIELDS = {
    "enable": "enable",
    "showAllScores": "show_all_scores",
    "codeLens": "code_lens",
    "changesSince": "changes_since",
    "debounce": "debounce",
}
_CLIENTS_OWN = ("path", "trace")
_LONGEST_DEBOUNCE = 10_000
_EXPECTED = {bool: "true or false", str: "a string", int: f"a whole number from 0 to {_LONGEST_DEBOUNCE}"}


@dataclass(frozen=True)
class Options:
    enable: bool = True
    show_all_scores: bool = False
    code_lens: bool = False
    changes_since: str = ""
    debounce: int = 150
    """Milliseconds."""


def parse_options(given: object, defaults: Options, last: Options) -> tuple[Options, list[str]]:
    """The options, and what was wrong with them. A bad value keeps its `last` good one; null is the default."""
    if given is None or given == []:  # Lua cannot tell an empty object from an empty list
        return defaults, []
    if not isinstance(given, dict):
        return last, [f"the {SECTION} settings must be an object"]
    options, problems = defaults, []
    for key, value in given.items():
        if key in _CLIENTS_OWN or value is None:
            continue
        if key not in _FIELDS:
            close = difflib.get_close_matches(key, _FIELDS, n=1)
            problems.append(f"unknown setting {SECTION}.{key}" + (f"; did you mean {close[0]}?" if close else ""))
            continue
        good = getattr(last, _FIELDS[key])
        if type(value) is not type(good) or (type(value) is int and not 0 <= value <= _LONGEST_DEBOUNCE):
            problems.append(f"{SECTION}.{key} must be {_EXPECTED[type(good)]}, not {json.dumps(value)}")
            value = good
        options = replace(options, **{_FIELDS[key]: value})
    return options, problems
