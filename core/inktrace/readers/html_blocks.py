"""Paragraphs of the HTML that stands in a Markdown file."""

from html.parser import HTMLParser

from inktrace.readers import limits
from inktrace.readers.chunks import Block

_LEFT_OUT = frozenset({"blockquote", "table", "pre", "script", "style", "svg", "math", "textarea", "figcaption"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BREAKS = _LEFT_OUT | _HEADINGS | {"p", "div", "li", "dd", "dt", "details", "summary", "section", "hr", "ul", "ol"}


class _Paragraphs(HTMLParser):
    def __init__(self, first_line: int, hidden: int) -> None:
        super().__init__()
        self.first_line, self.hidden = first_line, hidden
        self.blocks: list[Block] = []
        self.lines: dict[int, str] = {}

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _BREAKS:
            self.flush()
        elif tag == "br":
            self.handle_data(" ")
        self.hidden += tag in _LEFT_OUT

    def handle_endtag(self, tag: str) -> None:
        if tag in _BREAKS:
            self.flush(tag in _HEADINGS)
        self.hidden -= tag in _LEFT_OUT and self.hidden > 0

    def handle_data(self, data: str) -> None:
        for number, line in enumerate([] if self.hidden else data.split("\n"), self.first_line + self.getpos()[0] - 1):
            self.lines[number] = self.lines.get(number, "") + line

    def flush(self, heading: bool = False) -> None:
        if numbers := [number for number, line in self.lines.items() if line.strip()]:
            first, last = min(numbers), max(numbers)
            words = "\n".join(" ".join(self.lines.get(number, "").split()) for number in range(first, last + 1))
            self.blocks.append(Block(words, first, last, heading))
        self.lines = {}


def read_html(html: str, first_line: int, hidden: int) -> list[Block]:
    """`hidden` counts the tables and quotations that an earlier block left open."""
    if len(html) > limits.INLINE_CHARACTERS:
        return []
    parser = _Paragraphs(first_line, hidden)
    try:
        # Older Pythons hand on an unclosed comment as text, and refuse a malformed `<![`.
        parser.feed(html.replace("&#10;", " ") + ("-->" if html.rfind("<!--") > html.rfind("-->") else ""))
        parser.close()
    except AssertionError:
        return []
    parser.flush()
    return parser.blocks
