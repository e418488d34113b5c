"""Where work runs besides this process: on this machine's other cores, or on a Dask cluster."""

import importlib
import logging
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from typing import Any, Protocol

from inktrace.batch.cache import digest, program_digest
from inktrace.engine import Engine
from inktrace.errors import InktraceError
from inktrace.settings import Settings

Work = Callable[[Engine, Any], bytes]

LOST = "lost the Dask scheduler; run the same command again to go on from here"
_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 120
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")

# A worker keeps its models between batches. PyMuPDF is not thread-safe, so a Dask worker's threads take turns.
_engines: dict[bytes, Engine] = {}
_turn = threading.Lock()


class Pool(Protocol):
    crash: type[Exception]
    """What a future raises when its worker died."""

    def size(self) -> int: ...

    def submit(self, work: Work, items: Sequence[Any]) -> Future[list[bytes]]: ...

    def close(self) -> None: ...


class LocalPool:
    """loky's workers are fresh interpreters that do not import `__main__`, so a user's script needs no guard."""

    crash: type[Exception] = BrokenExecutor

    def __init__(self, settings: Settings, workers: int) -> None:
        from multiprocessing import Pipe

        self._settings, self._workers = settings, workers
        self._line = Pipe(duplex=False)
        self._executor = self._start()

    def size(self) -> int:
        return self._workers

    def submit(self, work: Work, items: Sequence[Any]) -> Future[list[bytes]]:
        try:
            return self._submit(work, items)
        except BrokenExecutor:
            self._executor = self._start()
            return self._submit(work, items)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def _submit(self, work: Work, items: Sequence[Any]) -> Future[list[bytes]]:
        future: Future[list[bytes]] = self._executor.submit(_run, work, self._settings, items)
        return future

    def _start(self) -> Any:
        import loky

        return loky.ProcessPoolExecutor(self._workers, initializer=_follow, initargs=self._line[:1], env=_ONE_THREAD)


def _follow(parent: Any) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does, even one that was killed."""

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


class ClusterPool:
    """Dask runs a dead worker's batches again elsewhere. Workers are sent each file, and need no shared disk."""

    def __init__(self, settings: Settings, address: str) -> None:
        try:
            distributed = importlib.import_module("distributed")
        except ImportError:
            raise InktraceError("--scheduler needs Dask: install inktrace with the `cluster` extra") from None
        for name in ("distributed", "distributed.client"):  # a failure gets one line from inktrace, not tracebacks
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.crash: type[Exception] = distributed.KilledWorker
        self._settings = settings
        try:
            self._client: Any = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InktraceError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            self.close()
            raise InktraceError(f"the Dask scheduler at {address} has no workers") from None
        self._executor: Executor = self._client.get_executor(pure=False)

    def size(self) -> int:
        """Workers may join and leave during a run."""
        return max(1, int(self._client.scheduler_info().get("n_workers", 1)))

    def submit(self, work: Work, items: Sequence[Any]) -> Future[list[bytes]]:
        if self._client.status != "running":
            raise InktraceError(LOST)
        return self._executor.submit(_run, work, self._settings, items, program_digest())

    def close(self) -> None:
        self._client.close()


def _run(work: Work, settings: Settings, items: Sequence[Any], program: bytes | None = None) -> list[bytes]:
    if program and program != program_digest():
        raise InktraceError("a Dask worker has another version of inktrace; install the same one everywhere")
    key = digest(repr(settings))
    with _turn:
        if key not in _engines:
            _engines.clear()
            _engines[key] = Engine(settings)
        return [work(_engines[key], item) for item in items]
