"""Paragraphs of a LaTeX document and of the files that it includes.

TeX has no grammar to parse it by, and a parser that meets an unknown macro or a stray `$` loses the rest of the file.
This is one tolerant pass, in which a mistake costs one paragraph.
"""

import posixpath
import re
from dataclasses import dataclass, field

from inktrace.readers import limits
from inktrace.readers import tex_syntax as tex
from inktrace.readers.includes import Includes, missing
from inktrace.readers.markers import apply_markers
from inktrace.readers.paragraphs import QUOTATION, placed_paragraph
from inktrace.readers.tex_source import ADDRESS, Source
from inktrace.units import Document, Unit

_TOKEN = re.compile(
    r"(?P<chunk>(?<![^\n])<<[^\n]*>>=.*?(?:\n@|\Z))"
    r"|(?P<text>(?:[^\\%${}\n]++|\n(?![ \t]*\n|<<))++)|(?P<blank>\n(?:[ \t]*\n)+)|%[^\n]*"
    rf"|(?P<display>\$\$|\\\[)|(?P<maths>\$|\\\()|(?P<address>{ADDRESS})"
    r"|(?P<accent>\\(?:['`^\"~=.]|[cuvHkr](?![a-zA-Z]) ?)(?:\{\\?[a-zA-Z]\}|\\i\b|[a-zA-Z]))"
    r"|\\(?P<command>[a-zA-Z@]+)\*?|\\(?P<escape>[^\n])|.",
    re.DOTALL,
)
_DEFINED = re.compile(r"\s*+\{?\s*+\\([a-zA-Z@]+)\s*\}?\s*(?:\[(\d)\](\[[^\]\n]{0,200}\])?|((?:#\d){0,9}))")
_ALIAS = re.compile(r"\\(begin|end)\{([\w*]+)\}")
_FILE_NAME = re.compile(r"[ \t]*([\w./-]+)")
_TITLE_NOTE = re.compile(r"%[^\n]*|\\(thanks|footnote)\b|\\.")
_NO_PROSE = re.compile(r"\\(?:begin\{(?:figure|table)|includegraphics|todo|marginpar|caption|sout)")
_UNPRINTED_ARGUMENT = re.compile(r"\\(?:(?:text)?color|label|index|href)\{#\d\}")
_VALUE = re.compile(r"\s*[-−$\d][^\s]{0,30}\s*(?:\\(?:unskip|endinput)|%)?\s*")
"""A file that holds one number, which a script wrote for a sentence to include."""
_MACRO_DEPTH = 4
_INLINE_CHARACTERS = 200
"""The most that a macro adds to a sentence."""


@dataclass
class _Macro:
    body: str
    hidden_arguments: int | None
    """How many arguments it leaves unprinted; the rest are read where they stand. None where it takes none."""
    words: str | None = None


@dataclass
class _Paper:
    """What the files of one document share."""

    includes: Includes
    units: list[Unit] = field(default_factory=list)
    macros: dict[str, _Macro] = field(default_factory=dict)
    end_aliases: dict[str, str] = field(default_factory=dict)
    section: str = ""
    quotations: int = 0
    preamble: bool = False


def read_latex(document: Document) -> list[Unit]:
    paper = _Paper(Includes(document))
    _read_file(paper, Source(document.text()), 0)
    return paper.units


def _read_file(paper: _Paper, source: Source, depth: int) -> None:
    first = len(paper.units)
    _Pass(paper, source, depth).read(0, len(source.text))
    units = apply_markers(source.text, paper.units[first:])
    paper.units[first:] = paper.includes.placed(units, source.path) if source.path else units


class _Pass:
    """Reads a stretch of one file. A footnote gets a pass of its own, as do, `inline`, a heading and a macro's body."""

    def __init__(self, paper: _Paper, source: Source, depth: int, inline: bool = False) -> None:
        self.paper, self.source, self.depth, self.inline = paper, source, depth, inline
        self.parts: list[str] = []
        self.footnotes: list[tuple[int, int]] = []
        self.token = self.start = self.end = self.counted = 0

    def read(self, position: int, end: int) -> None:
        while position < end and (found := _TOKEN.match(self.source.text, position, end)):
            self.token, position, kind = position, found.end(), found.lastgroup
            if kind == "text":
                self.write(tex.typeset(found[0]), position)
            elif kind in ("blank", "chunk"):
                self.flush()
            elif kind == "command":
                position = self.command(found[kind], position)
            elif kind in ("maths", "display"):
                formula, position = self.source.formula(position, kind == "maths")
                self.write(tex.printed_maths(formula) if kind == "maths" else " ", position)
            elif kind == "accent":
                self.write(tex.accented(found[0]), position)
            elif kind == "address" and not found[0].startswith("\\href"):
                self.write(found[0].partition("{")[2][:-1], position)
            elif kind == "escape":
                self.write(found[kind] if found[kind] in "%$&#_{}" else " " * (found[kind] in " ,;\\"), position)
                position = self.source.after_options(position) if found[kind] == "\\" else position
        self.flush()

    def write(self, words: str, end: int) -> None:
        """Adds the words of the current token, on the line where the source has them."""
        if not words.strip():
            self.parts += [" "] if self.parts and words else []
            return
        source = self.source.text[self.token : end]
        if self.parts:
            self.parts.append("\n" * self.source.text.count("\n", self.counted, self.token))
        else:
            self.start = end - len(source.lstrip())
        self.parts.append(words)
        self.counted, self.end = end if "\n" in words else self.token, self.token + len(source.rstrip())

    def flush(self) -> None:
        if self.inline:
            return
        parts, self.parts = self.parts, []
        if self.paper.preamble:
            return
        if parts:
            text = "\n".join(" ".join(line.split()) for line in "".join(parts).split("\n")).strip()
            (first, start), (last, end) = self.source.place(self.start), self.source.place(self.end)
            skipped = QUOTATION if self.paper.quotations else None
            unit = placed_paragraph(text, first, last, start, end, section=self.paper.section, skipped=skipped)
            self.paper.units.append(unit)
        footnotes, self.footnotes = self.footnotes, []
        for span in footnotes if self.depth < limits.NESTING else ():
            _Pass(self.paper, self.source, self.depth + 1).read(*span)

    def words_of(self, text: str) -> str:
        if self.inline and self.depth >= _MACRO_DEPTH:
            return ""
        inner = _Pass(self.paper, Source(text), self.depth + 1 if self.inline else 0, inline=True)
        inner.read(0, len(text))
        return " ".join("".join(inner.parts).split())

    def command(self, name: str, position: int) -> int:
        """Acts on a command, and gives the position after the arguments that it used up."""
        source, text = self.source, self.source.text
        if name in ("begin", "end"):
            environment, position = source.argument(position)
            position = self.environment(name, environment.strip(), position)
        elif name in tex.HEADINGS:
            self.flush()
            title, position = source.argument(position)
            self.paper.section = self.words_of(title)
        elif name in tex.INCLUDES or name in tex.IMPORTS:
            position = self.include(name, position)
        elif name in tex.DEFINITIONS:
            position = self.define(position)
        elif name in tex.FOOTNOTES:
            position = self.footnote(position)
        elif name in tex.TITLES:
            start, position = position, source.argument(position)[1]
            while found := _TITLE_NOTE.search(text, start, position):
                start = self.footnote(found.end()) if found[1] else found.end()
        elif name in tex.DROPPED_ARGUMENTS:
            self.paper.preamble |= name == "documentclass"
            position = source.after_arguments(position, tex.DROPPED_ARGUMENTS[name])
        elif name in tex.QUOTES or name in tex.REFERENCES or (tex.is_citation(name) and source.argument(position)[0]):
            inside, position = source.argument(position)
            self.write(f"“{self.words_of(inside)}”" if name in tex.QUOTES else tex.cited(name, inside), position)
        elif name in tex.BREAKS:
            self.flush()
            position = source.after_options(position)
        elif name in ("verb", "lstinline") and text[position : position + 1] not in "{[":
            if (end := text.find(text[position], position + 1, position + _INLINE_CHARACTERS)) > 0:
                self.write(text[position + 1 : end].replace("\n", " "), end + 1)
                position = end + 1
        elif name == "iffalse":
            position = source.after_false_branch(position)
        elif name == "endinput":
            position = len(text)
        elif name in self.paper.macros:
            position = self.expand(self.paper.macros[name], position)
        else:
            self.write(tex.symbol(name), position)
            position = source.after_options(position) if text.startswith("[", position) else position
        return position

    def footnote(self, position: int) -> int:
        note, end = self.source.argument(position)
        self.footnotes += [(end - 1 - len(note), end - 1)] if note else []
        return end

    def environment(self, edge: str, name: str, position: int) -> int:
        paper, kind = self.paper, name.removesuffix("*")
        if edge == "begin" and (kind in tex.LEFT_OUT or kind in tex.VERBATIM):
            aliases = [paper.end_aliases[name]] if name in paper.end_aliases else []
            self.write(" ", position)
            return self.source.after_environment(name, position, kind in tex.VERBATIM, aliases)
        if self.inline:
            return position
        self.flush()
        if edge == "end":
            paper.quotations -= kind in tex.QUOTATIONS and paper.quotations > 0
            paper.section = "" if kind == "abstract" else paper.section
            return len(self.source.text) if kind == "document" else position
        paper.preamble &= kind != "document"
        paper.quotations += kind in tex.QUOTATIONS
        paper.section = "Abstract" if kind == "abstract" else paper.section
        return self.source.after_options(self.source.after_arguments(position, tex.ENVIRONMENT_ARGUMENTS.get(kind, 0)))

    def define(self, position: int) -> int:
        if not (found := _DEFINED.match(self.source.text, position)):
            return position
        body, position = self.source.argument(found.end())
        optional = bool(found[3])
        count = int(found[2]) - optional if found[2] else len(found[4]) // 2
        shown = "" if _NO_PROSE.search(body) else _UNPRINTED_ARGUMENT.sub("", body)
        printed = [number for number in range(count) if f"#{number + 1 + optional}" in shown]
        self.paper.macros[found[1]] = _Macro(body.strip(), min(printed, default=count) if count else None)
        if (alias := _ALIAS.fullmatch(body.strip())) and alias[1] == "end":
            self.paper.end_aliases[alias[2]] = found[1]
        return position

    def expand(self, macro: _Macro, position: int) -> int:
        if macro.hidden_arguments is not None:
            return self.source.after_arguments(position, macro.hidden_arguments)
        if alias := _ALIAS.fullmatch(macro.body):
            return self.environment(alias[1], alias[2], position)
        if macro.words is None:
            macro.words = ""  # a macro may use itself
            macro.words = self.words_of(macro.body)[:_INLINE_CHARACTERS]
        self.write(macro.words, position)
        return position

    def include(self, command: str, position: int) -> int:
        source, folder = self.source, self.source.folder
        if command in tex.IMPORTS:
            named, position = source.argument(position)
            folder = posixpath.join(folder if command.startswith("sub") else "", self.file_name(named))
        name, position = source.argument(position)
        if not name and (found := _FILE_NAME.match(source.text, position)):
            name, position = found[1], found.end()
        name = self.file_name(name)
        if self.inline or not name or name.lower().endswith(tex.NO_PROSE_FILES):
            return position
        # Only TeX files are read, so a document cannot bring a project's other files into a report.
        name = name if name.lower().endswith((".tex", ".ltx")) else f"{name}.tex"
        bases = folder, "", posixpath.dirname(source.path)
        opened = self.paper.includes.open((posixpath.join(base, name) for base in bases), self.depth)
        if isinstance(opened, str):
            if not self.paper.preamble:
                self.paper.units.append(
                    missing(opened, source.text[self.token : position], source.place(self.token)[0])
                )
        elif self.parts and _VALUE.fullmatch(opened[1]):
            self.write(self.words_of(opened[1]), position)
        else:
            self.flush()
            _read_file(self.paper, Source(opened[1], opened[0], folder), self.depth + 1)
        return position

    def file_name(self, written: str) -> str:
        def expanded(found: re.Match[str]) -> str:
            return macro.body[:_INLINE_CHARACTERS] if (macro := self.paper.macros.get(found[1])) else found[0]

        return re.sub(r"\\([a-zA-Z]+) ?", expanded, written[:1000]).strip().strip('"')
