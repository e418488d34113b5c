import json
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

pytestmark = pytest.mark.asyncio
INFORMATION, HINT = types.DiagnosticSeverity.Information, types.DiagnosticSeverity.Hint


def marked(text, diagnostic, codec="utf-16-le", width=2):
    start, end = diagnostic.range.start, diagnostic.range.end
    assert start.line == end.line
    line = text.replace("\r\n", "\n").split("\n")[start.line]
    return line.encode(codec)[start.character * width : end.character * width].decode(codec)


async def test_a_flagged_file_informs_and_a_lone_unit_hints(start, uri, code, terse, repo, inktrace):
    editor = await start()
    assert editor.capabilities.diagnostic_provider is None
    assert editor.capabilities.text_document_sync.change == types.TextDocumentSyncKind.Full

    marks = await editor.open(uri("a.py"), code + terse)
    repo.write({"a.py": code + terse})
    units = json.loads(inktrace("scan", "a.py", "--format", "json").stdout)["files"][0]["units"]
    flagged = [unit for unit in units if unit["outcome"] == "flagged"]
    assert len(marks) == len(flagged) == 3
    for mark, unit in zip(marks, flagged, strict=True):
        assert marked(code, mark).startswith(f"def {unit['name']}(")
        assert f"score {unit['score']:.2f}" in mark.message
        assert (mark.severity, mark.source, mark.code) == (INFORMATION, "inktrace", "code")
    assert "False-positive rate" in Path(to_fs_path(marks[0].code_description.href)).read_text(encoding="utf-8")

    lone = code[: code.index("def reserve_items")] + terse
    assert [mark.severity for mark in await editor.change(uri("a.py"), lone)] == [HINT]
    editor.configure({"showAllScores": True})
    assert "not flagged" in (await editor.answer(uri("a.py")))[1].message

    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri("a.py"))))
    await editor.until(lambda: editor.marks(uri("a.py")) == [])


@pytest.mark.parametrize(
    ("encoding", "codec", "width"), [(None, "utf-16-le", 2), ("utf-8", "utf-8", 1), ("utf-32", "utf-32-le", 4)]
)
async def test_ranges_after_emoji_crlf_and_form_feeds(start, uri, prose, encoding, codec, width):
    editor = await start({"showAllScores": True}, encoding=encoding)
    function = "function sum(list) { // 合計 😀"
    body = "let total = 0; for (const item of list) { total += item.price * item.count; }\n" * 3 + "return total; }\n"
    text = f'// 😀\u2028\n\f\nconst note = "😀 在庫\f"; {function}\n{body}'.replace("\u2028", "\x85").replace(
        "\n", "\r\n"
    )
    (mark,) = await editor.open(uri("a.js"), text, "javascript")
    assert (mark.range.start.line, marked(text, mark, codec, width)) == (2, function)

    text = "\ufeff😀\u2028\f\r\n\r\n" + prose.replace("In today's", "😀 In today's").replace("\n", "\r\n")
    marks = await editor.open(uri("a.md"), text, "markdown")
    assert marked(text, marks[0], codec, width).startswith("😀 In today's")
    assert marked(text, marks[1], codec, width).startswith("Effective cache")


async def test_a_paragraph_on_one_line_is_marked_by_its_opening_words(start, uri, prose):
    text = prose.split("\n\n")[2].replace("\n", " ")
    (mark,) = await (await start()).open(uri("a.md"), text, "markdown")
    assert 60 < len(marked(text, mark)) <= 80
    assert text.startswith(marked(text, mark) + " ")


async def test_drive_letters_unsaved_buffers_and_no_workspace(start, code, prose):
    editor = await start(folders=["file:///c%3A/Work"])
    for address in ("file:///c%3A/Work/My%20Code/a.py", "file:///C:/Work/b.py", "file:///d%3A/other.py"):
        assert len(await editor.open(address, code)) == 3

    editor = await start(folders=[])
    assert len(await editor.open("untitled:Untitled-1", code)) == 3
    for number, language in enumerate(
        ("plaintext", "text", "markdown", "latex", "tex", "restructuredtext", "rst", "quarto")
    ):
        text = "\n\n".join(block for block in prose.split("\n\n") if block[0] not in "#<")
        assert len(await editor.open(f"untitled:{number}", text, language)) == 3, language


async def test_what_is_not_the_users_own_gets_no_marks(start, uri, repo, code, prose, tmp_path):
    repo.write(
        {".gitignore": "out/\n", ".gitattributes": "made.py linguist-generated\n", ".inktrace.yaml": "exclude: [old/]"}
    )
    editor = await start()
    for address, reason in {
        uri("out/a.py"): "ignored by git",
        uri("made.py"): "generated",
        uri("old/a.py"): "excluded",
        uri("vendor/a.py"): "vendored",
        uri(".venv/lib/python3.12/site-packages/a.py"): "dependency",
        (tmp_path / "python/lib/python3.12/os.py").as_uri(): "dependency",
        (tmp_path / ".cargo/registry/src/a.py").as_uri(): "dependency",
        uri("a.py").replace("file:", "git:") + "?ref=HEAD": "a view",
        "fugitive:///repo/.git//0/a.py": "a view",
    }.items():
        assert await editor.open(address, code) == []
        assert reason in editor.statuses[address].message
    assert await editor.open(uri("server.log"), prose, "plaintext") == []
    assert await editor.open(uri("bin/tool"), code)
    assert await editor.open((tmp_path / "loose.py").as_uri(), code)

    repo.write({".gitignore": ""})
    await editor.until(lambda: editor.marks(uri("out/a.py")))


async def test_hover_and_lenses(start, uri, code, terse):
    editor = await start()
    text = (
        "# A comment that opens the function.\n"
        + terse
        + code.replace("# Handle missing", "# `[x](command:run)` Handle missing")
    )
    marks = await editor.open(uri("a.py"), text)
    line = marks[0].range.start.line
    hover = await editor.hover(uri("a.py"), line)
    for part in (
        "reads as AI-written (score ",
        "human-written samples",
        "false-positive rate 1%",
        "builtin-code@",
        "Weighed most",
    ):
        assert part in hover
    assert await editor.hover(uri("a.py"), line + 1) is None
    assert "is not flagged" in await editor.hover(uri("a.py"), 0)
    assert await editor.hover(uri("a.py"), 0) == await editor.hover(uri("a.py"), 1)

    assert await editor.lenses(uri("a.py")) == []
    refreshes = editor.lens_refreshes
    await editor.run("inktrace.toggleLens")
    lenses = await editor.lenses(uri("a.py"))
    assert editor.lens_refreshes > refreshes
    assert [at for at, _ in lenses] == [1, *(mark.range.start.line for mark in marks)]
    assert ["AI-written" in title for _, title in lenses] == [False, True, True, True]
    editor.send_change(uri("a.py"), "\n" + text)
    assert (await editor.lenses(uri("a.py")))[0][0] == 2
    await editor.run("inktrace.toggleLens")
    assert await editor.lenses(uri("a.py")) == []


async def test_a_paper_is_judged_on_open_and_save(start, uri, examples, repo):
    paper = (examples / "paper.tex").read_text(encoding="utf-8")
    editor = await start()
    verdict = (await editor.open(uri("paper.tex"), paper, "latex"))[0]
    assert (verdict.code, verdict.severity) == ("econ", INFORMATION)
    assert verdict.message.startswith("paper flagged")
    lines = [link.location.range.start.line for link in verdict.related_information]
    assert len(set(lines)) == 2
    assert {link.location.uri for link in verdict.related_information} == {uri("paper.tex")}

    moved = (await editor.change(uri("paper.tex"), "%\n%\n" + paper))[0]
    assert [link.location.range.start.line - 2 for link in moved.related_information] == lines
    empty = paper[: paper.index("\\begin{document}")] + "\\begin{document}\n\\end{document}\n"
    assert [mark.code for mark in await editor.change(uri("paper.tex"), empty)] == ["econ"]
    assert await editor.save(uri("paper.tex")) == []

    preamble, body = paper.split("\\begin{document}")
    body = body.replace("\\end{document}", "")
    main = preamble + "\\begin{document}\n\\input{parts/body}\n\\end{document}\n"
    repo.write({"main.tex": main, "parts/body.tex": body})
    editor = await start({"showAllScores": True})
    (verdict,) = await editor.open(uri("main.tex"), main, "latex")
    in_part, *paragraphs = await editor.open(uri("parts/body.tex"), body, "latex")
    assert in_part.message == verdict.message
    assert {link.location.uri for link in (*verdict.related_information, *in_part.related_information)} == {
        uri("parts/body.tex")
    }
    assert {mark.code for mark in paragraphs} == {"editlens"}


async def test_notebook_cells_share_one_verdict(start, uri, code):
    editor = await start()
    notebook = uri("study.ipynb")
    cell = [f"{notebook.replace('file:', 'vscode-notebook-cell:')}#W{number}" for number in range(3)]
    first, second = code.split("def reserve_items")
    texts = ["%matplotlib inline\n" + first, "def reserve_items" + second, "def broken(:"]
    items = [types.TextDocumentItem(at, "python", 1, text) for at, text in zip(cell, texts, strict=True)]
    cells = [types.NotebookCell(types.NotebookCellKind.Code, at) for at in cell]
    document = types.NotebookDocument(notebook, "jupyter-notebook", 1, cells)
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items))
    await editor.answer(notebook)
    assert [[mark.severity for mark in editor.marks(at)] for at in cell] == [[INFORMATION], [INFORMATION] * 2, []]
    assert "reads as AI-written" in await editor.hover(cell[1], 0)

    async def change(**changes):
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**changes))
        identifier = types.VersionedNotebookDocumentIdentifier(2, notebook)
        editor.client.notebook_document_did_change(types.DidChangeNotebookDocumentParams(identifier, event))
        await editor.answer(notebook)

    def insert(line, character, text):
        return types.TextDocumentContentChangePartial(types.Range(*[types.Position(line, character)] * 2), text)

    edits = [insert(0, 0, "a = '😀\f'\n"), insert(0, 9, "\n")]
    await change(
        text_content=[
            types.NotebookDocumentCellContentChanges(types.VersionedTextDocumentIdentifier(2, cell[1]), edits)
        ]
    )
    assert editor.marks(cell[1])[0].range.start.line == 2

    closed = [types.TextDocumentIdentifier(cell[1])]
    await change(
        structure=types.NotebookDocumentCellChangeStructure(types.NotebookCellArrayChange(1, 1), did_close=closed)
    )
    assert [[mark.severity for mark in editor.marks(at)] for at in cell] == [[HINT], [], []]
