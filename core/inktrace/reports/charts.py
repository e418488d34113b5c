"""Where each mark of a chart goes. The templates draw them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inktrace.findings import PaperReport
from inktrace.history import BASELINE_BEFORE, History, Totals
from inktrace.reports.history import share

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 900, 64, 888, 10, 150
_MOST_TICKS = 15
_LOG_ODDS = 14.0
"""Scores closer to 0 or 1 than one in a million are drawn at the edge."""
_SCORE_TICKS = (0.0001, 0.01, 0.5, 0.99, 0.9999)

Tick = tuple[float, str]


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str
    strong: bool = False
    width: float = 0


@dataclass(frozen=True)
class Chart:
    title: str
    marks: Sequence[Mark]
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    line: Tick | None = None
    """A threshold or a baseline, across the chart."""
    shaded_until: float | None = None


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _log_odds(score: float) -> float:
    least = math.exp(-_LOG_ODDS)
    return math.log(max(score, least) / max(1 - score, least))


def paper_charts(paper: PaperReport) -> list[Chart]:
    """One chart for each scorer, because the rule takes each one's second-highest window separately."""
    if not paper.findings:
        return []
    scores = [finding.score or 0 for finding in paper.findings]
    ticks = [(_log_odds(value), f"{value:.5f}".rstrip("0")) for value in _SCORE_TICKS]
    charts = [_windows("Regression score (LR) of each window", scores, paper.lr_threshold, _log_odds, ticks)]
    if margins := [margin for finding in paper.findings if (margin := finding.result.nn_margin) is not None]:
        reach = math.ceil(max(1, *map(abs, margins), abs(paper.nn_threshold or 0)) / 2)
        ticks = [(step * reach, str(step * reach)) for step in range(-2, 3)]
        charts.append(_windows("Network margin (NN) of each window", margins, paper.nn_threshold, float, ticks))
    return charts


def _windows(
    title: str, values: Sequence[float], threshold: float | None, axis: Callable[[float], float], ticks: Sequence[Tick]
) -> Chart:
    heights = [axis(value) for value in (*values, *([] if threshold is None else [threshold]))]
    low, high = min(*heights, ticks[1][0]), max(*heights, ticks[-2][0])
    margin = (high - low) / 12
    x, y = _scale(0.5, len(values) + 0.5, LEFT, RIGHT), _scale(low - margin, high + margin, BOTTOM, TOP)
    marks = [
        Mark(x(number), y(axis(value)), f"Window {number}: {value:.3f}", threshold is not None and value >= threshold)
        for number, value in enumerate(values, 1)
    ]
    return Chart(
        title,
        marks,
        [(x(number), str(number)) for number in range(1, len(values) + 1, math.ceil(len(values) / _MOST_TICKS))],
        [(y(height), label) for height, label in ticks if low - margin <= height <= high + margin],
        None if threshold is None else (y(axis(threshold)), f"threshold {threshold:.4g}"),
    )


def history_charts(history: History) -> list[Chart]:
    baseline = history.baseline
    line = (baseline.flagged_share, f"baseline {share(baseline.flagged, baseline.judged)}") if baseline.judged else None
    return [
        _months("Share of judged changes flagged", history, lambda month: (month.flagged, month.judged), line),
        _months("Share of all changes that declare AI", history, lambda month: (month.declared, month.changes), None),
    ]


def _months(title: str, history: History, counts: Callable[[Totals], tuple[int, int]], line: Tick | None) -> Chart:
    months = {12 * year + month - 1: counts(totals) for (year, month), totals in sorted(history.months.items())}
    first, last = min(months) // 12, max(months) // 12
    highest = max((part / whole for part, whole in months.values() if whole), default=0)
    top = next(top for top in (0.04, 0.2, 0.4, 1) if top >= highest)
    x, y = _scale(12 * first, 12 * last + 12, LEFT, RIGHT), _scale(0, top, BOTTOM, TOP)
    width = round(0.85 * (RIGHT - LEFT) / (12 * (last - first + 1)), 1)
    marks = [
        # One flag among three changes is a tall bar and says little, so it is drawn pale.
        Mark(x(at), y(part / whole), f"{at // 12}-{at % 12 + 1:02}: {part:,} of {whole:,}", whole >= 10, width)
        for at, (part, whole) in months.items()
        if part
    ]
    return Chart(
        title,
        marks,
        [(x(12 * year), str(year)) for year in range(first, last + 1, math.ceil((last - first + 1) / _MOST_TICKS))],
        [(y(top * step / 4), f"{top * step / 4:.0%}") for step in range(5)],
        line and (y(line[0]), line[1]),
        x(12 * min(BASELINE_BEFORE, last + 1)) if first < BASELINE_BEFORE else None,
    )
