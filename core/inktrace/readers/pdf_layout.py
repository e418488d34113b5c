"""Puts a PDF's lines in reading order and in blocks, without running heads, page numbers or line numbers."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from inktrace.readers.pdf_lines import Line, Page

ENDED = re.compile(r"(?<!\bal)(?<!\be\.g)(?<!\bi\.e)[.?!][\W\d]{0,5}$")
BULLET = re.compile(r"(?:[•◦▪■●‣∙·–*-]|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]) (?=\S)")
_PAGE_NUMBER = re.compile(r"\W*(?:page )?(?:[A-Z]{0,2}\W?\d+|[ivxl]+)(?: of \d+)?\W*", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"(\d{1,4}) (?=\S)")
_EDGE_LINES = 3
_WORDY = 30
_CELL_GAP = 1.6
"""In ems. Justified text stretches a space to less than this."""


def page_lines(pages: Sequence[Page]) -> list[Line]:
    lined = [list(_joined(_by_column(_without_line_numbers(page.pieces), page.width))) for page in pages]
    furniture = _furniture(lined)
    return [line for lines in lined for line in lines if id(line) not in furniture]


def blocks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of lines that belong together: a paragraph or its part in one column, a heading, a table's rows."""
    leading = _usual_leading(lines)
    run: list[Line] = []
    for line in lines:
        if run and not _follows(run[-1], line, leading):
            yield from _paragraphs(run)
            run = []
        run.append(line)
    if run:
        yield from _paragraphs(run)


def _without_line_numbers(pieces: list[Line]) -> list[Line]:
    """Line numbers stand outside the text, or open nearly every line and count up."""
    wordy = [piece for piece in pieces if len(piece.text) > _WORDY]
    numbered = [(piece, found) for piece in wordy if (found := _LINE_NUMBER.match(piece.text))]
    if _counts_up([int(found[1]) for _, found in numbered]) and len(numbered) > 0.7 * len(wordy):
        for piece in pieces:
            piece.text = _LINE_NUMBER.sub("", piece.text, 1) if _LINE_NUMBER.match(piece.text) else piece.text
    stacks: defaultdict[int, list[Line]] = defaultdict(list)
    for piece in pieces:
        if piece.text.isdecimal() and len(piece.text) < 6:
            stacks[round(piece.right / 8)].append(piece)
    left, right = min((piece.left for piece in wordy), default=0), max((piece.right for piece in wordy), default=1e9)
    dropped = set()
    for stack in stacks.values():
        counted = len(stack) > 0.4 * len(wordy) and _counts_up([int(piece.text) for piece in stack])
        dropped |= {id(piece) for piece in stack if counted or piece.right < left or piece.left > right}
    return [piece for piece in pieces if id(piece) not in dropped]


def _counts_up(numbers: Sequence[int]) -> bool:
    return len(numbers) >= 5 and sum(after - before == 1 for before, after in pairwise(numbers)) >= 0.7 * len(numbers)


def _by_column(pieces: list[Line], width: float) -> list[Line]:
    """On a page of two columns, the left one comes first, between the lines that span both."""
    wide = [piece for piece in pieces if len(piece.text) > _WORDY and piece.right - piece.left > 0.25 * width]
    if not wide:
        return pieces
    middle = (min(piece.left for piece in wide) + max(piece.right for piece in wide)) / 2
    left, right = [piece for piece in wide if piece.right < middle], [piece for piece in wide if piece.left > middle]
    if min(len(left), len(right)) < 5:
        return pieces
    spanning = sorted(piece.baseline for piece in wide if piece.left <= middle <= piece.right)
    if {round(height / 6) for height in spanning} & {round(piece.baseline / 6) for piece in left + right}:
        return pieces  # three columns or a side bar, which the file's own order reads better
    return sorted(pieces, key=lambda piece: (bisect_left(spanning, piece.baseline + 4), piece.left > middle))


def _joined(pieces: Sequence[Line]) -> Iterator[Line]:
    """MuPDF breaks a line at each wide space, at tall formulae and after a drop capital."""
    line: Line | None = None
    longest = 0
    for piece in pieces:
        em = max(piece.size, line.size) if line else 0
        capital = line is not None and len(line.text) == 1 and line.text.isupper() and line.size > 1.8 * piece.size
        if (
            line
            and abs(piece.baseline - line.baseline) < (1 if capital else 0.75) * em < piece.left - line.right + 3 * em
        ):
            gap = 0 if capital else piece.left - line.right
            line.gaps += gap > _CELL_GAP * em and not (len(line.text) < 8 and piece.text[0].isalpha())
            line.text += " " * (gap > 0.12 * em) + piece.text
            line.right = max(line.right, piece.right)
            if len(piece.text) > longest:
                longest = len(piece.text)
                line.size, line.baseline, line.font, line.bold = piece.size, piece.baseline, piece.font, piece.bold
        else:
            if line:
                yield line
            line, longest = piece, len(piece.text)
    if line:
        yield line


def _furniture(pages: Sequence[Sequence[Line]]) -> set[int]:
    """A running head is a line at a page's edge that comes again at that height, but for its numbers."""
    edges: defaultdict[str, list[Line]] = defaultdict(list)
    dropped = set()
    for page in pages:
        lines = sorted(page, key=lambda line: line.baseline)
        for edge in (lines[:_EDGE_LINES], lines[: _EDGE_LINES - 1 : -1][:_EDGE_LINES]):
            for line in edge:
                edges[re.sub(r"[\W\d]+", "", line.text)].append(line)
            dropped |= {id(line) for line in edge[:1] if _PAGE_NUMBER.fullmatch(line.text)}
    for repeated in edges.values():
        heights = Counter(round(line.baseline) for line in repeated)
        for line in repeated:
            if sum(heights[round(line.baseline) + shift] for shift in range(-6, 7)) >= (3 if len(pages) > 6 else 2):
                dropped.add(id(line))
    return dropped


def _usual_leading(lines: Sequence[Line]) -> dict[int, float]:
    """The commonest distance between the lines of a sentence, for each size of type."""
    steps: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for above, line in pairwise(lines):
        if len(above.text) > _WORDY and line.text[0].islower() and 0 < line.baseline - above.baseline < 3 * line.size:
            steps[round(line.size)][round(line.baseline - above.baseline)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in steps.items()}


def _follows(above: Line, line: Line, leading: dict[int, float]) -> bool:
    step = line.baseline - above.baseline
    same_sentence = line.text[0].islower() and not ENDED.search(above.text)  # OCR gives each line its own size
    return (
        line.page == above.page
        and 0 < step < 1.22 * max(leading.get(round(line.size), 0), 1.2 * line.size, 1.2 * above.size)
        and abs(line.size - above.size) < (0.2 if same_sentence else 0.07) * line.size
        and line.left < above.right
        and above.left < line.right
        and bool(line.gaps) == bool(above.gaps)
    )


def _paragraphs(run: list[Line]) -> Iterator[list[Line]]:
    """Cuts a run at each indent, and after each line that had room for the next word."""
    right = max(line.right for line in run)
    margin = median(line.left for line in run)
    start = 0
    for index, (above, line) in enumerate(pairwise(run), 1):
        em = line.size
        next_word = (line.right - line.left) * (len(line.text.partition(" ")[0]) + 1) / len(line.text)
        room = right - above.right - next_word
        indented = line.left > max(above.left if index - 1 > start else 0, margin) + 0.7 * em
        if ENDED.search(above.text) or above.text.endswith(":"):
            cut = room > em or BULLET.match(line.text) or (indented and not line.text[0].islower())
        else:
            cut = room > 6 * em or (above.bold != line.bold and room > em) or line.text[0] in "•◦▪●"
        if cut and not (line.gaps and above.gaps):
            yield run[start:index]
            start = index
    yield run[start:]
