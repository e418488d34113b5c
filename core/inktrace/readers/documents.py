"""Hands a document to the reader for its format. Each parser is imported when first needed."""

from dataclasses import replace

from inktrace.errors import ReadError
from inktrace.languages import LANGUAGES
from inktrace.readers import limits
from inktrace.readers.boilerplate import is_generated, is_minified
from inktrace.readers.markers import apply_markers
from inktrace.readers.papers import is_root
from inktrace.readers.statements import NOT_READ, mark_statements
from inktrace.units import Document, Unit


class NotAuthoredError(ReadError):
    """The document can be read, but a tool made it. It is skipped, not an error."""


def authored_text(document: Document, form: str) -> str:
    """The text of a source or markup file."""
    limits.check_size(len(document.data), limits.largest(form))
    text = document.text()
    # Journals' templates and LyX say "do not modify" above the author's own words.
    if form not in ("latex", "notebook") and is_generated(text):
        raise NotAuthoredError("generated")
    if form in LANGUAGES and is_minified(text):
        raise NotAuthoredError("minified")
    if form == "text":
        from inktrace.readers.plain import not_prose

        if reason := not_prose(text):
            raise NotAuthoredError(reason)
    return text


def read_units(document: Document, form: str) -> list[Unit]:
    """A document's functions, or its paragraphs before short ones are merged. A notebook has both."""
    if form in LANGUAGES:
        return _functions(authored_text(document, form), form)
    if form == "notebook":
        return _notebook(authored_text(document, form))
    return mark_statements(_paragraphs(document, form))


def read_cell(text: str, form: str) -> list[Unit]:
    """One cell of a notebook, as "markdown" or a language. Code that defines no function is read in blocks."""
    if form not in LANGUAGES:
        return mark_statements(_markdown(text))
    from inktrace.readers.blocks import read_blocks
    from inktrace.readers.notebook import without_magics

    code = without_magics(text) if form == "python" else text
    if functions := _functions(code, form):
        return functions
    written = {number for number, line in enumerate(code.split("\n"), 1) if line.strip()}
    return apply_markers(code, [replace(block, name="cell") for block in read_blocks(code, LANGUAGES[form], written)])


def is_paper(document: Document, form: str) -> bool:
    """False for a LaTeX fragment, for slides, and for Quarto or R Markdown without a bibliography."""
    return is_root(document.data, form)


def _functions(text: str, form: str) -> list[Unit]:
    from inktrace.readers.functions import read_functions

    return apply_markers(text, read_functions(text, LANGUAGES[form]))


def _markdown(text: str) -> list[Unit]:
    from inktrace.readers.markdown import read_markdown

    return apply_markers(text, read_markdown(text))


def _notebook(text: str) -> list[Unit]:
    from inktrace.readers.notebook import read_cells

    cells = read_cells(text)
    units = [replace(unit, cell=number) for number, source, form in cells if form for unit in read_cell(source, form)]
    if unread := [number for number, _, form in cells if form is None]:
        reason = f"{NOT_READ}{len(unread)} code cells in a language without a reader"
        units.append(Unit("paragraph", "code cells", "", cell=unread[0], skipped=reason))
    return units


def _paragraphs(document: Document, form: str) -> list[Unit]:
    if form == "pdf":
        from inktrace.readers.pdf import read_pdf

        return read_pdf(document.data)
    if form == "word":
        from inktrace.readers.word import read_word

        return read_word(document.data)
    text = authored_text(document, form)
    if form == "latex":
        from inktrace.readers.latex import read_latex

        return read_latex(document)
    if form == "quarto":
        from inktrace.readers.quarto import read_quarto

        return read_quarto(document)
    if form == "rst":
        from inktrace.readers.rst import read_rst

        return apply_markers(text, read_rst(text))
    if form == "markdown":
        return _markdown(text)
    if form == "text":
        from inktrace.readers.plain import read_text

        return apply_markers(text, read_text(text))
    raise ReadError(f"no reader for {form}")
