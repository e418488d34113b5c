"""Measures models of the published architectures.

python benchmarks/published.py accuracy DETECTOR MODEL --data DIR    beside the built-in model, on the held-out fold
python benchmarks/published.py speed hc3|editlens MODEL --data DIR   beside the card's one-text loop
"""

import argparse
import hashlib
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from inktrace.engine import Engine
from inktrace.models.model import Floats
from inktrace.models.published.cards import CODE_LANGUAGES
from inktrace.models.published.opening import locate
from inktrace.settings import DETECTORS, Settings
from inktrace.training.datasets import benchmark_rows, paper_rows, prose_rows
from inktrace.training.manifest import HOLDOUT_FOLD
from inktrace.training.rows import Row

_RESAMPLES = 1000
_APART = {"hc3": "hc3", "code": "semeval13_test_sample"}
"""Measured on their own: the hc3 recipe reads no other source, and no recipe reads this benchmark's test set."""


def held_out(detector: str, data: Path) -> list[Row]:
    """Rows that neither kind of model trains on, in a fixed random order."""
    if detector == "code":
        rows = [row for row in benchmark_rows(data) if row.language in CODE_LANGUAGES]
    elif detector == "econ":
        rows = paper_rows(data)
    else:
        rows = prose_rows(data, Engine(Settings()).scorer(detector).detector, "paragraph")
    kept = (row for row in rows if row.fold == HOLDOUT_FOLD)
    return sorted(kept, key=lambda row: hashlib.sha256(row.text.encode()).digest())


def margins(engine: Engine, detector: str, rows: Sequence[Row]) -> Floats:
    model, found = engine.scorer(detector).model, np.zeros(len(rows))
    for language in {row.language for row in rows}:
        places = [at for at, row in enumerate(rows) if row.language == language]
        found[places] = model.margins([rows[at].text for at in places], language or None)
    return found


def auroc(humans: int, scores: Floats) -> str:
    """With a 95% bootstrap interval over texts. The human texts come first."""
    is_ai = np.arange(len(scores)) >= humans
    draws = np.random.default_rng(0).integers(len(scores), size=(_RESAMPLES, len(scores)))
    low, high = np.percentile([roc_auc_score(is_ai[draw], scores[draw]) for draw in draws], [2.5, 97.5])
    return f"{roc_auc_score(is_ai, scores):.2f} ({low:.2f}-{high:.2f})"


def accuracy(detector: str, settings: Settings, data: Path, texts: int) -> None:
    engines, rows, apart = (Engine(settings), Engine(Settings())), held_out(detector, data), _APART.get(detector)
    sets = {"other sources" if apart else "all sources": [row for row in rows if row.source != apart]}
    if apart:
        sets[apart] = [row for row in rows if row.source == apart]
    print(f"| Held-out set | Human / AI | {' | '.join(engine.scorer(detector).model.name for engine in engines)} |")
    for name, members in sets.items():
        human, ai = ([row for row in members if row.is_human == wanted][: texts // 2] for wanted in (True, False))
        figures = [auroc(len(human), margins(engine, detector, human + ai)) for engine in engines]
        print(f"| {name} | {len(human)} / {len(ai)} | {' | '.join(figures)} |")


def speed(detector: str, settings: Settings, data: Path, texts: int) -> None:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    [checkpoint] = locate(detector, settings.models[detector], settings)
    tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder)
    network = AutoModelForSequenceClassification.from_pretrained(checkpoint.folder).eval()
    ours, tokens = Engine(settings).scorer(detector).model, checkpoint.tokens(detector)

    def card_loop(batch: Sequence[str]) -> None:
        with torch.no_grad():
            for text in batch:
                cased = text.lower() if detector == "editlens" else text
                network(**tokenizer(cased, truncation=True, max_length=tokens, return_tensors="pt"))

    sample = [row.text for row in held_out(detector, data)[:texts]]
    print("| Texts | Card's loop, CPU seconds | inktrace |")
    for batch, rounds in ((sample[:1], 10), (sample, 3)):
        seconds = np.zeros((rounds, 2))
        for attempt, side in np.ndindex(seconds.shape):
            started = time.process_time()
            ours.margins(batch, None) if side else card_loop(batch)
            seconds[attempt, side] = time.process_time() - started
        print(f"| {len(batch)} | " + " | ".join(f"{best:.3f}" for best in seconds.min(axis=0)) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("accuracy", "speed"))
    parser.add_argument("detector", choices=DETECTORS)
    parser.add_argument("model", help="published, a hub id or a folder")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--texts", type=int, default=200, help="for each set (default: 200)")
    arguments = parser.parse_args()
    settings = Settings(models={arguments.detector: arguments.model})
    measure = accuracy if arguments.measure == "accuracy" else speed
    measure(arguments.detector, settings, arguments.data, arguments.texts)


if __name__ == "__main__":
    main()
