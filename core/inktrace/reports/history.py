"""A repository's history in words, and for programs."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, TextIO

from inktrace.history import BASELINE_BEFORE, History, PastChange, Totals
from inktrace.reports.csv import write_rows
from inktrace.reports.json import SCHEMA
from inktrace.reports.phrases import expected
from inktrace.reports.wording import count, percent

_COLUMNS = (
    *("commit", "date", "subject", "outcome", "judged", "flagged", "declared", "disclosure"),
    *("scored_parts", "flagged_parts", "false_positive_rate", "reason"),
)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else ""


def findings(history: History) -> list[tuple[str, str]]:
    """What a maintainer wants to know before switching it on, each with a heading."""
    baseline, since = history.baseline, history.since
    if baseline.judged:
        low, high = baseline.interval()
        interval = f"95% interval {low:.1%} to {high:.1%}"
        own = f"{_flags(baseline)} This is the repository's own false-positive rate ({interval})."
    else:
        own = "no judged change is this old, so there is no baseline."
    lines = [(f"Before {BASELINE_BEFORE}", own)]
    if since.changes:
        lines.append((f"Since {BASELINE_BEFORE}", _flags(since)))
    declared = f"{count(since.declared + baseline.declared, 'change')}"
    if judged := since.declared_judged + baseline.declared_judged:
        caught = since.declared_flagged + baseline.declared_flagged
        declared += f"; {caught:,} of the {judged:,} that were judged are flagged ({share(caught, judged)})"
    return [*lines, ("Declared AI", f"{declared}.")]


def footnotes(history: History) -> list[str]:
    lines = []
    if left := [f"{count(number, 'change')} ({why})" for why, number in history.not_judged.most_common()]:
        lines.append(f"Not judged: {', '.join(left)}.")
    if rates := sorted({change.result.rate for change in history.changes if change.result.rate}):
        lines.append(f"False-positive rate: {' or '.join(map(percent, rates))} a change.")
    elif any(change.result.judged for change in history.changes):
        lines.append("Rate not measured.")
    return [*lines, *([f"Models: {', '.join(history.models)}."] if history.models else []), *history.notes]


def _flags(totals: Totals) -> str:
    flags = f"{totals.flagged:,} of {count(totals.judged, 'judged change')} flagged"
    if not totals.judged:
        return f"{flags}."
    chance = f"; {expected(totals.expected)} expected by chance" if totals.expected else ""
    return f"{flags} ({share(totals.flagged, totals.judged)}){chance}."


def write_csv(changes: Iterable[PastChange], history: History, out: TextIO) -> None:
    write_rows(_COLUMNS, map(_change_fields, changes), out)


def write_lines(changes: Iterable[PastChange], history: History, out: TextIO) -> None:
    for change in changes:
        print(json.dumps({"type": "change", **_change_fields(change)}), file=out, flush=True)
    print(json.dumps({"type": "summary", **_summary_fields(history)}), file=out)


def write_object(history: History, out: TextIO) -> None:
    print(json.dumps({**_summary_fields(history), "changes": list(map(_change_fields, history.changes))}), file=out)


def _change_fields(change: PastChange) -> dict[str, Any]:
    result = change.result
    values = (
        *(change.commit, change.day.isoformat(), change.subject, result.outcome, result.judged, result.flagged),
        *(result.declared, result.disclosure, result.scored, result.flagged_parts, result.rate, result.reason),
    )
    return dict(zip(_COLUMNS, values, strict=True))


def _summary_fields(history: History) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "baseline": {"before": BASELINE_BEFORE, **asdict(history.baseline)},
        "since": asdict(history.since),
        "months": [
            {"month": f"{year}-{month:02}", **asdict(totals)}
            for (year, month), totals in sorted(history.months.items())
        ],
        "models": history.models,
        "notes": history.notes,
    }
