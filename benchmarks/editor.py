"""The language server's start, edit latency and memory, through its protocol: python benchmarks/editor.py [FILE...]

The inputs come from Python's standard library. Each FILE is timed for edits too. The baseline needs the torch extra.
"""

import argparse
import itertools
import json
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from pydoc_data.topics import topics
from typing import IO, Any, cast

import psutil

LIBRARY = Path(sysconfig.get_path("stdlib"))
SERVER = Path(sysconfig.get_path("scripts")) / "inktrace-lsp"
CAPABILITIES = json.loads((files("pytest_lsp.clients") / "neovim_v0.11.0.json").read_bytes())["capabilities"]
KEYSTROKES = 20
"""Typed at each place, one edit each, so most versions of a source file do not parse."""


class Client:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.process = subprocess.Popen([SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.input, self.output = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self.versions = itertools.count(1)
        capabilities = CAPABILITIES | {"experimental": {"inktraceStatus": True}}
        self.send(id=1, method="initialize", params={"rootUri": root.as_uri(), "capabilities": capabilities})
        self.receive()
        self.send(method="initialized", params={})

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> Any:
        length = int(self.output.readline().split()[1])
        while self.output.readline().strip():
            pass
        return json.loads(self.output.read(length))

    def scored(self) -> str:
        """Waits for the status, which follows the diagnostics."""
        while (message := self.receive()).get("method") != "inktrace/status":
            if message["method"] == "workspace/configuration":
                self.send(id=message["id"], result=[{"debounce": 0}] * len(message["params"]["items"]))
            elif "id" in message:
                self.send(id=message["id"], result=None)
        return str(message["params"]["message"])

    def open(self, name: str, text: str) -> str:
        document = {"uri": (self.root / name).as_uri(), "languageId": "plaintext", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})
        return self.scored()

    def edit(self, name: str, text: str) -> None:
        document = {"uri": (self.root / name).as_uri(), "version": next(self.versions)}
        self.send(
            method="textDocument/didChange", params={"textDocument": document, "contentChanges": [{"text": text}]}
        )
        self.scored()

    def processes(self) -> list[psutil.Process]:
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self.processes()) / 1e6


def typing(text: str) -> Iterator[str]:
    """Versions of a text as the opening of one of its lines is typed again, above that line, place after place."""
    lines, chance = text.split("\n"), random.Random(0)
    places = [number for number, line in enumerate(lines) if len(line.strip()) > KEYSTROKES]
    for turn in itertools.count():
        number = chance.choice(places)
        above, below = "\n".join([*lines[:number], ""]), "\n".join(["", *lines[number:]])
        indent = lines[number][: -len(lines[number].lstrip())]
        typed = f"n{turn}{lines[number].lstrip()}"  # new each time, so that no version has been scored before
        for length in range(1, KEYSTROKES + 1):
            yield above + indent + typed[:length] + below


def document(words: int) -> str:
    """Prose of the Python language reference."""
    paragraphs = dict.fromkeys(paragraph for topic in topics.values() for paragraph in topic.split("\n\n"))
    prose = [paragraph for paragraph in paragraphs if paragraph[:1].isalpha()]
    totals = itertools.accumulate(len(paragraph.split()) for paragraph in prose)
    return "\n\n".join(prose[: next(number for number, total in enumerate(totals, 1) if total >= words)])


def time_start(root: Path, runs: int) -> None:
    text, ours, baseline = (LIBRARY / "textwrap.py").read_text(encoding="utf-8"), [], []
    for _ in range(runs):
        began = time.perf_counter()
        with Client(root) as client:
            status = client.open("textwrap.py", text)
            ours.append(time.perf_counter() - began)
        # The clock stops at the end of the imports, not of the process, whose exit is slow too.
        began = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-uc", "import torch, transformers; print()"], stdout=subprocess.PIPE
        ) as other:
            if cast(IO[bytes], other.stdout).readline():
                baseline.append(time.perf_counter() - began)
            other.kill()
    start = statistics.median(ours)
    print(f"start to first diagnostics, {text.count(chr(10))} lines: {start * 1000:.0f} ms ({status})")
    if baseline:
        imports = statistics.median(baseline)
        print(f"import torch, transformers: {imports * 1000:.0f} ms, {imports / start:.1f} times as long")


def time_edits(root: Path, name: str, text: str, edits: int) -> None:
    with Client(root) as client:
        status, times = client.open(name, text), []
        for version in itertools.islice(typing(text), edits):
            began = time.perf_counter()
            client.edit(name, version)
            times.append(1000 * (time.perf_counter() - began))
    size = f"{text.count(chr(10)):,} lines, {len(text.split()):,} words"
    p95 = statistics.quantiles(times, n=20)[-1]
    print(
        f"edit to diagnostics, {name} ({size}): median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms ({status})"
    )


def measure_memory(root: Path, edits: int) -> None:
    paths = [
        path
        for path in sorted(LIBRARY.glob("*.py")) + sorted(LIBRARY.glob("[a-s]*/*.py"))
        if path.stat().st_size > 8000
    ]
    texts = {f"{number}-{path.name}": path.read_text(encoding="utf-8") for number, path in enumerate(paths[:199])}
    texts["reference.md"] = document(3000)
    with Client(root) as client:
        for name, text in texts.items():
            client.open(name, text)
        print(f"memory of both processes, {len(texts)} files open: {client.megabytes():.0f} MB")
        edited = itertools.cycle(
            [(name, typing(texts[name])) for name in sorted(texts, key=lambda name: len(texts[name]))[:20]]
        )
        for number in range(1, edits + 1):
            name, versions = next(edited)
            client.edit(name, next(versions))
            if number % (edits // 4) == 0:
                print(f"  after {number:,} edits: {client.megabytes():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--only", choices=["start", "edits", "memory"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        subprocess.run(["git", "init", "-q", root], check=True)
        if arguments.only in (None, "start"):
            time_start(root, runs=7)
        if arguments.only in (None, "edits"):
            paths = [LIBRARY / "_pydecimal.py", *arguments.files]
            texts = {path.name: path.read_text(encoding="utf-8") for path in paths} | {"reference.md": document(20_000)}
            for name, text in texts.items():
                time_edits(root, name, text, edits=1000)
        if arguments.only in (None, "memory"):
            measure_memory(root, edits=10_000)


if __name__ == "__main__":
    main()
