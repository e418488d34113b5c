"""Quarto and R Markdown: Markdown with code chunks, citations, maths, raw LaTeX and included files."""

import posixpath
import re
from operator import itemgetter

from inktrace.readers.includes import Includes, missing
from inktrace.readers.markdown import FRONT_MATTER, read_markdown
from inktrace.readers.markers import apply_markers
from inktrace.readers.paragraphs import paragraph
from inktrace.readers.tex_source import Source
from inktrace.readers.tex_syntax import LEFT_OUT, cited, printed_maths
from inktrace.units import Document, Unit

_INCLUDE = re.compile(
    r"^(?:\{\{< *include +[\"']?|```+ *\{r\b.*\bchild *= *[\"'])([^\"'>\n]+\.[qr]?md)\b.*", re.MULTILINE | re.IGNORECASE
)
_RAW_LATEX = re.compile(r"^[ \t]*\\begin\{([a-zA-Z]+)\*?(?=\})", re.MULTILINE)
_ABSTRACT = re.compile(r"^abstract: *[|>\"']?[-+]?\s*(\S.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_KEYS = re.compile(r"@([\w:.-]*\w)")
_INLINE = re.compile(
    r"(?=[`$\\@\[^])(?:"  # most characters begin nothing, and this says so at once
    r"(?P<code>(?<!`)`\{?(?:r|python|julia)\}? [^`]{1,300}`(?!`))|`[^`\n]+`"
    r"|(?<![\\$])\$(?P<maths>[^\s$](?:[^$\n]{0,300}[^\s$\\])?)\$(?![\d$])"
    r"|(?P<reference>\\@?(?:eq|auto)?ref[({][\w:.-]+[)}]|@(?:fig|tbl|sec|eq|thm)-[\w-]+)"
    r"|(?P<cited>\[[^\[\]@\n]{0,80}@\w[^\[\]\n]{0,300}\](?!\())|(?<![\w.])(?P<author>@\w[\w:.-]*\w)"
    r"|\\(?P<command>cite[a-z]*)(?:\[[^\[\]\n]*\]){0,2}\{(?P<keys>[^{}\n]*)\}"
    r"|\\(?:text(?:it|bf|tt|sc)|emph|underline|footnote)\{(?P<styled>[^{}]*)\}"
    r"|\\(?:newpage|clearpage|noindent|label\{[^{}\n]*\})|\^(?=\[))"
)


def read_quarto(document: Document) -> list[Unit]:
    return _read_file(Includes(document), document.text(), "", 0)


def _read_file(includes: Includes, text: str, path: str, depth: int) -> list[Unit]:
    lines = text.split("\n")
    units = [
        *_abstract(text, lines),
        *(_in_source(unit, lines) for unit in read_markdown(_INLINE.sub(_printed, _without_floats(text)))),
    ]
    units = apply_markers(text, units)
    placed = [(unit.start_line, [unit]) for unit in (includes.placed(units, path) if path else units)]
    for number, line in enumerate(lines, 1):
        if found := _INCLUDE.match(line):
            opened = includes.open((found[1], posixpath.join(posixpath.dirname(path), found[1])), depth)
            if isinstance(opened, str):
                gap = [missing(opened, line, number)]
                placed.append((number, includes.placed(gap, path) if path else gap))
            else:
                placed.append((number, _read_file(includes, opened[1], opened[0], depth + 1)))
    return [unit for _, group in sorted(placed, key=itemgetter(0)) for unit in group]


def _abstract(text: str, lines: list[str]) -> list[Unit]:
    front = FRONT_MATTER.match(text)
    if not (front and (found := _ABSTRACT.search(text, 0, front.end()))):
        return []
    first = text.count("\n", 0, found.start(1)) + 1
    words = "\n".join(line.strip() for line in found[1].rstrip("\"' ").split("\n"))
    return [paragraph(words, lines, first, first + found[1].count("\n"), "Abstract")] if words else []


def _without_floats(text: str) -> str:
    if "\\begin{" not in text:
        return text
    source, parts, position = Source(text), [], 0
    for found in _RAW_LATEX.finditer(text):
        if found.start() >= position and found[1] in LEFT_OUT:
            end = source.after_environment(found[0].partition("{")[2], found.end(), False, ())
            parts += [text[position : found.start()], "\n" * text.count("\n", found.start(), end)]
            position = end
    return "".join(parts) + text[position:]


def _printed(found: re.Match[str]) -> str:
    """What the rendered paper has in this place, as far as the source tells."""
    kind = found.lastgroup
    if kind in ("cited", "author"):
        return cited("citep" if kind == "cited" else "citet", ",".join(_KEYS.findall(found[0])))
    if kind == "keys":
        return cited(found["command"], found[kind])
    if kind == "styled":
        return found[kind]
    if kind == "maths":
        return printed_maths(found[kind]).replace("*", "∗").replace("<", "&lt;")
    if kind in ("code", "reference"):
        return "1" + "\n" * found[0].count("\n")
    return found[0] if found[0].startswith("`") else ""


def _in_source(unit: Unit, lines: list[str]) -> Unit:
    """Citations and maths changed the lines' lengths. Pandoc prints dashes as TeX does."""
    words = unit.text.replace("---", "—").replace("--", "–")
    return paragraph(words, lines, unit.start_line, unit.end_line, unit.section)
