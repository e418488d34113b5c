"""What `inktrace models` shows of each detector's model."""

import re
from dataclasses import dataclass, replace

from inktrace.errors import InktraceError
from inktrace.models.builtin import WEIGHTS
from inktrace.models.loading import BUILTIN, choice_for, load_model
from inktrace.models.published.cards import CARDS, PUBLISHED
from inktrace.models.published.checkpoint import Checkpoint
from inktrace.models.published.failures import UnavailableError
from inktrace.models.published.opening import locate
from inktrace.models.published.predictor import TRIAL
from inktrace.models.published.trust import NotTrustedError
from inktrace.settings import Settings

READY = "ready"
_LICENCE = re.compile(rb"^license: *['\"]?([\w.+-]{1,40})", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    detector: str
    source: str
    state: str = READY
    """`ready`, `not downloaded`, `not allowed` or `error`."""
    model: str | None = None
    bytes: int | None = None
    licence: str | None = None
    problem: str | None = None
    trust_id: str | None = None


def describe(detector: str, settings: Settings, download: bool) -> Entry:
    """Touches the network only with `download`, which also moves an unpinned hub model to its newest revision."""
    choice = choice_for(detector, settings)
    if choice == BUILTIN:
        size = (WEIGHTS / f"{detector}.npz").stat().st_size
        return Entry(detector, "built in", model=load_model(detector, settings).name, bytes=size, licence="MIT")
    card = CARDS[detector]
    entry = Entry(detector, card.source, licence=card.licence) if choice == PUBLISHED else Entry(detector, choice)
    settings = replace(settings, downloads=download)
    try:
        parts = locate(detector, choice, settings, refresh=download)
        files = {path.resolve() for part in parts for path in part.files("*", "[!.]*/*")}
        size = sum(path.stat().st_size for path in files)
        entry = replace(entry, bytes=size, licence=_licence(parts[0]) or entry.licence)
        model = load_model(detector, settings)
        if download and detector == "code" and parts[0].has("model.py"):
            model.margins([TRIAL], "python")  # it fetches its backbones itself, when it first runs
        return replace(entry, model=model.name)
    except NotTrustedError as error:
        return replace(entry, state="not allowed", problem=str(error), trust_id=error.trust_id)
    except InktraceError as error:
        return replace(
            entry, state="not downloaded" if isinstance(error, UnavailableError) else "error", problem=str(error)
        )


def _licence(checkpoint: Checkpoint) -> str | None:
    """As the model card's header states it."""
    stated = checkpoint.has("README.md") and _LICENCE.search((checkpoint.folder / "README.md").read_bytes())
    return stated[1].decode() if stated else None
