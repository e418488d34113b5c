"""Separates what an author says in a description or a commit message from its template, code and quotations."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from inktrace.git.declarations import mentions_ai, says_none

_NOT_SAID = re.compile(
    r"^[ \t]*<!--.*?(?:-->|\Z)|<!--(?:(?!<!--).)*?-->"  # only at the start of a line does an open comment hide the rest
    r"|^[ \t]*(```|~~~).*?^[ \t]*\1|^[ \t]*>[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_BOX = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?\[\s*([xX✓✔]?)\s*\](?!\()\s*")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_HEADING = re.compile(r"\s*#{1,6}\s|\s*\*\*[^*]+\*\*:?\s*$")
_TRAILER = re.compile(r"\s*[\w-]+: ")
_CREDIT = re.compile(r"[\w-]+-by: ", re.IGNORECASE)
_MARKUP = re.compile(
    r"^[\W_]+|[*`]|\b_|_\b|</?(?:b|i|em|strong|sub|sup|p|summary|details)>|\[(?=[^\]]*\]\()|\]\([^)]*\)"
)
_SENTENCE_END = re.compile(r"(?<=[.!])\s+(?=[A-Z])")
_DELETE_IF_UNUSED = re.compile(
    r"\b(?:delete|remove|omit)\b[^.]{0,40}\bsection\b[^.]{0,80}\b(?:no|not|didn't|none)\b"
    r"|\b(?:no|not|didn't|otherwise)\b[^.]{0,80}\b(?:delete|remove|omit)\b[^.]{0,40}\bsection\b",
    re.IGNORECASE,
)
_MAX_STATEMENT = 500
"""Characters of a statement that the patterns see, which bounds their time."""


@dataclass(frozen=True)
class Description:
    """A pull request's description."""

    text: str
    templates: Sequence[str] = ()
    """The project's pull request templates, from the base commit."""
    author: str = ""
    """The login of the account that opened it."""

    def template_lines(self) -> set[str]:
        """What stands in a description unasked. A line copied from a template's comment is the author's choice."""
        lines = (line for template in self.templates for line in _NOT_SAID.sub("", template).splitlines())
        return {_key(line) for line in lines if not _BOX.match(line)} - {""}

    def own_text(self) -> str:
        """Without the template's lines, check boxes, comments, code and quotations."""
        template = self.template_lines()
        lines = _NOT_SAID.sub("", self.text).splitlines()
        return "\n".join(line for line in lines if not _BOX.match(line) and _key(line) not in template).strip()

    def dropped_optional_section(self) -> bool:
        """Whether a template tells those who used no AI to delete a section, and that section alone is gone."""
        present = {_key(line) for line in self.text.splitlines()} - {""}
        for template in self.templates:
            sections = [section for section in re.split(r"(?m)^(?=#{1,6}\s)", template) if section.strip()]
            optional = [section for section in sections if mentions_ai(section) and _DELETE_IF_UNUSED.search(section)]
            kept = [section for section in sections if _key(section.strip().splitlines()[0]) in present]
            if optional and kept and not set(optional) & set(kept):
                return True
        return False


def statements(text: str, template: Collection[str] = ()) -> list[str]:
    """Each sentence, trailer and ticked box of the author's own, without markup.

    One that stands under a heading or question about AI is also given after it, as in `AI disclosure: none`.
    """
    items = list(_items(_NOT_SAID.sub("", text).replace("’", "'"), template))
    boxes = [(box, _plain(item[box.end() :])) for item in items if (box := _BOX.match(item))]
    chose_against_none = any(not box.group(1) and says_none(label) for box, label in boxes)
    said: list[str] = []
    question = ""
    for item in items:
        box = _BOX.match(item)
        words = _plain(item[box.end() :] if box else item)
        if not box and (_HEADING.match(item) or words.endswith(("?", ":"))):
            question = words if mentions_ai(words) else question * (not _HEADING.match(item))
        elif box.group(1) if box else _key(item) not in template:
            if box and chose_against_none:  # "If AI tools were used, ..." is then the other of two answers
                words = re.sub(r"(?i)^if ", "", words)
            sentences = [sentence[:_MAX_STATEMENT] for sentence in _SENTENCE_END.split(words) if sentence]
            said += sentences
            if question and sentences and not _CREDIT.match(words):
                said.append(f"{question.rstrip(':')}{'' if question.endswith('?') else ':'} {sentences[0]}")
                question *= bool(box)  # text further down may be about anything
    return said


def _items(text: str, template: Collection[str]) -> Iterator[str]:
    """Paragraphs, list items, headings, trailers and template lines, each unwrapped into one line."""
    item, closed = "", False
    for line in (*text.splitlines(), ""):
        continues_box = bool(_BOX.match(item)) and line.startswith((" ", "\t"))
        alone = bool(_HEADING.match(line) or _TRAILER.match(line)) or (_key(line) in template and not continues_box)
        if closed or alone or not line.strip() or _LIST_ITEM.match(line) or _BOX.match(line):
            if item:
                yield item
            item = ""
        item = f"{item} {line.strip()}".strip()
        closed = (alone and not _BOX.match(line)) or item.endswith(("?", ":"))


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub("", text[: 10 * _MAX_STATEMENT]).split())


def _key(line: str) -> str:
    """A line as it is compared with the template's: its words alone."""
    return " ".join(re.findall(r"\w+", line.lower()))
