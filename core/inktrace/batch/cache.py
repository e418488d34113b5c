"""Results of earlier runs, one file each, so that runs share the cache without a lock.

An entry is named and encrypted with a digest of the content that it describes. It quotes that content, and cannot be
read by anyone who does not already have it.
"""

import hashlib
import io
import os
import re
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from inktrace.engine import Engine
from inktrace.folders import cache_folder
from inktrace.languages import LANGUAGES
from inktrace.models.loading import is_builtin
from inktrace.settings import DETECTORS
from inktrace.units import Document

FORMAT = 1
KEPT_DAYS = 30
_DAY = 24 * 60 * 60
_NONCE_BYTES = 16
_PACKAGE = Path(__file__).parent.parent
_PROSE_DETECTORS = ("editlens", "econ", "hc3")
_NO_PART_IN_RESULTS = ("cli", "reports", "training")


def digest(*parts: bytes | str) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode([p if isinstance(p, bytes) else ascii(p) for p in parts])).digest()


@cache
def program_digest() -> bytes:
    """This installation's readers, features, built-in weights and rates."""
    files = sorted(
        (path.relative_to(_PACKAGE).parts, path)
        for path in _PACKAGE.rglob("*")
        if path.suffix in (".py", ".npz", ".json")
    )
    return digest(*(path.read_bytes() for parts, path in files if parts[0] not in _NO_PART_IN_RESULTS))


@cache
def _libraries() -> str:
    """A new version of a parser may cut other units."""
    from importlib.metadata import requires, version

    needed = [re.split(r"[^\w.-]", line)[0] for line in requires("inktrace") or () if ";" not in line]
    return " ".join(f"{name}=={version(name)}" for name in needed)


class Keys:
    """Digests of all that a document's result depends on, but for the files that it includes."""

    def __init__(self, engine: Engine, variant: str) -> None:
        self._engine = engine
        self._run = digest(program_digest(), _libraries(), engine.settings.calibration or b"", variant)
        self._plain = replace(engine.settings, root=Path(), calibration=None, trust=(), exclude=(), papers=())
        self._of_kind: dict[tuple[str, str, bool, bool], bytes] = {}
        self._described = repr(self._plain)

    def of(self, document: Document, form: str | None) -> bytes:
        """The name plays no part, so a file that is moved, copied or scanned from another folder is known."""
        settings, path = self._engine.settings, document.project_path or document.path
        own = self._plain.for_path(path)
        described = self._described if own is self._plain else repr(own)
        kind = (described, f"{form} {path.rpartition('.')[2]}", settings.excludes(path), settings.names_paper(path))
        if kind not in self._of_kind:
            # Asking for a published model's name may download it, so only those that could score this file are asked.
            possible = DETECTORS if form == "notebook" else ["code"] if form in LANGUAGES else _PROSE_DETECTORS
            self._of_kind[kind] = digest(self._run, repr(kind), *self._models(filter(own.runs, possible)))
        return hashlib.sha256(self._of_kind[kind] + document.data).digest()

    def of_settings(self, *more: bytes) -> bytes:
        """For work that may touch any path with any detector."""
        settings = self._engine.settings
        meaning = repr((self._described, settings.exclude, settings.papers))
        return digest(self._run, meaning, *self._models(filter(settings.runs, DETECTORS)), *more)

    def _models(self, detectors: Iterable[str]) -> list[str]:
        engine = self._engine
        return [engine.scorer(name).model.name for name in detectors if not is_builtin(name, engine.settings)]


class Cache:
    """A cache that is damaged, full or read-only only makes a run slower."""

    def __init__(self) -> None:
        self.folder = cache_folder() / f"results-{FORMAT}"
        self._stale = time.time() - _DAY

    def get(self, key: bytes) -> bytes | None:
        path = self._path(key)
        try:
            with io.FileIO(path) as file:
                stored, used = file.read(), os.fstat(file.fileno()).st_mtime
            value = zlib.decompress(_masked(stored[_NONCE_BYTES:], key + stored[:_NONCE_BYTES]))
        except (OSError, zlib.error):
            return None
        if used < self._stale:
            with suppress(OSError):
                os.utime(path)
        return value

    def put(self, key: bytes, value: bytes) -> None:
        path, nonce = Path(self._path(key)), os.urandom(_NONCE_BYTES)
        partial = path.with_suffix(f".{nonce.hex()}")
        with suppress(OSError):
            if not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(nonce + _masked(zlib.compress(value, 1), key + nonce))
            partial.replace(path)

    def prune(self) -> None:
        """Deletes what no run has used for `KEPT_DAYS`. It looks once a day."""
        marker = self.folder / "pruned"
        with suppress(OSError):
            if marker.exists() and marker.stat().st_mtime > self._stale:
                return
            marker.touch()
            for path in self.folder.glob("*/*"):
                if path.stat().st_mtime < self._stale - KEPT_DAYS * _DAY:
                    path.unlink()

    def _path(self, key: bytes) -> str:
        """A string, because joining with pathlib costs more than reading the entry."""
        name = hashlib.sha256(key).hexdigest()
        return f"{self.folder}/{name[:2]}/{name[2:40]}"


def _masked(data: bytes, secret: bytes) -> bytes:
    """SHAKE-256 as a stream cipher: the same call encrypts and decrypts."""
    stream = hashlib.shake_256(secret).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
