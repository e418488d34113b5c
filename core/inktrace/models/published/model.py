"""What the published back ends share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inktrace.errors import InktraceError
from inktrace.models.model import Floats
from inktrace.models.published.checkpoint import Network
from inktrace.models.published.failures import explained

Scoring = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class PublishedModel:
    name: str
    card_margin: float
    load: Callable[[], Scoring]
    """Takes seconds or minutes, so it waits until there is something to score."""
    languages: Sequence[str] = ()
    """For code, the only ones that the model knows."""

    def refuses(self, language: str | None) -> str | None:
        if language and self.languages and language not in self.languages:
            return f"the published model knows only {', '.join(self.languages)}"
        return None

    def margins(self, texts: Sequence[str], language: str | None) -> Floats:
        return self.numbers(texts) if texts else np.empty(0)

    def weigh(self, texts: Sequence[str], parts: Sequence[Sequence[str]], language: str | None) -> None:
        return None

    def numbers(self, texts: Sequence[str]) -> Floats:
        scoring = self._scoring
        with explained(f"{self.name} cannot score"):
            numbers = scoring(texts)
        if not np.isfinite(numbers).all():
            raise InktraceError(f"{self.name} gave a score that is not a number; its weights may be damaged")
        return numbers

    @cached_property
    def _scoring(self) -> Scoring:
        with explained(f"cannot load {self.name}"):
            return self.load()


def load_classifier(network: Network, tokens: int) -> Scoring:
    """Gives a row of logits for each text."""
    from inktrace.models.published.networks import CLASSIFIER, load

    classifier = load(network, CLASSIFIER, tokens)
    return lambda texts: classifier.classify(texts).double().numpy()


def require_two_labels(network: Network, detector: str) -> None:
    if network.labels != 2:
        raise InktraceError(f"{network.checkpoint} has {network.labels} labels; {detector} needs 2: human, then AI")
