"""Decides when each open file is scored: after a pause in typing, newest first, and never for an old version."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import cast

from inktrace.findings import Span
from inktrace.settings import SETTINGS_FILE
from inktrace_lsp.editor import Editor
from inktrace_lsp.jobs import Analysis, Explain, Job, Part, failed, skipped
from inktrace_lsp.open_file import OpenFile
from inktrace_lsp.worker import Worker, WorkerStoppedError

LARGEST_TEXT = 2_000_000
"""Characters: about 50,000 lines, which take seconds to score."""
_SLOW_SECONDS = 0.7
"""A job that lasts longer shows progress, and requests stop waiting for it."""


class Scheduler:
    def __init__(self, worker: Worker, editor: Editor, trusted: bool, done: Callable[[OpenFile], None]) -> None:
        self._worker = worker
        self._editor = editor
        self._trusted = trusted
        self._done = done
        self._thread = ThreadPoolExecutor(1)
        self._waiting: dict[OpenFile, None] = {}
        self._wake = asyncio.Event()
        self._running: OpenFile | None = None
        self._slow = False

    def schedule(self, file: OpenFile, delay: float = 0) -> None:
        self.cancel(file)
        if delay:
            file.timer = asyncio.get_running_loop().call_later(delay, self._queue, file)
        else:
            self._queue(file)

    def cancel(self, file: OpenFile, interrupt: bool = False) -> None:
        """`interrupt` also ends a slow job for the file, at the cost of the models that the worker had loaded."""
        file.revision += 1
        file.current.clear()
        self._waiting.pop(file, None)
        if file.timer:
            file.timer.cancel()
        if interrupt and self._slow and self._running is file:
            self._worker.interrupt()

    async def is_current(self, file: OpenFile) -> bool:
        """Waits out the usual moment between an edit and its scores, so that lenses do not flicker, and no longer."""
        if not file.current.is_set() and not self._slow:
            with suppress(TimeoutError):
                await asyncio.wait_for(file.current.wait(), _SLOW_SECONDS)
        return file.current.is_set()

    async def explain(self, job: Job, number: int) -> tuple[Span, ...]:
        if not self._running:
            with suppress(TimeoutError, WorkerStoppedError):
                spans = await asyncio.wait_for(self._ask(Explain(job, number)), _SLOW_SECONDS)
                return cast(tuple[Span, ...], spans)
        return ()

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            while self._waiting:
                self._running, _ = self._waiting.popitem()
                try:
                    await self._score(self._running)
                except Exception:
                    logging.exception("cannot show the scores of %s", self._running.uri)
                self._running, self._slow = None, False

    def _queue(self, file: OpenFile) -> None:
        self._waiting[file] = None
        self._wake.set()

    def _ask(self, question: Job | Explain) -> "asyncio.Future[object]":
        return asyncio.wrap_future(self._thread.submit(self._worker.ask, question))

    async def _score(self, file: OpenFile) -> None:
        revision, job = file.revision, self._job(file)
        analysis = await self._analyse(job) if isinstance(job, Job) else job
        if revision == file.revision:
            file.halted = file.halted or (self._slow and analysis.verdict.reason in analysis.problems)
            file.accept(job if isinstance(job, Job) else None, analysis)
            self._done(file)

    def _job(self, file: OpenFile) -> Job | Analysis:
        """The work for a file, or its answer where there is no work."""
        parts = tuple(Part(buffer.uri, buffer.lines.text, buffer.language_id) for buffer in file.buffers.values())
        if file.place is None:
            return skipped("a view of a file, not the file itself")
        if not file.options.enable:
            return skipped("switched off")
        if sum(len(part.text) for part in parts) > LARGEST_TEXT:
            return skipped(f"over {LARGEST_TEXT:,} characters; use `inktrace scan`")
        if file.halted:
            return file.analysis
        if file.place.name == SETTINGS_FILE:
            from inktrace_lsp.settings_file import check

            return check(parts[0].text)
        since = file.options.changes_since
        return Job(file.place, parts, file.is_notebook, file.paper_due, since, self._trusted, file.epoch)

    async def _analyse(self, job: Job) -> Analysis:
        answer = self._ask(job)
        await asyncio.wait([answer], timeout=_SLOW_SECONDS)
        if not answer.done():
            self._slow = True
            with self._editor.progress(f"loading the model and scoring {job.place.name}"):
                await asyncio.wait([answer])
        try:
            return cast(Analysis, answer.result())
        except WorkerStoppedError as error:
            return failed(str(error))
