"""`inktrace-action`."""

import argparse
import io
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace_action.fetch import fetch
from inktrace_action.github import GitHub
from inktrace_action.inputs import read_inputs
from inktrace_action.job import Job, Result, load, save
from inktrace_action.publish import publish
from inktrace_action.runner import Runner
from inktrace_action.scan import scan

_STEPS = ("fetch", "scan", "publish")


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 passed, 1 is the policy's objection, 2 is a failure that the policy cannot pass over."""
    parser = argparse.ArgumentParser(prog="inktrace-action", description="Reports on a pull request, in a workflow.")
    parser.add_argument("step", nargs="?", choices=_STEPS, help="run one step alone (default: all three)")
    parser.add_argument("folder", nargs="?", type=Path, help="where that step's files are kept for the next")
    arguments = parser.parse_args(argv)
    if arguments.step and not arguments.folder:
        parser.error("one step alone needs a folder")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if arguments.step:
            return run([arguments.step], arguments.folder.resolve(), os.environ)
        with tempfile.TemporaryDirectory(prefix="inktrace-", ignore_cleanup_errors=True) as folder:
            return run(_STEPS, Path(folder), os.environ)
    except Exception as error:  # a traceback could show the token
        cause = str(error) if isinstance(error, InktraceError) else f"{type(error).__name__}: {error}"
        Runner(os.environ).command("error", cause, title="inktrace")
        return 2


def run(steps: Sequence[str], folder: Path, env: Mapping[str, str]) -> int:
    inputs, runner = read_inputs(env), Runner(env)
    if not inputs.token.isprintable() or not inputs.token.isascii():
        raise InktraceError("input token: it holds a line break or another character that no token has")
    github = GitHub((env.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/"), inputs.token)
    if "fetch" in steps:
        folder.mkdir(parents=True, exist_ok=True)
        save(folder, fetch(folder, inputs, runner, github))
    if "scan" in steps:
        scan(folder, env)
    return publish(load(folder, Job), load(folder, Result), inputs, runner, github) if "publish" in steps else 0
