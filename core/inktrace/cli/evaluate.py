"""`inktrace evaluate`."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from inktrace.cli.workspace import add_workspace_arguments, open_workspace, say
from inktrace.models.builtin import WEIGHTS

if TYPE_CHECKING:
    from inktrace.training.evaluation.measures import Cell, Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    add = parser.add_argument
    add("--weights", type=Path, default=WEIGHTS, metavar="DIR", help="what `train --out` wrote (default: the built-in)")
    add("--format", choices=("text", "markdown", "json"), default="text")
    add("--plot", type=Path, metavar="FILE", help="save the code detector's curves as an image")


def run(arguments: argparse.Namespace) -> int:
    workspace = open_workspace(arguments)

    from inktrace.training.evaluation.code import code_tables
    from inktrace.training.evaluation.plot import save_plot
    from inktrace.training.evaluation.prose import prose_tables
    from inktrace.training.evaluation.splits import load_splits

    folds, main = load_splits(workspace, arguments.weights, say)
    tables = [table for table in (*code_tables(folds, main, workspace), *prose_tables(main)) if table.rows]
    if arguments.format == "json":
        print(json.dumps([asdict(table) for table in tables]))
    elif arguments.format == "markdown":
        print("\n".join(map(_markdown, tables)))
    else:
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown("\n".join(map(_markdown, tables))))
    if arguments.plot:
        save_plot(folds, arguments.plot)
    return 0


def _markdown(table: "Table") -> str:
    rows = [table.columns, ("---",) * len(table.columns), *table.rows]
    return f"### {table.title}\n\n" + "".join(f"| {' | '.join(map(_shown, row))} |\n" for row in rows)


def _shown(cell: "Cell") -> str:
    return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else str(cell)
