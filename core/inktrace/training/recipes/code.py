"""code: the two-stream network, with its language model frozen."""

from typing import Any

import torch
from torch import Tensor, nn

from inktrace.models.published.cards import CODE_LANGUAGES, CODE_THRESHOLD
from inktrace.models.published.two_streams import TwoStreams
from inktrace.training.datasets import benchmark_rows
from inktrace.training.manifest import HOLDOUT_FOLD
from inktrace.training.recipes.examples import Example, balanced, split
from inktrace.training.recipes.loop import Training, fit, measures, remembered, steps_of
from inktrace.training.recipes.plan import Run

_ENCODER_SHARE = 8e-6 / 3e-5
"""Of the head's learning rate."""
_AVERAGE_DECAY = 0.998


def train(run: Run) -> dict[str, Any]:
    plan = run.plan
    examples = (
        Example(row.text, int(row.label == "ai"), row.group)
        for row in benchmark_rows(run.data)
        if row.fold != HOLDOUT_FOLD and row.language in CODE_LANGUAGES
    )
    most, rest = split(examples, (0.9,), plan.seed)
    training, validation = balanced(most, plan.samples, plan.seed), balanced(rest, plan.validation_samples, plan.seed)
    model = TwoStreams.untrained(run.network(plan.language_model), run.network(plan.backbone), plan.tokens)
    texts = [example.text for example in training]
    features = remembered(run, "token features", texts, model.features)
    model.head.fit_scales(features)
    rows = model.encoder.encode(texts)
    labels = torch.tensor([float(example.label) for example in training], device=model.encoder.device)

    def loss(batch: list[int]) -> Tensor:
        margins = model.head([features[at] for at in batch], model.encoder.pooled([rows[at] for at in batch]))
        return nn.functional.binary_cross_entropy_with_logits(margins, labels[batch])

    parts = nn.ModuleList([model.encoder.module, model.head])
    optimiser = torch.optim.AdamW([{"params": part.parameters()} for part in parts], fused=True)
    rates = [plan.learning_rate * _ENCODER_SHARE, plan.learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, steps_of(run, len(rows)), anneal_strategy="cos")
    half = torch.float16 if model.encoder.device.type == "cuda" else None
    fit(run, Training(parts, loss, optimiser, schedule, _AVERAGE_DECAY, half), len(rows))
    model.save(run.out)
    flagged = model.margins([example.text for example in validation]).sigmoid() >= CODE_THRESHOLD
    return {"trained_on": len(training), "validation": measures(validation, flagged)}
