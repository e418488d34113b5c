import json

import pytest
from lsprotocol import types

pytestmark = pytest.mark.asyncio


async def test_a_bad_editor_setting_is_shown_once_and_the_last_good_one_stays(start, uri, terse):
    editor = await start({"showAllScores": True, "changesSince": None})
    assert await editor.open(uri("a.py"), terse)
    for _ in range(2):
        editor.configure({"showAllScores": "no", "codelens": True})
    await editor.until(lambda: editor.lens_refreshes >= 2)
    assert await editor.change(uri("a.py"), terse + "\n")
    assert editor.messages == [
        'inktrace: inktrace.showAllScores must be true or false, not "no"',
        "inktrace: unknown setting inktrace.codelens; did you mean codeLens?",
    ]
    editor.configure({"showAllScores": True, "enable": False})
    assert await editor.answer(uri("a.py")) == []


async def test_an_editor_that_only_pushes_settings(start, uri, terse):
    def never_asked(capabilities):
        capabilities.workspace.configuration = False

    editor = await start(adjust=never_asked, options={"showAllScores": True})
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    assert await editor.open(uri("a.py"), terse)
    editor.client.workspace_did_change_configuration(
        types.DidChangeConfigurationParams({"inktrace": {"showAllScores": False}})
    )
    assert await editor.answer(uri("a.py")) == []


async def test_the_settings_file_reloads_and_its_last_good_version_stays(start, uri, repo, code):
    editor = await start()
    assert await editor.open(uri("a.py"), code)
    assert await editor.open(uri("b.py"), code)
    repo.write({".inktrace.yaml": "exclude: [a.py]\n"})
    await editor.until(lambda: editor.marks(uri("a.py")) == [])

    repo.write({".inktrace.yaml": "exclud: [b.py]\n"})
    await editor.until(lambda: editor.messages)
    assert await editor.change(uri("a.py"), code + "\n") == []
    assert await editor.save(uri("b.py"))
    (message,) = editor.messages
    assert "did you mean 'exclude'?" in message

    (repo.root / ".inktrace.yaml").unlink()
    await editor.until(lambda: editor.marks(uri("a.py")))


async def test_the_settings_file_is_checked_as_it_is_typed(start, uri):
    editor = await start()
    address = uri(".inktrace.yaml")
    assert await editor.open(address, "policy: block\n", "yaml") == []
    for text, line, words in [
        ("policy: block\n# exclud: x\nexclud: [a]\n", 2, "did you mean 'exclude'?"),
        ("target_fpr: 0.01\noverrides:\n  - paths: [a]\n    target_fpr: 7\n", 3, "0.1"),
        ("policy: block\nexclude: a: b\n", 1, "not allowed"),
    ]:
        (error,) = await editor.change(address, text)
        assert (error.range.start.line, error.severity) == (line, types.DiagnosticSeverity.Error)
        assert words in error.message


async def test_each_workspace_folder_has_its_own_settings(start, tmp_path, code, terse):
    one, two, three = (tmp_path / name for name in ("one", "two", "three"))
    for folder in (one, two, three):
        folder.mkdir()
    for folder in (one, three):
        (folder / ".inktrace.yaml").write_text("exclude: [src/]\n")
    editor = await start(folders=[one, two])
    editor.configure({"showAllScores": True}, two.as_uri())
    assert await editor.open((one / "src/a.py").as_uri(), code) == []
    assert len(await editor.open((one / "a.py").as_uri(), code + terse)) == 3
    assert len(await editor.open((two / "src/a.py").as_uri(), code + terse)) == 4

    assert await editor.open((three / "src/a.py").as_uri(), code)
    event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(three.as_uri(), "three")], [])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    assert await editor.answer((three / "src/a.py").as_uri()) == []


async def test_only_my_changes(start, uri, repo, code, prose):
    old = code[: code.index("def reserve_items")]
    repo.commit({"a.py": old, "guide.md": prose})
    repo.git("switch", "-q", "-c", "topic")
    editor = await start({"changesSince": "main"})
    assert await editor.open(uri("a.py"), old) == []
    assert editor.statuses[uri("a.py")].message == "skipped: nothing new since main"
    marks = await editor.change(uri("a.py"), code)
    assert [code.split("\n")[mark.range.start.line][:12] for mark in marks] == ["def reserve_", "def test_res"]

    (repo.root / "guide.md").rename(repo.root / "renamed.md")
    assert await editor.open(uri("renamed.md"), prose, "markdown") == []

    repo.commit({"a.py": code})
    assert len(await editor.save(uri("a.py"))) == 2
    editor.configure({"changesSince": "HEAD"})
    await editor.until(lambda: editor.marks(uri("a.py")) == [])  # the commit brings an answer of its own
    repo.git("reset", "-q", "--soft", "main")
    await editor.until(lambda: len(editor.marks(uri("a.py"))) == 2)

    editor.configure({"changesSince": "--nowhere"})
    await editor.until(lambda: editor.messages and editor.marks(uri("a.py")) == [])
    await editor.change(uri("a.py"), code + "\n")
    (message,) = editor.messages
    assert "no branch, tag or commit named '--nowhere'" in message


async def test_only_my_changes_in_a_notebook(start, uri, repo, code):
    old, new = code.split("def reserve_items")
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": old}
    saved = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"language_info": {"name": "python"}}, "cells": [cell]}
    repo.commit({"a.ipynb": json.dumps(saved)})
    editor = await start({"changesSince": "HEAD"})
    items = [
        types.TextDocumentItem(f"cell:{at}", "python", 1, text)
        for at, text in enumerate([old, "def reserve_items" + new])
    ]
    notebook = types.NotebookDocument(uri("a.ipynb"), "jupyter-notebook", 1, [])
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
    await editor.answer(uri("a.ipynb"))
    assert [len(editor.marks(item.uri)) for item in items] == [0, 2]


async def test_a_project_loads_no_model_of_its_own_until_it_is_trusted(start, uri, repo, code):
    repo.write({".inktrace.yaml": "models: {code: ./missing}\n"})
    editor = await start(arguments=["--untrusted"])
    assert await editor.open(uri("a.py"), code)
    await editor.until(lambda: editor.messages)
    assert "untrusted workspace" in editor.messages[0]
