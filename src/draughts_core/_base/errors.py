"""The root of every error that bad input raises, and checks on arguments and stored data."""

import contextlib
import enum
import operator
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Self, TypeVar

from draughts_core._base.public import exported
from draughts_core._base.wording import listed, quoted


@exported
class DraughtsError(ValueError):
    """The base of every error about bad input."""


class ValueEnum(str, enum.Enum):  # noqa: UP042  # StrEnum would change what str() gives
    """An enum that JSON takes as its value, and whose repr names the member."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    @classmethod
    def _missing_(cls, value: object) -> Self:
        """Read back what ``str()`` gives, in any letter case."""
        for member in cls if isinstance(value, str) else ():
            if str(value).lower() in (member.value, str(member).lower()):
                return member
        choices = listed(member.value for member in cls)
        raise DraughtsError(f"{quoted(value)} is not a valid {cls.__name__}; there are {choices}")


_T = TypeVar("_T")
_Choice = TypeVar("_Choice", bound="ValueEnum")
_LONGEST_TIME = 1_000_000  # seconds


def unboxed(value: Any) -> Any:
    """Turn a NumPy number or boolean into Python's own, and leave all else as it is."""
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return value.item() if value.dtype.kind in "biuf" else value
    is_whole = hasattr(value, "__index__") and not hasattr(value, "__len__")
    return operator.index(value) if is_whole and not isinstance(value, bool) else value


def require_type(name: str, value: object, *kinds: type) -> None:
    """Raise TypeError unless the value is of one of the kinds. A bool is no int here."""
    if not isinstance(value, kinds) or (isinstance(value, bool) and bool not in kinds):
        names = ["None" if kind is type(None) else kind.__name__ for kind in kinds]
        found = type(value).__name__
        found = f"{type(value).__module__}.{found}" if found in names else found
        raise TypeError(f"{name} must be {' or '.join(names)}, not {found}")


def as_int(name: str, value: int, least: int, most: int) -> int:
    """Return a whole number that is within the bounds, or raise."""
    if type(value) is not int:
        require_type(name, value := unboxed(value), int)
    if not least <= value <= most:
        raise DraughtsError(f"{name} must be from {least} to {most}, not {quoted(value)}")
    return value


def as_bool(name: str, value: bool) -> bool:
    """Return True or False, or raise."""
    require_type(name, value := unboxed(value), bool)
    return bool(value)


def as_member(name: str, value: _Choice | str, kind: type[_Choice]) -> _Choice:
    """Return a member of an enum, given as itself or as its value."""
    if type(value) is kind:
        return value
    if not isinstance(value, str) or isinstance(value, ValueEnum):
        require_type(name, value, kind)
    return kind(value)


def as_seconds(name: str, value: float) -> float:
    """Return a length of time, which is more than nothing, or raise."""
    require_type(name, value := unboxed(value), float, int)
    if not 0 < value <= _LONGEST_TIME:
        raise DraughtsError(
            f"{name} must be above 0 and at most {_LONGEST_TIME:,}, not {quoted(value)}"
        )
    return float(value)


def require_version(what: str, found: object, known: int) -> None:
    """Refuse stored data in a format that this release does not know."""
    if type(found) is not int or found != known:
        raise DraughtsError(
            f"the {what} has format version {quoted(found)}, and this release of draughts_core "
            f"reads version {known}; a newer release may read it"
        )


def require_saved(what: str, data: Mapping[str, Any], version: int, keys: Collection[str]) -> None:
    """Refuse data that is not of a known version, with just these keys."""
    if type(data) is not dict:
        require_type("data", data, Mapping)
    elif tuple(data) == keys and data["version"] is version:  # as we write it
        return
    if "version" not in data:
        raise DraughtsError(f"the data is not a {what}: it has no 'version'")
    require_version(what, data["version"], version)
    for key in (*keys, *data):
        if key not in keys or key not in data:
            raise damaged(what, f"{quoted(key)} is {'unknown' if key in data else 'missing'}")


def damaged(what: str, cause: object) -> DraughtsError:
    """Build the error for stored data that cannot be what we wrote."""
    return DraughtsError(f"the {what} is damaged: {cause}")


def stored(name: str, value: object, kind: type[_T]) -> _T:
    """Return a part of stored data. There a wrong type is bad input, and no TypeError."""
    if type(value) is kind:
        return value
    if not isinstance(value := unboxed(value), kind) or (isinstance(value, bool) and kind is int):
        raise DraughtsError(f"{name} must be {kind.__name__}, not {type(value).__name__}")
    return value


@contextlib.contextmanager
def from_extra(feature: str) -> Iterator[None]:
    """Wrap the imports of packages that are not installed with the library."""
    try:
        yield
    except ModuleNotFoundError as cause:
        package = (cause.name or "draughts_core").partition(".")[0]
        if package == "draughts_core":
            raise
        raise ModuleNotFoundError(
            f"{feature} needs the package {package}: pip install {package}"
        ) from cause
