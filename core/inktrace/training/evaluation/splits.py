"""Each fold's units and verdicts, at cuts that were set without it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from inktrace.detectors.rates import Rates, VerdictTable
from inktrace.errors import InktraceError
from inktrace.models.builtin import BuiltinModel
from inktrace.settings import DETECTORS
from inktrace.training.corpora import Workspace, rows_of
from inktrace.training.cuts import judged, unit_tails, verdict_tables
from inktrace.training.manifest import DEVELOPMENT_FOLD, HOLDOUT_FOLD, TEST_FOLDS, TRAINING_FOLDS, fold_of
from inktrace.training.pipeline import Say, mine_all, score_rows, untrained
from inktrace.training.scored import Scored
from inktrace.training.sets import SCOPES, sets_of

RATES = (0.001, 0.005, 0.01)


@dataclass(frozen=True)
class Split:
    name: str
    units: Mapping[str, Scored]
    """By detector."""
    sets: Mapping[str, Scored]
    """By scope. `flagged 0.005` is the verdict at that rate, and `strength` ranks sets as the rule does."""

    def verdicts(self, scope: str, rate: float) -> Scored:
        return self.sets[scope].plus(flagged=self.sets[scope][f"flagged {rate}"])

    @cached_property
    def functions(self) -> Scored:
        code = self.units["code"]
        return code.where(code["mined"] & code.has("kind", "function"))


def load_splits(workspace: Workspace, weights: Path, say: Say) -> tuple[list[Split], list[Split]]:
    """Every fold; and the two that reports break down: the test folds together, and the hold-out.

    The training folds need the scores that `inktrace train` left for these weights. Without them, only the hold-out.
    """
    try:
        rates = Rates.parse((weights / "rates.json").read_bytes(), "rates.json")
    except OSError as error:
        raise InktraceError(f"{error.filename}: {error.strerror}") from None
    models = {detector: BuiltinModel.load(detector, weights) for detector in DETECTORS}
    is_trained_here = not untrained(workspace, weights)
    if is_trained_here:
        scored = {detector: Scored.load(workspace.scores(model.name)) for detector, model in models.items()}
    else:
        say("no scores from training these weights; measuring the hold-out only")
        scored = _score_holdout(workspace, models, say)
    held_out = {
        name: judged(rows.where(rows["fold"] == HOLDOUT_FOLD), rates.detectors[name].tails)
        for name, rows in scored.items()
    }
    holdout = _split("hold-out", held_out, rates.verdicts)
    if not is_trained_here:
        return [holdout], [holdout]
    folds = [_cross_validated(fold, scored) for fold in TRAINING_FOLDS]
    tests = _joined("test folds", [folds[fold] for fold in TEST_FOLDS])
    return [*folds, tests, holdout], [tests, holdout]


def _score_holdout(workspace: Workspace, models: Mapping[str, BuiltinModel], say: Say) -> dict[str, Scored]:
    sources, sites = (
        [s for s in listed if fold_of(s.name) == HOLDOUT_FOLD] for listed in (workspace.sources, workspace.sites)
    )
    workspace = replace(workspace, sources=sources, sites=sites)
    mine_all(workspace, say)
    return {
        detector: score_rows(model, [row for row in rows_of(detector, workspace) if row.fold == HOLDOUT_FOLD])
        for detector, model in models.items()
    }


def _cross_validated(fold: int, scored: Mapping[str, Scored]) -> Split:
    own, others = {}, []
    for detector, rows in scored.items():
        rest = rows.where((rows["fold"] != fold) & (rows["fold"] != HOLDOUT_FOLD))
        tails = unit_tails(rest)
        own[detector] = judged(rows.where(rows["fold"] == fold), tails)
        others.append(judged(rest, tails))
    name = "development" if fold == DEVELOPMENT_FOLD else f"test {fold}"
    return _split(name, own, verdict_tables(Scored.join(others)))


def _split(name: str, units: Mapping[str, Scored], tables: Mapping[str, VerdictTable]) -> Split:
    everything = Scored.join(list(units.values()))
    return Split(name, units, {scope: _with_verdicts(sets_of(everything, scope), tables) for scope in SCOPES})


def _with_verdicts(sets: Scored, tables: Mapping[str, VerdictTable]) -> Scored:
    verdicts = {f"flagged {rate}": np.zeros(len(sets), np.bool_) for rate in RATES}
    for family, table in tables.items():
        chosen = np.flatnonzero(sets.has("family", family))
        sizes, of_size = np.unique(sets["size"][chosen], return_inverse=True)
        for rate in RATES:
            cuts = np.array([table.cut(rate, n) if table.supports(rate, n) else np.inf for n in sizes.tolist()])
            enough = sets["two_flags"][chosen] | (family == "econ")
            verdicts[f"flagged {rate}"][chosen] = enough & (sets["second"][chosen] >= cuts[of_size])
    return sets.plus(strength=sets["second"] - np.log10(sets["size"]), **verdicts)


def _joined(name: str, splits: Sequence[Split]) -> Split:
    return Split(
        name,
        {detector: Scored.join([split.units[detector] for split in splits]) for detector in DETECTORS},
        {scope: Scored.join([split.sets[scope] for split in splits]) for scope in SCOPES},
    )
