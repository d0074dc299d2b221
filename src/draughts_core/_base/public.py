"""Helpers that give public types a stable, readable face."""

import importlib
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)

#: What comes between a class's own docstring and its list of attributes.
ATTRIBUTES = "Attributes:"


class _Docstring:
    """A class's docstring, and then the ``#:`` comment of each of its attributes.

    Sphinx finds those comments in the source, but ``help()`` does not. They are read only when
    somebody asks, so they are written once and cost an import nothing.
    """

    def __init__(self, cls: type) -> None:
        self._text, self._home, self._name = cls.__doc__, cls.__module__, cls.__name__

    def __get__(self, _instance: object, _owner: type | None = None) -> str | None:
        import inspect

        try:
            source = inspect.getsource(sys.modules[self._home])
        except (KeyError, OSError, TypeError):  # a frozen program has no source
            return self._text
        body = re.search(rf"^class {self._name}\b.*\n(?:(?: .*)?\n)*", source, re.MULTILINE)
        found = re.findall(r"((?:\n    #: .*)+)\n    ([A-Za-z]\w*)", body[0] if body else "")
        if not found or not self._text:
            return self._text
        lines = [inspect.cleandoc(self._text), "", ATTRIBUTES]
        for comment, name in found:
            words = re.sub(r":\w+:(?=`)", "", comment.removeprefix("\n    #: "))
            lines.append(f"    {name}: " + words.replace("#: ", "    "))
        return "\n".join(lines)


def exported_from(module: str) -> Callable[[_Class], _Class]:
    """Name a class by its public home, so that pickles outlive the private layout.

    Its ``help()`` also gains its attributes.
    """

    def rename(cls: _Class) -> _Class:
        if type(cls) is type:  # help() takes only plain text from an enum, and lists its members
            cls.__doc__ = _Docstring(cls)  # type: ignore[assignment]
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
