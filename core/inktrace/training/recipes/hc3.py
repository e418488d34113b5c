"""hc3: the whole of a small encoder, fine-tuned on human and ChatGPT answers, beside a frozen-embedding baseline."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from sklearn.linear_model import LogisticRegression

from inktrace.models.published.networks import CLASSIFIER, load
from inktrace.training.datasets import data_fold, records
from inktrace.training.manifest import HOLDOUT_FOLD
from inktrace.training.recipes.examples import Example, balanced, split
from inktrace.training.recipes.loop import fit_classifier, measures, remembered
from inktrace.training.recipes.plan import Run


def train(run: Run) -> dict[str, Any]:
    plan = run.plan
    parts = split(_examples(run.data), (0.8, 0.1), plan.seed)
    limits = plan.samples, plan.validation_samples, plan.validation_samples
    training, validation, test = (balanced(part, limit, plan.seed) for part, limit in zip(parts, limits, strict=True))
    baseline = _baseline(run, training, test)
    classifier = load(run.network(plan.backbone), CLASSIFIER, plan.tokens, 2, half=False)
    classifier.module.config.id2label = {0: "human", 1: "chatgpt"}
    classifier.module.config.label2id = {"human": 0, "chatgpt": 1}
    fit_classifier(run, classifier, training, decay=False)
    classifier.save(run.out)
    results = {
        name: measures(part, classifier.classify([example.text for example in part]).argmax(1))
        for name, part in (("validation", validation), ("test", test))
    }
    return {"trained_on": len(training), **results, "test_with_frozen_embeddings": baseline}


def _baseline(run: Run, training: Sequence[Example], test: Sequence[Example]) -> dict[str, float]:
    encoder = load(run.network(run.plan.backbone), "AutoModel", run.plan.tokens)
    texts = [example.text for example in (*training, *test)]
    embeddings = torch.stack(remembered(run, "embeddings", texts, lambda some: list(encoder.embed(some)))).numpy()
    regression = LogisticRegression(max_iter=1000).fit(embeddings[: len(training)], [one.label for one in training])
    return measures(test, regression.predict(embeddings[len(training) :]))


def _examples(data: Path) -> list[Example]:
    """HC3's own `all.jsonl` where the folder has it. The partial copy in `prose/` mostly lacks the questions."""
    if (data / "all.jsonl").is_file():
        with (data / "all.jsonl").open(encoding="utf-8-sig") as file:
            return list(answer_pairs(json.loads(line) for line in file if line.strip()))
    return [
        Example(record["text"], int(record["label"] == "ai"), record["group"])
        for source, record in records(data / "prose")
        if source == "hc3" and data_fold(source, record["group"]) != HOLDOUT_FOLD
    ]


def answer_pairs(questions: Iterable[Mapping[str, Any]]) -> Iterator[Example]:
    """The first human and the first ChatGPT answer to each distinct question."""
    seen = {""}
    for entry in questions:
        question = " ".join((entry["question"] or "").lower().split())
        human, chatbot = (
            next((answer.strip() for answer in entry[key] or () if answer and answer.strip()), "")
            for key in ("human_answers", "chatgpt_answers")
        )
        if question not in seen and human and chatbot and human != chatbot:
            seen.add(question)
            yield from (Example(human, 0, question), Example(chatbot, 1, question))
