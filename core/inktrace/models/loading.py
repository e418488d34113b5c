"""Finds the model that the settings name."""

from inktrace.models.builtin import WEIGHTS, BuiltinModel
from inktrace.models.model import Model
from inktrace.settings import Settings

BUILTIN = "builtin"


def choice_for(detector: str, settings: Settings) -> str:
    """`builtin`, `published`, a hub id or a folder. Only the published econ model has a network to replace."""
    choice = settings.models.get(detector, BUILTIN)
    return str(settings.nn) if detector == "econ" and settings.nn and choice == BUILTIN else choice


def is_builtin(detector: str, settings: Settings) -> bool:
    return choice_for(detector, settings) == BUILTIN


def load_model(detector: str, settings: Settings) -> Model:
    if is_builtin(detector, settings):
        return BuiltinModel.load(detector, WEIGHTS)

    from inktrace.models.published.opening import open_model

    return open_model(detector, choice_for(detector, settings), settings)
