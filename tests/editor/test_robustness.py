"""Whatever happens, the server goes on answering and no stale mark stays."""

import json
import subprocess

import psutil
import pytest
from lsprotocol import types

# Wraps the built-in model in the worker. Words in the text being scored make it misbehave.
MISBEHAVING_MODEL = """
import os, sys, time
if "inktrace_lsp.scoring" in sys.orig_argv:
    from inktrace.models.builtin import BuiltinModel
    margins = BuiltinModel.margins
    def misbehave(self, texts, language):
        text = "".join(texts)
        with open(os.environ["SCORED"], "a") as log:
            print(len(texts), file=log)
        print("a library's stray print", flush=True)
        os.write(1, b"and one from C")
        assert sys.stdin.read() == ""
        while "SLOW" in text and not os.path.exists(os.environ["SCORED"] + ".go"):
            time.sleep(0.02)
        if "CRASH" in text:
            os._exit(9)
        if "RAISE" in text:
            raise MemoryError
        return margins(self, texts, language)
    BuiltinModel.margins = misbehave
"""


@pytest.fixture
def scored(tmp_path):
    """A file with the number of texts in each call to the model."""
    return tmp_path / "scored"


@pytest.fixture
def misbehaving(tmp_path, scored):
    (tmp_path / "sitecustomize.py").write_text(MISBEHAVING_MODEL)
    return {"PYTHONPATH": str(tmp_path), "SCORED": str(scored)}


def saying(code, word):
    return code.replace("# Handle missing", f"# {word} Handle missing")


@pytest.mark.asyncio
async def test_half_typed_code_odd_characters_and_a_20_mb_file(start, uri, code):
    editor = await start()
    address = uri("a.py")
    assert len(await editor.open(address, code)) == 3
    assert len(await editor.change(address, code + "\ndef half(x,\n")) >= 2
    for end in range(0, len(code), 97):
        for mark in await editor.change(address, code[:end]):
            assert code[:end].split("\n")[mark.range.start.line].startswith("def ")
    assert len(await editor.change(address, "# \ud83d\n\n" + code)) == 3
    assert await editor.change(address, "\0" + code) == []
    assert len(await editor.change(address, code)) == 3
    assert await editor.change(address, code * (20_000_000 // len(code))) == []
    assert "over 2,000,000 characters" in editor.statuses[address].message
    assert len(await editor.change(address, code)) == 3
    assert editor.messages == []


@pytest.mark.asyncio
async def test_a_burst_of_edits_is_scored_once_and_only_where_it_changed(start, uri, code, misbehaving, scored):
    editor = await start({"debounce": 500}, env=misbehaving)
    await editor.open(uri("a.py"), code)
    for number in range(20):
        editor.send_change(uri("a.py"), "\n" * number + saying(code, number))
    await editor.answer(uri("a.py"))
    assert [params.version for params in editor.published] == [1, 21]
    assert scored.read_text().split() == ["3", "1"]


@pytest.mark.asyncio
async def test_a_slow_model_shows_progress_and_blocks_nothing(start, uri, code, misbehaving, scored):
    editor = await start({"codeLens": True}, env=misbehaving)
    line = (await editor.open(uri("ready.py"), code))[0].range.start.line
    editor.client.progress_reports.clear()
    editor.send_open(uri("a.py"), saying(code, "SLOW"))
    await editor.until(lambda: any(editor.client.progress_reports.values()))
    assert await editor.hover(uri("a.py"), line) is None
    assert await editor.lenses(uri("a.py")) == []
    assert "reads as AI-written" in await editor.hover(uri("ready.py"), line)

    editor.send_change(uri("a.py"), "\n" + saying(code, "SLOW"))
    await editor.lenses(uri("a.py"))
    scored.with_suffix(".go").touch()
    assert (await editor.answer(uri("a.py")))[0].range.start.line == line + 1
    assert [params.version for params in editor.published if params.uri == uri("a.py")] == [2]
    reports = next(iter(editor.client.progress_reports.values()))
    assert [report.kind for report in reports] == ["begin", "end"]


@pytest.mark.asyncio
async def test_a_change_of_settings_ends_a_job_that_hangs(start, uri, repo, code, misbehaving):
    editor = await start(env=misbehaving)
    editor.send_open(uri("a.py"), saying(code, "SLOW"))
    await editor.until(lambda: any(editor.client.progress_reports.values()))
    repo.write({".inktrace.yaml": "detectors: [editlens]\n"})
    assert await editor.answer(uri("a.py")) == []
    assert editor.messages == []


@pytest.mark.asyncio
async def test_a_failing_model_clears_the_marks_and_is_reported_once(start, uri, repo, code, misbehaving):
    editor = await start(env=misbehaving)
    address = uri("a.py")
    await editor.open(address, code)
    for word in ("RAISE", "CRASH"):
        assert await editor.change(address, saying(code, word)) == []
        assert await editor.change(address, saying(code, word * 2)) == []
        assert editor.statuses[address].outcome == "error"
        await editor.change(address, code)
        assert len(await editor.save(address)) == 3

    repo.write({".inktrace.yaml": "models: {code: ./missing}\n"})
    assert await editor.save(address) == []
    assert await editor.change(address, code + "\n") == []
    assert len(editor.messages) == 3
    for message, cause in zip(editor.messages, ("MemoryError", "status 9", "missing"), strict=True):
        assert cause in message


def test_malformed_messages_then_the_end_of_input(repo, code):
    repo.write({"inktrace_lsp.py": "raise SystemExit('imported from the project')"})
    server = subprocess.Popen(["inktrace-lsp", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(body):
        body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0"} | body).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()

    def receive():
        header = b"".join(iter(server.stdout.readline, b"\r\n"))
        return json.loads(server.stdout.read(int(header.split()[1])))

    with server:
        send({"id": 1, "method": "initialize", "params": {"processId": None, "rootUri": None, "capabilities": {}}})
        assert receive()["result"]["serverInfo"]["name"] == "inktrace"
        send({"method": "initialized", "params": {}})
        for junk in (
            b"{not json",
            b"\xff\xfe\xfd",
            b"[]",
            b"null",
            {"method": "textDocument/didOpen", "params": 7},
            {"id": 99},
        ):
            send(junk)
        never_opened = {"textDocument": {"uri": "untitled:x", "version": 2}, "contentChanges": [{"text": ""}]}
        send({"method": "textDocument/didChange", "params": never_opened})
        send({"method": "workspace/didChangeConfiguration", "params": {"settings": None}})
        send({"id": 2, "method": "textDocument/hover", "params": {"position": "here"}})
        assert receive()["error"]["code"] == types.ErrorCodes.InvalidParams
        item = {"uri": "untitled:1", "languageId": "python", "version": 1, "text": code}
        send({"method": "textDocument/didOpen", "params": {"textDocument": item}})
        assert len(receive()["params"]["diagnostics"]) == 3

        workers = psutil.Process(server.pid).children(recursive=True)
        server.stdin.close()
        assert server.wait(30) == 0
    assert workers
    assert psutil.wait_procs(workers, 30)[1] == []
