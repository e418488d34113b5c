"""A progress bar on standard error, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 0.5


def with_progress(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    """Shows nothing where standard error is not a terminal, or while the work is still short."""
    remaining = iter(items)
    started, done = time.monotonic(), 0
    for item in remaining:
        yield item
        done += 1
        if done < total and time.monotonic() - started > _QUIET_SECONDS and sys.stderr.isatty():
            break
    else:
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(remaining, total=total, completed=done, description=description)
