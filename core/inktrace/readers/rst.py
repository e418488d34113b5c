"""Paragraphs of reStructuredText, Sphinx's included, without code, tables, comments or quotations."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.chunks import Block, cut_points
from inktrace.readers.paragraphs import paragraphs_of
from inktrace.units import Unit

_DIRECTIVE = re.compile(r"^([ \t]*(?:[-*+] +)?)\.\. +(?:\|[^|\n]+\| +)?([\w:.+-]+?) ?::(?= |$).*", re.MULTILINE)
_ADMONITION = re.compile(r"attention|caution|danger|error|hint|important|note|tip|warning|admonition")
_HOLDS_PROSE = re.compile(
    r"(?:py|c|cpp|js|http):\w+|auto(?:module|class|function|method)|function|class|(?:class|static)?method|attribute"
    r"|data|exception|decorator|option|envvar|describe|confval|version(?:added|changed)|deprecated|seealso|only|topic"
    r"|sidebar|container|compound|glossary|tabs?|tab-(?:set|item)|dropdown"
)
_SPHINX_ROLE = re.compile(r"^(?::[\w.+-]+)+:`[~!]?|(?:\s<[^<>]*>)?`$")
_MARKUP = re.compile(r"[*`|_\\]")
_LEFT_OUT = (nodes.table, nodes.system_message, nodes.citation, nodes.comment, nodes.literal_block)
_TABLE_BORDER = re.compile(r"^=+(?: +=+)+ *\n(?=\n|\Z)|^(=+(?: +=+)+) *$", re.MULTILINE)


def read_rst(text: str) -> list[Unit]:
    source = _DIRECTIVE.sub(_defused, text)
    try:
        return paragraphs_of(_blocks(source), text)
    except RecursionError:
        raise ReadError("markup is nested too deeply") from None


def _defused(found: re.Match[str]) -> str:
    """No directive runs, so none reads a file. One that holds prose becomes a list item, any other a comment."""
    if _ADMONITION.fullmatch(found[2].lower()):
        return found[0]
    return found[1] + ("-" if _HOLDS_PROSE.fullmatch(found[2].lower()) else ".. x")


def _blocks(text: str) -> Iterator[tuple[int, Block]]:
    line = start = 0
    in_table = False
    for before, end in pairwise(cut_points(text)):
        # A simple table is the one block that goes on at the margin after a blank line.
        for border in _TABLE_BORDER.finditer(text[before:end].rstrip("\n") + "\n"):
            in_table = bool(border[1])
        if not in_table or end == len(text):
            yield from ((line, block) for block in _parse(text[start:end]))
            line, start = line + text.count("\n", start, end), end


@lru_cache(maxsize=2048)
def _parse(chunk: str) -> tuple[Block, ...]:
    # docutils breaks lines wherever Python's `splitlines` does, and editors do not.
    chunk = re.sub("[\x0b\x0c\x1c-\x1e\x85\u2028\u2029]", " ", chunk)
    document = utils.new_document("", _settings())
    Parser(inliner=_inliner()).parse(chunk, document)
    return tuple(_walk(document, chunk.split("\n")))


def _inliner() -> Inliner:
    """docutils builds its patterns from the class's own attributes, so a subclass would not work."""
    inliner = Inliner()
    parse = inliner.parse

    def parse_if_marked(text: str, *context: Any) -> Any:
        marked = len(text) <= limits.RST_INLINE_CHARACTERS and _MARKUP.search(text)
        return parse(text, *context) if marked else ([nodes.Text(text)], [])

    inliner.parse = parse_if_marked  # type: ignore[method-assign, assignment]
    return inliner


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = limits.TEXT_BYTES
    return settings


def _walk(parent: nodes.Element, lines: list[str]) -> Iterator[Block]:
    for node in parent.children:
        if isinstance(node, nodes.title) and isinstance(parent, nodes.section):
            yield Block(_words(node), 0, 0, heading=True)
        elif isinstance(node, nodes.paragraph):
            # Lists are often indented by habit, so only a paragraph right inside a block quote is a quotation.
            if node.line and not isinstance(parent, nodes.block_quote):
                first = min(node.line, len(lines)) - 1
                yield Block(_words(node).strip(), first, min(first + node.rawsource.count("\n"), len(lines) - 1))
        elif isinstance(node, nodes.Element) and not isinstance(node, _LEFT_OUT):
            yield from _walk(node, lines)


def _words(node: nodes.Element) -> str:
    parts = []
    for child in node.children:
        if not isinstance(child, nodes.footnote_reference | nodes.target):
            words = _SPHINX_ROLE.sub("", child.astext()) if isinstance(child, nodes.problematic) else child.astext()
            # A link's address may have had a line of its own.
            parts.append(words + "\n" * (getattr(child, "rawsource", "").count("\n") - words.count("\n")))
    return "".join(parts)
