"""How many functions change outcome when their file is reformatted.

    python benchmarks/formatters.py FOLDER... [--files N]

Needs black, prettier, gofmt and clang-format on PATH. The styles differ from the usual ones on purpose: most real code
is formatted already, and a formatter that changes nothing shows nothing.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from inktrace import Engine
from inktrace.files import find_files
from inktrace.findings import Finding
from inktrace.languages import LANGUAGES
from inktrace.readers.formats import format_of
from inktrace.settings import Settings

Rewrite = Callable[[list[Path]], None]


def command(*words: str) -> Rewrite:
    def rewrite(paths: list[Path]) -> None:
        subprocess.run([*words, *paths], capture_output=True, check=False)

    return rewrite


def replacing(pattern: bytes, replacement: bytes) -> Rewrite:
    def rewrite(paths: list[Path]) -> None:
        for path in paths:
            path.write_bytes(re.sub(pattern, replacement, path.read_bytes()))

    return rewrite


WEB = ("javascript", "typescript", "tsx")
CASES: dict[str, tuple[tuple[str, ...], Rewrite]] = {
    "black": (("python",), command("black", "--quiet", "--fast", "--line-length=60")),
    "prettier": (WEB, command("prettier", "--write", "--no-config", "--print-width=60", "--no-semi")),
    "gofmt": (("go",), command("gofmt", "-w")),
    "clang-format": (("c", "cpp", "java"), command("clang-format", "-i", "--style=Google")),
    "CRLF": (tuple(LANGUAGES), replacing(rb"\r?\n", b"\r\n")),
    "tabs": (tuple(LANGUAGES), replacing(rb"    ", b"\t")),
}


def by_name(engine: Engine, paths: list[Path]) -> dict[tuple[str, str, int], Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    found = {}
    for file, finding in engine.scan(paths).findings():
        seen[key := (file.path, re.sub(r"\W", "", finding.name))] += 1
        found[*key, seen[key]] = finding
    return found


def measure(engine: Engine, name: str, originals: list[Path], folder: Path) -> str:
    copies = [folder / f"{number}{path.suffix}" for number, path in enumerate(originals)]
    for original, copy in zip(originals, copies, strict=True):
        copy.write_bytes(original.read_bytes())
    if name == "gofmt":  # all Go is formatted, so it is squeezed first
        replacing(rb"(?m)^\t+|(?<=[\w,]) (?=[{=:])", b"")(copies)
    before, content = by_name(engine, copies), [copy.read_bytes() for copy in copies]
    CASES[name][1](copies)
    after = by_name(engine, copies)
    rewritten = sum(copy.read_bytes() != old for copy, old in zip(copies, content, strict=True))
    pairs = [(old, after.get(key)) for key, old in before.items() if old.score is not None]
    moved = sum(new is None or new.score != old.score for old, new in pairs)
    changed = sum(new is None or new.outcome != old.outcome for old, new in pairs)
    flagged = sum(old.flagged for old, _ in pairs)
    return f"| {name} | {rewritten} | {len(pairs):,} | {flagged} | {moved} | {changed} ({changed / len(pairs):.2%}) |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--files", type=int, default=300)
    arguments = parser.parse_args()
    engine = Engine(Settings())
    paths = [Path(target.path) for target in find_files(arguments.folders, engine.settings).targets]
    random.Random(0).shuffle(paths)
    print("| Change | Files rewritten | Functions | Flagged before | Score moved | Outcome changed |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, (languages, _) in CASES.items():
        chosen = [path for path in paths if format_of(path.name) in languages][: arguments.files]
        with tempfile.TemporaryDirectory() as folder:
            print(measure(engine, name, chosen, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
