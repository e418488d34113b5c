"""The process that scores. A model that is slow, runs out of memory or crashes there leaves the server answering."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, cast


class WorkerStoppedError(Exception):
    """The process ended before it answered. The next question starts another."""


class Worker:
    def __init__(self) -> None:
        self._process = _start()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.interrupt()

    def ask(self, question: object) -> object:
        """Blocks until the answer comes. One question at a time."""
        if self._process.poll() is not None:
            with suppress(OSError), self._process:  # closes its pipes
                pass
            self._process = _start()
        process = self._process
        questions, answers = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            questions.write(pickle.dumps(question))
            questions.flush()
            return pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.interrupt()
            raise WorkerStoppedError(f"the scoring process stopped with status {process.returncode}") from None

    def interrupt(self) -> None:
        self._process.kill()
        self._process.wait()


def _start() -> "subprocess.Popen[bytes]":
    # -P: the current folder is the user's project, and nothing may be imported from it.
    command = [sys.executable, "-P", "-m", "inktrace_lsp.scoring"]
    # numpy's pool of threads takes longer to start than a file takes to score.
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
