"""Code actions: ignore a unit, exclude a file."""

import re

from lsprotocol import types

from inktrace.languages import LANGUAGES
from inktrace.readers.markers import MARKER
from inktrace.settings import SETTINGS_FILE
from inktrace_lsp.diagnostics import SOURCE
from inktrace_lsp.jobs import Mark
from inktrace_lsp.lines import Lines
from inktrace_lsp.open_file import Buffer, OpenFile

EXCLUDE_COMMAND = "inktrace.excludeFile"
_ABOVE = {"latex": f"% {MARKER}\n", "rst": f".. {MARKER}\n\n", "text": f"{MARKER}\n"}
_HTML_COMMENT = f"<!-- {MARKER} -->"
_MDX_COMMENT = f"{{/* {MARKER} */}}"
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
# An interpreter reads these only at the very top of a file.
_HEADER = re.compile(r"#!|#.*coding[:=]")


def code_actions(file: OpenFile, buffer: Buffer, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Offered only on a marked line, so that no light bulb follows the cursor through every function."""
    first, last = params.range.start.line, params.range.end.line
    ours = [diagnostic for diagnostic in params.context.diagnostics if diagnostic.source == SOURCE]
    actions = [
        types.CodeAction(
            f"inktrace: ignore this {mark.noun}",
            types.CodeActionKind.QuickFix,
            [diagnostic for diagnostic in ours if diagnostic.range.start.line == mark.line],
            edit=types.WorkspaceEdit({buffer.uri: [marker_edit(mark, buffer)]}),
        )
        for mark in file.marks_in(buffer.uri)
        if (mark.flagged or file.options.show_all_scores) and first <= mark.line <= last
    ]
    if (actions or (ours and file.paper)) and file.place and file.place.path:
        title = f"inktrace: exclude this file in {SETTINGS_FILE}"
        command = types.Command(title, EXCLUDE_COMMAND, arguments=[file.uri])
        actions.append(types.CodeAction(title, types.CodeActionKind.QuickFix, ours, command=command))
    return actions


def marker_edit(mark: Mark, buffer: Buffer) -> types.TextEdit:
    lines = buffer.lines
    inline = _MDX_COMMENT if buffer.uri.lower().endswith(".mdx") else _HTML_COMMENT
    line, column, text = _in_code(mark, lines) if mark.form in LANGUAGES else _in_prose(mark, lines, inline)
    return types.TextEdit(lines.range(line, column, column), text.replace("\n", lines.newline))


def _in_code(mark: Mark, lines: Lines) -> tuple[int, int, str]:
    comment, line = LANGUAGES[mark.form].line_comment, mark.start_line
    if comment == "//" and lines[line][: mark.start_column].strip():
        # The line above may be outside the code, as it is for `<?php function f() {`.
        return line, mark.start_column, f"/* {MARKER} */ "
    while line < min(2, mark.line) and _HEADER.match(lines[line]):
        line += 1
    return line, 0, f"{_indent(lines[line])}{comment} {MARKER}\n"


def _in_prose(mark: Mark, lines: Lines, inline: str) -> tuple[int, int, str]:
    line = mark.start_line
    if mark.form == "latex" and lines[line][: mark.start_column].strip():
        # The line above a footnote belongs to the paragraph around it.
        return line, len(lines[line].rstrip()), f" % {MARKER}"
    if mark.form not in _ABOVE and _LIST_ITEM.match(lines[line]):
        # A comment above an item would cut its list in two.
        return mark.end_line, len(lines[mark.end_line].rstrip()), f" {inline}"
    return line, 0, _indent(lines[line]) + _ABOVE.get(mark.form, f"{inline}\n")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
