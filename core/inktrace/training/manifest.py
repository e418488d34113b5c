"""The repositories that the built-in models learn from, and the folds that they fall into."""

import csv
import hashlib
from dataclasses import dataclass
from pathlib import Path

from inktrace.errors import InktraceError

MANIFEST = Path(__file__).with_name("repositories.tsv")
SITES = Path(__file__).with_name("sites.tsv")

DEVELOPMENT_FOLD = 0
"""Features and settings are chosen on this fold alone."""
TEST_FOLDS = (1, 2, 3, 4)
"""Each is scored by a model trained on the other four training folds, at cuts set on those."""
HOLDOUT_FOLD = 5
"""Never trained on and sets no cut: it measures the weights that ship."""
TRAINING_FOLDS = (DEVELOPMENT_FOLD, *TEST_FOLDS)


@dataclass(frozen=True)
class Source:
    name: str
    """`owner/repository` on GitHub."""
    commit: str
    bans_ai_since: str = ""
    """`YYYY-MM`, or empty."""

    @property
    def folder(self) -> str:
        return self.name.replace("/", "+")


def fold_of(name: str) -> int:
    """The fold of a repository (by its owner) or of a group of texts."""
    owner = name.partition("/")[0].lower()
    return int.from_bytes(hashlib.sha256(owner.encode()).digest()[:8]) % (HOLDOUT_FOLD + 1)


def read_manifest(path: Path) -> list[Source]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file, delimiter="\t")
            return [Source(row["repo"], row["commit"], row.get("bans_ai_since") or "") for row in rows]
    except OSError as error:
        raise InktraceError(f"{path}: {error.strerror}") from None
    except KeyError as error:
        raise InktraceError(f"{path}: no column {error}") from None
