"""The report for a pull request's comment, a job summary or a Markdown file."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import quote

from inktrace.changes import ChangeReport, is_message
from inktrace.findings import FileReport, Finding, Outcome, PaperReport, Report
from inktrace.git.disclosure import Disclosure
from inktrace.languages import LANGUAGES
from inktrace.readers.formats import format_of
from inktrace.reports.flags import counted_noun, ranked_flags, totals
from inktrace.reports.phrases import against, label
from inktrace.reports.wording import count, finding_sentence, printable, rate_phrase, verdict_sentence

SHOWN = 5
"""Entries of a list that stand outside its fold."""

_PLAIN = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9 ,;()%'=-]|[.:](?= |$)|(?<=\d)\.(?=\d))*")
_MAX_QUOTED = 200
_MAX_ADDRESS = 500

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    """What a pull request adds to a report."""

    repository_url: str = ""
    head: str = ""
    """The commit that permalinks point at."""
    command: str = ""
    """Reproduces the report."""
    remarks: Sequence[str] = ()
    """Lines of Markdown under the verdict."""


def render(report: Report, context: Context | None = None, limit: int | None = None) -> str:
    """Lists are cut until the text takes at most `limit` bytes."""
    for most in (None,) if limit is None else (1000, 100, 20, SHOWN):
        text = "\n\n".join(_sections(report, context or Context(), most)) + "\n"
        if limit is None or len(text.encode()) <= limit:
            break
    return text


def literal(text: str) -> str:
    """Someone else's text as a code span, where it can hold no markup, link or `@` mention."""
    text = printable(text)
    if len(text) > _MAX_QUOTED:
        text = f"{text[: _MAX_QUOTED // 2]}…{text[-_MAX_QUOTED // 2 :]}"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 or not text else f"`{text}`"


def words(text: str) -> str:
    """A message of inktrace's own, which may quote a name from a file."""
    return text if _PLAIN.fullmatch(text) and len(text) <= 2 * _MAX_QUOTED else literal(text)


def disclosure_line(disclosure: Disclosure) -> str:
    where = f", by {disclosure.source}" if disclosure.source else " (no statement about AI was found)"
    return f"**Disclosure:** {disclosure.label}{where}{f': {literal(disclosure.quote)}' * bool(disclosure.quote)}"


def _sections(report: Report, context: Context, most: int | None) -> Iterator[str]:
    yield f"### inktrace: {label(report)}"
    yield "\n".join(f"- {line}" for line in (*_headlines(report), *context.remarks))
    papers = sorted((file for file in report.files if file.paper), key=lambda file: not file.flagged)
    if papers:
        yield "**Papers**, each judged whole by the k=2 rule"
        yield from _folded(papers, lambda file: _paper_line(file, report, context), most)
    flags = ranked_flags(report)
    if flags and (report.flagged or _declares_ai(report)):
        yield "**Where to read closely**"
        yield from _folded(flags, lambda flag: _flag_line(*flag, context), most)
    elif flags:
        hints = _listed(flags, lambda flag: _flag_line(*flag, context), most)
        yield _details(f"{count(len(flags), 'hint')}, too weak for a verdict", hints)
    if failed := [file for file in report.files if file.outcome is Outcome.ERROR]:
        yield "**Could not be read**"
        yield from _folded(failed, lambda file: f"{literal(file.path)}: {words(file.reason or '')}", most)
    if left_out := list(_left_out(report)):
        yield _details("Not scored", _listed(left_out, str, most))
    if context.command:
        yield f"To reproduce: {literal(context.command)}"
    models = ", ".join(map(literal, sorted({finding.result.model or "" for _, finding in report.findings()} - {""})))
    yield f"<sub>A flag is about the text, not its author, and is no proof.{f' Models: {models}.' * bool(models)}</sub>"


def _declares_ai(report: Report) -> bool:
    return isinstance(report, ChangeReport) and bool(report.disclosure and report.disclosure.declares_ai)


def _headlines(report: Report) -> Iterator[str]:
    scored = totals(report)
    yield f"**Verdict:** {words(verdict_sentence(report))}{f'. Scored {scored}.' * bool(scored)}"
    if not isinstance(report, ChangeReport):
        return
    if report.disclosure:
        yield disclosure_line(report.disclosure)
    if described := report.description:
        score = described.result
        if score.value is None:
            yield f"**Description:** not scored: {words(score.reason or '')}"
        else:
            yield f"**Description:** score {score.value:.2f}, {rate_phrase(score.rate)}; not part of the verdict"


def _paper_line(file: FileReport, report: Report, context: Context) -> str:
    paper = file.paper
    assert paper
    name = _linked(literal(file.path), context, f"blob/{context.head}/{_quoted(file.path)}")
    line = f"{name}: **{label(paper)}** ({words(paper.reason or rate_phrase(paper.rate))})."
    if paper.lr_k2 is not None:
        line += f" Second-highest of {count(paper.windows, 'window')}: {_paper_values(paper)}."
    if isinstance(report, ChangeReport) and file.path in report.touched:
        flagged = count(sum(window.flagged for window in paper.findings), "flagged window")
        line += f" This change touched {len(report.touched[file.path]) or 'none'} of {flagged}."
    if paper.ai_statement:
        line += f" The paper says: {literal(paper.ai_statement)}"
    return line


def _paper_values(paper: PaperReport) -> str:
    def shown(value: float | None, threshold: float | None) -> str:
        return against(value, threshold).replace(" / ", " against a threshold of ") or "none in this model"

    return f"regression {shown(paper.lr_k2, paper.lr_threshold)}, network {shown(paper.nn_k2, paper.nn_threshold)}"


def _flag_line(file: FileReport, finding: Finding, context: Context) -> str:
    unit = finding.unit
    path = unit.path or file.path
    address = f"blob/{context.head}/{_quoted(path)}"
    if is_message(file):
        place, address = file.path, f"commit/{file.path.split()[-1]}"
    elif unit.page or unit.cell:
        place = f"{path}, page {unit.page}" if unit.page else f"{path}, cell {unit.cell}"
    else:
        place = f"{path}:{unit.start_line}" + f"-{unit.end_line}" * (unit.kind == "block")
        # GitHub renders prose, and has line anchors only in its source view.
        address += f"{'?plain=1' * (format_of(path) not in LANGUAGES)}#L{unit.start_line}-L{unit.end_line}"
    name = "" if unit.kind == "block" else f" {literal(unit.name)}"
    return f"{_linked(literal(place), context, address)}{name}: {finding_sentence(finding)}"


def _left_out(report: Report) -> Iterator[str]:
    files: dict[str, list[str]] = {}
    for file in report.files:
        if file.outcome in (Outcome.SKIPPED, Outcome.TOO_SHORT) and not file.units and not file.paper:
            files.setdefault(file.reason or "", []).append(file.path)
    for reason, paths in files.items():
        yield f"{count(len(paths), 'file')}, {words(reason)}: {_some(paths, literal)}"
    units = Counter(
        (counted_noun(found), found.result.reason or "") for _, found in report.findings() if found.score is None
    )
    for (kind, reason), number in units.most_common():
        yield f"{count(number, kind)}, {words(reason)}"
    if report.not_read:
        kinds = _some(list(report.not_read), lambda kind: f"{literal(kind)} {report.not_read[kind]:,}")
        yield f"{count(sum(report.not_read.values()), 'file')} not read: {kinds}"
    if isinstance(report, ChangeReport):
        if report.new_markers:
            yield f"This change adds `inktrace: ignore` at {_some(report.new_markers, literal)}"
        yield from (words(note) for note in report.notes if note.partition(": this change")[0] not in report.touched)
    else:
        yield from map(words, report.notes)
    for file in report.files:
        yield from (f"{literal(file.path)}: {words(note)}" for note in (file.paper.notes if file.paper else ()))


def _some(names: Sequence[str], show: Callable[[str], str]) -> str:
    return ", ".join(map(show, names[:SHOWN])) + f" and {len(names) - SHOWN:,} more" * (len(names) > SHOWN)


def _folded(entries: Sequence[T], show: Callable[[T], str], most: int | None) -> Iterator[str]:
    yield _listed(entries[:SHOWN], show, None)
    if rest := entries[SHOWN:]:
        yield _details(f"{len(rest):,} more", _listed(rest, show, most))


def _listed(entries: Sequence[T], show: Callable[[T], str], most: int | None) -> str:
    lines = [f"- {show(entry)}" for entry in entries[:most]]
    return "\n".join(lines) + f"\n- and {len(entries) - len(lines):,} more" * (len(lines) < len(entries))


def _details(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _quoted(path: str) -> str:
    return quote(path, errors="surrogateescape")


def _linked(text: str, context: Context, address: str) -> str:
    linkable = context.repository_url and len(address) <= _MAX_ADDRESS
    return f"[{text}]({context.repository_url}/{address})" if linkable else text
