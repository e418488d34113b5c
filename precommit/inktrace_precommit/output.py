"""What the hooks print: one line when all is well."""

from collections.abc import Mapping

from inktrace.reports.wording import count, printable

_TYPES_SHOWN = 5


def say(line: str) -> None:
    print(f"inktrace: {printable(line)}")


def say_result(verdict: str, not_read: Mapping[str, int], remark: str = "") -> None:
    """`verdict` is empty where nothing was scored."""
    parts = [verdict or "nothing to score", remark]
    if not_read:
        parts.append(f"{count(sum(not_read.values()), 'file')} not read ({', '.join(list(not_read)[:_TYPES_SHOWN])})")
    say("; ".join(filter(None, parts)))
