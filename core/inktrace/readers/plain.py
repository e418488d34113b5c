"""Paragraphs of plain text: runs of lines between blank ones, without quoted (`>`) lines."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from inktrace.readers.paragraphs import paragraph
from inktrace.units import Unit

_DATA = "data or a log, not prose"
_LOG_LINE = re.compile(
    r"^\W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d[ T_]\d\d:|(?:\w{3} +\d{1,2} )?\d\d:\d\d:\d\d"
    r"|(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b"
    r"|[IWE]\d{4} \d|\d+\.\d+\.\d+\.\d+ |\s*(?:at [\w.$<>]+\(|File \".*\", line \d))"
)
_FIELDS = re.compile(r"\S(?:\t|,(?=[^\s\d])|;(?=\S)| ?\| ?| {4,}(?=\S))|\":")
_PLAIN_WORD = re.compile(r"(?<!\S)\W{0,3}[^\W\d_]+(?:[-'’][^\W\d_]+)*\W{0,3}(?!\S)")
_LICENCE_TITLE = re.compile(
    r"\W*creative commons legal code|\W*(?:the )?(?:gnu (?:\w+ )?(?:general public|free documentation)"
    r"|apache|mozilla public|eclipse public|mit|isc"
    r"|bsd \d-clause|boost software|sil open font|creative commons .*|attribution.* 4\.0 international) licen[cs]e"
    r"(?:\W*(?:version|v)?[ .]*\d.*| \(\w+\))?\s*$",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_OR_ITEM = re.compile(r"[^\W\d_]{2}\W{0,2}[.?!]\W?(?:\s|$)|^\s?[-*•] |[。؟।]", re.MULTILINE)
_UNPUNCTUATED_LINES = 8
_SAMPLE = 20_000
_DATA_SHARE = 0.9


def not_prose(text: str) -> str | None:
    """Why a whole `.txt` file is not the author's prose."""
    if _LICENCE_TITLE.match(text[:300]):
        return "licence text"
    data = sum(len(block) for block in text.split("\n\n") if _is_data(block.strip()[:_SAMPLE]))
    return _DATA if data > _DATA_SHARE * len(text) else None


def read_text(text: str) -> list[Unit]:
    """A `.txt` file, where a table or a piece of a log may stand between paragraphs."""
    return [replace(unit, skipped=_DATA) if _is_data(unit.text[:_SAMPLE]) else unit for unit in read_plain(text)]


@lru_cache(maxsize=4096)
def _is_data(text: str) -> bool:
    """Whether most lines are entries of a log, rows of a table, or anything but sentences."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) >= _UNPUNCTUATED_LINES and 100 * len(_SENTENCE_OR_ITEM.findall(text)) < 0.5 * len(text.split()):
        return True
    rows = sum(
        bool(_LOG_LINE.match(line) or _FIELDS.search(line)) or 2 * len(_PLAIN_WORD.findall(line)) < len(line.split())
        for line in lines
    )
    return (len(lines) > 2 or bool(_LOG_LINE.match(text))) and 2 * rows > len(lines)


def read_plain(text: str) -> list[Unit]:
    lines = text.split("\n")
    units = []
    for is_prose, group in groupby(range(len(lines)), lambda index: lines[index].lstrip()[:1] not in ("", ">")):
        if is_prose:
            run = list(group)
            units.append(paragraph("\n".join(lines[run[0] : run[-1] + 1]).strip(), lines, run[0] + 1, run[-1] + 1))
    return units
