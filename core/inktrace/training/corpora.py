"""The rows of each detector, and which of them it trains on."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inktrace.detectors.code import CODE
from inktrace.detectors.econ import ECON
from inktrace.detectors.editlens import EDITLENS
from inktrace.detectors.hc3 import HC3
from inktrace.training.datasets import benchmark_rows, paper_rows, prose_rows
from inktrace.training.histories import history_rows, is_agent_file
from inktrace.training.manifest import TRAINING_FOLDS, Source
from inktrace.training.rows import Row
from inktrace.training.sites import whole_paper_rows

# The most rows that one repository or data set gives to training, for each kind of unit and label.
_MOST = {"function": 700, "block": 300, "paragraph": 1500, "commit": 1000, "message": 1000, "window": 6000}
_SCARCE_LABELS = ("ai", "edited", "banned")
_SCARCE_FACTOR = 3


@dataclass(frozen=True)
class Workspace:
    """Where training finds its inputs, and keeps what it mines and scores."""

    sources: Sequence[Source]
    sites: Sequence[Source]
    data: Path
    clones: Path
    work: Path

    @property
    def corpus(self) -> Path:
        return self.work / "corpus"

    def scores(self, model_name: str) -> Path:
        return self.work / "scores" / f"{model_name}.npz"


def rows_of(detector: str, workspace: Workspace) -> list[Row]:
    sources, corpus, data = workspace.sources, workspace.corpus, workspace.data
    if detector == "code":
        return history_rows(CODE, sources, corpus) + benchmark_rows(data)
    if detector == "editlens":
        return history_rows(EDITLENS, sources, corpus) + prose_rows(data, EDITLENS, "paragraph")
    if detector == "hc3":
        messages = [row for row in prose_rows(data, HC3, "message") if row.label != "edited"]
        return history_rows(HC3, sources, corpus) + messages
    # Every AI paper is newer than every human one, so text on matched topics keeps the model on style.
    essays = [
        replace(row, kind="paragraph") for row in prose_rows(data, ECON, "window", (250,)) if row.label != "edited"
    ]
    return paper_rows(data) + whole_paper_rows(workspace.sites, data, workspace.clones, corpus) + essays


def training_sample(rows: Sequence[Row]) -> list[Row]:
    eligible = [row for row in rows if row.fold in TRAINING_FOLDS and row.label != "tree"]
    random.Random(0).shuffle(eligible)
    taken: Counter[tuple[str, str, str]] = Counter()
    sample = []
    for row in eligible:
        taken[key := (row.source, row.kind, row.label)] += 1
        most = _MOST[row.kind] * (_SCARCE_FACTOR if row.label in _SCARCE_LABELS or not row.is_mined else 1)
        if taken[key] <= most and not (row.kind == "paragraph" and is_agent_file(row)):
            sample.append(row)
    return sample
