import io
import re
from pathlib import Path

import pymupdf
import pytest

from inktrace.files import Target
from inktrace.readers.documents import read_units
from inktrace.readers.formats import format_of


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files below the current folder, which is in no repository."""
    monkeypatch.chdir(tmp_path)

    def write_files(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write_files


@pytest.fixture
def read(write):
    """The units of a file, which is written first if its content is given."""

    def read_file(name, content=None):
        if content is not None:
            write({name: content})
        return read_units(Target(str(name), str(name)).read(), format_of(str(name)))

    return read_file


@pytest.fixture
def prose(read):
    """The text of each paragraph that would be scored, on one line."""
    return lambda *file: [" ".join(unit.text.split()) for unit in read(*file) if not unit.skipped]


@pytest.fixture(scope="session")
def paragraphs(examples):
    """The example paper's paragraphs, as plain ASCII text."""
    blocks = (examples / "paper.tex").read_text(encoding="utf-8").split("\n\n")
    return [" ".join(block.split()) for block in blocks if len(block) > 300 and not re.search(r"[\\%$]|--", block)]


@pytest.fixture(scope="session")
def make_pdf():
    """Each page is a list of lines, as (x, y, text) and then optionally a size and a font."""

    def make(pages, size=(612, 792), **saving):
        pdf = pymupdf.open()
        for lines in pages:
            page = pdf.new_page(width=size[0], height=size[1])
            for x, y, text, *style in lines:
                page.insert_text((x, y), text, **dict(zip(("fontsize", "fontname"), style or [10], strict=False)))
        return pdf.tobytes(**saving)

    return make


@pytest.fixture(scope="session")
def typeset():
    """Sets paragraphs as lines of `make_pdf`, each paragraph's first indented."""

    def lines(texts, x=72, y=100, width=460, size=10):
        placed = []
        for text in texts:
            line, indent = "", 15
            for word in text.split():
                if pymupdf.get_text_length(f"{line} {word}", fontsize=size) + indent > width:
                    placed.append((x + indent, y + 1.2 * size * len(placed), line, size))
                    line, indent = "", 0
                line = f"{line} {word}".strip()
            placed.append((x + indent, y + 1.2 * size * len(placed), line, size))
        return placed

    return lines


@pytest.fixture(scope="session")
def saved():
    def save(document):
        data = io.BytesIO()
        document.save(data)
        return data.getvalue()

    return save
