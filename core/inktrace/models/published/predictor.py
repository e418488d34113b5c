"""Runs a checkpoint's own `predict` in a process of its own.

There its prints cannot reach the editor's protocol or a JSON report, and the names that it loads resolve in its own
folder, never in the repository that is being scanned.
"""

import json
import os
import subprocess
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

from inktrace.errors import InktraceError

TRIAL = "def add(a, b):\n    return a + b\n"


class Predictor:
    def __init__(self, name: str, folder: Path, offline: bool) -> None:
        self._name = name
        self._process = subprocess.Popen(
            # -B: a __pycache__ folder would change the hash that the user allowed.
            [sys.executable, "-B", "-P", str(Path(__file__).with_name("predictor_process.py"))],
            cwd=folder,
            env=os.environ | ({"HF_HUB_OFFLINE": "1"} if offline else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if not offline and sys.stderr.isatty() else subprocess.DEVNULL,  # download progress
        )
        weakref.finalize(self, _stop, self._process)

    @classmethod
    def start(cls, name: str, folder: Path, downloads: bool) -> "Predictor":
        """Offline first: the program fetches its own backbones, and should not follow their later changes."""
        try:
            return cls(name, folder, offline=True)._tried()
        except InktraceError as error:
            if not downloads:
                raise InktraceError(f"{error} (if it needs more files, run `inktrace models --download`)") from None
        return cls(name, folder, offline=False)._tried()

    def _tried(self) -> "Predictor":
        self.probability(TRIAL)
        return self

    def probability(self, code: str) -> float:
        assert self._process.stdin and self._process.stdout
        try:
            with suppress(OSError):  # a process that has ended shows as an empty reply
                self._process.stdin.write(json.dumps(code).encode() + b"\n")
                self._process.stdin.flush()
            line = self._process.stdout.readline()
        except KeyboardInterrupt:  # the next text must not get this one's reply
            _stop(self._process)
            raise
        if not line:
            raise InktraceError(f"{self._name} stopped with status {self._process.wait()}; is there too little memory?")
        reply = json.loads(line)
        if "error" in reply:
            raise InktraceError(f"the model.py of {self._name} failed: {reply['error']}")
        probability = probability_in(reply["result"])
        if probability is None:
            raise InktraceError(
                f"{self._name}: predict() returned {json.dumps(reply['result'])[:100]}; inktrace needs a probability, "
                "or a dict whose ai_probability is a percentage"
            )
        return probability


def probability_in(result: Any) -> float | None:
    """A number from 0 to 1, or the dict that an older card shows. None for anything that could be misread."""
    is_dict = isinstance(result, dict)
    number = result.get("ai_probability") if is_dict else result
    if type(number) not in (int, float):
        return None
    probability = number / 100 if is_dict else float(number)
    # An AI label beside a tiny percentage shows that the number is not a percentage after all.
    contradicted = is_dict and str(result.get("prediction")).lower().startswith("ai") and number <= 1
    return probability if 0 <= probability <= 1 and not contradicted else None


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:
        process.kill()
