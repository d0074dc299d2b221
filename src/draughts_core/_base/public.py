"""Helpers that give public types a stable, readable face."""

import enum
from collections.abc import Callable
from typing import NoReturn, TypeVar

from draughts_core._base.wording import quoted

_Class = TypeVar("_Class", bound=type)


def exported_from(module: str) -> Callable[[_Class], _Class]:
    """Name a class by its public home, so that pickles outlive the private layout."""

    def rename(cls: _Class) -> _Class:
        cls.__module__ = module
        return cls

    return rename


exported = exported_from("draughts_core")


class ValueEnum(str, enum.Enum):  # noqa: UP042  # StrEnum would change what str() gives
    """An enum that JSON takes as its value, and whose repr names the member."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise ValueError(f"{quoted(value)} is not a valid {cls.__name__}")  # Python's has no limit
