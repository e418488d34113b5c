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


def model_identity(detector: str, settings: Settings) -> str:
    """Names the weights that `load_model` would give, without reading a network into memory."""
    return BUILTIN if is_builtin(detector, settings) else load_model(detector, settings).name


def warm_up(model: Model) -> None:
    """A published model reads its weights when it first scores. This makes it do so now."""
    model.margins(["def add(a, b):\n    return a + b\n"], "python")
