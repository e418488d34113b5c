"""One self-contained page. Jinja escapes every value, and the page's policy lets it load and run nothing else."""

import base64
import hashlib
import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

import jinja2

from inktrace.findings import FileReport, Finding
from inktrace.history import BASELINE_BEFORE, History
from inktrace.reports import charts, phrases, wording
from inktrace.reports import history as history_words
from inktrace.reports.results import Rank, Results, file_rank, flagged_share, judged_parts

_TEMPLATES = Path(__file__).with_name("templates")
MOST_CHARACTERS = 6_000_000
"""Of scanned text in one page. A browser takes seconds over more, so the files with least evidence lose theirs."""
_UNIT_MARKUP = 400
_LISTED_CHANGES = 5_000
_HIDDEN = re.compile("[\0-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class _Row:
    """What the overview shows of a file. It holds no units, so that a big scan's rows fit in memory."""

    number: int
    rank: Rank
    file: FileReport
    share: str
    top: list[float]
    """The two highest scores."""


def write_report(results: Results, out: TextIO, papers: bool = False) -> None:
    rows: list[_Row] = []
    kept: list[tuple[Rank, int, int, FileReport]] = []
    size = 0
    for number, file in enumerate(results):
        rows.append(_row(number, file))
        if file.units or file.paper:
            cost = sum(len(finding.unit.text) + _UNIT_MARKUP for finding in file.units)
            heapq.heappush(kept, (rows[-1].rank, -number, cost, file))
            size += cost
            while size > MOST_CHARACTERS and len(kept) > 1:
                size -= heapq.heappop(kept)[2]
    _write(
        "report.html",
        out,
        papers=papers,
        report=results.report,
        census=results.census,
        summary=results.summary(papers),
        rows=sorted(rows, key=lambda row: row.rank, reverse=True),
        documents={-position: file for _, position, _, file in sorted(kept, reverse=True)},
    )


def write_history(history: History, name: str, out: TextIO) -> None:
    notable = [change for change in history.changes if change.result.judged or change.result.declared]
    listed = (history.changes if len(history.changes) <= _LISTED_CHANGES else notable)[:_LISTED_CHANGES]
    _write("history.html", out, history=history, name=name, listed=listed, words=history_words, before=BASELINE_BEFORE)


def _row(number: int, file: FileReport) -> _Row:
    parts = judged_parts(file)
    brief = replace(file, units=(), paper=file.paper and replace(file.paper, findings=()))
    top = heapq.nlargest(2, (finding.score or 0 for finding in parts))
    return _Row(number, file_rank(file), brief, flagged_share(file) if parts else "", top)


def _write(template: str, out: TextIO, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        printable=wording.printable, visible=_visible, number="{:,}".format, hash=_policy_hash, shade=_shade
    )
    environment.globals.update(charts=charts, phrases=phrases, wording=wording, pieces=_pieces)
    assets = {name: (_TEMPLATES / f"page.{name}").read_text("utf-8") for name in ("css", "js")}
    out.writelines(environment.get_template(template).generate(**assets, **values))


def _policy_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _visible(text: str) -> str:
    """Control characters would reorder or hide the text around them."""
    return _HIDDEN.sub(lambda found: wording.printable(found.group()), text)


def _shade(finding: Finding) -> str:
    """Five steps of score, and a stronger one that only a flag gets."""
    if finding.score is None:
        return "unscored"
    return "flagged" if finding.flagged else f"shade-{min(int(finding.score * 5), 4)}"


def _pieces(finding: Finding) -> Iterator[tuple[str, bool]]:
    """A unit's text in runs, each with whether it is among what weighed most."""
    unit = finding.unit
    text, position = unit.text, 0
    if unit.language and unit.start_column:  # a method's first line starts at its first token
        yield ("\t" if "\n\t" in text else " ") * (unit.start_column - 1), False
    found = []
    for span in finding.result.spans[: None if unit.language else 1]:  # three sentences are most of a paragraph
        rest = r"[^.!?]*" * span.text.endswith("…")
        words = re.compile(r"\s+".join(map(re.escape, span.text.removesuffix("…").split())) + rest)
        line_start = sum(len(line) + 1 for line in text.split("\n")[: span.offset])
        if match := words.search(text, line_start) or words.search(text):
            found.append(match.span())
    for start, end in sorted(found):
        if start >= position:
            yield text[position:start], False
            yield text[start:end], True
            position = end
    yield text[position:], False
