"""The tables of the `editlens`, `hc3` and `econ` model cards."""

from collections.abc import Iterator, Sequence

import numpy as np

from inktrace.detectors.measuring import Mask
from inktrace.training.datasets import EVALUATION_ONLY
from inktrace.training.evaluation.measures import Cell, Table, auroc, share, size
from inktrace.training.evaluation.splits import RATES, Split
from inktrace.training.scored import Scored


def prose_tables(main: Sequence[Split]) -> Iterator[Table]:
    columns = "Fold", "Source", "AI", "Human", "AUROC", "AI flagged", "Edited flagged", "Human flagged"
    for detector, mined in (("editlens", "Markdown in repositories"), ("hc3", "commit messages")):
        yield Table(detector, columns, [row for split in main for row in _by_source(split, detector, mined)])
    yield Table(
        "econ: papers flagged",
        ("Fold", "Source", "Label", "Papers", *map(str, RATES)),
        [row for split in main for row in _papers(split)],
    )


def _named(source: str) -> str:
    return f"{source} (unseen source)" if source in EVALUATION_ONLY else source


def _by_source(split: Split, detector: str, mined_name: str) -> Iterator[tuple[Cell, ...]]:
    rows = split.units[detector]
    rows = rows.where(~rows["agent_file"])
    public = rows.where(~rows["mined"])
    groups: list[tuple[str, Scored, Mask]] = [
        (mined_name, rows, rows["mined"]),
        ("the same, human side only placebo and banned", rows, rows["mined"] & ~rows.has("label", "human")),
    ]
    if split.name == "hold-out":
        groups += [(_named(source), public, mask) for source, mask in public.each("source")]
    else:
        groups.append(("public data sets", public, np.ones(len(public), np.bool_)))
    for name, units, mask in groups:
        ai, edited, human = mask & units.has("label", "ai"), mask & units.has("label", "edited"), mask & units.human
        shares = (share(units, side) for side in (ai, edited, human))
        yield split.name, name, size(ai), size(human), auroc(units, ai, human), *shares


def _papers(split: Split) -> Iterator[tuple[Cell, ...]]:
    papers = split.sets["econ"]
    ai = papers.has("label", "ai")
    for name, mask in (("all human", ~ai), *((_named(source), mask) for source, mask in papers.each("source"))):
        shares = (share(split.verdicts("econ", rate), mask) for rate in RATES)
        yield split.name, name, "AI" if ai[mask].any() else "human", size(mask), *shares
