"""Turns what other libraries raise into one line for the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from inktrace.errors import InktraceError

_EXTRA = ("torch", "transformers", "huggingface_hub", "safetensors", "peft", "psutil", "sklearn", "joblib")
# torch reports a failed allocation on the CPU or on MPS as a plain RuntimeError.
_NO_MEMORY = re.compile(r"out of memory|can(?:'t|not) allocate memory|not enough memory", re.IGNORECASE)


class UnavailableError(InktraceError):
    """A model is not on this machine, and may not or cannot be fetched."""


def require_extra() -> None:
    if missing := next((module for module in _EXTRA if find_spec(module) is None), None):
        raise InktraceError(
            f"published models need the torch extra ({missing} is not installed); "
            'in a clone of inktrace, run: pip install ".[torch]"'
        )


def cause_of(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return "too little memory"
    # A checkpoint chooses some of these words, and must not move the cursor with them.
    return "".join(filter(str.isprintable, f"{type(error).__name__}: {first_line}"))


@contextmanager
def explained(problem: str) -> Iterator[None]:
    """A damaged checkpoint can raise nearly any type of exception from inside the libraries that read it."""
    try:
        yield
    except InktraceError:
        raise
    except Exception as error:
        raise InktraceError(f"{problem}: {cause_of(error)}") from error
