"""One setting gives the same published scores in the editor, the hook and the Action."""

import json
import os
import subprocess
import threading

from inktrace.findings import NOT_MEASURED

SECONDS = 120


def in_editor(repo, name):
    """Opens a file in the language server, and returns its diagnostics' messages and its status line."""
    path = repo.root / name
    with subprocess.Popen(["inktrace-lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message):
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        def receive():
            headers = dict(line.split(b": ") for line in iter(lambda: server.stdout.readline().strip(), b""))
            return json.loads(server.stdout.read(int(headers[b"Content-Length"])))

        watchdog = threading.Timer(SECONDS, server.kill)
        watchdog.start()
        try:
            capabilities = {"experimental": {"inktraceStatus": True}}
            send(id=1, method="initialize", params={"capabilities": capabilities, "rootUri": repo.root.as_uri()})
            receive()
            send(method="initialized", params={})
            item = {"uri": path.as_uri(), "languageId": "markdown", "version": 1, "text": path.read_text("utf-8")}
            send(method="textDocument/didOpen", params={"textDocument": item})
            heard = {}
            while not {"inktrace/status", "textDocument/publishDiagnostics"} <= set(heard):
                message = receive()
                heard[message.get("method")] = message.get("params")
        finally:
            watchdog.cancel()
            server.stdin.close()
    marks = [mark["message"] for mark in heard["textDocument/publishDiagnostics"]["diagnostics"]]
    return marks, heard["inktrace/status"]["message"]


def in_action(repo, hub, base, head, folder):
    """Returns the job summary. The hub stands in for an API that refuses every request."""
    pull = {"number": 1, "base": {"sha": base}, "head": {"sha": head}, "user": {"login": "author"}}
    (folder / "event.json").write_text(json.dumps({"pull_request": pull}))
    env = {
        "GITHUB_REPOSITORY": "owner/project",
        "GITHUB_API_URL": hub.url,
        "GITHUB_WORKSPACE": str(repo.root),
        "GITHUB_EVENT_PATH": str(folder / "event.json"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary.md"),
        "INPUT_COMMENT": "never",
    }
    done = subprocess.run(["inktrace-action"], env=os.environ | env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return (folder / "summary.md").read_text("utf-8")


def test_editlens_in_every_front_end(repo, hub, always_ai, card_logits, prose, tmp_path):
    hub.models["reneeice/editlens-qwen3-4b-repro"] = always_ai
    paragraphs = [prose(60, seed) for seed in range(3)]
    shares = card_logits(always_ai, [text.lower() for text in paragraphs], 1024).softmax(1).tolist()
    expected = [f"score {(row[1] + 2 * row[2] + 3 * row[3]) / 3:.2f}, {NOT_MEASURED}" for row in shares]
    assert len(set(expected)) > 1
    base = repo.commit({".inktrace.yaml": "models: {editlens: published}\npolicy: block\n"})
    repo.write({"notes.md": "\n\n".join(paragraphs)})

    marks, status = in_editor(repo, "notes.md")
    assert "run `inktrace models --download`" in status
    assert not hub.requests and not any("score" in mark for mark in marks)

    repo.git("add", "notes.md")
    hook = subprocess.run(["inktrace-precommit"], capture_output=True, encoding="utf-8")
    assert hook.returncode == 0, "a flag without a measured rate blocks nothing"
    assert all(words in hook.stdout for words in expected), hook.stdout

    marks, _ = in_editor(repo, "notes.md")
    assert all(words in mark for words, mark in zip(expected, marks, strict=True))

    summary = in_action(repo, hub, base, repo.commit({}), tmp_path)
    assert all(words in summary for words in [*expected, "reneeice/editlens-qwen3-4b-repro@aaaaaaaaaaaa"]), summary
