"""Putting a picture together, with its description in words."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from types import NoneType
from typing import Any

from draughts_core import (
    Board,
    Color,
    DraughtsError,
    Move,
    Piece,
    Rules,
    legal_moves,
    must_capture,
    next_squares,
    outcome,
)
from draughts_core._api.moves import pieces_along
from draughts_core._base.errors import as_bool, as_int, require_type
from draughts_core._base.wording import quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.move_text import as_path, read_text
from draughts_core.svg._colors import as_color, palette
from draughts_core.svg._shapes import SQUARE, View, element

_LARGEST_SIZE = 100_000
_FRAME = 12


class _Picture(str):
    """Text that a notebook shows as a picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


def render(
    board: Board,
    *,
    size: int = 400,
    bottom: Color | None = None,
    numbers: bool = False,
    last_move: Move | None = None,
    selected: Iterable[int] = (),
    mark_captures: bool = True,
    arrows: Iterable[Move | str | Iterable[int]] | Mapping[Any, str] = (),
    fill: Mapping[int, str] | None = None,
    colors: Mapping[str, str] | None = None,
) -> str:
    """Draw a board as one ``<svg>`` element, with a description in words for screen readers.

    The text shows itself in a notebook. The target of a click on a playing square has that
    square's number as ``data-square``.

    :param size: the width in pixels.
    :param bottom: the side shown at the bottom; None is the rule set's first player.
    :param numbers: whether to write each square's name on it, as the rule set writes it.
    :param last_move: the move that led here. Its path is drawn, and its captures crossed out.
    :param selected: the squares clicked so far, as for :func:`~draughts_core.next_squares`.
        They are framed, and a dot marks each square where the picked piece may land next.
        Part-way through a capture, the pieces are drawn as they stand then.
    :param mark_captures: whether to ring the pieces that must jump.
    :param arrows: moves, their texts or paths, legal or not; or a mapping of them to colours.
    :param fill: a colour for each of some squares, such as ``{15: "gold", 19: "#c008"}``.
    :param colors: new colours for any of ``frame``, ``light``, ``dark``, ``black``, ``white``,
        ``last_move``, ``selected``, ``must_jump`` and ``arrow``.
    """
    require_type("board", board, Board)
    size = as_int("size", size, 1, _LARGEST_SIZE)
    require_type("bottom", bottom, Color, NoneType)
    require_type("last_move", last_move, Move, NoneType)
    require_type("selected", selected, Iterable)
    require_type("fill", fill, Mapping, NoneType)

    rules, clicked = board.rules, as_path(board.rules, selected)
    view = View(rules, bottom or rules.first_player, palette(colors))
    landings = sorted(next_squares(board, clicked)) if clicked else []
    jumpers = _jumpers(board) if as_bool("mark_captures", mark_captures) else []
    pieces = board.pieces()
    if landings and len(clicked) > 1:
        pieces, jumpers = pieces_along(board, clicked), jumpers and [clicked[-1]]
    pointed = _arrows(rules, arrows, view.colors["arrow"])

    shapes = list(view.empty_board())
    for square, color in (fill or {}).items():
        shapes.append(view.tile(square, fill=as_color(f"fill[{square!r}]", color)))
    if last_move:
        shapes += view.trail(last_move)
    shapes += map(view.selection_frame, clicked)
    for square, piece in pieces.items():
        shapes += view.piece(square, piece)
    shapes += map(view.jump_ring, jumpers)
    shapes += map(view.landing_dot, landings)
    shapes += (view.arrow(path, color) for path, color in pointed)
    if as_bool("numbers", numbers):
        shapes.append(view.square_names())

    marks = {
        "Last move": str(last_move or ""),
        "Must jump": _names(rules, jumpers),
        "Selected": _names(rules, clicked),
        "May land on": _names(rules, landings),
        "Arrows": ", ".join(" to ".join(map(rules.square_name, path)) for path, _ in pointed),
        "Coloured": _names(rules, fill or ()),
    }
    width, height = rules.width * SQUARE + 2 * _FRAME, rules.height * SQUARE + 2 * _FRAME
    frame = view.colors["frame"]
    picture = element(
        "svg",
        element("title", f"{compiled(rules).title.rstrip('!')}. {_status(board)}"),
        element("desc", _description(rules, pieces, view.bottom, marks)),
        element("rect", x=-_FRAME, y=-_FRAME, width=width, height=height, fill=frame),
        *shapes,
        view.click_targets(),
        xmlns="http://www.w3.org/2000/svg",
        role="img",
        width=size,
        height=size * height // width,
        viewBox=f"{-_FRAME} {-_FRAME} {width} {height}",
    )
    return _Picture(picture)


def _arrows(rules: Rules, arrows: Iterable[Any], usual: str) -> list[tuple[tuple[int, ...], str]]:
    if isinstance(arrows, str) or not isinstance(arrows, Iterable):
        raise TypeError(f"arrows must be a list of moves, not one {type(arrows).__name__}")
    found = []
    for arrow in arrows:
        require_type("an arrow", arrow, Move, str, Iterable)
        paths = (
            read_text(rules, arrow).paths
            if isinstance(arrow, str)
            else [getattr(arrow, "path", arrow)]
        )
        path = as_path(rules, paths[0])
        if len(paths) > 1 or len(path) < 2 or any(one == other for one, other in pairwise(path)):
            raise DraughtsError(f"the arrow {quoted(arrow)} must lead from one square to another")
        color = arrows[arrow] if isinstance(arrows, Mapping) else usual
        found.append((path, as_color("an arrow's colour", color)))
    return found


def _jumpers(board: Board) -> list[int]:
    return sorted({move.origin for move in legal_moves(board)}) if must_capture(board) else []


def _status(board: Board) -> str:
    return f"{outcome(board) or f'{board.turn} to move'}."


def _description(
    rules: Rules, pieces: Mapping[int, Piece], bottom: Color, marks: dict[str, str]
) -> str:
    """Say in words all that the picture shows."""
    facts = {
        f"{color} {kind}": _names(
            rules, [square for square in pieces if pieces[square] == Piece(color, king)]
        )
        for color in Color
        for kind, king in (("men", False), ("kings", True))
    }
    sentences = [f"{label}: {text}." for label, text in (facts | marks).items() if text]
    return " ".join([f"{bottom} is at the bottom.", *sentences])


def _names(rules: Rules, squares: Iterable[int]) -> str:
    return ", ".join(map(rules.square_name, squares))
