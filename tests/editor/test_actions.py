import ast
import json
import subprocess

import pytest

from inktrace.errors import InktraceError
from inktrace.settings import load_settings
from inktrace_lsp.settings_file import exclude

BODY = "total = total + price * count - rebate;\n" * 6
WORDS = "The pump and the valve are in the shed, and we use them when it is dry"
PARAGRAPH = f"{WORDS}.\n" * 4
FILES = {
    "a.py": (
        f"class A:\n    @cache\n    def f(self):\n        {BODY.replace(chr(10), ' ')}\n",
        "\n    # inktrace: ignore\n    @cache",
    ),
    "b.py": (f"#!/usr/bin/env python\ndef f():\n    {BODY.replace(chr(10), ' ')}\n", "python\n# inktrace: ignore\ndef"),
    "a.rb": (f"private def f\n{BODY}end\n", "# inktrace: ignore\nprivate def"),
    "a.go": (f"package a\r\n\r\n// F adds.\r\nfunc F() {{\r\n{BODY}}}\r\n", "\r\n// inktrace: ignore\r\n// F adds."),
    "a.php": (
        f"<?php function f() {{\n${BODY.replace(chr(10), '$')}done = 1; }}\n",
        "<?php /* inktrace: ignore */ function",
    ),
    "a.rs": (f"impl A {{\n\t/// Adds.\n\tfn f() {{\n{BODY}}}\n}}\n", "\n\t// inktrace: ignore\n\t/// Adds."),
    "a.md": (f"# Title\n{PARAGRAPH}", "# Title\n<!-- inktrace: ignore -->\nThe"),
    "a.mdx": (f"# Title\n\n{PARAGRAPH}", "\n{/* inktrace: ignore */}\nThe"),
    "list.md": (f"- {WORDS}\n- {WORDS}, too\n- {WORDS}, again\n", " <!-- inktrace: ignore -->\n"),
    "a.tex": (f"\\section{{Title}}\n\n{PARAGRAPH}", "\n% inktrace: ignore\nThe"),
    "item.tex": (f"\\item {PARAGRAPH}", "dry. % inktrace: ignore\nThe"),
    "a.rst": (f"Title\n=====\n\n{PARAGRAPH}", "\n.. inktrace: ignore\n\nThe"),
    "a.txt": (PARAGRAPH, "inktrace: ignore\nThe"),
}


def applied(text, action):
    ((edit,),) = action.edit.changes.values()
    lines, at = text.split("\n"), edit.range.start
    lines[at.line] = lines[at.line][: at.character] + edit.new_text + lines[at.line][at.character :]
    return "\n".join(lines)


@pytest.mark.asyncio
async def test_ignore_uses_each_files_comment_syntax_and_the_cli_honours_it(start, uri, repo, inktrace):
    editor = await start({"showAllScores": True})
    for name, (text, expected) in FILES.items():
        assert await editor.open(uri(name), text, "plaintext"), (name, editor.statuses[uri(name)].message)
        (mark,) = editor.marks(uri(name))
        ignore, _ = await editor.actions(uri(name), mark.range.start.line)
        assert list(ignore.diagnostics) == [mark]
        text = applied(text, ignore)
        assert expected in text, name
        assert await editor.change(uri(name), text) == [], name
        repo.write({name: text})
    ast.parse((repo.root / "a.py").read_bytes())
    files = json.loads(inktrace("scan", *FILES, "--format", "json").stdout)["files"]
    assert len(files) == len(FILES)
    assert {unit["outcome"] for file in files for unit in file["units"]} == {"skipped"}


@pytest.mark.asyncio
async def test_the_hook_honours_the_markers_that_the_action_writes(start, uri, repo, code):
    repo.commit({".inktrace.yaml": "policy: block\n"})

    def hook(text):
        repo.write({"a.py": text})
        repo.git("add", "a.py")
        return subprocess.run(["inktrace-precommit"], capture_output=True).returncode

    assert hook(code) == 1
    editor = await start()
    marks = await editor.open(uri("a.py"), code)
    assert await editor.actions(uri("a.py"), marks[0].range.start.line + 1) == []
    for mark in reversed(marks):
        code = applied(code, (await editor.actions(uri("a.py"), mark.range.start.line))[0])
    assert hook(code) == 0


@pytest.mark.asyncio
async def test_exclude_this_file(start, uri, repo, code):
    editor = await start()
    marks = await editor.open(uri("src/[id].py"), code)
    assert await editor.open(uri("src/i.py"), code)
    assert "exclude this file" in (await editor.actions(uri("src/[id].py"), marks[0].range.start.line))[1].title
    await editor.run("inktrace.excludeFile", uri("src/[id].py"))
    await editor.until(lambda: editor.marks(uri("src/[id].py")) == [])
    assert await editor.save(uri("src/i.py"))

    await editor.open("untitled:1", code)
    assert len(await editor.actions("untitled:1", marks[0].range.start.line)) == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Ours.\npolicy: block", '# Ours.\npolicy: block\nexclude:\n  - "/a.py"\n'),
        ("exclude: []\n", 'exclude: ["/a.py"]\n'),
        ("exclude: [old/,]  # Why.\n", 'exclude: [old/, "/a.py",]  # Why.\n'),
        ("exclude:\r\n- é/ # Why.\r\npolicy: block\r\n", 'exclude:\r\n- é/ # Why.\r\n- "/a.py"\r\npolicy: block\r\n'),
        ("exclude:\n    - '*.py'\n", "exclude:\n    - '*.py'\n"),
    ],
)
def test_excluding_keeps_the_rest_of_the_settings_file(repo, before, after):
    repo.write({".inktrace.yaml": before})
    exclude(repo.root / "a.py", repo.root)
    assert (repo.root / ".inktrace.yaml").read_bytes().decode() == after
    assert load_settings().excludes("a.py")


@pytest.mark.parametrize("before", ["exclude: [", "{policy: block}", "exclude: &both [x]\npapers: *both\n"])
def test_a_settings_file_that_cannot_be_edited_safely_is_left_alone(repo, before):
    repo.write({".inktrace.yaml": before})
    with pytest.raises(InktraceError, match=r"\.inktrace\.yaml"):
        exclude(repo.root / "a.py", repo.root)
    assert [path.read_text() for path in repo.root.glob(".inktrace*")] == [before]
