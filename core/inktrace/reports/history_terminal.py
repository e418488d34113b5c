"""A repository's history at a terminal: a row for each year, and in it a bar for each month."""

import math
from collections.abc import Callable
from typing import TextIO

from rich.table import Column, Table
from rich.text import Text

from inktrace.history import BASELINE_BEFORE, History, PastChange, Totals
from inktrace.reports.history import findings, footnotes, share
from inktrace.reports.phrases import change_label
from inktrace.reports.terminal import FLAG, console_for, say
from inktrace.reports.wording import printable

_BARS = "·▁▂▃▄▅▆▇█"
_MONTHS = "JFMAMJJASOND"
_DECLARED = "cyan"
_LATEST_FLAGS = 10


def write_history(history: History, out: TextIO, every_change: bool = False) -> None:
    console = console_for(out)
    flagged = [change for change in history.changes if change.result.flagged]
    if listed := history.changes if every_change else flagged[:_LATEST_FLAGS]:
        more = f" ({_LATEST_FLAGS} of {len(flagged):,}; --all lists every change)" * (len(listed) < len(flagged))
        say(console, [] if every_change else [Text.assemble(("Latest flagged changes", "bold"), (more, "dim"))])
        say(console, [*(_change_line(change, console.width) for change in listed), ""])
    console.print(_chart(history))
    say(console, ["A bar is a month: the share of judged changes flagged, or of all changes declared.", ""], "dim")
    for heading, sentence in findings(history):
        console.print(Text.assemble((f"{heading}: ", "bold"), sentence))
    say(console, footnotes(history), "dim")


def _chart(history: History) -> Table:
    def number(heading: str) -> Column:
        return Column(heading, justify="right", no_wrap=True)

    columns = (
        *(Column("Year", no_wrap=True), number("Changes"), number("Judged")),
        *(number("Flagged"), number(""), Column(_MONTHS, no_wrap=True)),
        *(number("Declared"), Column(_MONTHS, no_wrap=True)),
    )
    table = Table(*columns, box=None, pad_edge=False)
    for year, totals in sorted(history.years.items()):
        table.add_row(
            Text.assemble(str(year), (" base" * (year < BASELINE_BEFORE), "dim")),
            *(f"{value:,}" for value in (totals.changes, totals.judged, totals.flagged)),
            share(totals.flagged, totals.judged),
            _bars(history, year, lambda month: month.flagged_share if month.judged else None, FLAG),
            f"{totals.declared:,}",
            _bars(history, year, lambda month: month.declared_share, _DECLARED),
        )
    return table


def _bars(history: History, year: int, share_of: Callable[[Totals], float | None], style: str) -> Text:
    bars = Text()
    for month in range(1, 13):
        value = share_of(totals) if (totals := history.months.get((year, month))) else None
        bars.append(" " if value is None else _BARS[math.ceil(value * (len(_BARS) - 1))], style if value else "dim")
    return bars


def _change_line(change: PastChange, width: int) -> Text:
    result = change.result
    line = Text.assemble(
        f"  {change.day}  ",
        (change.commit[:10], "dim"),
        (f"  {change_label(result.outcome, result.judged):<11}", FLAG if result.flagged else ""),
        (f"  {'declared' * result.declared:<8}", _DECLARED),
        f"  {printable(change.subject)}",
    )
    line.truncate(width, overflow="ellipsis")
    return line
