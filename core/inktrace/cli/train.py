"""`inktrace train`."""

import argparse
from pathlib import Path

from inktrace.cli.options import positive
from inktrace.cli.workspace import add_workspace_arguments, open_workspace, say
from inktrace.errors import InktraceError
from inktrace.settings import DETECTORS
from inktrace.training.recipes import run as recipes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("detector", nargs="?", choices=DETECTORS, help="train this one alone (default: all four)")
    add("--recipe", choices=("builtin", "published"), default="builtin")
    add("--out", type=Path, required=True, metavar="DIR", help="for the weights; core/inktrace/weights ships them")
    add("--mine-only", action="store_true", help="stop once the repositories are mined")
    add_workspace_arguments(parser)
    _add_recipe_arguments(parser)


def _add_recipe_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("--recipe published", "Defaults follow the model's card.").add_argument
    add("--backbone", metavar="MODEL", help="the network to fine-tune: a hub id or a folder")
    add("--language-model", metavar="MODEL", help="code: the frozen model behind the token features")
    add("--embedder", metavar="MODEL", help="editlens: the model whose embeddings label each edit")
    add("--samples", type=positive, metavar="N", help="train on at most this many texts")
    add("--validation-samples", type=positive, metavar="N", help="validate on at most this many texts (econ: papers)")
    add("--tokens", type=positive, metavar="N", help="cut each text here, in training and in later use")
    add("--epochs", type=positive, metavar="N")
    add("--batch-size", type=positive, metavar="N")
    add("--learning-rate", type=float, metavar="R", help="for code, the head's; the encoder's keeps its ratio to it")
    add("--seed", type=int, metavar="N")
    add("--checkpoint-steps", type=positive, default=50, metavar="N", help="save progress this often (default: 50)")
    add("--trust", action="append", default=[], metavar="ID", help="allow a backbone's pickled weights for this run")


def run(arguments: argparse.Namespace) -> int:
    if arguments.recipe == "published":
        if not arguments.detector:
            raise InktraceError("--recipe published trains one detector; name it")
        return recipes.train(arguments.detector, arguments)
    workspace = open_workspace(arguments)

    from inktrace.training.pipeline import measure_rates, mine_all, train, untrained

    mine_all(workspace, say)
    if arguments.mine_only:
        return 0
    for detector in [arguments.detector] if arguments.detector else DETECTORS:
        train(detector, workspace, arguments.out, say)
    # A verdict pools the detectors, so its rates need them all.
    if missing := untrained(workspace, arguments.out):
        say(f"rates.json is written once {', '.join(missing)} have been trained too")
    else:
        measure_rates(workspace, arguments.out)
        say(f"wrote the weights and rates.json to {arguments.out}")
    return 0
