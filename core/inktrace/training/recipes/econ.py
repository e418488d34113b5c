"""econ: a regression and a fine-tuned encoder over windows, with thresholds set on whole human papers."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from inktrace.detectors.rates import samples_needed
from inktrace.errors import InktraceError
from inktrace.models.model import Floats
from inktrace.models.published.decoding import econ_text, label_margins
from inktrace.models.published.econ import ARRAYS_FILE, THRESHOLDS_FILE
from inktrace.models.published.networks import CLASSIFIER, load
from inktrace.models.published.regression import Regression
from inktrace.training.datasets import paper_rows
from inktrace.training.manifest import DEVELOPMENT_FOLD, HOLDOUT_FOLD
from inktrace.training.recipes.examples import Example, balanced
from inktrace.training.recipes.loop import fit_classifier, say
from inktrace.training.recipes.plan import Run

RATES = (0.001, 0.005, 0.01)
_REGRESSION_TIMES = 10
"""A window costs the regression far less than the network, so a limited run gives it this many times more."""


def train(run: Run) -> dict[str, Any]:
    plan = run.plan
    pool, set_aside = [], defaultdict(list)
    # The folds keep versions of one paper, and papers from one site, together.
    for row in paper_rows(run.data):
        if row.fold == DEVELOPMENT_FOLD and row.label != "ai":
            set_aside[row.group].append(row.text)
        elif row.fold not in (DEVELOPMENT_FOLD, HOLDOUT_FOLD):
            pool.append(Example(row.text, int(row.label == "ai"), row.group))
    papers = [windows for windows in set_aside.values() if len(windows) > 1]
    if not papers:
        raise InktraceError("too little data: no human paper is left to set thresholds on")
    chosen = np.random.default_rng(plan.seed).permutation(len(papers))[: plan.validation_samples]
    sample = balanced(pool, plan.samples and plan.samples * _REGRESSION_TIMES, plan.seed)
    training = [Example(econ_text(example.text), example.label, example.group) for example in sample]

    network = load(run.network(plan.backbone), CLASSIFIER, plan.tokens, 2, half=False)
    fit_classifier(run, network, training[: plan.samples], decay=True)
    network.save(run.out)
    say(f"fitting the regression on {len(training)} windows")
    regression = Regression.fit([example.text for example in training], [example.label for example in training])
    regression.save(run.out / ARRAYS_FILE)

    say(f"setting thresholds on {len(chosen)} human papers")
    seconds = []
    for windows in ([econ_text(window) for window in papers[at]] for at in chosen):
        scores = regression.probabilities(windows), label_margins(network.classify(windows).double().numpy())
        seconds.append([np.sort(values)[-2] for values in scores])
    points = {str(rate): operating_point(np.array(seconds), rate) for rate in RATES}
    (run.out / THRESHOLDS_FILE).write_text(json.dumps(points, indent=2) + "\n", encoding="utf-8")
    return {
        "trained_on": len(training[: plan.samples]),
        "regression_trained_on": len(training),
        "threshold_papers": len(chosen),
    }


def operating_point(seconds: Floats, rate: float) -> dict[str, float | bool]:
    """The lowest pair of thresholds, of one rank in each scorer, that at most `rate` of the human papers reach."""
    candidates: Sequence[Floats] = list(np.nextafter(np.sort(seconds, axis=0), math.inf))
    lr, nn = next(cuts for cuts in candidates if (seconds >= cuts).all(axis=1).mean() <= rate)
    return {"lr_k2_min": float(lr), "nn_margin_k2_min": float(nn), "measured": len(seconds) >= samples_needed(rate)}
