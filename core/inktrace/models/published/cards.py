"""What each published model's card states."""

from dataclasses import dataclass

PUBLISHED = "published"


@dataclass(frozen=True)
class Card:
    source: str
    """The hub id, with its revision where one is known."""
    licence: str | None
    tokens: int
    """Where the input is cut."""


CARDS = {
    "code": Card("santh-cpu/ai_code_detect", None, 256),
    "editlens": Card("reneeice/editlens-qwen3-4b-repro", "Apache-2.0", 1024),
    "econ": Card(
        "paulgp85/econ-ai-detector-distilroberta-v3@fb7fb8b27bb9014f588fc79fdf2092167b38e7de", "Apache-2.0", 384
    ),
    "hc3": Card("skyyyyks/hw1-hc3-detector", None, 256),
}

CODE_THRESHOLD = 0.475
CODE_LANGUAGES = ("python", "java", "cpp")
ECON_COMMIT = "11285447a3ccdc300bef25bc0a4a1eb42fd489cb"
ECON_FILES_URL = f"https://raw.githubusercontent.com/paulgp/econ-ai-detector/{ECON_COMMIT}/models"
