"""`inktrace train`: mine, fit a model for each fold, average them, and measure the rates."""

from collections.abc import Callable, Sequence
from pathlib import Path

import joblib
import numpy as np

from inktrace.detectors.rates import Rates, UnitRates
from inktrace.models.builtin import BuiltinModel
from inktrace.settings import DETECTORS
from inktrace.training.corpora import Workspace, rows_of, training_sample
from inktrace.training.cuts import judged, unit_tails, verdict_tables
from inktrace.training.fitting import Linear, TrainingSet
from inktrace.training.manifest import HOLDOUT_FOLD, TRAINING_FOLDS
from inktrace.training.mining import mine, mined_path
from inktrace.training.rows import Row
from inktrace.training.scored import Scored

HUMAN_COMMITS = 600
"""From each repository, of each of `human` and `placebo`. Declared and banned commits are all taken."""

_MOST_WEIGHTS = {"code": 1_000_000, "editlens": 250_000, "econ": 150_000, "hc3": 200_000}
"""The largest are kept. Their number sets a file's size and the time it takes to load."""

Say = Callable[[str], None]


def mine_all(workspace: Workspace, say: Say) -> None:
    waiting = [source for source in workspace.sources if not mined_path(source, workspace.corpus).exists()]
    jobs = (joblib.delayed(mine)(source, workspace.clones, workspace.corpus, HUMAN_COMMITS) for source in waiting)
    done = joblib.Parallel(n_jobs=-1, return_as="generator")(jobs) if waiting else ()
    for number, (source, _) in enumerate(zip(waiting, done, strict=True), 1):
        say(f"mined {source.name} ({number} of {len(waiting)})")


def train(detector: str, workspace: Workspace, out: Path, say: Say) -> None:
    """Saves the model in `out`, and in the workspace each row's score from a model that never saw its fold."""
    rows = rows_of(detector, workspace)
    sample = training_sample(rows)
    say(f"{detector}: training on {len(sample):,} of {len(rows):,} rows")
    training_set = TrainingSet(detector, sample)
    fits = {fold: training_set.fit([other for other in TRAINING_FOLDS if other != fold]) for fold in TRAINING_FOLDS}
    del training_set
    # The mean of the fold models ships, so that the rates measured on them carry over to it.
    mean = Linear(
        np.mean([fit.weights for fit in fits.values()], axis=0), float(np.mean([f.bias for f in fits.values()]))
    )
    models = {fold: _compact(detector, fit) for fold, fit in (fits | {HOLDOUT_FOLD: mean}).items()}
    say(f"{detector}: scoring")
    scored = Scored.join(
        [score_rows(model, [row for row in rows if row.fold == fold]) for fold, model in models.items()]
    )
    out.mkdir(parents=True, exist_ok=True)
    models[HOLDOUT_FOLD].save(out)
    scored.save(workspace.scores(BuiltinModel.load(detector, out).name))


def score_rows(model: BuiltinModel, rows: Sequence[Row]) -> Scored:
    margins = np.empty(len(rows))
    languages = np.array([row.language for row in rows])
    for language in np.unique(languages):
        chosen = np.flatnonzero(languages == language)
        margins[chosen] = model.margins([rows[index].text for index in chosen.tolist()], str(language) or None)
    return Scored.of(rows, margins)


def _compact(detector: str, fit: Linear) -> BuiltinModel:
    sizes = np.abs(fit.weights)
    kept = np.where(sizes >= np.partition(sizes, -_MOST_WEIGHTS[detector])[-_MOST_WEIGHTS[detector]], fit.weights, 0)
    step = float(sizes.max()) / np.iinfo(np.int8).max
    return BuiltinModel(detector, np.round(kept / step).astype(np.int8), step, fit.bias)


def untrained(workspace: Workspace, out: Path) -> list[str]:
    """The detectors that have no weights in `out`, or no scores for those weights."""
    return [
        detector
        for detector in DETECTORS
        if not (out / f"{detector}.npz").exists()
        or not workspace.scores(BuiltinModel.load(detector, out).name).exists()
    ]


def measure_rates(workspace: Workspace, out: Path) -> None:
    """Writes `rates.json` from the training folds' out-of-fold scores. The hold-out sets no cut."""
    detectors, units = {}, []
    for detector in DETECTORS:
        name = BuiltinModel.load(detector, out).name
        scored = Scored.load(workspace.scores(name))
        scored = scored.where(scored["fold"] != HOLDOUT_FOLD)
        tails = unit_tails(scored)
        detectors[detector] = UnitRates(name, tails)
        units.append(judged(scored, tails))
    (out / "rates.json").write_text(Rates(detectors, verdict_tables(Scored.join(units))).to_json(), newline="\n")
