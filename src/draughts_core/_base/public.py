"""Helpers that give public types a stable, readable face."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)


def exported_from(module: str) -> Callable[[_Class], _Class]:
    """Name a class by its public home, so that pickles outlive the private layout."""

    def rename(cls: _Class) -> _Class:
        cls.__module__ = module
        return cls

    return rename


exported = exported_from("draughts_core")


def load_on_demand(
    namespace: dict[str, Any], names_by_module: Mapping[str, Sequence[str]]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return a package's ``__getattr__`` and ``__dir__``, which import some names at first use."""
    package = namespace["__name__"]
    homes = {name: module for module, names in names_by_module.items() for name in names}

    def get(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home = importlib.import_module(f"{package}.{homes[name]}")
        return namespace.setdefault(name, getattr(home, name))

    return get, lambda: sorted({*namespace, *homes})
