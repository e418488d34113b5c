"""The options that `train` and `evaluate` share."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from inktrace.errors import InktraceError
from inktrace.folders import cache_folder
from inktrace.training.manifest import MANIFEST, SITES, read_manifest

if TYPE_CHECKING:
    from inktrace.training.corpora import Workspace


def add_workspace_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="the public data sets: prose/, papers/ and code/")
    add(
        "--repos",
        type=Path,
        default=MANIFEST,
        metavar="TSV",
        help="the repositories to mine (default: the built-in list)",
    )
    add("--sites", type=Path, default=SITES, metavar="TSV", help="the sites that hold whole human papers (likewise)")
    add("--work", type=Path, metavar="DIR", help="for mined text and scores (default: the user's cache folder)")
    add(
        "--clones", type=Path, metavar="DIR", help="holds OWNER+NAME clones; missing ones are made (default: in --work)"
    )


def open_workspace(arguments: argparse.Namespace) -> "Workspace":
    if missing := [name for name in ("sklearn", "scipy", "joblib", "matplotlib") if not find_spec(name)]:
        raise InktraceError(f"this needs {', '.join(missing)}; install the `train` extra: pip install '.[train]'")
    if not arguments.data.is_dir():
        raise InktraceError(f"--data: {arguments.data} is not a folder")

    from inktrace.training.corpora import Workspace

    work = arguments.work or cache_folder() / "training"
    sources, sites = read_manifest(arguments.repos), read_manifest(arguments.sites)
    return Workspace(sources, sites, arguments.data, arguments.clones or work / "clones", work)


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
