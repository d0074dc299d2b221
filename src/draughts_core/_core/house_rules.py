"""The options that users may set on a rule set: their checks, and their stored form."""

import enum
from collections.abc import Mapping
from types import NoneType
from typing import Any

from draughts_core._base.checks import as_int, plain, require_type
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import listed, quoted
from draughts_core._core.draws import Progress
from draughts_core._core.pieces import Color

_LARGEST_LIMIT = 1_000_000
_LEAST = {"move_limit": 1, "repetition_limit": 2}

#: The type of each option. A limit may also be None.
OPTIONS: dict[str, type] = {
    "forced_capture": bool,
    "first_player": Color,
    "move_limit": int,
    "progress": Progress,
    "repetition_limit": int,
    "merge_routes": bool,
    "giveaway": bool,
    "flying_kings": bool,
    "men_capture_backwards": bool,
}
#: Those that change which moves are legal or who wins, and not only the draws or the counting.
CHANGING_PLAY = frozenset({"forced_capture", "giveaway", "flying_kings", "men_capture_backwards"})


def as_option(name: str, value: Any) -> Any:
    """Return a value that an option can have, or raise."""
    value = plain(value)
    if name not in _LEAST:
        require_type(name, value, OPTIONS[name])
    elif value is not None:
        require_type(name, value, int, NoneType)
        as_int(name, value, _LEAST[name], _LARGEST_LIMIT)
    return value


def options_to_data(options: Mapping[str, object]) -> dict[str, object]:
    """Return options as JSON-safe values."""
    return {
        name: value.value if isinstance(value, enum.Enum) else value
        for name, value in options.items()
    }


def options_from_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Read what :func:`options_to_data` stored."""
    options = {}
    for name, value in data.items():
        if name not in OPTIONS:
            raise DraughtsError(f"{quoted(name)} is no house rule; there are {listed(OPTIONS)}")
        kind = OPTIONS[name]
        try:
            options[name] = as_option(name, kind(value) if issubclass(kind, enum.Enum) else value)
        except DraughtsError:
            raise
        except (TypeError, ValueError):
            raise DraughtsError(f"the house rule {name} cannot be {quoted(value)}") from None
    return options
