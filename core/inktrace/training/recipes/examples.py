"""Splits and samples labelled texts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from inktrace.errors import InktraceError


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    label: int
    group: str
    """Texts of one group fall on the same side of every split."""
    original: str = ""
    """The text that an edit started from."""


def split(examples: Iterable[Example], shares: Sequence[float], seed: int) -> list[list[Example]]:
    """Parts with these shares of the groups, and a last part with the rest."""
    grouped = defaultdict(list)
    for example in examples:
        grouped[example.group].append(example)
    groups = sorted(grouped)
    random.Random(seed).shuffle(groups)
    parts, start = [], 0
    for size in (*(int(share * len(groups)) for share in shares), len(groups)):
        parts.append([example for group in groups[start : start + size] for example in grouped[group]])
        start += size
    return parts


def balanced(examples: Iterable[Example], limit: int | None, seed: int, labels: int = 2) -> list[Example]:
    """Equally many of each label, and `limit` in all at most."""
    by_label: list[list[Example]] = [[] for _ in range(labels)]
    for example in examples:
        by_label[example.label].append(example)
    if not all(by_label):
        raise InktraceError(f"too little data: a split needs texts of all {labels} labels")
    for part in by_label:
        random.Random(seed).shuffle(part)
    return list(chain.from_iterable(zip(*by_label, strict=False)))[:limit]
