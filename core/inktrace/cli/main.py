"""Parses the command line, and imports only the command that it names."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from inktrace.errors import InktraceError

_COMMANDS = {
    "scan": "score files, folders, standard input or a git change",
    "paper": "apply the k=2 rule to papers",
    "calibrate": "set thresholds from your own known-human work",
    "history": "show what each past change would have got",
    "models": "list the active models, and download published ones",
    "train": "mine repositories and train models",
    "evaluate": "measure the built-in models on held-out data",
}
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 flagged under `--fail`, 2 could not do the job."""
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if words[:1] != ["train"]:
        os.environ.setdefault(
            "OPENBLAS_NUM_THREADS", "1"
        )  # scoring multiplies no matrices, and the pool is slow to start
    try:
        arguments = _parser(words[0] if words else None).parse_args(words)
        return int(arguments.run(arguments))
    except InktraceError as error:
        print(f"inktrace: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as in `| head`; the run is unfinished, so `--fail` must not pass
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="inktrace", description="Shows where code and prose read as AI-written.")
    if chosen == "--version":
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=f"inktrace {version('inktrace')}")
    else:
        parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            module = importlib.import_module(f"inktrace.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
