"""Finds the model that the settings name."""

from inktrace.errors import InktraceError
from inktrace.models.builtin import WEIGHTS, BuiltinModel
from inktrace.models.model import Model
from inktrace.settings import Settings


def load_model(detector: str, settings: Settings) -> Model:
    choice = settings.models.get(detector, "builtin")
    if choice != "builtin":
        raise InktraceError(f"models.{detector}: unknown model {choice!r}")
    return BuiltinModel.load(detector, WEIGHTS)
