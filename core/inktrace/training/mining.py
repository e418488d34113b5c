"""Turns repository histories into labelled units, one file a repository, outside the project."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from inktrace.detectors import code, editlens
from inktrace.errors import ReadError
from inktrace.git.authorship import written_lines
from inktrace.git.repository import Blobs, ChangedFile, Commit, Repository
from inktrace.git.written import MOSTLY_REWRITTEN, written_code, written_paragraphs
from inktrace.languages import LANGUAGES
from inktrace.readers.boilerplate import foreign_path, is_generated, is_minified
from inktrace.readers.formats import format_of
from inktrace.readers.functions import read_functions
from inktrace.readers.markdown import read_markdown
from inktrace.readers.paragraphs import merge_short
from inktrace.training.labels import CHATGPT_RELEASE, label_commit
from inktrace.training.manifest import Source
from inktrace.units import Document, Unit

MAX_FILES = 60
"""A commit that touches more source files is an import or a sweep, whoever ran it."""
MAX_CODE_BYTES = 400_000
MAX_MARKDOWN_BYTES = 60_000
"""Larger files are amalgamations and changelogs: slow to parse at every commit, and rarely typed."""

_PARAGRAPH_LINES = 50
_WORD = re.compile(r"\w+")

Row = dict[str, Any]


def clone_of(source: Source, clones: Path) -> Repository:
    """The clone under `clones`, made first if it is not there."""
    folder = clones / source.folder
    if not folder.exists():
        clones.mkdir(parents=True, exist_ok=True)
        Repository(clones).run("clone", "--bare", "--quiet", f"https://github.com/{source.name}.git", source.folder)
    return Repository(folder)


def mined_path(source: Source, corpus: Path) -> Path:
    return corpus / f"{source.folder}.{source.commit[:12]}.jsonl.gz"


def mine(source: Source, clones: Path, corpus: Path, limit: int | None) -> None:
    """Writes a row for each labelled commit, newest first, and one for the last tree from before ChatGPT.

    `limit` caps the `human` and the `placebo` commits that add enough to score; declared and banned ones are all taken.
    """
    target = mined_path(source, corpus)
    if target.exists():
        return
    repository = clone_of(source, clones)
    corpus.mkdir(parents=True, exist_ok=True)
    partial = target.with_suffix(".part")
    with repository.blobs() as blobs, gzip.open(partial, "wt", compresslevel=1, encoding="utf-8") as file:
        for row in _rows(source, repository, blobs, limit):
            file.write(json.dumps(row) + "\n")
    partial.replace(target)


def _rows(source: Source, repository: Repository, blobs: Blobs, limit: int | None) -> Iterator[Row]:
    history = repository.commits("--no-merges", source.commit)
    labelled = [(commit, *found) for commit in history if (found := label_commit(commit, source.bans_ai_since))]
    taken: Counter[str] = Counter()

    def wanted(label: str) -> bool:
        return limit is None or label in ("ai", "banned") or taken[label] < limit

    for start in range(0, len(labelled), 500):
        batch = [entry for entry in labelled[start : start + 500] if wanted(entry[1])]
        changes = repository.changes_of([commit.id for commit, _, _ in batch]) if batch else {}
        for commit, label, agent in batch:
            files = [file for file in changes.get(commit.id, ()) if _is_mined(file.path)]
            if wanted(label) and len(files) <= MAX_FILES:
                units, code_lines = _written(files, blobs)
                taken[label] += any(len(_WORD.findall(unit.text)) >= code.LEAST_WORDS for _, unit in units)
                yield _row(commit, label, units) | {"agent": agent, "code_lines": code_lines}
    for commit in repository.commits("-1", "--first-parent", f"--before={CHATGPT_RELEASE:.0f}", source.commit):
        yield _row(commit, "tree", list(_tree_units(repository.tree(commit.id), blobs))) | {"message": ""}


def _row(commit: Commit, label: str, units: Sequence[tuple[str, Unit]]) -> Row:
    return {
        "commit": commit.id,
        "time": commit.committed,
        "label": label,
        "agent": "",
        "code_lines": 0,
        "message": commit.message,
        "units": [[unit.kind, unit.language or "", path, unit.text] for path, unit in units if not unit.skipped],
    }


def _is_mined(path: str) -> bool:
    form = format_of(path)
    return (form in LANGUAGES or form == "markdown") and not foreign_path(path)


def _text(path: str, blob: str | None, blobs: Blobs) -> str | None:
    """A blob's text: empty where there is no file, None where a scan would not score it."""
    if blob is None:
        return ""
    is_code = format_of(path) in LANGUAGES
    try:
        data = blobs.read(blob)
        text = Document(path, data).text() if len(data) <= (MAX_CODE_BYTES if is_code else MAX_MARKDOWN_BYTES) else None
    except ReadError:
        return None
    return None if text is None or is_generated(text) or (is_code and is_minified(text)) else text


def _written(files: Sequence[ChangedFile], blobs: Blobs) -> tuple[list[tuple[str, Unit]], int]:
    """The units that a commit wrote, and its number of written lines of code."""
    versions = {}
    for file in files:
        before, after = _text(file.path, file.before, blobs), _text(file.path, file.after, blobs)
        if before is not None and after is not None:
            versions[file.path] = before, after
    units: list[tuple[str, Unit]] = []
    code_lines = 0
    for (path, (_, text)), written in zip(versions.items(), written_lines(list(versions.values())), strict=True):
        language = LANGUAGES.get(format_of(path) or "")
        code_lines += len(written) if language else 0
        # Parsing is most of the cost of mining, and most edits are too small to score.
        lines = text.split("\n")
        words = sum(len(_WORD.findall(lines[number - 1])) for number in written)
        if words < MOSTLY_REWRITTEN * (code.LEAST_WORDS if language else editlens.LEAST_WORDS):
            continue
        if language:
            found = written_code(text, language, written)
        else:
            text = "\n".join(lines[: max(written) + _PARAGRAPH_LINES])
            found = merge_short(written_paragraphs(text, read_markdown(text), written))
        units += [(path, unit) for unit in found]
    return units, code_lines


def _tree_units(tree: dict[str, str], blobs: Blobs) -> Iterator[tuple[str, Unit]]:
    for path, blob in tree.items():
        if _is_mined(path) and (text := _text(path, blob, blobs)):
            language = LANGUAGES.get(format_of(path) or "")
            with suppress(ReadError):
                units = read_functions(text, language) if language else merge_short(read_markdown(text))
                yield from ((path, unit) for unit in units)
