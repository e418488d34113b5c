"""Imports the protocol's types without building them all, which would be over half of the server's start.

lsprotocol has attrs generate code for some 550 classes at import. Here each is built when it is first used.
"""

import importlib
from typing import Any

import attrs

_define = attrs.define


def import_protocol_types() -> None:
    """Call before anything imports pygls or lsprotocol."""
    attrs.define = _define_later  # type: ignore[assignment]
    try:
        importlib.import_module("lsprotocol.types")
    finally:
        attrs.define = _define
    hooks: Any = importlib.import_module("lsprotocol._hooks")
    hooks._resolved_forward_references = True  # or making a converter would visit, and so build, every class


def _define_later(cls: Any) -> Any:
    cls.__init__, cls.__attrs_attrs__ = _Unbuilt("__init__"), _Unbuilt("__attrs_attrs__")
    return cls


class _Unbuilt:
    """Holds the place of an attribute that attrs adds. Reading it builds the class."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, cls: Any) -> Any:
        from lsprotocol.types import ALL_TYPES_MAP

        del cls.__init__, cls.__attrs_attrs__
        _define(cls, slots=False)  # with slots it would be a new class
        attrs.resolve_types(cls, ALL_TYPES_MAP, {})
        return getattr(cls if instance is None else instance, self._name)
