import io
import json
import sys
from dataclasses import dataclass

import pytest

from inktrace.cli.main import main
from inktrace.engine import Engine


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def files(self):
        return {file["path"]: file for file in self.json["files"]}


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command line in this process, which saves starting Python for each."""

    def call(*words, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(list(map(str, words)))
        except SystemExit as usage:
            status = usage.code
        return Done(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def flagged(examples):
    return {name: (examples / name).read_text("utf-8") for name in ("inventory.py", "guide.md", "paper.tex")}


@pytest.fixture(scope="session")
def terse():
    """Two functions that are long enough to score and are not flagged. Each `n` gives another text."""

    def make(n=0):
        return (
            f"def crc{n}(buf, n):\n    c = 0xffff\n    for i in xrange(n):\n        c = c ^ ord(buf[i])\n"
            "        for j in xrange(8):\n            if c & 1: c = (c >> 1) ^ 0xa001\n            else: c = c >> 1\n"
            f"    return c + {n}\n\n\n"
            f"def mul{n}(a, b, m):\n    r = 0  # XXX slow\n    while b:\n        if b & 1: r = (r + a) % m\n"
            f"        a = (a + a) % m\n        b = b >> 1\n    dbg('r=%d' % r)\n    return r, a, b, {n}\n"
        )

    return make


@pytest.fixture(scope="session")
def split_paper(flagged):
    """The example paper, with its body in an included file."""
    head, body = flagged["paper.tex"].split("\\maketitle")
    return {
        "main.tex": f"{head}\\maketitle\n\\input{{parts/body}}\n\\end{{document}}\n",
        "parts/body.tex": body.replace("\\end{document}", ""),
    }


@pytest.fixture
def scored(monkeypatch):
    """The paths that this process has really read and scored."""
    paths = []
    scan_document = Engine.scan_document

    def counted(engine, document):
        paths.append(document.path)
        return scan_document(engine, document)

    monkeypatch.setattr(Engine, "scan_document", counted)
    return paths
