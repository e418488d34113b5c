"""Labelled texts, the same shape for every detector and source."""

from dataclasses import dataclass

from inktrace.training.labels import HUMAN_LABELS


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    """As the detector hands it to the model."""
    kind: str
    label: str
    """`ai`, `edited`, one of the human labels, or `tree`: human, from a whole tree, and used for rates only."""
    source: str
    """`owner/repository`, or a data set's name."""
    group: str
    """The commit or paper that the text belongs to; in a data set, the original that it derives from."""
    fold: int
    language: str = ""
    path: str = ""
    agent: str = ""
    time: int = 0
    grade: float = 0
    """The training target: 0 for human, 1 for generated, between them for edited."""

    @property
    def is_human(self) -> bool:
        return self.label in HUMAN_LABELS

    @property
    def is_mined(self) -> bool:
        return "/" in self.source
