"""The report for a person at a terminal."""

import heapq
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TextIO

from rich.console import Console
from rich.text import Text

from inktrace.findings import FileReport, Finding, Outcome, PaperReport, Verdict
from inktrace.reports.json import paper_of
from inktrace.reports.phrases import K2_RULE, against, k2_sentence, label, place
from inktrace.reports.results import Rank, Results, file_rank, flagged_share, part_rank
from inktrace.reports.wording import count, printable, rate_phrase, verdict_sentence

FLAG = "bold yellow"
_STYLES = {Outcome.FLAGGED: FLAG, Outcome.NOT_FLAGGED: "green", Outcome.ERROR: "red"}
_PARTS_A_FILE = 5
_FLAGGED_FILES = 10
"""Shown with their parts; each of the rest gets one line."""
_HINTED_FILES = 5
_WIDTH_OF_A_PIPE = 200
_PAPER_HEADINGS = ("LR / threshold", "NN / threshold", "Windows", "Words scored")

_Entry = tuple[Rank, int, FileReport]


def console_for(out: TextIO) -> Console:
    return Console(file=out, highlight=False, width=None if out.isatty() else _WIDTH_OF_A_PIPE)


def say(console: Console, lines: Iterable[Text | str], style: str = "", wrap: bool = False) -> None:
    """Only sentences `wrap` between words: a path that is broken in two cannot be clicked."""
    texts = [line if isinstance(line, Text) else Text(printable(line), style) for line in lines]
    if texts and console.is_terminal:
        console.print(Text("\n").join(texts), soft_wrap=not wrap)
    else:  # many times faster than asking rich for no colour
        console.file.writelines(f"{text.plain}\n" for text in texts)


def write_report(results: Results, out: TextIO, every_unit: bool = False) -> None:
    """Flagged files, strongest first; then a few hints; then the counts, and the verdict where the eye stops."""
    console = console_for(out)
    if every_unit:
        for file in results:
            say(console, [*_file_lines(file, file.units, console.width), ""])
    else:
        _write_strongest(results, console)
    say(console, results.summary(brief=not every_unit), "dim", wrap=True)
    say(console, [_verdict_line(results.report)])


def _write_strongest(results: Results, console: Console) -> None:
    flagged: list[_Entry] = []
    hinted: list[_Entry] = []
    more_flagged: list[tuple[Rank, int, Text]] = []
    papers: list[Text] = []
    errors: list[Text] = []
    first, position, more_hints = None, 0, 0
    for position, file in enumerate(results):
        first = first or file
        if file.outcome is Outcome.ERROR or (file.paper and not file.flagged):
            (papers if file.paper else errors).extend(_flag_lines(file, _PARTS_A_FILE, console.width))
        elif file.flagged:
            heapq.heappush(flagged, (file_rank(file), -position, file))
            if len(flagged) > _FLAGGED_FILES:
                rank, order, weakest = heapq.heappop(flagged)
                more_flagged.append((rank, order, _heading(weakest)))
        elif any(finding.flagged for finding in file.units):
            heapq.heappush(hinted, (file_rank(file), -position, file))
            if len(hinted) > _HINTED_FILES:
                heapq.heappop(hinted)
                more_hints += 1

    def detailed(entries: list[_Entry]) -> list[list[Text]]:
        return [_flag_lines(file, _PARTS_A_FILE, console.width) for *_, file in sorted(entries, reverse=True)]

    sections = [
        [Text("Files with two or more parts that read as AI-written, strongest first:", "italic")] * bool(flagged),
        *detailed(flagged),
        [heading for *_, heading in sorted(more_flagged, reverse=True)],
        papers,
        [Text("Hints, in files that are not flagged:", "italic")] * bool(hinted),
        *detailed(hinted),
        [Text(f"… and hints in {count(more_hints, 'more file')}.", "dim")] * bool(more_hints),
        [Text("Scan one file, or use --all or --format html, to see every part.", "dim")]
        * bool(more_hints or more_flagged),
        errors,
    ]
    if first and position == 0:
        sections = [_flag_lines(first, None, console.width)]
    for lines in filter(None, sections):
        say(console, [*lines, ""])


def _flag_lines(file: FileReport, most: int | None, width: int) -> list[Text]:
    flags = [finding for finding in file.units if finding.flagged]
    strongest = {
        id(finding)
        for finding in sorted(flags, key=lambda flag: (flag.unit.kind == "window", part_rank(flag)), reverse=True)[
            :most
        ]
    }
    lines = _file_lines(file, [finding for finding in flags if id(finding) in strongest], width)
    return (
        [*lines, Text(f"  … and {len(flags) - len(strongest):,} more", "dim")] if len(flags) > len(strongest) else lines
    )


def _heading(file: FileReport) -> Text:
    head = Text.assemble((printable(file.path), "bold"), ": ", (label(file), _STYLES.get(file.outcome, "")))
    if file.flagged:
        head.append(f", {flagged_share(file)}")
    elif file.reason:
        head.append(f": {printable(file.reason)}")
    if file.rate or file.flagged:
        head.append(f" ({rate_phrase(file.rate)})", "dim")
    return head


def _file_lines(file: FileReport, shown: Sequence[Finding], width: int) -> list[Text]:
    lines = [_heading(file)]
    if file.paper:
        lines += [Text(f"  {printable(line)}", "dim") for line in (k2_sentence(file.paper), *_paper_notes(file.paper))]
    mixed = not all(finding.flagged for finding in shown)
    places = [printable(place(finding, posixpath.basename(finding.unit.path or file.path))) for finding in shown]
    column = max(map(len, places), default=0)
    for finding, where in zip(shown, places, strict=True):
        score = "   -" if finding.score is None else f"{finding.score:.2f}"
        line = Text.assemble("  ", (where.ljust(column), "cyan"), "  ", (score, FLAG if finding.flagged else ""))
        line.append(f"  {printable(finding.name)}")
        if remark := _remark(finding, file, mixed):
            line.append(f"  {printable(remark)}", "dim")
        lines.append(line)
        for span in finding.result.spans[:1]:
            quote = Text(f"    │ {printable(span.text)}", "dim")
            quote.truncate(width, overflow="ellipsis")
            lines.append(quote)
    return lines


def _remark(finding: Finding, file: FileReport, among_unflagged: bool) -> str:
    score = finding.result
    if score.value is None:
        return f"not scored: {score.reason}"
    hint = score.flagged and (not file.flagged or (file.paper and finding.unit.kind != "window"))
    state = "a hint only" if hint else "flagged" if score.flagged and among_unflagged else None
    return ", ".join(filter(None, (state, score.reason)))


def _paper_notes(paper: PaperReport) -> list[str]:
    return [*paper.notes, *([f"its own statement on AI use: “{paper.ai_statement}”"] if paper.ai_statement else [])]


def _verdict_line(verdict: Verdict) -> Text:
    return Text.assemble(
        ("Verdict: ", "bold"), (printable(verdict_sentence(verdict)), _STYLES.get(verdict.outcome, ""))
    )


def write_papers(results: Results, out: TextIO) -> None:
    """One row for each submission, strongest first. A single paper is shown with its flagged windows."""
    console = console_for(out)
    ranked: list[tuple[Rank, list[str], PaperReport]] = []
    first = None
    for file in results:
        first = first or file
        paper = paper_of(file)
        ranked.append((file_rank(file), _paper_cells(paper), replace(paper, findings=())))
    ranked.sort(key=lambda row: row[0], reverse=True)
    if first and len(ranked) == 1:
        say(console, _flag_lines(first, None, console.width))
    else:
        say(console, _paper_table([(cells, paper) for _, cells, paper in ranked]))
        remarks = [
            Text(printable(f"{paper.path}: {note}"), "red" * (paper.outcome is Outcome.ERROR))
            for *_, paper in ranked
            for note in filter(None, (paper.reason, *_paper_notes(paper)))
        ]
        say(console, ["", *remarks] if remarks else [], wrap=True)
    say(console, ["", K2_RULE, *results.summary(papers=True, brief=True)], "dim", wrap=True)


def _paper_cells(paper: PaperReport) -> list[str]:
    read = [f"{paper.windows:,}", f"{paper.words_scored:,} of {paper.words_found:,}"] if paper.model else ["", ""]
    return [against(paper.lr_k2, paper.lr_threshold), against(paper.nn_k2, paper.nn_threshold), *read]


def _paper_table(rows: Sequence[tuple[list[str], PaperReport]]) -> Iterator[Text]:
    """The name comes last, where a long one is neither cut nor squeezes the numbers."""
    widths = [max(map(len, column)) for column in zip(*(cells for cells, _ in rows), strict=True)]
    shown = [(at, max(width, len(_PAPER_HEADINGS[at]))) for at, width in enumerate(widths) if width]

    def numbers(cells: Sequence[str]) -> str:
        return "".join(f"  {cells[at]:>{width}}" for at, width in shown)

    yield Text(f"{'Outcome':<11}{numbers(_PAPER_HEADINGS)}  Paper", "bold")
    for cells, paper in rows:
        outcome = (f"{label(paper):<11}", _STYLES.get(paper.outcome, ""))
        yield Text.assemble(outcome, f"{numbers(cells)}  {printable(paper.path)}")
