"""The models that ship in the package: a linear model over hashed n-grams and, for code, boosted trees on top."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inktrace.errors import InktraceError
from inktrace.models.code_features import code_features
from inktrace.models.model import Floats
from inktrace.models.ngrams import BATCH, COLUMNS, Features
from inktrace.models.prose_features import prose_features
from inktrace.models.trees import Trees

WEIGHTS = Path(__file__).parent.parent / "weights"
FORMAT = 1
"""Rises with any change to the file's layout or to the features that its columns stand for."""


def featuriser(detector: str) -> Callable[[Sequence[str], str | None], Features]:
    return code_features if detector == "code" else prose_features


def tree_inputs(channel_margins: Floats, measures: Floats) -> Floats:
    return np.column_stack([channel_margins.sum(axis=1), channel_margins, measures])


@dataclass(frozen=True)
class BuiltinModel:
    detector: str
    weights: NDArray[np.int8]
    step: float
    """The size of one unit of `weights`."""
    bias: float
    trees: Trees | None = None
    """Their sum corrects the linear margin."""
    name: str = ""
    card_margin: float | None = None

    @classmethod
    def load(cls, detector: str, folder: Path) -> "BuiltinModel":
        path = folder / f"{detector}.npz"
        try:
            content = path.read_bytes()
            arrays = np.load(io.BytesIO(content), allow_pickle=False)
            if arrays["format"] != FORMAT:
                raise InktraceError(f"{path} has format {arrays['format']}; this version of inktrace reads {FORMAT}")
            weights = np.zeros(COLUMNS, np.int8)
            weights[np.cumsum(arrays["gaps"], dtype=np.intp)] = arrays["weights"]
            trees = Trees(arrays["features"], arrays["thresholds"], arrays["leaves"]) if "leaves" in arrays else None
            name = f"builtin-{detector}@{hashlib.sha256(content).hexdigest()[:8]}"
            return cls(detector, weights, float(arrays["step"]), float(arrays["bias"]), trees, name)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InktraceError(f"cannot load {path}: {error}") from None

    def save(self, folder: Path) -> None:
        columns = np.flatnonzero(self.weights)
        arrays: dict[str, Any] = {
            "format": FORMAT,
            "gaps": np.diff(columns, prepend=0).astype(np.min_scalar_type(np.diff(columns, prepend=0).max())),
            "weights": self.weights[columns],
            "step": self.step,
            "bias": self.bias,
        }
        np.savez_compressed(folder / f"{self.detector}.npz", **arrays, **(vars(self.trees) if self.trees else {}))

    def refuses(self, language: str | None) -> str | None:
        return None

    def margins(self, texts: Sequence[str], language: str | None) -> Floats:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        features = featuriser(self.detector)
        return np.concatenate([np.empty(0), *(self.margins_of(features(batch, language)) for batch in batches)])

    def margins_of(self, features: Features) -> Floats:
        channels = self.channel_margins(features)
        linear = np.asarray(channels.sum(axis=1) + self.bias)
        return linear + self.trees.predict(tree_inputs(channels, features.measures)) if self.trees else linear

    def channel_margins(self, features: Features) -> Floats:
        return np.column_stack([grams.sums(self.weights) * grams.scales for grams in features.channels]) * self.step

    def weigh(self, text: str, parts: Sequence[str], language: str | None) -> Floats:
        """Each part's n-gram weights, scaled as they are in the whole text."""
        weights = []
        for start in range(0, len(parts), BATCH - 1):
            features = featuriser(self.detector)([text, *parts[start : start + BATCH - 1]], language)
            weights.append(sum(grams.sums(self.weights)[1:] * grams.scales[0] for grams in features.channels))
        return np.concatenate([np.empty(0), *weights]) * self.step
