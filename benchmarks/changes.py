"""Times the hook and the Action through their commands, each beside its baseline. Linux and macOS.

    python benchmarks/changes.py [hook | action]

The changes are made of real code: this Python's standard library.
"""

import ast
import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from pathlib import Path

BIN = Path(sys.executable).parent
LIBRARY = Path(sysconfig.get_path("stdlib"))
ROUNDS = 7

Command = tuple[Sequence[object], Path]


def git(root: Path, *arguments: str, stdin: bytes = b"") -> str:
    return subprocess.run(["git", *arguments], cwd=root, input=stdin, check=True, capture_output=True).stdout.decode()


def commit(root: Path, branch: str, files: Mapping[str, bytes], parent: str = "") -> str:
    """Commits without a work tree, which neither the hook nor the Action reads."""
    header = f"commit refs/heads/{branch}\ncommitter A <a@example.com> 1700000000 +0000\ndata 6\nChange\n"
    entries = (b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(data), data) for name, data in files.items())
    git(root, "fast-import", "--quiet", stdin=(header + f"from {parent}\n" * bool(parent)).encode() + b"".join(entries))
    return git(root, "rev-parse", branch).strip()


def repository(root: Path, files: Mapping[str, bytes]) -> str:
    root.mkdir()
    git(root, "init", "--quiet", "--initial-branch=main")
    base = commit(root, "main", files)
    git(root, "read-tree", "main")
    return base


def staged(root: Path, base: Mapping[str, bytes], change: Mapping[str, bytes]) -> Command:
    repository(root, base)
    for name, data in change.items():
        (root / name).write_bytes(data)
    git(root, "add", *change)
    return [BIN / "inktrace-precommit"], root


def functions(module: str, lines: int) -> bytes:
    """Whole functions of a module, about `lines` lines of them."""
    source = (LIBRARY / f"{module}.py").read_text(encoding="utf-8")
    text = ""
    for node in ast.parse(source).body:
        piece = f"{ast.get_source_segment(source, node)}\n\n" if isinstance(node, ast.FunctionDef) else ""
        if (text + piece).count("\n") <= lines:
            text += piece
    return text.encode()


def measure(command: Command, env: Mapping[str, str] = os.environ) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output of one cold process."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command[0])), cwd=command[1], env=env, stdout=subprocess.PIPE) as process:
        output = process.stdout.read().decode() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0, output
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, megabytes, output.partition("\n")[0]


def hook(folder: Path) -> None:
    old = {f"{name}.py": (LIBRARY / f"{name}.py").read_bytes() for name in ("shlex", "glob", "bisect", "cmd", "copy")}
    sources = ("statistics", "inspect", "shutil", "pydoc", "tempfile")
    change = {name: old[name] + functions(source, 44) for name, source in zip(old, sources, strict=True)}
    print(
        "The commit adds", sum(change[name].count(b"\n") - old[name].count(b"\n") for name in old), "lines in 5 files"
    )
    filler = {f"src/{number % 500}/{number}.py": b"x = %d\n" % number for number in range(50_000)}
    commands = {
        "import numpy": ([sys.executable, "-c", "import numpy"], folder),
        "nothing to score: a data file": staged(folder / "data", old, {"data.csv": b"1,2\n"}),
        "nothing to score: one line": staged(folder / "line", old, {"cmd.py": old["cmd.py"] + b"x = 1\n"}),
        "5 files": staged(folder / "small", old, change),
        "5 files of 50,000": staged(folder / "large", old | filler, change),
        "5 files, with a settings file": staged(folder / "settings", old, change),
    }
    for name in ("line", "settings"):
        (folder / name / ".inktrace.yaml").write_text("policy: advise\nexclude: [old/]\n")
    if find_spec("torch") and find_spec("transformers"):
        commands["import torch, transformers"] = [sys.executable, "-c", "import torch, transformers"], folder
    runs: dict[str, list[tuple[float, float, str]]] = {name: [] for name in commands}
    for command in commands.values():
        measure(command)
    for _ in range(ROUNDS):
        for name, command in commands.items():
            runs[name].append(measure(command))
    for name, found in runs.items():
        seconds, megabytes = statistics.median(run[0] for run in found), max(run[1] for run in found)
        print(f"{name:32}{seconds * 1000:7.0f} ms{megabytes:6.0f} MB  {found[0][2]}")


def library_files() -> Iterator[tuple[str, bytes]]:
    """The standard library, then installed packages. Paths are flattened, so that none looks vendored."""
    for root in (LIBRARY, Path(sysconfig.get_path("purelib"))):
        for path in sorted(root.rglob("*.py")):
            if "site-packages" not in path.relative_to(root).parts and path.stat().st_size:
                yield "-".join(path.relative_to(root).parts), path.read_bytes()


class Comments(BaseHTTPRequestHandler):
    """Has no comments, takes one, and knows nothing else."""

    def do_GET(self) -> None:
        self.reply(200 if "/comments" in self.path else 404, b"[]")

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        print(f"  comment: {len(body):,} characters")
        self.reply(201, b'{"id": 1}')

    def reply(self, status: int, body: bytes) -> None:
        self.send_response_only(status)
        self.end_headers()
        self.wfile.write(body)


def action(folder: Path) -> None:
    files = dict(entry for _, entry in zip(range(3000), library_files(), strict=False))
    lines = {name: data.splitlines(keepends=True) for name, data in files.items()}
    bases = {
        "3,000 files gain 40 lines each": {name: b"".join(found[:-40]) for name, found in lines.items()},
        "3,000 whole files are new": {"README": b""},
    }
    server = HTTPServer(("127.0.0.1", 0), Comments)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for number, (name, before) in enumerate(bases.items()):
        root = folder / f"pull-{number}"
        base = repository(root, before)
        pull = {"number": 1, "base": {"sha": base, "ref": "main"}, "head": {"sha": commit(root, "pull", files, base)}}
        (root / "event").write_text(json.dumps({"pull_request": pull}))
        url = f"http://127.0.0.1:{server.server_port}"
        env = {"GITHUB_API_URL": url, "GITHUB_SERVER_URL": url, "GITHUB_REPOSITORY": "o/r", "GITHUB_TOKEN": ""}
        env |= {"GITHUB_WORKSPACE": str(root), "GITHUB_EVENT_PATH": "event", "GITHUB_STEP_SUMMARY": "summary"}
        added = sum(data.count(b"\n") - before.get(path, b"").count(b"\n") for path, data in files.items())
        print(f"{name} ({added:,} lines)")
        seconds, megabytes, line = measure(
            ([BIN / "inktrace-action"], root), os.environ | env | {"INPUT_COMMENT": "always"}
        )
        print(f"  {seconds:.1f} s, {megabytes:.0f} MB, summary {(root / 'summary').stat().st_size:,} bytes; {line}")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as scratch:
        for benchmark in (hook, action):
            if benchmark.__name__ in (sys.argv[1:] or ("hook", "action")):
                benchmark(Path(scratch))
