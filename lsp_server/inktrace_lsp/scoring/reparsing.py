"""Parses an edited buffer from its last tree. Parsing afresh is most of what an edit to a long file would cost."""

import re
import time
from functools import lru_cache

import numpy as np
import tree_sitter

from inktrace.languages import Language
from inktrace.readers.functions import parse
from inktrace_lsp.jobs import Place

_WORDS = re.compile(rb"[\w ]*")
_COSTLY_SECONDS = 0.02


class Reparser:
    """Stands in for `parse` while one buffer is being edited."""

    def __init__(self) -> None:
        self._last: tuple[bytes, Language, tree_sitter.Tree] | None = None
        self._derailed = False
        """An open quote or bracket has broken so much of the file that no parse can reuse the last."""

    def __call__(self, source: bytes, language: Language) -> tree_sitter.Tree:
        if self._last and self._last[1] is language:
            old, _, tree = self._last
            start = _shared_length(old, source)
            kept = _shared_length(old[start:][::-1], source[start:][::-1])
            old_end, new_end = len(old) - kept, len(source) - kept
            tree = tree.copy()
            tree.edit(start, old_end, new_end, _point(old, start), _point(old, old_end), _point(source, new_end))
            # Words cannot close it, so the shifted tree will do until the next punctuation.
            if not (self._derailed and _WORDS.fullmatch(old[start:old_end] + source[start:new_end])):
                began = time.process_time()
                tree = tree_sitter.Parser(tree.language).parse(source, tree)
                costly = time.process_time() - began > _COSTLY_SECONDS
                self._derailed = costly and tree.root_node.has_error and not language.has_macros
        else:
            tree = parse(source, language)
        self._last = source, language, tree
        return tree


@lru_cache(maxsize=1)
def reparser(place: Place, epoch: int) -> Reparser:
    """Trees are large, so only the buffer being edited keeps one. A save parses afresh, as a scan does."""
    return Reparser()


def _shared_length(first: bytes, second: bytes) -> int:
    length = min(len(first), len(second))
    differing = np.frombuffer(first, np.uint8, length) != np.frombuffer(second, np.uint8, length)
    return int(differing.argmax()) if differing.any() else length


def _point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
