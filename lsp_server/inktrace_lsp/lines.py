"""The protocol's lines and columns. Only CR and LF end a line; `str.splitlines` also splits at form feed and U+2028."""

import re
from functools import cached_property

from lsprotocol import types

_LINE_END = re.compile(r"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BOM = "\ufeff"


class Lines:
    """One version of a text. Columns given to it are code points, after any byte order mark, as readers count them."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self.encoding = encoding
        self._codec, self._unit_bytes = _CODECS[encoding]

    @cached_property
    def all(self) -> list[str]:
        text = self.text.removeprefix(_BOM)
        return _LINE_END.split(text) if "\r" in text else text.split("\n")

    @property
    def newline(self) -> str:
        first = _LINE_END.search(self.text)
        return first.group() if first else "\n"

    def __getitem__(self, line: int) -> str:
        return self.all[line] if line < len(self.all) else ""

    def position(self, line: int, column: int) -> types.Position:
        before = (_BOM if line == 0 and self.text.startswith(_BOM) else "") + self[line][:column]
        return types.Position(line, len(before.encode(self._codec, "surrogatepass")) // self._unit_bytes)

    def range(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(self.position(line, start), self.position(line, end))

    def changed(self, change: types.TextDocumentContentChangeEvent) -> "Lines":
        """The server asks for whole texts, but VS Code sends a notebook's cells as edits all the same."""
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self._offset(change.range.start), self._offset(change.range.end)
            return Lines(self.text[:start] + change.text + self.text[end:], self.encoding)
        return Lines(change.text, self.encoding)

    def _offset(self, position: types.Position) -> int:
        starts = [0, *(end.end() for end in _LINE_END.finditer(self.text))]
        if position.line >= len(starts):
            return len(self.text)
        start = starts[position.line]
        line = _LINE_END.split(self.text[start:], maxsplit=1)[0]
        before = line.encode(self._codec, "surrogatepass")[: position.character * self._unit_bytes]
        return start + len(before.decode(self._codec, "surrogatepass"))
