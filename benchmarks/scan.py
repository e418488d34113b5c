"""Times `inktrace scan`, `paper` and `history` beside their baselines, and prints a Markdown table.

python benchmarks/scan.py CODE_FOLDER [--papers FOLDER] [--repository FOLDER]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from inktrace.files import find_files, find_papers
from inktrace.git.repository import open_repository
from inktrace.history import past_changes
from inktrace.languages import LANGUAGES
from inktrace.readers.formats import format_of
from inktrace.readers.functions import parse
from inktrace.settings import load_settings

INKTRACE = str(Path(sys.executable).with_name("inktrace"))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float = 0
    """The peak resident memory of all its processes together."""


def timed(command: Sequence[str], cache: str, watch_memory: bool = False) -> Run:
    environment = os.environ | {"INKTRACE_CACHE_DIR": cache}
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    while watch_memory and process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        time.sleep(0.1)
    process.communicate()
    if process.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(time.perf_counter() - started, peak / 1e6)


def median(command: Sequence[str], cache: str, runs: int) -> Run:
    return Run(statistics.median(timed(command, cache).seconds for _ in range(runs)))


def bare_parse(folder: str) -> tuple[Run, int, int]:
    """tree-sitter alone, on one thread, with the files already in memory."""
    sources = [
        (target.read().data, LANGUAGES[form])
        for target in find_files([folder], load_settings()).targets
        if (form := format_of(target.path)) and form in LANGUAGES
    ]
    started = time.perf_counter()
    for source, language in sources:
        parse(source, language)
    return Run(time.perf_counter() - started), len(sources), sum(source.count(b"\n") for source, _ in sources)


def row(name: str, run: Run, remark: str = "") -> None:
    print(
        f"| {name} | {run.seconds:.3g} s | {f'{run.megabytes:.0f} MB' * bool(run.megabytes)} | {remark} |", flush=True
    )


def first_and_again(name: str, words: Sequence[str], baseline: Run | None = None) -> None:
    with tempfile.TemporaryDirectory() as cache:
        first = timed([INKTRACE, *words], cache, watch_memory=True)
        row(name, first, f"{first.seconds / baseline.seconds:.1f} times the bare parse" if baseline else "")
        again = median([INKTRACE, *words], cache, 3)
        row("the same, cached", again, f"{first.seconds / again.seconds:.1f} times faster")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code", help="a folder with about a million lines of code")
    parser.add_argument("--papers", help="a folder of papers")
    parser.add_argument("--repository", help="a clone whose history to replay")
    arguments = parser.parse_args()

    print("| Command | Time | Memory | |\n|---|---|---|---|")
    numpy, usage = median([sys.executable, "-c", "import numpy"], "", 9), median([INKTRACE, "--help"], "", 9)
    row('`python -c "import numpy"`', numpy)
    row("`inktrace --help`", usage, f"{usage.seconds / numpy.seconds:.2f} times that")
    example = str(Path(__file__).parent.parent / "examples" / "inventory.py")
    row("`scan` of one small file", median([INKTRACE, "scan", example, "--no-cache"], "", 5))
    bare, files, lines = bare_parse(arguments.code)
    row(f"bare parse of {lines:,} lines in {files:,} files", bare)
    first_and_again("`scan --detector code` of them", ["scan", arguments.code, "--detector", "code"], bare)
    if arguments.papers:
        papers = len(find_papers([arguments.papers], load_settings()).targets)
        first_and_again(f"`paper` on {papers:,} papers", ["paper", arguments.papers])
    if arguments.repository:
        changes = len(past_changes(open_repository(Path(arguments.repository)), "HEAD")[0])
        first_and_again(f"`history` of {changes:,} changes", ["history", arguments.repository])


if __name__ == "__main__":
    main()
