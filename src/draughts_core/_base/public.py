"""Helpers that give public types a stable, readable face."""

from collections.abc import Callable
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)


def exported_from(module: str) -> Callable[[_Class], _Class]:
    """Name a class by its public home, so that pickles outlive the private layout."""

    def rename(cls: _Class) -> _Class:
        cls.__module__ = module
        return cls

    return rename


exported = exported_from("draughts_core")
