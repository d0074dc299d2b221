"""The options of a rule set: their values, and their forms as data and as text."""

import enum
import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from types import NoneType
from typing import Any

from draughts_core._base.errors import (
    DraughtsError,
    ValueEnum,
    as_bool,
    as_int,
    as_member,
    require_type,
    unboxed,
)
from draughts_core._base.public import exported
from draughts_core._base.wording import listed, quoted
from draughts_core._core.geometry import LONGEST_SIDE
from draughts_core._core.pieces import Color

_LARGEST_LIMIT = 1_000_000
_LONGEST_NAME = 60
_LONGEST_KING_RUN = 9  # a FEN gives it one digit


@exported
class Lines(ValueEnum):
    """The lines of the board that pieces go along."""

    #: The diagonals.
    DIAGONAL = "diagonal"
    #: The rows and the columns.
    ORTHOGONAL = "orthogonal"
    #: All of them.
    BOTH = "both"


@exported
class Priority(ValueEnum):
    """A reason why one capture must be played before another."""

    #: It takes more pieces.
    MOST_PIECES = "most-pieces"
    #: It takes more, where a king is worth just under two men.
    MOST_VALUE = "most-value"
    #: It is made by a king.
    BY_KING = "by-king"
    #: It takes more kings.
    MOST_KINGS = "most-kings"
    #: It takes a king sooner.
    KINGS_EARLIEST = "kings-earliest"


@exported
class Landing(ValueEnum):
    """Where a flying king may land after a jump."""

    #: On any free square behind its victim.
    ANYWHERE = "anywhere"
    #: Only right behind it, as in Thai draughts.
    BEHIND_VICTIM = "behind-victim"
    #: Only right behind it where that is its last victim and a king, as in Killer draughts.
    BEHIND_LAST_KING = "behind-last-king"


@exported
class Progress(ValueEnum):
    """What restarts the count toward the move limit."""

    #: A capture, or any move of a man.
    CAPTURE_OR_MAN_MOVE = "capture-or-man-move"
    #: A capture, or the crowning of a man.
    CAPTURE_OR_CROWNING = "capture-or-crowning"


def _as_limit(name: str, value: Any, *, least: int, most: int = _LARGEST_LIMIT) -> int | None:
    value = unboxed(value)
    require_type(name, value, int, NoneType)
    return value if value is None else as_int(name, value, least, most)


def _as_side(name: str, value: Any) -> int:
    size = as_int(name, value, 4, LONGEST_SIDE)
    if size % 2:
        raise DraughtsError(f"{name} must be even, so that both sides are alike, and not {size}")
    return size


def _as_name(name: str, value: Any) -> str:
    require_type(name, value, str)
    if not (0 < len(value) <= _LONGEST_NAME and value.isprintable() and value == value.strip()):
        raise DraughtsError(
            f"{name} must be 1 to {_LONGEST_NAME} printable characters with no blank at either "
            f"end, not {quoted(value)}"
        )
    return str(value)


def _as_tuple(name: str, values: Any, check: Callable[[str, Any], Any]) -> tuple[Any, ...]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a tuple or a list, not {type(values).__name__}")
    found: list[Any] = []
    for value in values:  # few values are valid, so a long list ends here soon
        item = check(f"each of {name}", value)
        if item in found:
            raise DraughtsError(f"{name} has {quoted(value)} twice")
        found.append(item)
    return tuple(found)


def _as_rows(name: str, values: Any) -> tuple[int, ...]:
    if type(unboxed(values)) is int:  # it is easily taken for how many rows there are
        raise TypeError(f"{name} must be a list of row numbers, such as (0, 1), and not a count")
    rows = _as_tuple(name, values, partial(as_int, least=0, most=LONGEST_SIDE))
    if not rows:
        raise DraughtsError(f"{name} must have a row, or there are no men")
    return tuple(sorted(rows))


def _as_priorities(name: str, values: Any) -> tuple[Priority, ...]:
    if isinstance(values, Set):
        raise TypeError(f"{name} must be a tuple or a list, since its order counts")
    return _as_tuple(name, values, partial(as_member, kind=Priority))


#: The options that leave a game what it is, with the check of each.
_HOUSE_RULES: dict[str, Callable[[str, Any], Any]] = {
    "forced_capture": as_bool,
    "first_player": partial(as_member, kind=Color),
    "move_limit": partial(_as_limit, least=1),
    "progress": partial(as_member, kind=Progress),
    "repetition_limit": partial(_as_limit, least=2),
    "merge_routes": as_bool,
    "giveaway": as_bool,
    "flying_kings": as_bool,
    "men_capture_backwards": as_bool,
}
#: Those that make a game of one's own.
DEFINING: dict[str, Callable[[str, Any], Any]] = {
    "name": _as_name,
    "width": _as_side,
    "height": _as_side,
    "start_rows": _as_rows,
    "mirrored": as_bool,
    "steps": partial(as_member, kind=Lines),
    "captures": partial(as_member, kind=Lines),
    "capture_priority": _as_priorities,
    "king_landing": partial(as_member, kind=Landing),
    "men_capture_kings": as_bool,
    "crowns_in_passing": as_bool,
    "victims_leave_at_once": as_bool,
    "turns_back": as_bool,
    "first_king_wins": as_bool,
    "longest_king_run": partial(_as_limit, least=1, most=_LONGEST_KING_RUN),
}
OPTIONS = _HOUSE_RULES | DEFINING
#: Those that change which moves are legal or who wins, and not only the start, draws or counting.
CHANGING_PLAY = frozenset({"forced_capture", "giveaway", "flying_kings", "men_capture_backwards"})
CHANGING_PLAY |= DEFINING.keys() - {"name", "start_rows"}
_LISTS = ("start_rows", "capture_priority")


def options_to_data(options: Mapping[str, object]) -> dict[str, object]:
    """Return options as JSON-safe values."""
    return {name: _to_data(value) for name, value in options.items()}


def _to_data(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_to_data, value))
    return value.value if isinstance(value, enum.Enum) else value


def options_from_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Read what :func:`options_to_data` stored."""
    options = {}
    for name, value in data.items():
        if name not in OPTIONS:
            names = listed(OPTIONS, most=len(OPTIONS))
            raise DraughtsError(f"{quoted(name)} is not a house rule; there are {names}")
        try:
            options[name] = OPTIONS[name](name, value)
        except TypeError:
            raise DraughtsError(f"the house rule {name} cannot be {quoted(value)}") from None
    return options


# As text, options are spelled width=6,start_rows=0+1,move_limit=none. In a name, the signs that
# this text or a PDN tag gives a meaning are escaped as in a URL.
_LITERALS = {"true": True, "false": False, "none": None}
_ESCAPED = '%,"[]\\'


def options_to_text(options: Mapping[str, object]) -> str:
    """Spell options as the HouseRules tag and ``--rules`` do."""
    parts = []
    for name, value in options_to_data(options).items():
        if name == "name":
            text = "".join(f"%{ord(c):02X}" if c in _ESCAPED else c for c in str(value))
        elif isinstance(value, list):
            text = "+".join(map(str, value)) or "none"
        else:
            text = str(value).lower()
        parts.append(f"{name}={text}")
    return ",".join(parts)


def options_from_text(text: str) -> dict[str, Any]:
    """Read what :func:`options_to_text` wrote, or what somebody typed like it."""
    data: dict[str, object] = {}
    for option in filter(str.strip, text.split(",")):
        name, sign, value = (part.strip() for part in option.partition("="))
        name = name.lower().replace("-", "_")
        if not sign:
            raise DraughtsError(f"{quoted(option)} is not like width=6; join a list with +")
        if name in data:
            raise DraughtsError(f"{quoted(name)} is given twice")
        if name == "name":
            data[name] = re.sub("%([2-7][0-9A-F])", lambda code: chr(int(code[1], 16)), value)
        elif name in _LISTS:
            items = [] if value.lower() == "none" else re.findall(r"[^+\s]+", value)
            data[name] = list(map(_from_word, items))
        else:
            data[name] = _from_word(value)
    return options_from_data(data)


def _from_word(word: str) -> object:
    if re.fullmatch("[0-9]{1,9}", word):
        return int(word)
    return _LITERALS.get(word.lower(), word.lower())
