"""Paragraphs of Markdown, without code, tables, quotations, front matter or HTML blocks."""

from functools import lru_cache

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from inktrace.readers.paragraphs import paragraph
from inktrace.units import Unit

_BLOCKS = MarkdownIt().enable("table").use(front_matter_plugin).disable(["inline", "text_join"])
_INLINE = MarkdownIt().enable("strikethrough")


def read_markdown(text: str) -> list[Unit]:
    lines = text.split("\n")
    tokens = _BLOCKS.parse(text)
    units = []
    section, quote_depth = "", 0
    for index, token in enumerate(tokens):
        if token.type in ("blockquote_open", "blockquote_close"):
            quote_depth += token.nesting
        elif token.type == "heading_open":
            section = _words(tokens[index + 1].content)
        elif token.type == "paragraph_open" and token.map and not quote_depth:
            words = _words(tokens[index + 1].content)
            if words:
                units.append(paragraph(words, lines, token.map[0] + 1, token.map[1], section))
    return units


@lru_cache(maxsize=4096)
def _words(inline: str) -> str:
    """Inline parsing is the slow half, and an edit leaves most paragraphs as they were."""
    parts = []
    for token in _INLINE.parseInline(inline)[0].children or ():
        if token.type in ("text", "code_inline"):
            parts.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
    return "".join(parts).strip()
