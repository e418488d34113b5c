"""The training loop of every recipe. A run that is stopped and resumed ends with the weights of one that was not."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import accuracy_score, f1_score
from torch import Tensor, nn
from torch.optim.lr_scheduler import LRScheduler

from inktrace.errors import InktraceError
from inktrace.models.published.networks import Transformer
from inktrace.training.recipes.examples import Example
from inktrace.training.recipes.plan import Run

_GRADIENT_NORM = 1.0


@dataclass(frozen=True)
class Training:
    module: nn.Module
    loss: Callable[[list[int]], Tensor]
    """Of the examples at these positions."""
    optimiser: torch.optim.Optimizer
    schedule: LRScheduler | None = None
    average_decay: float | None = None
    """Ends the run with an exponential moving average of the weights."""
    half: torch.dtype | None = None
    """Mixed precision."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def steps_of(run: Run, examples: int) -> int:
    return run.plan.epochs * math.ceil(examples / run.plan.batch_size)


def fit(run: Run, training: Training, examples: int) -> None:
    weights = {name: weight for name, weight in training.module.named_parameters() if weight.requires_grad}
    device = next(iter(weights.values())).device.type
    average = {name: weight.detach().clone() for name, weight in weights.items()} if training.average_decay else {}
    scaler = torch.GradScaler(device, enabled=training.half == torch.float16)
    stateful: list[Any] = [training.optimiser, scaler, *filter(None, [training.schedule])]
    path, done = run.progress / "state.pt", 0
    if path.exists():
        state = torch.load(path, map_location="cpu", weights_only=True)
        done = state["step"]
        _assign(weights, state["weights"])
        _assign(average, state["average"])
        for part, saved in zip(stateful, state["parts"], strict=True):
            part.load_state_dict(saved)
        say(f"resuming after step {done}")

    order = torch.Generator().manual_seed(run.plan.seed)
    epochs = (torch.randperm(examples, generator=order) for _ in range(run.plan.epochs))
    batches = [batch.tolist() for epoch in epochs for batch in torch.split(epoch, run.plan.batch_size)]
    losses = []
    training.module.train()
    for step, batch in enumerate(batches[done:], done + 1):
        torch.manual_seed(run.plan.seed + step)  # dropout depends on the step, not on where the run resumed
        losses.append(_step(training, batch, scaler, device))
        if training.average_decay:
            # Without the warm-up, a short run's average would still be mostly the untrained weights.
            decay = min(training.average_decay, (1 + step) / (10 + step))
            for name, mean in average.items():
                mean.lerp_(weights[name].detach(), 1 - decay)
        if step % run.checkpoint_steps == 0 or step == len(batches):
            parts = [part.state_dict() for part in stateful]
            _save({"step": step, "weights": weights, "average": average, "parts": parts}, path)
            say(f"step {step} of {len(batches)}: loss {sum(losses) / len(losses):.4f}")
            losses.clear()
    _assign(weights, average)
    training.module.eval()


def _step(training: Training, batch: list[int], scaler: torch.GradScaler, device: str) -> float:
    with torch.autocast(device, training.half, enabled=training.half is not None):
        loss = training.loss(batch)
    if not loss.isfinite():
        raise InktraceError("the loss is no longer finite; start again with a lower --learning-rate")
    torch.autograd.backward(scaler.scale(loss))
    scaler.unscale_(training.optimiser)
    nn.utils.clip_grad_norm_(training.module.parameters(), _GRADIENT_NORM)
    scaler.step(training.optimiser)
    scaler.update()
    training.optimiser.zero_grad()
    if training.schedule:
        training.schedule.step()
    return loss.item()


def _assign(weights: dict[str, Any], values: dict[str, Tensor]) -> None:
    for name, value in values.items():
        weights[name].data.copy_(value)


def _save(state: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def remembered(
    run: Run, name: str, items: Sequence[Any], compute: Callable[[Sequence[Any]], list[Tensor]]
) -> list[Tensor]:
    """A frozen network's output for each item, saved as it goes so that an interruption loses little."""
    size = run.checkpoint_steps * run.plan.batch_size
    results: list[Tensor] = []
    for start in range(0, len(items), size):
        path = run.progress / f"{name}-{size}-{start}.pt"
        if not path.exists():
            _save(compute(items[start : start + size]), path)
            say(f"{name}: {min(start + size, len(items))} of {len(items)}")
        results += torch.load(path, weights_only=True)
    return results


def fit_classifier(
    run: Run, classifier: Transformer, examples: Sequence[Example], decay: bool, half: torch.dtype | None = None
) -> None:
    """Cross-entropy and AdamW, each batch padded to its longest text. `decay` lowers the rate linearly to zero."""
    rows = classifier.encode([example.text for example in examples])
    labels = torch.tensor([example.label for example in examples], device=classifier.device)
    trained = [weight for weight in classifier.module.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, run.plan.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps_of(run, len(rows))) if decay else None

    def loss(batch: list[int]) -> Tensor:
        return nn.functional.cross_entropy(classifier.logits([rows[at] for at in batch]), labels[batch])

    fit(run, Training(classifier.module, loss, optimiser, schedule, half=half), len(rows))


def measures(examples: Sequence[Example], predicted: Any) -> dict[str, float]:
    labels = [example.label for example in examples]
    return {
        "texts": len(labels),
        "accuracy": round(float(accuracy_score(labels, predicted)), 4),
        "macro_f1": round(float(f1_score(labels, predicted, average="macro")), 4),
    }
