"""Whatever a file holds, a reader gives units that map back to it, or a ReadError."""

import json
import re
from contextlib import suppress

import docx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inktrace.errors import ReadError
from inktrace.readers import markdown, rst
from inktrace.readers.documents import read_units
from inktrace.units import Document

quick = settings(
    max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

SHARED = ["W"] * 12 + ["\n", "\n\n", "\n\n", " ", "    ", "\t", "é", "😀", "\u2028", "\x0c", '"', "*", "`"]
MARKDOWN = [*SHARED, "\n# ", "\n- ", "\n> ", "\n```\n", "\n---\n", "|", "$$", "[", "](x)", "<p>", "</p>", "<!--", "-->"]
PIECES = {
    "text": [*SHARED, "> "],
    "markdown": [*MARKDOWN, "<table>", "</table>", "<![", "&amp;", "[^1]", "\n:::\n"],
    "quarto": [*MARKDOWN, "$", "[@a]", "`r x`", "\n\\begin{table}", "\\end{table}", "\\emph{", "}"],
    "rst": [*SHARED, "\n====\n", "\n- ", "::", "\n.. ", "\n.. note:: ", ":ref:`", "`_", "``", "\n== ==\n", "|"],
    "latex": [
        *SHARED,
        *("{", "}", "$", "$$", "%", "\\", "\\\\", "[", "]", "\\'", "\\verb|", "|", "\\item ", "\\iffalse ", "\\fi "),
        *("\\footnote{", "\\section{", "\\emph{", "\\label{", "\\title{", "\\thanks{", "\\input{a}", "\\def\\x"),
        *("\\begin{table}", "\\end{table}", "\\begin{quote}", "\\end{quote}", "\\begin{document}", "\\begin{"),
    ],
}


def sources(form):
    """Markup thrown together, in which every word is different."""
    pieces = st.lists(st.sampled_from(PIECES[form]), max_size=80)
    return pieces.map(lambda drawn: "".join(f" w{n}w " if piece == "W" else piece for n, piece in enumerate(drawn)))


def units_of(data, form):
    with suppress(ReadError):
        return read_units(Document("a", data), form)
    return []


@pytest.mark.parametrize("form", PIECES)
@quick
@given(data=st.data())
def test_every_word_stands_inside_its_units_span(form, data):
    text = data.draw(sources(form))
    lines = text.split("\n")
    seen = []
    for unit in units_of(text.encode(), form):
        assert 1 <= unit.start_line <= unit.end_line <= len(lines)
        span = lines[unit.start_line - 1 : unit.end_line]
        if unit.end_column:
            assert unit.end_column <= len(span[-1]) + 1
            span[-1] = span[-1][: unit.end_column - 1]
            span[0] = span[0][unit.start_column - 1 :]
        words = re.findall(r"w\d+w", unit.text)
        assert words == [word for word in re.findall(r"w\d+w", "\n".join(span)) if word in words]
        seen += words
    assert len(seen) == len(set(seen))


@pytest.mark.parametrize("form", PIECES)
@quick
@given(shape=st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=4), min_size=1, max_size=6))
def test_plain_paragraphs_are_read_whole_and_line_for_line(form, shape):
    paragraphs = ["\n".join("Some " * words + "words." for words in lines) for lines in shape]
    lines = "\n\n".join(paragraphs).split("\n")
    units = units_of("\n".join(lines).encode(), form)
    assert [unit.text for unit in units] == paragraphs
    assert all(unit.text == "\n".join(lines[unit.start_line - 1 : unit.end_line]) for unit in units)


@quick
@given(text=sources("markdown"))
def test_markdown_in_chunks_reads_as_it_does_whole(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("inktrace.readers.chunks._BLOCKS_PER_CHUNK", 1)
        chunked = markdown.read_markdown(text)
        patch.setattr(markdown, "cut_points", lambda text: [0, len(text)])
        assert chunked == markdown.read_markdown(text)


def test_a_simple_table_is_never_cut(monkeypatch):
    monkeypatch.setattr("inktrace.readers.chunks._BLOCKS_PER_CHUNK", 1)
    table = "===  ===\na    b\n===  ===\nc    d\n\ne    f\n\ng    h\n===  ===\n\nAfter.\n"
    assert [unit.text for unit in rst.read_rst(table)] == ["After."]


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "markdown", "def f(): pass", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cell_type", "source", "kernelspec", "language"]), inner)
    ),
    max_leaves=8,
)


@quick
@given(cells=JSON, metadata=JSON)
def test_any_json_is_a_notebook_or_an_error(cells, metadata):
    units = units_of(json.dumps({"cells": cells, "metadata": metadata}).encode(), "notebook")
    assert all(unit.cell >= 1 for unit in units)


@pytest.fixture(scope="module")
def packed(make_pdf, typeset, paragraphs, saved):
    document = docx.Document()
    document.add_paragraph(paragraphs[0])
    return {"pdf": make_pdf([typeset(paragraphs[:1])] * 2, expand=255), "word": saved(document)}


@pytest.mark.parametrize("form", ["pdf", "word"])
@quick
@given(damage=st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), min_size=1, max_size=6))
def test_a_damaged_file_is_read_or_refused(packed, form, damage):
    data = bytearray(packed[form])
    for share, noise in damage:
        at = int(share * len(data))
        data[at : at + len(noise)] = noise
    assert all(1 <= unit.start_line <= unit.end_line for unit in units_of(bytes(data), form))
