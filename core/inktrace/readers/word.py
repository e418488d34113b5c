"""Paragraphs of a Word document as it reads with its tracked changes accepted, and its footnotes."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.bibliography import REFERENCES, REFERENCES_HEADING, mark_references
from inktrace.readers.formats import wrong_content
from inktrace.readers.paragraphs import CAPTION, QUOTATION, placed_paragraph
from inktrace.units import Unit

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_PARAGRAPH, _RUN, _VALUE, _ID = qn("w:p"), qn("w:r"), qn("w:val"), qn("w:id")
_WRAPPERS = frozenset(
    map(qn, ("w:sdt", "w:sdtContent", "w:customXml", "w:ins", "w:moveTo", "w:hyperlink", "w:smartTag", "w:fldSimple"))
)
_TEXT = frozenset({qn("w:t"), qn("m:t")})
_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:cr"): " ", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnoteReference"): "footnotes", qn("w:endnoteReference"): "endnotes"}
# Word stores the names of its own styles in English, whatever its language.
_HEADING_STYLE = re.compile(r"heading|^(?:sub)?title$")
_NO_PROSE_STYLE = re.compile(r"caption|^toc |table of|code|preformatted|verbatim")
_REFERENCE_STYLE = re.compile(r"bibliography|^references?$")
_HEADING_WORDS = 15


def read_word(data: bytes) -> list[Unit]:
    """Word has no fixed lines, so a paragraph's line is its number in the text. A footnote has its paragraph's."""
    document, notes = _open(data)
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    units, section = [], ""
    for number, element in enumerate(_children(document.element.body, {_PARAGRAPH}), 1):
        runs = [run for run in _children(element, {_RUN, qn("m:oMath")}) if not _has(run, "w:vanish")]
        text = _text(runs)
        named = element.find(f"{qn('w:pPr')}/{qn('w:pStyle')}")
        style = "" if named is None else styles.get(named.get(_VALUE), "")
        if text and (_HEADING_STYLE.search(style) or _looks_like_heading(text, runs)):
            section = text
        elif text and not (_NO_PROSE_STYLE.search(style) or CAPTION.match(text)):
            skipped = QUOTATION if "quot" in style or style == "block text" else None
            skipped = REFERENCES if _REFERENCE_STYLE.search(style) else skipped
            units.append(placed_paragraph(text, number, number, section=section, skipped=skipped))
        for mark in (mark for run in runs for mark in run if mark.tag in _NOTES):
            for paragraph in notes.pop((_NOTES[mark.tag], mark.get(_ID)), ()):
                if note := _text(list(_children(paragraph, {_RUN}))):
                    units.append(placed_paragraph(note, number, number, section=section))
    return list(mark_references(units))


def _open(data: bytes) -> tuple[Any, dict[tuple[str, str], list[Any]]]:
    limits.check_size(len(data), limits.FILE_BYTES)
    if data.startswith(_OLD_OR_ENCRYPTED):
        raise ReadError("encrypted Word file, or the old .doc format; save it as .docx without a password")
    if not data.startswith(b"PK"):
        raise wrong_content(data, "Word file")
    try:
        _check_unzipped(zipfile.ZipFile(io.BytesIO(data)).infolist())
        document = docx.Document(io.BytesIO(data))
        if document.element.body is None:
            raise KeyError
        return document, {
            (kind, note.get(_ID)): list(_children(note, {_PARAGRAPH}))
            for relation in document.part.rels.values()
            if (kind := relation.reltype.rpartition("/")[2]) in _NOTES.values() and not relation.is_external
            for note in parse_xml(relation.target_part.blob)
        }
    except (
        zipfile.BadZipFile,
        zlib.error,
        OpcError,
        SyntaxError,
        LookupError,
        ValueError,
        AttributeError,
        EOFError,
        RuntimeError,
    ):
        raise ReadError("damaged Word file, or not a standard .docx; save it again from Word") from None


def _check_unzipped(entries: list[zipfile.ZipInfo]) -> None:
    """zipfile reads no more of an entry than its stated size."""
    limits.check_size(sum(entry.file_size for entry in entries), limits.UNZIPPED_BYTES, "unzipped Word file")
    markup = sum(entry.file_size for entry in entries if entry.filename.endswith((".xml", ".rels")))
    limits.check_size(markup, limits.UNZIPPED_XML_BYTES, "unzipped text of the Word file")


def _children(parent: Any, tags: set[str]) -> Iterator[Any]:
    """Looks into links, fields and insertions, and not into tables, text boxes or deletions."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag in _WRAPPERS:
            yield from _children(child, tags)


def _text(runs: list[Any]) -> str:
    leaves = (leaf for run in runs for leaf in (run if run.tag == _RUN else run.iter()))
    return " ".join(
        "".join((leaf.text or "") if leaf.tag in _TEXT else _SIGNS.get(leaf.tag, "") for leaf in leaves).split()
    )


def _has(run: Any, format_: str) -> bool:
    found = run.find(f"{qn('w:rPr')}/{qn(format_)}")
    return found is not None and found.get(_VALUE) not in ("0", "false")


def _looks_like_heading(text: str, runs: list[Any]) -> bool:
    """Many authors embolden a line and use no style."""
    if len(text.split(maxsplit=_HEADING_WORDS)) > _HEADING_WORDS or CAPTION.match(text):
        return False
    return bool(REFERENCES_HEADING.fullmatch(text)) or all(_has(run, "w:b") for run in runs if _text([run]))
