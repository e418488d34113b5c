"""Hands a document to the reader for its format. Each parser is imported when first needed."""

from inktrace.errors import ReadError
from inktrace.languages import LANGUAGES
from inktrace.readers.boilerplate import is_generated, is_minified
from inktrace.readers.formats import PAPER_FORMATS
from inktrace.readers.markers import apply_markers
from inktrace.units import Document, Unit


class NotAuthoredError(ReadError):
    """The document can be read, but a tool made it. It is skipped, not an error."""


def authored_text(document: Document, form: str) -> str:
    """The text of a source or markup file."""
    text = document.text()
    if is_generated(text):
        raise NotAuthoredError("generated")
    if form in LANGUAGES and is_minified(text):
        raise NotAuthoredError("minified")
    return text


def read_units(document: Document, form: str) -> list[Unit]:
    """A document's functions, or its paragraphs before short ones are merged."""
    if form == "pdf":
        from inktrace.readers.pdf import read_pdf

        return read_pdf(document.data)
    text = authored_text(document, form)
    if form == "latex":
        from inktrace.readers.latex import read_latex

        return read_latex(document)
    if form in LANGUAGES:
        from inktrace.readers.functions import read_functions

        units = read_functions(text, LANGUAGES[form])
    elif form == "markdown":
        from inktrace.readers.markdown import read_markdown

        units = read_markdown(text)
    elif form == "text":
        from inktrace.readers.plain import read_plain

        units = read_plain(text)
    else:
        raise ReadError(f"no reader for {form}")
    return apply_markers(text, units)


def is_paper(document: Document, form: str) -> bool:
    return form in PAPER_FORMATS
