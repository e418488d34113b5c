"""inktrace shows where code and prose read as AI-written, at a measured false-positive rate."""

from typing import TYPE_CHECKING

from inktrace.errors import InktraceError

if TYPE_CHECKING:
    from inktrace.engine import Engine

__all__ = ["Engine", "InktraceError"]


def __getattr__(name: str) -> object:
    # The engine imports numpy, which `inktrace --help` and a hook with nothing to score should not wait for.
    if name == "Engine":
        from inktrace.engine import Engine

        return Engine
    raise AttributeError(f"module 'inktrace' has no attribute {name!r}")
