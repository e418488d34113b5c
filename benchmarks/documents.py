"""Times each reader on a document of the usual size and on one ten times as long.

    python benchmarks/documents.py [FILE...]

Times are CPU milliseconds, the best of three, without imports. Memory is Python's peak, so it leaves out what MuPDF
and lxml hold. Files that are named are timed as they are.
"""

import html
import io
import json
import random
import re
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import docx
import pymupdf

from inktrace.files import Target
from inktrace.readers.documents import read_units
from inktrace.readers.formats import format_of
from inktrace.units import Document

USUAL_WORDS = 20_000
PARAGRAPH_WORDS = 80
VOCABULARY = re.findall(r"[a-z]+", (Path(__file__).parent.parent / "examples" / "paper.tex").read_text("utf-8"))


def paragraphs(words: int, seed: int) -> list[list[str]]:
    """Sentences of random words, so that no cache has seen them."""
    chooser = random.Random(seed)
    return [
        [" ".join(chooser.choices(VOCABULARY, k=16)).capitalize() + "." for _ in range(PARAGRAPH_WORDS // 16)]
        for _ in range(words // PARAGRAPH_WORDS)
    ]


def marked_up(heading: str, inline: str, head: str = "") -> Callable[[list[list[str]]], bytes]:
    def make(texts: list[list[str]]) -> bytes:
        blocks = [
            (heading.replace("N", str(number)) + "\n\n" if number % 5 == 0 else "")
            + f"{inline} "
            + "\n".join(sentences)
            for number, sentences in enumerate(texts)
        ]
        return (head + "\n\n".join(blocks)).encode()

    return make


def notebook(texts: list[list[str]]) -> bytes:
    cells = [
        {"cell_type": kind, "source": source}
        for number, sentences in enumerate(texts)
        for kind, source in (("markdown", " ".join(sentences)), ("code", f"def step(x):\n    return x + {number}"))
    ]
    return json.dumps({"cells": cells}).encode()


def word(texts: list[list[str]]) -> bytes:
    document, data = docx.Document(), io.BytesIO()
    for sentences in texts:
        paragraph = document.add_paragraph()
        for sentence in sentences:
            paragraph.add_run(f"{sentence} ")
    document.save(data)
    return data.getvalue()


def pdf(texts: list[list[str]]) -> bytes:
    data = io.BytesIO()
    writer = pymupdf.DocumentWriter(data)
    story = pymupdf.Story("".join(f"<p>{html.escape(' '.join(sentences))}</p>" for sentences in texts))
    story.write(writer, lambda *_: (pymupdf.paper_rect("letter"), pymupdf.Rect(72, 72, 540, 720), None))
    writer.close()
    return data.getvalue()


MAKERS = {
    "markdown": marked_up("## Part N", "See *this* [link](https://example.org) and `code`."),
    "quarto": marked_up("## Part N", "See *this* [@doe2001] and $x_i$."),
    "rst": marked_up("Part N\n----------", "See *this* :func:`role` and ``code``."),
    "latex": marked_up("\\section{Part N}", "See \\emph{this} \\citep{doe2001} and $x_i$.", "\\begin{document}\n"),
    "text": marked_up("Part N", "See this."),
    "notebook": notebook,
    "word": word,
    "pdf": pdf,
}


def milliseconds(document: Document, form: str) -> float:
    start = time.process_time()
    read_units(document, form)
    return 1000 * (time.process_time() - start)


def measure(form: str, words: int) -> tuple[float, float, float]:
    """The first read, the read after one paragraph changed, and the peak memory in MB."""
    first, again = [], []
    for seed in range(3):
        texts = paragraphs(words, seed + words)
        first.append(milliseconds(Document("a", MAKERS[form](texts)), form))
        if words == USUAL_WORDS:
            texts[len(texts) // 2].append("One more sentence.")
            again.append(milliseconds(Document("a", MAKERS[form](texts)), form))
    document = Document("a", MAKERS[form](paragraphs(words, words - 1)))
    tracemalloc.start()
    read_units(document, form)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return min(first), min(again, default=0), peak


def main() -> None:
    for path in sys.argv[1:]:
        document, form = Target(path, path).read(), format_of(path) or "text"
        print(f"{min(milliseconds(document, form) for _ in range(3)):6.0f} ms  {path}")
    if not sys.argv[1:]:
        print("| Format | 20,000 words | After an edit | 200,000 words | Memory, 20,000 | Memory, 200,000 |")
        print("|---|---|---|---|---|---|")
        for form in MAKERS:
            (first, again, peak), (large, _, large_peak) = measure(form, USUAL_WORDS), measure(form, 10 * USUAL_WORDS)
            print(
                f"| {form} | {first:.0f} ms | {again:.0f} ms | {large:.0f} ms | {peak:.1f} MB | {large_peak:.1f} MB |"
            )


if __name__ == "__main__":
    main()
