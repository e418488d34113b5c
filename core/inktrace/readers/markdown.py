"""Paragraphs of Markdown, without code, tables, formulae, quotations or front matter."""

import re
from collections.abc import Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from inktrace.errors import ReadError
from inktrace.readers import limits
from inktrace.readers.chunks import Block, cut_points
from inktrace.readers.paragraphs import paragraphs_of
from inktrace.units import Unit

FRONT_MATTER = re.compile(
    r"\n*(?:---[ \t]*\n(?!\n)(.*?)\n(?:---|\.\.\.)|\+\+\+[ \t]*\n.*?\n\+\+\+)[ \t]*$", re.S | re.M
)

_BLOCKS = MarkdownIt(options_update={"maxNesting": limits.MARKUP_NESTING}).enable("table")
_BLOCKS.disable(["inline", "text_join"])
_INLINE = MarkdownIt().enable("strikethrough")
_SENTINEL = "\n\nend"
# The fences of Pandoc, Docusaurus and MkDocs, Liquid tags and MDX imports.
_DIRECTIVE_LINE = re.compile(
    r"^(?: {0,3}(?::::|!!! ).*|\{%(?! (?:end)?highlight).*%\}[ \t]*|import .* from ['\"][^'\"\n]*['\"];?)$",
    re.MULTILINE,
)
_HIGHLIGHT = re.compile(r"^\{% (?:end)?highlight.*", re.MULTILINE)
_ALERT = re.compile(r"\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_NOT_WORDS = re.compile(
    r"\$\$[^$]*\$\$|\[\^[^\]\[\s]+\]:?|\{[#.:][\w .-][^{}\n]*\}|\{\{[<%][^{}\n]*[>%]\}\}|" + _ALERT.pattern
)
_LINK_LABEL = re.compile(r"\[([^\[\]]*)\]\[([^\[\]]*)\]")
_CODE_SPAN = re.compile(r"`++[^`]*+`+")
_KEPT_BREAK = "\ue000"
_MARKUP = re.compile(r"[\\`*_~\[<&]")
_CONTAINER_TAG = re.compile(r"<(/?)(?:blockquote|table)[\s>]", re.IGNORECASE)


def read_markdown(text: str) -> list[Unit]:
    source = text
    if found := FRONT_MATTER.match(text):
        source = "\n" * found[0].count("\n") + text[found.end() :]
    source = _DIRECTIVE_LINE.sub("", _HIGHLIGHT.sub("```", source))
    return paragraphs_of(_blocks(source), text)


def _blocks(text: str) -> Iterator[tuple[int, Block]]:
    points = cut_points(text)
    index = line = 0
    while index < len(points) - 1:
        count = 1
        while True:
            end = min(index + count, len(points) - 1)
            chunk = text[points[index] : points[end]]
            blocks, closed = _parse(chunk)
            if closed or end == len(points) - 1:
                break
            count *= 2  # a fence or a comment runs on; doubling keeps the time linear
        yield from ((line, block) for block in blocks)
        index, line = end, line + chunk.count("\n")


@lru_cache(maxsize=2048)
def _parse(chunk: str) -> tuple[tuple[Block, ...], bool]:
    """A chunk's blocks, and whether it leaves nothing open."""
    tokens = _BLOCKS.parse(chunk + _SENTINEL)
    if any(token.level >= limits.MARKUP_NESTING - 1 for token in tokens):
        raise ReadError(f"lists or quotations are nested too deeply; the limit is {limits.MARKUP_NESTING // 2} levels")
    closed = len(tokens) >= 3 and tokens[-1].type == "paragraph_close" and tokens[-1].level == 0
    blocks: list[Block] = []
    quotes: list[bool] = []
    containers = 0
    for index, token in enumerate(tokens[:-3] if closed else tokens):
        first, end = token.map or (0, 0)
        if token.type == "blockquote_open":
            quotes.append(not _is_alert(tokens[index + 1 : index + 3]))
        elif token.type == "blockquote_close":
            quotes.pop()
        elif token.type == "html_block" and not any(quotes):
            from inktrace.readers.html_blocks import read_html

            blocks += read_html(token.content.removesuffix(_SENTINEL), first, containers)
            containers = max(0, containers + sum(-1 if slash else 1 for slash in _CONTAINER_TAG.findall(token.content)))
        elif token.type in ("heading_open", "paragraph_open") and not (any(quotes) or containers):
            words = _words(tokens[index + 1].content)
            above = len(words) - len(words.lstrip("\n"))
            blocks.append(Block(words.strip(), min(first + above, end - 1), end - 1, token.type == "heading_open"))
    return tuple(blocks), closed and not containers


def _is_alert(tokens: list[Token]) -> bool:
    """GitHub's `> [!NOTE]` holds the author's own words."""
    return bool(tokens and _ALERT.match(tokens[-1].content))


def _words(inline: str) -> str:
    inline = _NOT_WORDS.sub(lambda found: "\n" * found[0].count("\n"), inline)
    if not _MARKUP.search(inline) or len(inline) > limits.INLINE_CHARACTERS:
        return "\n".join(line.strip() for line in inline.split("\n"))
    # A link's definition may stand in any chunk, and only the link's text is wanted.
    labels = {
        normalizeReference(label or text): {"href": "", "title": ""} for text, label in _LINK_LABEL.findall(inline)
    }
    # The parser joins the lines of a code span, and later words would lose their place.
    inline = _CODE_SPAN.sub(lambda found: found[0].replace("\n", _KEPT_BREAK), inline)
    parts = []
    for token in _INLINE.parseInline(inline, {"references": labels})[0].children or ():
        if token.type in ("text", "code_inline"):
            parts.append(token.content.replace("\n", " ").replace(_KEPT_BREAK, "\n"))
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "html_inline":
            parts.append("\n" * token.content.count("\n") or " " * token.content.lower().startswith("<br"))
    return "".join(parts)
