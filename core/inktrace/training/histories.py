"""Reads mined histories as rows."""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from inktrace.detectors.detector import Detector
from inktrace.errors import InktraceError
from inktrace.readers.boilerplate import foreign_path
from inktrace.training.manifest import Source, fold_of
from inktrace.training.mining import mined_path
from inktrace.training.rows import Row
from inktrace.units import Kind, Unit

_KINDS = {"code": ("function", "block"), "editlens": ("paragraph",), "hc3": ("commit",)}
_TEST_PATH = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|testing|e2e)(?:[/_.-]|$)|Tests?[/.]|Spec\.")
_TEST_ATTRIBUTE = re.compile(r"#\[(?:\w+::)?(?:rs)?test")
_AGENT_FILE = re.compile(
    r"(?:^|/)(?:claude|agents?|gemini|skill|copilot-instructions)\.md$|(?:^|/)\.[\w-]+/"
    r"|(?:^|[/_.-])(?:plans?|planning|prompts?|specs?|tasks?|todo|summary|skills|agents|instructions)[/_.-]",
    re.IGNORECASE,
)


def is_test(row: Row) -> bool:
    return bool(_TEST_PATH.search(row.path) or (row.language == "rust" and _TEST_ATTRIBUTE.search(row.text)))


def is_agent_file(row: Row) -> bool:
    """Instruction and plan files, which give an agent away by their topic."""
    return bool(_AGENT_FILE.search(row.path))


def mined_commits(source: Source, corpus: Path) -> Iterator[dict[str, Any]]:
    path = mined_path(source, corpus)
    if not path.exists():
        raise InktraceError(f"{source.name} has not been mined into {corpus}; run `inktrace train` first")
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from map(json.loads, file)


def history_rows(detector: Detector, sources: Sequence[Source], corpus: Path) -> list[Row]:
    """Every unit that the detector would score. A text that two owners share is dropped: one of them copied it."""
    owners: dict[int, str] = {}
    keyed = []
    for source in sources:
        owner = source.name.partition("/")[0].lower()
        for row in _rows(detector, source, corpus):
            key = hash("".join(row.text.split()))
            if owners.setdefault(key, owner) != owner:
                owners[key] = ""
            keyed.append((key, row))
    # Within an owner, the oldest copy keeps its label: a later one was moved or backported, whoever signed it.
    first: dict[tuple[int, bool], Row] = {}
    for key, row in keyed:
        slot = key, row.label == "tree"
        if owners[key] and (slot not in first or row.time < first[slot].time):
            first[slot] = row
    return [
        row
        for key, row in keyed
        if first.get((key, row.label == "tree")) is row and not (row.label == "ai" and (key, True) in first)
    ]


def _rows(detector: Detector, source: Source, corpus: Path) -> Iterator[Row]:
    fold = fold_of(source.name)
    for commit in mined_commits(source, corpus):
        label = commit["label"]
        for kind, language, path, raw in [*commit["units"], ["commit", "", "", commit["message"]]]:
            if kind not in _KINDS[detector.name] or foreign_path(path):
                continue
            if isinstance(text := detector.prepare(Unit(cast(Kind, kind), "", raw)), str):
                details = language, path, commit["agent"], commit["time"], float(label == "ai")
                yield Row(text, kind, label, source.name, commit["commit"], fold, *details)
