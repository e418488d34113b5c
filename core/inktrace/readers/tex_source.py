"""One LaTeX file's text, and how to step over what holds no prose."""

import re
from bisect import bisect_right
from collections.abc import Iterable

COMMENT = r"%[^\n]*"
ADDRESS = r"\\(?:url|href|path|nolinkurl)\{[^{}\n]*\}"
"""A `%` in an address begins no comment."""
_BRACES = re.compile(rf"{ADDRESS}|\\.|{COMMENT}|[{{}}]", re.DOTALL)
_SPACE = re.compile(rf"[ \t]*(?:(?:{COMMENT})?\n[ \t]*)?")
_OPTION = re.compile(r"\[(?:[^\[\]{}]|\{[^{}]{0,300}\}){0,300}+\]")
_CONDITIONAL = re.compile(rf"\\(if(?!thenelse|f\b)[a-zA-Z@]*|else|fi)\b|\\.|{COMMENT}")
_MATHS_END = re.compile(rf"\\text\{{[^{{}}\n]*\}}|(\$\$?|\\[\])])|\\.|{COMMENT}|(\n[ \t]*\n)", re.DOTALL)


class Source:
    def __init__(self, text: str, path: str = "", folder: str = "") -> None:
        """`path` is relative to the root document's folder. `\\input` looks in `folder` first; `\\import` moves it."""
        self.text, self.path, self.folder = text, path, folder
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", text))]
        # Groups are matched in one pass and failed searches remembered, so what is never closed is sought once.
        self._unclosed: set[str] = set()
        self._closing: dict[int, int] = {}
        opened = []
        for found in _BRACES.finditer(text):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                self._closing[opened.pop()] = found.start()

    def place(self, position: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, position)
        return line, position - self._line_starts[line - 1] + 1

    def argument(self, position: int) -> tuple[str, int]:
        """The next braced argument, and the position after it."""
        start = self._after_space(self.after_options(position))
        end = self._closing.get(start)
        return ("", position) if end is None else (self.text[start + 1 : end], end + 1)

    def after_arguments(self, position: int, count: int) -> int:
        for _ in range(count):
            position = self.argument(position)[1]
        return position

    def after_options(self, position: int) -> int:
        while found := _OPTION.match(self.text, self._after_space(position)):
            position = found.end()
        return position

    def after_environment(self, name: str, position: int, verbatim: bool, aliases: Iterable[str]) -> int:
        """`aliases` are the author's macros for `\\end{name}`."""
        if name not in self._unclosed:
            braced = rf"\s*\{{{re.escape(name)}\}}"
            ends = "|".join([rf"\\end{braced}", *(rf"\\{alias}\b" for alias in aliases)])
            inside = "" if verbatim else rf"|(\\begin{braced})|\\[%\\]|{COMMENT}"
            depth = 1
            for found in re.compile(f"({ends}){inside}").finditer(self.text, position):
                depth += (found.lastindex == 2) - (found.lastindex == 1)
                if not depth:
                    return found.end()
        self._unclosed.add(name)
        return position

    def after_false_branch(self, position: int) -> int:
        depth = 1
        for found in _CONDITIONAL.finditer(self.text, position) if "if" not in self._unclosed else ():
            word = found[1] or ""
            depth += word.startswith("if") - (word == "fi")
            if not depth or (depth == 1 and word == "else"):
                return found.end()
        self._unclosed.add("if")
        return position

    def formula(self, position: int, inline: bool) -> tuple[str, int]:
        """A formula and the position after it. One that is never closed is empty and ends with its paragraph."""
        for found in _MATHS_END.finditer(self.text, position):
            if found[1]:
                return self.text[position : found.start()], found.end() - (inline and found[1] == "$$")
            if found[2]:
                return "", found.start()
        return "", len(self.text)

    def _after_space(self, position: int) -> int:
        found = _SPACE.match(self.text, position)
        return found.end() if found else position
