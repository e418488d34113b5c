"""The models that ship in the package: linear models over hashed n-grams."""

import hashlib
import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from inktrace.errors import InktraceError
from inktrace.models.code_features import code_features
from inktrace.models.model import Floats
from inktrace.models.ngrams import BATCH, COLUMNS, Grams
from inktrace.models.prose_features import prose_features

WEIGHTS = Path(__file__).parent.parent / "weights"
_PIECE = 1 << 13
FORMAT = 1
"""Rises with any change to the file's layout or to the features that its columns stand for."""


def featuriser(detector: str) -> Callable[[Sequence[str], str | None], list[Grams]]:
    return code_features if detector == "code" else prose_features


def _dense(gaps: NDArray[np.unsignedinteger], values: NDArray[np.int8]) -> NDArray[np.int8]:
    """In pieces that stay in the processor's cache, which halves what a hook waits for here."""
    weights, column = np.zeros(COLUMNS, np.int8), 0
    for start in range(0, len(gaps), _PIECE):
        columns = column + np.cumsum(gaps[start : start + _PIECE], dtype=np.intp)
        weights[columns] = values[start : start + _PIECE]
        column = columns[-1]
    return weights


@dataclass(frozen=True)
class BuiltinModel:
    detector: str
    weights: NDArray[np.int8]
    step: float
    """The size of one unit of `weights`."""
    bias: float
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
            weights = _dense(arrays["gaps"], arrays["weights"])
            name = f"builtin-{detector}@{hashlib.sha256(content).hexdigest()[:8]}"
            return cls(detector, weights, float(arrays["step"]), float(arrays["bias"]), name)
        except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile) as error:
            raise InktraceError(f"cannot load {path}: {error}") from None

    def save(self, folder: Path) -> None:
        columns = np.flatnonzero(self.weights)
        gaps = np.diff(columns, prepend=0)
        # Not compressed: git and wheels do that, and a hook would pay for it at every start.
        np.savez(
            folder / f"{self.detector}.npz",
            format=FORMAT,
            gaps=gaps.astype(np.min_scalar_type(gaps.max(initial=0))),
            weights=self.weights[columns],
            step=self.step,
            bias=self.bias,
        )

    def refuses(self, language: str | None) -> str | None:
        return None

    def margins(self, texts: Sequence[str], language: str | None) -> Floats:
        margins = np.zeros(len(texts))
        for start in range(0, len(texts), BATCH):
            for grams in featuriser(self.detector)(texts[start : start + BATCH], language):
                margins[start : start + BATCH] += grams.sums(self.weights) * grams.scales
        return margins * self.step + self.bias

    def weigh(self, texts: Sequence[str], parts: Sequence[Sequence[str]], language: str | None) -> list[Floats]:
        """Each part's n-gram weights, scaled as they are in its whole text."""
        everything = [*texts, *chain.from_iterable(parts)]
        batches = [
            featuriser(self.detector)(everything[start : start + BATCH], language)
            for start in range(0, len(everything), BATCH)
        ]
        sums = np.hstack([[grams.sums(self.weights) for grams in batch] for batch in batches])
        scales = np.hstack([[grams.scales for grams in batch] for batch in batches])
        lengths = list(map(len, parts))
        weights = (sums[:, len(texts) :] * np.repeat(scales[:, : len(texts)], lengths, axis=1)).sum(axis=0)
        return np.split(weights * self.step, np.cumsum(lengths)[:-1])
