"""editlens: LoRA on a decoder, with labels from how far each edit moved the text's embedding."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from torch import Tensor

from inktrace.models.published.decoding import bucket_margins
from inktrace.models.published.devices import devices, has_bfloat16
from inktrace.models.published.networks import CLASSIFIER, Transformer, load
from inktrace.training.datasets import data_fold, records
from inktrace.training.manifest import HOLDOUT_FOLD
from inktrace.training.recipes.examples import Example, balanced, split
from inktrace.training.recipes.loop import fit_classifier, measures, remembered, say
from inktrace.training.recipes.plan import Run

BUCKETS = 4
CUTS = (0.03, 0.09, 0.15)
"""Of cosine distance. The card gives the outer two; the middle one halves the range to make its fourth bucket."""
_KINDS = ("human", "edited", "ai")
_EMBEDDER_TOKENS = 256
_RANK = 8


def train(run: Run) -> dict[str, Any]:
    plan = run.plan
    most, rest = split(_examples(run.data), (0.9,), plan.seed)
    training = _bucketed(run, balanced(most, plan.samples, plan.seed, len(_KINDS)))
    validation = balanced(rest, plan.validation_samples, plan.seed, len(_KINDS))
    classifier, quantised = _fit(run, [replace(example, text=example.text.lower()) for example in training])
    classifier.save(run.out)
    logits = classifier.classify([example.text.lower() for example in validation])
    any_ai = [replace(example, label=int(example.label > 0)) for example in validation]
    return {
        "trained_on": len(training),
        "nf4_base": quantised,
        "validation_three_way": measures(validation, torch.tensor([0, 1, 1, 2])[logits.argmax(1)]),
        "validation_human_or_not": measures(any_ai, bucket_margins(logits.double().numpy()) > 0),
    }


def _examples(data: Path) -> list[Example]:
    return [
        Example(record["text"], _KINDS.index(record["label"]), record["group"], record["source_text"] or "")
        for source, record in records(data / "prose")
        if data_fold(source, record["group"]) != HOLDOUT_FOLD and (record["label"] != "edited" or record["source_text"])
    ]


def bucket_of(distance: float) -> int:
    return bisect_left(CUTS, distance)


def _bucketed(run: Run, examples: Sequence[Example]) -> list[Example]:
    embedder = load(run.network(run.plan.embedder), "AutoModel", min(run.plan.tokens, _EMBEDDER_TOKENS))

    def distances(edits: Sequence[Example]) -> list[Tensor]:
        after, before = embedder.embed([one.text for one in edits]), embedder.embed([one.original for one in edits])
        return list(1 - (after * before).sum(1))

    edits = [example for example in examples if _KINDS[example.label] == "edited"]
    moved = dict(zip(edits, remembered(run, "edit distances", edits, distances), strict=True))
    return [
        replace(
            example, label=bucket_of(moved[example].item()) if example in moved else (BUCKETS - 1) * (example.label > 0)
        )
        for example in examples
    ]


def _fit(run: Run, examples: Sequence[Example]) -> tuple[Transformer, bool]:
    """The classifier with its adapters merged in, and whether the base was quantised while they were trained."""
    backbone, tokens = run.network(run.plan.backbone), run.plan.tokens
    quantised = devices()[0] == "cuda" and has_bfloat16("cuda") and find_spec("bitsandbytes") is not None
    if quantised:
        nf4 = transformers.BitsAndBytesConfig(
            load_in_4bit=True, bnb_4bit_quant_type="nf4", bnb_4bit_compute_dtype=torch.bfloat16
        )
        base = load(backbone, CLASSIFIER, tokens, BUCKETS, quantization_config=nf4)
        peft.prepare_model_for_kbit_training(base.module)
    else:
        say("NF4 needs CUDA and bitsandbytes, so LoRA trains on the unquantised base")
        base = load(backbone, CLASSIFIER, tokens, BUCKETS, half=False)
    lora = peft.LoraConfig(task_type="SEQ_CLS", r=_RANK, lora_alpha=2 * _RANK, target_modules="all-linear")
    adapted = peft.get_peft_model(base.module, lora)
    fit_classifier(run, base, examples, decay=True, half=torch.bfloat16 if quantised else None)
    if quantised:  # merging into four-bit weights would round the adapters away
        trained = peft.get_peft_model_state_dict(adapted)
        adapted = peft.get_peft_model(load(backbone, CLASSIFIER, tokens, BUCKETS).module, lora)
        peft.set_peft_model_state_dict(adapted, trained)
    return replace(base, module=adapted.merge_and_unload().eval()), quantised
