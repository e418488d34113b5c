"""The sizes and settings of one training run. The defaults are the cards'."""

from dataclasses import dataclass
from pathlib import Path

from inktrace.models.published.cards import CARDS
from inktrace.models.published.checkpoint import Network, check_network
from inktrace.models.published.sources import Finder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Plan:
    detector: str
    backbone: str
    tokens: int
    epochs: int
    batch_size: int
    learning_rate: float
    samples: int | None = None
    """At most this many training texts."""
    validation_samples: int | None = None
    language_model: str | None = None
    embedder: str | None = None
    seed: int = 42


# Where a card gives no batch size, rate or epoch count, the value is the usual one for its kind of training.
PLANS = {
    "hc3": Plan("hc3", MINILM, CARDS["hc3"].tokens, epochs=5, batch_size=32, learning_rate=2e-5),
    "editlens": Plan(
        "editlens",
        "Qwen/Qwen3-4B-Base",
        CARDS["editlens"].tokens,
        epochs=5,
        batch_size=8,
        learning_rate=1e-4,
        samples=2400,
        validation_samples=6115,
        embedder=MINILM,
    ),
    "code": Plan(
        "code",
        "Salesforce/codet5-base",
        CARDS["code"].tokens,
        epochs=4,
        batch_size=32,
        learning_rate=3e-5,
        samples=500_000,
        validation_samples=3000,
        language_model="Salesforce/codegen-350M-mono",
    ),
    "econ": Plan(
        "econ", "distilbert/distilroberta-base", CARDS["econ"].tokens, epochs=2, batch_size=16, learning_rate=2e-5
    ),
}


@dataclass(frozen=True)
class Run:
    plan: Plan
    data: Path
    out: Path
    checkpoint_steps: int
    trust: tuple[str, ...] = ()

    @property
    def progress(self) -> Path:
        """What an interrupted run resumes from. Removed when the run ends."""
        return self.out / "progress"

    def network(self, choice: str | None) -> Network:
        return check_network(Finder(Path.cwd()).locate(choice or ""), self.trust)
