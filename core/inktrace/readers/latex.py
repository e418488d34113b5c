"""Paragraphs of a LaTeX document and of the files that it includes.

TeX has no grammar to parse it by, and a parser that meets an unknown macro or a stray `$` loses the rest of the file.
This is one tolerant pass, in which a mistake costs one paragraph.
"""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers import tex_syntax as tex
from inktrace.readers.markers import apply_markers
from inktrace.readers.paragraphs import placed_paragraph
from inktrace.units import Document, Unit

_TOKEN = re.compile(
    r"(?P<text>[^\\%${}\n]+)|(?P<blank>\n(?:[ \t]*\n)+)|(?P<space>\n)|(?P<comment>%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?)"
    r"|(?P<display>\$\$|\\\[)|(?P<maths>\$|\\\()"
    r"|(?P<accent>\\(?:['`^\"~=.]|[cuvHkr](?![a-zA-Z]) ?)(?:\{\\?[a-zA-Z]\}|\\i\b|[a-zA-Z]))"
    r"|\\(?P<command>[a-zA-Z@]+)\*?|\\(?P<escape>.)|.",
    re.DOTALL,
)
_MATHS_END = re.compile(rf"(\$\$?|\\[\])])|\\.|{tex.COMMENT}|(\n[ \t]*\n)", re.DOTALL)
_MATHS_MARKUP = re.compile(rf"\\(?:[a-zA-Z]+|.)|{tex.COMMENT}|[\s_^{{}}~&]")
_DEFINED = re.compile(r"\s*\{?\s*\\([a-zA-Z@]+)\s*\}?\s*(?:\[(\d)\](\[[^\]\n]*\])?|((?:#\d)*))")
_CONDITIONAL = re.compile(rf"\\(if(?!thenelse|f\b)[a-zA-Z@]*|else|fi)\b|\\.|{tex.COMMENT}")
_FILE_NAME = re.compile(r"[ \t]*([\w./-]+)")
_NO_PROSE = re.compile(r"\\(?:begin\{(?:figure|table)|includegraphics|todo|marginpar|caption)")
_TYPOGRAPHY = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "~": " "}
_TYPED = re.compile("|".join(_TYPOGRAPHY))
_MACRO_DEPTH = 4
_INLINE_FILE = 80


@dataclass
class _Source:
    text: str
    path: str
    """Relative to the root document's folder."""
    folder: str
    """Where `\\input` looks first. `\\import` moves it."""
    units: list[Unit] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.closing = tex.closing_braces(self.text)
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]

    def place(self, position: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, position)
        return line, position - self.line_starts[line - 1] + 1

    def argument(self, position: int) -> tuple[str, int]:
        """The next braced argument, and the position after it."""
        start = tex.after_space(self.text, tex.after_options(self.text, position))
        end = self.closing.get(start)
        return ("", position) if end is None else (self.text[start + 1 : end], end + 1)


@dataclass(frozen=True)
class _Macro:
    arguments: int
    body: str


@dataclass
class _Paper:
    """What the files of one document share."""

    document: Document
    macros: dict[str, _Macro] = field(default_factory=dict)
    expansions: dict[str, str] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    size: int = 0
    section: str = ""
    quotations: int = 0
    units: list[Unit] = field(default_factory=list)


def read_latex(document: Document) -> list[Unit]:
    name = posixpath.basename(document.path)
    paper = _Paper(document, seen={name})
    _read_file(paper, _Source(document.text(), name, ""), 0)
    return paper.units


def _read_file(paper: _Paper, source: _Source, depth: int) -> None:
    first = len(paper.units)
    _Pass(paper, source, depth).read(0, len(source.text))
    units = apply_markers(source.text, paper.units[first:])
    if depth:
        shown = posixpath.normpath(posixpath.join(posixpath.dirname(paper.document.path), source.path))
        units = [unit if unit.path else replace(unit, path=shown) for unit in units]
    paper.units[first:] = units


class _Pass:
    """Reads a stretch of one file. A heading, a footnote and a macro's body each get a pass of their own."""

    def __init__(self, paper: _Paper, source: _Source, depth: int, inline: bool = False) -> None:
        self.paper, self.source, self.depth, self.inline = paper, source, depth, inline
        self.parts: list[str] = []
        self.start = self.end = self.token = 0
        self.footnotes: list[tuple[int, int]] = []
        self.first_unit = len(paper.units)
        self.unclosed: set[str] = set()

    def read(self, position: int, end: int) -> None:
        text = self.source.text
        while position < end and (found := _TOKEN.match(text, position, end)):
            self.token, position, kind = position, found.end(), found.lastgroup
            if kind == "text":
                self.write(_TYPED.sub(lambda typed: _TYPOGRAPHY[typed[0]], found[0]), position)
            elif kind == "blank":
                self.flush()
            elif kind == "command":
                position = self.command(found[kind], position)
            elif kind in ("maths", "display"):
                position = self.maths(position, kind == "maths")
            elif kind == "accent":
                self.write(tex.symbol(found[0]), position)
            elif kind == "escape":
                self.write(found[kind] if found[kind] in "%$&#_{}" else " " * (found[kind] in " ,;\\"), position)
                position = tex.after_options(text, position) if found[kind] == "\\" else position
        self.flush()

    def write(self, words: str, end: int) -> None:
        """Adds the words of the current token, on the line where the source has them."""
        if not words.strip():
            self.parts += [words] if self.parts else []
            return
        source = self.source.text[self.token : end]
        if self.parts:
            self.parts.append("\n" * self.source.text.count("\n", self.counted, self.token))
        else:
            self.start = self.token + len(source) - len(source.lstrip())
        self.parts.append(words)
        self.counted, self.end = self.token, self.token + len(source.rstrip())

    def flush(self) -> None:
        if self.inline:
            return
        text = "\n".join(" ".join(line.split()) for line in "".join(self.parts).split("\n")).strip()
        if text:
            (first, start), (last, end) = self.source.place(self.start), self.source.place(self.end)
            skipped = "quotation" if self.paper.quotations else None
            unit = placed_paragraph(text, first, last, start, end, section=self.paper.section, skipped=skipped)
            self.paper.units.append(unit)
        footnotes, self.parts, self.footnotes = self.footnotes, [], []
        for span in footnotes if self.depth < limits.NESTING else ():
            _Pass(self.paper, self.source, self.depth + 1).read(*span)

    def words_of(self, source: str) -> str:
        if self.inline and self.depth >= _MACRO_DEPTH:
            return ""
        inner = _Pass(self.paper, _Source(source, "", ""), self.depth + 1 if self.inline else 0, inline=True)
        inner.read(0, len(source))
        return " ".join("".join(inner.parts).split())

    def command(self, name: str, position: int) -> int:
        """Acts on a command, and gives the position after the arguments that it used up."""
        source, text = self.source, self.source.text
        if name in ("begin", "end"):
            environment, position = source.argument(position)
            return (self.begin if name == "begin" else self.finish)(environment.strip(), position)
        if name in tex.HEADINGS or name in tex.RUN_IN_HEADINGS:
            self.flush()
            title, position = source.argument(position)
            self.paper.section = self.paper.section if self.inline else self.words_of(title)
        elif name in tex.INCLUDES or name in tex.IMPORTS:
            position = self.include(name, position)
        elif name in tex.DEFINITIONS:
            position = self.define(position)
        elif name in tex.FOOTNOTES:
            note, position = source.argument(position)
            self.footnotes += [(position - 1 - len(note), position - 1)] if note and name != "thanks" else []
        elif name in tex.DROPPED_ARGUMENTS:
            for _ in range(tex.DROPPED_ARGUMENTS[name]):
                position = source.argument(position)[1]
        elif name in tex.REFERENCES or "cite" in name.lower():
            keys, position = source.argument(position)
            self.write("1" if name in tex.REFERENCES else tex.citation(name, keys), position)
        elif name in tex.BREAKS:
            self.flush()
            position = tex.after_options(text, position)
        elif name in ("verb", "lstinline") and text[position : position + 1] not in "{[":
            if (end := text.find(text[position], position + 1, position + 300)) > 0:
                self.write(text[position + 1 : end], end + 1)
                position = end + 1
        elif name == "iffalse":
            position = self.after_conditional(position)
        elif name == "endinput":
            position = len(text)
        elif name in self.paper.macros:
            position = self.expand(name, position)
        else:
            self.write(tex.symbol(f"\\{name}"), position)
            position = tex.after_options(text, position) if text.startswith("[", position) else position
        return position

    def begin(self, environment: str, position: int) -> int:
        kind = environment.rstrip("*")
        if kind in tex.DISPLAYS or kind in tex.LEFT_OUT or kind in tex.VERBATIM:
            return self.after_environment(environment, position)
        if kind == "document":
            self.parts, self.footnotes = [], []
            del self.paper.units[self.first_unit :]
            return position
        self.flush()
        self.paper.quotations += kind in tex.QUOTATIONS
        self.paper.section = "Abstract" if kind == "abstract" else self.paper.section
        for _ in range(tex.ENVIRONMENT_ARGUMENTS.get(kind, 0)):
            position = self.source.argument(position)[1]
        return tex.after_options(self.source.text, position)

    def finish(self, environment: str, position: int) -> int:
        self.flush()
        self.paper.quotations -= environment in tex.QUOTATIONS and self.paper.quotations > 0
        return len(self.source.text) if environment == "document" else position

    def after_environment(self, environment: str, position: int) -> int:
        if environment not in self.unclosed:
            ends = [rf"\\end\s*\{{{re.escape(environment)}\}}"]
            ends += [rf"\\{name}\b" for name, macro in self.paper.macros.items() if re.match(ends[0], macro.body)]
            comments = "" if environment in tex.VERBATIM else rf"|\\[%\\]|{tex.COMMENT}"
            for found in re.compile(f"({'|'.join(ends)}){comments}").finditer(self.source.text, position):
                if found[1]:
                    return found.end()
        self.unclosed.add(environment)
        return position

    def after_conditional(self, position: int) -> int:
        depth = 1
        for found in _CONDITIONAL.finditer(self.source.text, position) if "if" not in self.unclosed else ():
            word = found[1] or ""
            depth += word.startswith("if") - (word == "fi")
            if not depth or (depth == 1 and word == "else"):
                return found.end()
        self.unclosed.add("if")
        return position

    def maths(self, position: int, inline: bool) -> int:
        """Inline maths reads about as a PDF prints it. A blank line ends a formula that nothing closed."""
        text = self.source.text
        found = next((found for found in _MATHS_END.finditer(text, position) if found.lastindex), None)
        if found is None or found[2]:
            return found.start() if found else len(text)
        end = found.end() - (inline and found[1] == "$$")
        if inline:
            self.write(_MATHS_MARKUP.sub(_maths_symbol, text[position : found.start()]) or "x", end)
        return end

    def define(self, position: int) -> int:
        if not (found := _DEFINED.match(self.source.text, position)):
            return position
        body, position = self.source.argument(found.end())
        arguments = int(found[2]) - bool(found[3]) if found[2] else len(found[4]) // 2
        self.paper.macros[found[1]] = _Macro(arguments, body.strip())
        self.paper.expansions.pop(found[1], None)
        return max(position, found.end())

    def expand(self, name: str, position: int) -> int:
        """An argument that the macro prints is read where it stands."""
        macro = self.paper.macros[name]
        if found := re.fullmatch(r"\\(begin|end)\{([\w*]+)\}", macro.body):
            return (self.begin if found[1] == "begin" else self.finish)(found[2], position)
        for number in range(1, macro.arguments + 1):
            if f"#{number}" in macro.body and not _NO_PROSE.search(macro.body):
                break
            position = self.source.argument(position)[1]
        if not macro.arguments:
            if name not in self.paper.expansions:
                self.paper.expansions[name] = ""
                self.paper.expansions[name] = self.words_of(macro.body)[:200]
            self.write(self.paper.expansions[name], position)
        return position

    def include(self, command: str, position: int) -> int:
        source, paper = self.source, self.paper
        folder = source.folder
        if command in tex.IMPORTS:
            named, position = source.argument(position)
            folder = posixpath.join(folder if command.startswith("sub") else "", named)
        name, position = source.argument(position)
        if not name and (found := _FILE_NAME.match(source.text, position)):
            name, position = found[1], found.end()
        name = name.strip().strip('"')
        name = name if name.lower().endswith(".tex") else f"{name}.tex"
        for base in dict.fromkeys((folder, "", posixpath.dirname(source.path))):
            path = posixpath.normpath(posixpath.join(base, name))
            if path in paper.seen or paper.document.load is None or self.inline:
                break
            try:
                data = paper.document.load(path)
            except ReadError:
                continue
            paper.seen.add(path)
            self.flush()
            _read_file(paper, _Source(Document(path, data).text(), path, folder), self.depth + 1)
            break
        return position


def _maths_symbol(found: re.Match[str]) -> str:
    if found[0][0] != "\\":
        return ""
    return found[0][1] if found[0][1] in "%$&#" else tex.symbol(found[0])
