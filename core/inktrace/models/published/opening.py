"""From a setting to a published model."""

from inktrace.models.published.cards import CARDS, PUBLISHED
from inktrace.models.published.checkpoint import Checkpoint
from inktrace.models.published.code import open_code
from inktrace.models.published.econ import locate_econ, open_econ
from inktrace.models.published.failures import explained, require_extra
from inktrace.models.published.model import PublishedModel
from inktrace.models.published.prose import open_editlens, open_hc3
from inktrace.models.published.sources import Finder
from inktrace.settings import Settings


def locate(detector: str, choice: str, settings: Settings, refresh: bool = False) -> list[Checkpoint]:
    """The model's files, downloaded if need be. The network comes first."""
    require_extra()
    finder = Finder(settings.root, settings.downloads, refresh)
    if detector == "econ":
        return list(locate_econ(choice, settings.nn, finder))
    if choice == PUBLISHED:  # never through `locate`, where a folder of the same name would win
        return [finder.on_hub(CARDS[detector].source, whole=detector == "code")]
    return [finder.locate(choice, whole=detector == "code")]


def open_model(detector: str, choice: str, settings: Settings) -> PublishedModel:
    with explained(f"cannot load the {detector} model {choice!r}"):
        checkpoint, *beside = locate(detector, choice, settings)
        if detector == "econ":
            return open_econ(checkpoint, beside[0], settings.trust)
        if detector == "code":
            return open_code(checkpoint, settings.trust, settings.downloads)
        return (open_hc3 if detector == "hc3" else open_editlens)(checkpoint, settings.trust)
