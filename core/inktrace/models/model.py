"""What a detector asks of a back end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Model(Protocol):
    @property
    def name(self) -> str:
        """Names these exact weights. Rates and caches are keyed by it."""

    @property
    def card_margin(self) -> float | None:
        """A published model's own threshold, which flags until a rate has been measured."""

    def refuses(self, language: str | None) -> str | None:
        """Why the model cannot score this language, if it cannot."""

    def margins(self, texts: Sequence[str], language: str | None) -> Floats:
        """The log-odds of each text's score."""

    def weigh(self, texts: Sequence[str], parts: Sequence[Sequence[str]], language: str | None) -> list[Floats] | None:
        """How much each part of each text adds to its margin. None where the model cannot tell."""


@dataclass(frozen=True)
class OperatingPoint:
    """What a paper's second-highest regression probability and network margin must both reach."""

    lr: float
    nn: float
    measured: bool = True
    """Whether this pair of thresholds is known to give its rate with these weights."""

    def reached_by(self, lr: float | None, nn: float | None) -> bool:
        return lr is not None and nn is not None and lr >= self.lr and nn >= self.nn


@runtime_checkable
class PairedModel(Protocol):
    """A model with two scorers that must agree. Its one margin for a text is that of the weaker."""

    @property
    def points(self) -> Mapping[float, OperatingPoint]:
        """By a paper's false-positive rate."""

    def pair(self, text: str) -> tuple[float, float]:
        """The regression's probability and the network's margin."""

    def nn_threshold(self, lr_threshold: float) -> float:
        """A cut on the one margin is a threshold for each scorer. This gives the network's from the regression's."""
