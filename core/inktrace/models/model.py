"""What a detector asks of a back end."""

from collections.abc import Sequence
from typing import Protocol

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

    def weigh(self, text: str, parts: Sequence[str], language: str | None) -> Floats | None:
        """How much each part of `text` adds to its margin. None where the model cannot tell."""
