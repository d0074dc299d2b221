"""Checks on the arguments of public calls, and on stored data."""

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted


def require_type(name: str, value: object, *kinds: type) -> None:
    """Raise TypeError unless the value is of one of the kinds. A bool is no int here."""
    if not isinstance(value, kinds) or (isinstance(value, bool) and bool not in kinds):
        wanted = " or ".join("None" if kind is type(None) else kind.__name__ for kind in kinds)
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def require_int(name: str, value: int, least: int, most: int) -> None:
    """Raise unless the value is a whole number within the bounds."""
    require_type(name, value, int)
    if not least <= value <= most:
        raise DraughtsError(f"{name} must be from {least} to {most}, not {quoted(value)}")


def require_version(what: str, found: object, known: int) -> None:
    """Refuse stored data in a format that this release does not know."""
    if type(found) is not int or found != known:
        raise DraughtsError(
            f"the {what} has format version {quoted(found)}, and this release of draughts_core "
            f"reads version {known}; a newer release may read it"
        )
