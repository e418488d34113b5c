"""`inktrace train DETECTOR --recipe published`."""

import argparse
import importlib
import json
import shutil
from dataclasses import asdict, fields, replace
from typing import Any

from inktrace.errors import InktraceError
from inktrace.models.published.checkpoint import RECIPE_FILE, RECIPE_FORMAT, UNFINISHED_FILE, Checkpoint
from inktrace.models.published.failures import explained, require_extra
from inktrace.models.published.trust import exact
from inktrace.training.recipes.plan import PLANS, Plan, Run


def train(detector: str, arguments: argparse.Namespace) -> int:
    """Trains into `arguments.out`. The same command resumes a run that was interrupted."""
    require_extra()
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Plan) if field.name != "detector"}
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    plan = replace(PLANS[detector], **chosen)
    trust = tuple(map(exact, arguments.trust))
    run = Run(plan, arguments.data, arguments.out, arguments.checkpoint_steps, trust)
    with explained("training failed"):
        _claim_folder(run)

        import torch

        torch.manual_seed(plan.seed)
        results = importlib.import_module(f"inktrace.training.recipes.{detector}").train(run)
        record = {"format": RECIPE_FORMAT, **asdict(plan), "results": results}
        (run.out / RECIPE_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        shutil.rmtree(run.progress)
    print(json.dumps(results, indent=2))
    print(f"To use it, put this in .inktrace.yaml: models: {{{detector}: {json.dumps(str(run.out.resolve()))}}}")
    return 0


def _claim_folder(run: Run) -> None:
    """Never writes over other files, and never resumes from another run's state."""
    data = {path.relative_to(run.data).as_posix(): path.stat().st_size for path in run.data.glob("**/*.jsonl*")}
    if not data:
        raise InktraceError(f"no data sets in {run.data}")
    wanted = {"format": RECIPE_FORMAT, **asdict(run.plan), "data": data}
    out = Checkpoint(run.out)
    if not out.has(UNFINISHED_FILE):
        if out.files("*") or any(run.out.glob("*/*")):
            raise InktraceError(f"{run.out} is not empty; give --out a new folder")
    elif any(run.progress.glob("*.pt")):
        started = out.read_json(UNFINISHED_FILE)
        if other := [key for key in wanted if started.get(key) != wanted[key]]:
            raise InktraceError(
                f"{run.out} holds an unfinished run with other {', '.join(other)}; repeat it or use a new folder"
            )
        return
    run.progress.mkdir(parents=True, exist_ok=True)
    (run.out / UNFINISHED_FILE).write_text(json.dumps(wanted), encoding="utf-8")
