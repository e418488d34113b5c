"""Reads the public data sets as rows. docs/training.md gives the layout of the data folder."""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from inktrace.detectors.code import CODE
from inktrace.detectors.detector import Detector
from inktrace.detectors.windows import body_of, cut_windows
from inktrace.errors import InktraceError
from inktrace.models.prose_features import prose_tokens
from inktrace.readers.plain import read_plain
from inktrace.training.manifest import HOLDOUT_FOLD, fold_of
from inktrace.training.rows import Row
from inktrace.units import Kind, Unit

EVALUATION_ONLY = frozenset({"ellipse", "rich_context", "semeval13_test_sample", "detectrl", "finance_claude"})
"""The first two have non-commercial licences. The rest show each detector on a source that it has never seen."""

_LANGUAGES = {"C++": "cpp", "C#": "csharp"}
_PROMPT_ECHO = re.compile(r"\A\s*(?:(?:sure|certainly|okay)\W+)?here(?: is|'s| are)\b[^:\n]{0,200}[:\n]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?][\"'”)]*(?=\s|$)")
_PARAGRAPH_WORDS = (60, 90, 130, 180)
_LEAST_GRADE = 0.3


def records(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    files = sorted(folder.glob("*.jsonl.gz"))
    if not files:
        raise InktraceError(f"no *.jsonl.gz files in {folder}")
    for path in files:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            yield from ((path.name.partition(".")[0], json.loads(line)) for line in file)


def data_fold(source: str, group: str) -> int:
    return HOLDOUT_FOLD if source in EVALUATION_ONLY else fold_of(group.replace("/", ":"))


def benchmark_rows(data: Path) -> list[Row]:
    """Puzzle solutions by people and chatbots. Repairs of human code are neither, and are left out."""
    rows = []
    for number, (source, record) in enumerate(records(data / "code")):
        text, generator = record["text"].strip(), record["generator"] or ""
        if "(repair)" not in generator and isinstance(CODE.prepare(Unit("function", "", text)), str):
            group = f"{source}:{record['group'] or number}"
            language = _LANGUAGES.get(record["language"], record["language"].lower())
            label = record["label"]
            rows.append(
                Row(text, "function", label, source, group, data_fold(source, group), language, grade=label == "ai")
            )
    return rows


def prose_rows(data: Path, detector: Detector, kind: Kind, lengths: Sequence[int] = _PARAGRAPH_WORDS) -> list[Row]:
    """Each text's opening, cut at a sentence's end, so that neither length nor truncation gives its label away."""
    rows, seen = [], set()
    for source, record in records(data / "prose"):
        whole = _PROMPT_ECHO.sub("", record["text"])
        text = detector.prepare(Unit(kind, "", _opening(whole, lengths[len(whole) % len(lengths)])))
        if isinstance(text, str) and (key := (record["label"], whole[:300].lower())) not in seen:
            seen.add(key)
            label, group = record["label"], record["group"]
            grade = _edit_grade(text, record["source_text"]) if label == "edited" else float(label == "ai")
            if grade or label == "human":
                rows.append(Row(text, kind, label, source, group, data_fold(source, group), grade=grade))
    return rows


def _opening(text: str, words: int) -> str:
    opening = text[: sum(map(len, text.split(maxsplit=words)[:words])) + words]
    ends = [end.end() for end in _SENTENCE_END.finditer(opening)]
    return opening[: ends[-1]] if ends else opening


def _edit_grade(text: str, original: str | None) -> float:
    """The share of word pairs that the edit brought in. A light edit is not told from its original, and counts as 0."""
    if not original:
        return 0.5
    pairs = set(pairwise(prose_tokens(text)))
    share = len(pairs.difference(pairwise(prose_tokens(original)))) / max(len(pairs), 1)
    return share if share >= _LEAST_GRADE else 0


def paper_rows(data: Path) -> list[Row]:
    """Each paper's windows. Papers from one site, and versions of one paper, share a fold."""
    rows = []
    for source, record in records(data / "papers"):
        if record["label"] != "edited":
            paper = f"{source}:{record['id']}"
            related = re.split("[/:]", record["id"])[0] if source.startswith(("ape_", "author_sites")) else paper
            label = record["label"]
            windows = cut_windows(body_of(read_plain(record["text"])))
            rows += [
                Row(unit.text, "window", label, source, paper, data_fold(source, related), grade=label == "ai")
                for unit in windows
            ]
    return rows
