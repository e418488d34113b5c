"""The options that choose models, for every command that scores."""

import argparse
from dataclasses import replace
from pathlib import Path

from inktrace.errors import InktraceError
from inktrace.models.published.trust import exact
from inktrace.settings import DETECTORS, Settings


def _choice(text: str) -> tuple[str, str]:
    detector, _, choice = text.partition("=")
    if detector not in DETECTORS or not choice:
        raise argparse.ArgumentTypeError(f"must be DETECTOR=MODEL, with a detector among {', '.join(DETECTORS)}")
    # A folder on the command line starts from the current folder, not from the repository's root.
    is_folder = choice not in ("builtin", "published") and Path(choice).is_dir()
    return detector, str(Path(choice).resolve()) if is_folder else choice


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    add(
        "--model",
        type=_choice,
        action="append",
        default=[],
        metavar="DETECTOR=MODEL",
        help="builtin, published, a hub id or a folder",
    )
    add("--nn", type=Path, metavar="DIR", help="run the published econ model with the network in this folder")
    add("--trust", action="append", default=[], metavar="ID", help="let this revision or hash run code, for this run")


def with_model_flags(settings: Settings, arguments: argparse.Namespace) -> Settings:
    if arguments.nn and not arguments.nn.is_dir():
        raise InktraceError(f"--nn: {arguments.nn} is not a folder")
    return replace(
        settings,
        models={**settings.models, **dict(arguments.model)},
        nn=arguments.nn and arguments.nn.resolve(),
        trust=tuple(map(exact, arguments.trust)),
    )
