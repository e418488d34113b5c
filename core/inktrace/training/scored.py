"""Scored rows without their text: all that cuts and reports need."""

import posixpath
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inktrace.detectors.measuring import Mask
from inktrace.models.model import Floats
from inktrace.training.histories import is_agent_file, is_test
from inktrace.training.labels import HUMAN_LABELS
from inktrace.training.rows import Row


def key_of(source: str, name: str) -> int:
    return zlib.crc32(source.encode()) << 32 | zlib.crc32(name.encode(errors="replace"))


_FIELDS: dict[str, tuple[str, Callable[[Row], Any]]] = {
    "kind": ("S9", lambda row: row.kind),
    "label": ("S7", lambda row: row.label),
    "language": ("S10", lambda row: row.language),
    "agent": ("S9", lambda row: row.agent),
    "source": ("S64", lambda row: row.source),
    "fold": ("i1", lambda row: row.fold),
    "time": ("i8", lambda row: row.time),
    "lines": ("i4", lambda row: sum(1 for line in row.text.split("\n") if line.strip())),
    "mined": ("?", lambda row: row.is_mined),
    "test": ("?", is_test),
    "agent_file": ("?", is_agent_file),
    "repository": ("u8", lambda row: key_of(row.source, "")),
    "group": ("u8", lambda row: key_of(row.source, row.group)),
    "path": ("u8", lambda row: key_of(row.source, row.path)),
    "folder": ("u8", lambda row: key_of(row.source, posixpath.dirname(row.path))),
}


@dataclass(frozen=True)
class Scored:
    """A table with a column for each of `_FIELDS`, and `margin`."""

    columns: dict[str, NDArray[Any]]

    @classmethod
    def of(cls, rows: Sequence[Row], margins: Floats) -> "Scored":
        columns = {name: np.array(list(map(read, rows)), dtype) for name, (dtype, read) in _FIELDS.items()}
        return cls(columns | {"margin": margins})

    @classmethod
    def load(cls, path: Path) -> "Scored":
        with np.load(path) as stored:
            return cls(dict(stored))

    @classmethod
    def join(cls, parts: Sequence["Scored"]) -> "Scored":
        return cls({name: np.concatenate([part[name] for part in parts]) for name in parts[0].columns})

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, allow_pickle=False, **self.columns)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self["fold"])

    def where(self, mask: Mask) -> "Scored":
        return Scored({name: column[mask] for name, column in self.columns.items()})

    def plus(self, **columns: NDArray[Any]) -> "Scored":
        return Scored(self.columns | columns)

    def has(self, name: str, *values: str | int) -> Mask:
        mask = np.zeros(len(self), np.bool_)
        for value in values:
            mask |= self[name] == (value.encode() if isinstance(value, str) else value)
        return mask

    def each(self, name: str) -> Iterator[tuple[str, Mask]]:
        return ((value.decode(), self[name] == value) for value in np.unique(self[name]))

    @property
    def human(self) -> Mask:
        """Human, placebo and banned work. Whole trees repeat the units of commits, and are left out."""
        return self.has("label", *HUMAN_LABELS)
