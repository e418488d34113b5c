"""econ: a regression and a network that must agree, with the thresholds published beside them."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from inktrace.errors import InktraceError
from inktrace.folders import cache_folder
from inktrace.models.model import Floats, OperatingPoint
from inktrace.models.published import cards
from inktrace.models.published.checkpoint import Checkpoint, check_network
from inktrace.models.published.decoding import econ_text, label_margins, log_odds
from inktrace.models.published.failures import explained
from inktrace.models.published.model import PublishedModel, Scoring, load_classifier, require_two_labels
from inktrace.models.published.sources import Finder
from inktrace.models.published.trust import require_trust

PICKLE_FILE, ARRAYS_FILE, THRESHOLDS_FILE = "lr_v3.joblib", "regression.npz", "thresholds.json"
_REMEMBERED = 20_000


@dataclass(frozen=True, kw_only=True)
class EconModel(PublishedModel):
    """`load` gives two columns: the regression's probability and the network's margin."""

    points: Mapping[float, OperatingPoint]
    _pairs: dict[str, tuple[float, float]] = field(default_factory=dict)

    def margins(self, texts: Sequence[str], language: str | None) -> Floats:
        """The lower of the two log-odds, the network's shifted so that the strictest thresholds coincide."""
        if not texts:
            return np.empty(0)
        pairs = self.numbers(texts)
        if len(self._pairs) > _REMEMBERED:
            self._pairs.clear()
        self._pairs.update(zip(texts, map(tuple, pairs.tolist()), strict=True))
        return np.minimum(log_odds(pairs[:, 0]), pairs[:, 1] - self._shift)

    def pair(self, text: str) -> tuple[float, float]:
        if text not in self._pairs:
            self.margins([text], None)
        return self._pairs[text]

    def nn_threshold(self, lr_threshold: float) -> float:
        return float(log_odds(lr_threshold)) + self._shift

    @property
    def _shift(self) -> float:
        return self.points[min(self.points)].nn - self.card_margin


def locate_econ(choice: str, nn: Path | None, finder: Finder) -> tuple[Checkpoint, Checkpoint]:
    """The network, then the regression and thresholds. Whichever the user's choice lacks is the published one."""
    named = None if choice == cards.PUBLISHED else finder.locate(choice)
    # A clone of the published repository keeps its two files in models/.
    places = [named, replace(named, folder=named.folder / "models")] if named else []
    files = next((place for place in places if place.files(PICKLE_FILE, ARRAYS_FILE, THRESHOLDS_FILE)), None)
    if nn:
        network = Checkpoint(nn)
    elif named and (named.has("config.json") or not files):
        network = named
    else:
        network = finder.on_hub(cards.CARDS["econ"].source)
    if not files:
        network.read_json("config.json")  # a wrong folder is a mistake to report, not a reason to download
        files = Checkpoint(cache_folder() / "published" / f"econ-{cards.ECON_COMMIT}")
        for name in (PICKLE_FILE, THRESHOLDS_FILE):
            finder.fetch(f"{cards.ECON_FILES_URL}/{name}", files.folder / name)
    return network, files


def open_econ(checkpoint: Checkpoint, files: Checkpoint, trust: Sequence[str]) -> EconModel:
    tokens, network = checkpoint.tokens("econ"), check_network(checkpoint, trust)
    require_two_labels(network, "econ")
    # Thresholds say nothing of the rate of a network other than the one that they were set with.
    matched = files.folder.is_relative_to(checkpoint.folder) or (
        checkpoint.revision == cards.CARDS["econ"].source and not files.has(ARRAYS_FILE)
    )
    points = _operating_points(files, matched)
    path = files.folder / (ARRAYS_FILE if files.has(ARRAYS_FILE) else PICKLE_FILE)
    if not path.is_file():
        raise InktraceError(f"{files} has no {PICKLE_FILE}")
    with explained(f"cannot read {path}"):
        content = path.read_bytes()  # read once, so that the bytes that run are the bytes that were allowed
    digest = hashlib.sha256(content).hexdigest()
    if path.name == PICKLE_FILE:
        require_trust(f"{path} is a pickle", f"sha256:{digest}", trust)

    def load() -> Scoring:
        from inktrace.models.published.regression import Regression

        with explained(f"cannot load {path}"):
            regression = (Regression.from_pickle if path.name == PICKLE_FILE else Regression.from_arrays)(content)
        logits = load_classifier(network, tokens)

        def pairs(texts: Sequence[str]) -> Floats:
            plain = [econ_text(text) for text in texts]
            return np.column_stack([regression.probabilities(plain), label_margins(logits(plain))])

        return pairs

    name = f"{checkpoint.name()}+{hashlib.sha256(f'{digest}{points}'.encode()).hexdigest()[:8]}"
    return EconModel(name, float(log_odds(points[min(points)].lr)), load, points=points)


def _operating_points(files: Checkpoint, matched: bool) -> dict[float, OperatingPoint]:
    stored = files.read_json(THRESHOLDS_FILE)
    # The table is reported to be keyed by rate, but not whether it is the whole file or one of its entries.
    tables = [stored, *(value for value in stored.values() if isinstance(value, dict))]
    try:
        points = {
            float(rate): _point(entry, matched)
            for table in tables
            for rate, entry in table.items()
            if isinstance(entry, dict) and "lr_k2_min" in entry and rate[:1].isdigit()
        }
    except (KeyError, TypeError, ValueError):
        points = {}
    if not points or not all(0 < rate < 1 for rate in points):
        raise InktraceError(
            f'{files.folder / THRESHOLDS_FILE} is damaged: it needs rates such as "0.001", '
            "each with the numbers lr_k2_min and nn_margin_k2_min"
        )
    return dict(sorted(points.items()))


def _point(entry: Mapping[str, Any], matched: bool) -> OperatingPoint:
    lr, nn = float(entry["lr_k2_min"]), float(entry["nn_margin_k2_min"])
    if not math.isfinite(lr + nn):
        raise ValueError
    return OperatingPoint(lr, nn, matched and bool(entry.get("measured", True)))
