import textwrap
import unicodedata

import pytest

from inktrace import Engine
from inktrace.readers import limits

VARIANTS = {
    "bom": ("bom.{}", lambda text: b"\xef\xbb\xbf" + text.encode()),
    "crlf": ("crlf.{}", lambda text: text.replace("\n", "\r\n")),
    "cr": ("cr.{}", lambda text: text.replace("\n", "\r")),
    "wrapped": ("wrapped.{}", lambda text: "\n".join(wrapped(line) for line in text.split("\n"))),
    "trailing spaces": ("spaces.{}", lambda text: text.replace("\n", "  \n")),
    "decomposed accents": ("nfd.{}", lambda text: unicodedata.normalize("NFD", text)),
    "name": ("mon résumé, v2.{}", str),
}
FRAMES = {
    "tex": "\\documentclass{{article}}\n\\begin{{document}}\n{}\n\\end{{document}}\n",
    "qmd": "---\nbibliography: a.bib\n---\n\n{}\n",
}


def wrapped(line):
    return textwrap.fill(line, 60, break_on_hyphens=False)


def scores(file):
    return file.outcome, file.paper is None, [(unit.detector, round(unit.score, 5)) for unit in file.units]


@pytest.mark.parametrize("extension", ["md", "txt", "rst", "tex", "qmd"])
def test_a_file_scores_as_the_clean_one_however_it_was_saved(write, paragraphs, extension):
    text = FRAMES.get(extension, "{}\n").format("\n\n".join(paragraphs).replace("library", "café"))
    files = {f"clean.{extension}": text, f"UPPER.{extension.upper()}": text}
    write(files | {name.format(extension): change(text) for name, change in VARIANTS.values()})
    results = {file.path: scores(file) for file in Engine().scan(".").files}
    clean = results[f"clean.{extension}"]
    assert len(clean[2]) >= len(paragraphs) and len(results) == len(VARIANTS) + 2
    assert results == dict.fromkeys(results, clean)


@pytest.mark.parametrize("extension", ["md", "txt", "rst", "tex", "qmd", "ipynb"])
def test_text_that_cannot_be_decoded_is_an_error(write, extension):
    files = {"UTF-16": "café".encode("utf-16"), "not UTF-8": "café".encode("cp1252"), "binary": b"a\0b"}
    write({f"{cause}.{extension}": data for cause, data in files.items()})
    for cause in files:
        [file] = Engine().scan(f"{cause}.{extension}").files
        assert file.outcome == "error" and cause in file.reason


@pytest.mark.parametrize(("name", "limit"), [("a.md", limits.TEXT_BYTES), ("a.pdf", limits.FILE_BYTES)])
def test_a_file_past_the_limit_is_refused(tmp_path, name, limit):
    with (tmp_path / name).open("wb") as file:
        file.truncate(limit + 1)
    [report] = Engine().scan(tmp_path).files
    assert report.outcome == "error" and f"limit of {limit // limits.MEGABYTE} MB" in report.reason
