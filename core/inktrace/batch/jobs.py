"""Runs any number of jobs in bounded memory, and gives their results in order."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from inktrace.batch.pools import LOST, ClusterPool, LocalPool, Pool, Work
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.models.loading import is_builtin
from inktrace.settings import DETECTORS, Settings

T = TypeVar("T")

CRASHED = "reading it stopped the worker process"

_ALONE_SECONDS = 0.25
"""Work done in this process first, to see whether the rest is worth starting others for."""
_SECONDS_A_WORKER = 0.6
_BATCH_BYTES = 1 << 18
_BATCH_JOBS = 100
_BATCHES_AHEAD = 6
"""For each worker, so that one slow file does not leave the others idle."""


@dataclass(frozen=True)
class Plan:
    """How a run uses the machine."""

    workers: int | None = None
    """Processes. By default, as many of the cores as the work can use."""
    scheduler: str | None = None
    cache: bool = True


@dataclass(frozen=True)
class Job(Generic[T]):
    item: Any
    size: int
    """Its bytes, as a guess at its cost."""
    finish: Callable[[bytes | None], T]
    """Runs in this process, on what the work returned: None if the item killed its worker."""


def fault(error: Exception) -> str:
    """The reason to report for an item that met a bug."""
    return f"inktrace failed on it ({ascii(f'{type(error).__name__}: {error}')[1:-1][:200]})"


def is_heavy(settings: Settings) -> bool:
    """A published model uses every core by itself, and a copy in each process might not fit in memory."""
    return not all(is_builtin(name, settings) for name in ([settings.only] if settings.only else DETECTORS))


def run_jobs(engine: Engine, work: Work, jobs: Iterable[Job[T] | T], total: int, plan: Plan) -> Generator[T]:
    """`jobs` may hold results that are already known. `work` must be a module's function, or a partial of one."""
    remaining = iter(jobs)
    pool: Pool | None
    if plan.scheduler:
        pool = ClusterPool(engine.settings, plan.scheduler)
    elif plan.workers and plan.workers > 1:
        pool = LocalPool(engine.settings, plan.workers)
    else:
        pool = yield from _alone(engine, work, remaining, total, plan.workers is None and not is_heavy(engine.settings))
    if pool:
        with closing(pool):
            yield from _spread(pool, work, _batches(remaining, 1 if is_heavy(engine.settings) else _BATCH_BYTES))


def _alone(
    engine: Engine, work: Work, jobs: Iterator[Job[T] | T], total: int, may_spread: bool
) -> Generator[T, None, Pool | None]:
    spent, first = 0.0, 0
    for done, job in enumerate(jobs, 1):
        if not isinstance(job, Job):
            yield job
            continue
        first = first or done  # what a resumed run found in the cache says nothing of the rest
        started = time.perf_counter()
        result = job.finish(work(engine, job.item))
        # The first job also loads a model and a parser.
        spent += min(time.perf_counter() - started, float("inf") if spent else _ALONE_SECONDS / 10)
        yield result
        wanted = int(spent / (done - first + 1) * (total - done) / _SECONDS_A_WORKER)
        if may_spread and spent > _ALONE_SECONDS and wanted > 1:
            import loky

            if may_spread := loky.cpu_count() > 1:
                return LocalPool(engine.settings, min(wanted, loky.cpu_count(), total - done))
    return None


def _batches(jobs: Iterator[Job[T] | T], most_bytes: int) -> Iterator[list[Job[T] | T]]:
    batch: list[Job[T] | T] = []
    size = 0
    for job in jobs:
        batch.append(job)
        size += job.size if isinstance(job, Job) else 0
        if size >= most_bytes or len(batch) >= _BATCH_JOBS:
            yield batch
            batch, size = [], 0
    yield batch


def _spread(pool: Pool, work: Work, batches: Iterator[list[Job[T] | T]]) -> Iterator[T]:
    waiting: deque[tuple[list[Job[T] | T], Future[list[bytes]] | None]] = deque()

    def collect() -> list[T]:
        batch, future = waiting.popleft()
        results: Iterator[bytes | None]
        try:
            results = iter(_result(future) if future else ())
        except pool.crash:
            # With nothing else running, a second crash names the item at fault.
            wait([other for _, other in waiting if other])
            results = (_singly(pool, work, job.item) for job in batch if isinstance(job, Job))
        return [job.finish(next(results)) if isinstance(job, Job) else job for job in batch]

    for batch in batches:
        items = [job.item for job in batch if isinstance(job, Job)]
        waiting.append((batch, pool.submit(work, items) if items else None))
        while waiting and (not waiting[0][1] or waiting[0][1].done() or len(waiting) > _BATCHES_AHEAD * pool.size()):
            yield from collect()
    while waiting:
        yield from collect()


def _singly(pool: Pool, work: Work, item: Any) -> bytes | None:
    try:
        return _result(pool.submit(work, [item]))[0]
    except pool.crash:
        return None


def _result(future: Future[list[bytes]]) -> list[bytes]:
    try:
        return future.result()
    except CancelledError:
        raise InktraceError(LOST) from None
