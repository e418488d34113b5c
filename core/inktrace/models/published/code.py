"""code: a checkpoint that brings its own `predict`, or a two-stream model that inktrace trained."""

import os
from collections.abc import Sequence
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.models.published.cards import CODE_LANGUAGES, CODE_THRESHOLD
from inktrace.models.published.checkpoint import (
    ENCODER,
    HEAD_FILE,
    LANGUAGE_MODEL,
    NETWORK_FILES,
    PICKLED_WEIGHTS,
    Checkpoint,
    check_network,
    digest_of,
)
from inktrace.models.published.decoding import log_odds
from inktrace.models.published.model import PublishedModel, Scoring
from inktrace.models.published.predictor import Predictor
from inktrace.models.published.trust import require_trust

_CARD_MARGIN = float(log_odds(CODE_THRESHOLD))


def open_code(checkpoint: Checkpoint, trust: Sequence[str], downloads: bool) -> PublishedModel:
    if checkpoint.has(HEAD_FILE):
        return _open_two_streams(checkpoint, trust)
    if not checkpoint.has("model.py"):
        raise InktraceError(f"{checkpoint} has neither a model.py nor the {HEAD_FILE} of a model that inktrace trained")
    digest = None if checkpoint.revision else digest_of(_every_file(checkpoint.folder), checkpoint.folder)
    require_trust(f"{checkpoint.folder / 'model.py'} is a program", checkpoint.revision or f"sha256:{digest}", trust)
    name = checkpoint.name(digest)

    def load() -> Scoring:
        predictor = Predictor.start(name, checkpoint.folder, downloads)
        return lambda texts: log_odds([predictor.probability(text) for text in texts])

    return PublishedModel(name, _CARD_MARGIN, load, CODE_LANGUAGES)


def _every_file(folder: Path) -> list[Path]:
    """model.py can import or unpickle anything beside it, so all of it is what the user allows."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        if link := next((name for name in folders if Path(parent, name).is_symlink()), None):
            raise InktraceError(f"{folder} links to another folder ({link!r}), whose content its hash would not cover")
        found += [path for name in names if (path := Path(parent, name)).is_file()]
    return found


def _open_two_streams(checkpoint: Checkpoint, trust: Sequence[str]) -> PublishedModel:
    tokens = checkpoint.tokens("code")
    parts = (LANGUAGE_MODEL, ENCODER)
    language_model, encoder = (check_network(Checkpoint(checkpoint.folder / part), trust) for part in parts)

    def load() -> Scoring:
        from inktrace.models.published.two_streams import TwoStreams

        model = TwoStreams.trained(language_model, encoder, tokens, checkpoint.folder / HEAD_FILE)
        return lambda texts: model.margins(texts).double().numpy()

    patterns = [f"{part}/{pattern}" for part in (".", *parts) for pattern in (*NETWORK_FILES, PICKLED_WEIGHTS)]
    digest = None if checkpoint.revision else digest_of(checkpoint.files(*patterns), checkpoint.folder)
    return PublishedModel(checkpoint.name(digest), _CARD_MARGIN, load, CODE_LANGUAGES)
