"""Cuts markup into chunks that parse alone, so that after an edit only the chunk that changed is parsed again."""

import re
import zlib
from typing import NamedTuple

_MARGIN_AFTER_BLANK = re.compile(r"\n\n(?=([^\s][^\n]{0,30}))")
_BLOCKS_PER_CHUNK = 4


class Block(NamedTuple):
    """A paragraph or a heading. Lines count from 0, within the chunk."""

    words: str
    first: int
    last: int
    heading: bool = False


def cut_points(text: str) -> list[int]:
    """The start of each chunk, then the text's end. Content picks them, so an edit moves none but its own."""
    starts = (
        found.end()
        for found in _MARGIN_AFTER_BLANK.finditer(text)
        if found[1][0] == "#" or zlib.crc32(found[1].encode(errors="replace")) % _BLOCKS_PER_CHUNK == 0
    )
    return [0, *starts, len(text)]
