"""The `code` model card's plot."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from inktrace.training.evaluation.splits import Split


def save_plot(folds: Sequence[Split], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    rates = np.geomspace(0.001, 0.3, 80)
    for place, split in enumerate(folds, 1 - len(folds)):
        rows = split.functions
        if rows.human.any() and rows.has("label", "ai").any():
            ai = np.sort(rows["margin"][rows.has("label", "ai")])
            found = 1 - np.searchsorted(ai, np.quantile(rows["margin"][rows.human], 1 - rates)) / len(ai)
            axes.plot(rates, found, label=split.name, linewidth=2.5 if place >= -1 else 0.9)
    axes.axvline(0.01, color="grey", linestyle=":")
    axes.set(xscale="log", ylim=(0, 1), xlabel="Human functions flagged", ylabel="AI functions flagged")
    axes.xaxis.set_major_formatter(PercentFormatter(1, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize="small")
    figure.savefig(path, dpi=110)
