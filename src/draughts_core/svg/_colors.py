"""The colours of a picture, and the check that keeps a user's colour a colour."""

import re
from collections.abc import Mapping

from draughts_core import DraughtsError
from draughts_core._base.errors import require_type
from draughts_core._base.wording import listed, quoted

_USUAL = {
    "frame": "#4a3222",
    "light": "#f1e2c3",
    "dark": "#a5754c",
    "black": "#1f1a17",
    "white": "#fdfaf3",
    "last_move": "#f5d554",
    "selected": "#1668c7",
    "must_jump": "#e0140f",
    "arrow": "#15781b",
}
_COLOR = (
    r"#(?:[0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})|[a-zA-Z]+|(?:rgb|hsl)a?\([0-9.,%/ ]+\)"
)


def as_color(name: str, color: str) -> str:
    """Return a CSS colour, which has nothing in it that would need escaping."""
    require_type(name, color, str)
    if not re.fullmatch(_COLOR, color):
        raise DraughtsError(f"{name} must be a colour such as 'red' or '#c00', not {quoted(color)}")
    return color


def palette(colors: Mapping[str, str] | None) -> dict[str, str]:
    """Return every part's colour."""
    require_type("colors", colors, Mapping, type(None))
    for part in colors or ():
        if part not in _USUAL:
            raise DraughtsError(
                f"{quoted(part)} is no part of the picture; there are {listed(_USUAL)}"
            )
    return _USUAL | {
        part: as_color(f"colors[{part!r}]", each) for part, each in (colors or {}).items()
    }
