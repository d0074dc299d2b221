"""Pictures of a board, as SVG.

A picture has no ids, style sheets, scripts or links, so any number of them can share a page.
"""

from collections.abc import Iterable, Iterator
from types import NoneType

from attrs import frozen

from draughts_core import (
    Board,
    Color,
    Move,
    Piece,
    Rules,
    legal_moves,
    must_capture,
    next_squares,
    outcome,
)
from draughts_core._base.checks import require_int, require_type

__all__ = ["render"]

_LARGEST_SIZE = 100_000

# Lengths are in the picture's own units, which the viewBox scales to the size in pixels.
_SQUARE = 100
_FRAME = 12
_PIECE_RADIUS = 36
_CROWN = "m-19 15-5-26 14 11 10-19 10 19 14-11-5 26z"  # from the centre of a piece

_FRAME_COLOR = "#4a3222"
_LIGHT_SQUARE = "#f1e2c3"
_DARK_SQUARE = "#a5754c"
_LAST_MOVE = "#f5d554"
_SELECTED = "#1668c7"
_MUST_JUMP = "#e0140f"
_INK = "#1f1a17"
_PAPER = "#fdfaf3"
_BODY_OF = {Color.BLACK: _INK, Color.WHITE: _PAPER}
_GROOVE_OF = {Color.BLACK: "#5f5751", Color.WHITE: "#c4b9a5"}
_CROWN_OF = {Color.BLACK: "#ffd23f", Color.WHITE: "#7a4a00"}


def render(
    board: Board,
    *,
    size: int = 400,
    bottom: Color | None = None,
    numbers: bool = False,
    last_move: Move | None = None,
    selected: Iterable[int] = (),
    mark_captures: bool = True,
) -> str:
    """Draw a board as one ``<svg>`` element, with a description in words for screen readers.

    :param size: the width in pixels.
    :param bottom: the side shown at the bottom; None is the rule set's first player.
    :param numbers: whether to write each square's name on it, as the rule set writes it.
    :param last_move: the move that led here. Its path is drawn, and its captures crossed out.
    :param selected: the squares clicked so far, as for :func:`~draughts_core.next_squares`.
        They are framed, and a dot marks each square where the picked piece may land next.
    :param mark_captures: whether to ring the pieces that must jump.
    """
    require_type("board", board, Board)
    require_int("size", size, 1, _LARGEST_SIZE)
    require_type("bottom", bottom, Color, NoneType)
    require_type("numbers", numbers, bool)
    require_type("last_move", last_move, Move, NoneType)
    require_type("selected", selected, Iterable)
    require_type("mark_captures", mark_captures, bool)

    rules, clicked = board.rules, tuple(selected)
    view = _View(rules, bottom or rules.first_player)
    landings = sorted(next_squares(board, clicked)) if clicked else []
    jumpers = _jumpers(board) if mark_captures else []

    shapes = list(_empty_board(view))
    if last_move:
        shapes += _trail(view, last_move)
    shapes += (_selection_frame(view, square) for square in clicked)
    for square, piece in board.pieces().items():
        shapes += _piece(view, square, piece)
    shapes += (_jump_ring(view, square) for square in jumpers)
    shapes += (_landing_dot(view, square) for square in landings)
    if numbers:
        shapes.append(_square_names(view))

    marks = {
        "Last move": str(last_move or ""),
        "Must jump": _names(rules, jumpers),
        "Selected": _names(rules, clicked),
        "May land on": _names(rules, landings),
    }
    width, height = rules.width * _SQUARE + 2 * _FRAME, rules.height * _SQUARE + 2 * _FRAME
    return _element(
        "svg",
        _element("title", f"{rules._title.rstrip('!')}. {_status(board)}"),
        _element("desc", _description(board, view.bottom, marks)),
        _element("rect", x=-_FRAME, y=-_FRAME, width=width, height=height, fill=_FRAME_COLOR),
        *shapes,
        xmlns="http://www.w3.org/2000/svg",
        role="img",
        width=size,
        height=size * height // width,
        viewBox=f"{-_FRAME} {-_FRAME} {width} {height}",
    )


def _jumpers(board: Board) -> list[int]:
    return sorted({move.origin for move in legal_moves(board)}) if must_capture(board) else []


@frozen
class _View:
    """Where the squares lie, for the player at the bottom."""

    rules: Rules
    bottom: Color

    def corner(self, square: int) -> tuple[int, int]:
        """Return the x and y of a square's top left."""
        row, column = self.rules.locate(square)
        if self.bottom is Color.BLACK:
            row, column = self.rules.height - 1 - row, self.rules.width - 1 - column
        return column * _SQUARE, row * _SQUARE

    def centre(self, square: int) -> tuple[int, int]:
        """Return the x and y of a square's middle."""
        x, y = self.corner(square)
        return x + _SQUARE // 2, y + _SQUARE // 2


def _empty_board(view: _View) -> Iterator[str]:
    rules = view.rules
    width, height = rules.width * _SQUARE, rules.height * _SQUARE
    yield _element("rect", width=width, height=height, fill=_LIGHT_SQUARE)
    # Where every square is played on, lines keep them apart.
    grid = {} if rules._geometry.dark_only else {"stroke": _LIGHT_SQUARE, "stroke_width": 3}
    tiles = (_tile(view, square) for square in rules.squares)
    yield _element("g", *tiles, fill=_DARK_SQUARE, **grid)


def _trail(view: _View, move: Move) -> Iterator[str]:
    for square in move.path:
        yield _tile(view, square, fill=_LAST_MOVE, fill_opacity=0.55)
    points = " ".join(f"{x},{y}" for x, y in map(view.centre, move.path))
    yield _element("polyline", points=points, **_pen(_LAST_MOVE, 14))
    for x, y in map(view.centre, move.captured):
        yield _element("path", d=f"M{x - 18} {y - 18}l36 36m0-36l-36 36", **_pen(_INK, 9))


def _piece(view: _View, square: int, piece: Piece) -> Iterator[str]:
    color = piece.color
    yield _disc(view, square, _PIECE_RADIUS, fill=_BODY_OF[color], stroke=_INK, stroke_width=3)
    if piece.king:
        x, y = view.centre(square)
        yield _element("path", d=f"M{x} {y}{_CROWN}", fill=_CROWN_OF[color])
    else:
        yield _disc(view, square, 23, **_pen(_GROOVE_OF[color], 3))


def _selection_frame(view: _View, square: int) -> str:
    return _tile(view, square, fill=_SELECTED, fill_opacity=0.6, stroke=_SELECTED, stroke_width=8)


def _jump_ring(view: _View, square: int) -> str:
    return _disc(view, square, _PIECE_RADIUS + 7, **_pen(_MUST_JUMP, 12))


def _landing_dot(view: _View, square: int) -> str:
    return _disc(view, square, 20, fill=_SELECTED, stroke=_PAPER, stroke_width=5)


def _square_names(view: _View) -> str:
    labels = []
    for square in view.rules.squares:
        x, y = view.corner(square)
        labels.append(_element("text", view.rules.square_name(square), x=x + 3, y=y + 23))
    # The dark outline keeps a name readable where it overlaps a white piece or a mark.
    return _element(
        "g",
        *labels,
        font_family="sans-serif",
        font_size=24,
        font_weight="bold",
        fill=_PAPER,
        stroke=_FRAME_COLOR,
        stroke_width=5,
        stroke_linejoin="round",
        paint_order="stroke",
    )


def _status(board: Board) -> str:
    return f"{outcome(board) or f'{board.turn} to move'}."


def _description(board: Board, bottom: Color, marks: dict[str, str]) -> str:
    """Say in words all that the picture shows."""
    pieces = board.pieces()
    facts = {
        f"{color} {kind}": _names(
            board.rules, [square for square in pieces if pieces[square] == Piece(color, king)]
        )
        for color in Color
        for kind, king in (("men", False), ("kings", True))
    }
    sentences = [f"{label}: {text}." for label, text in (facts | marks).items() if text]
    return " ".join([f"{bottom} is at the bottom.", *sentences])


def _names(rules: Rules, squares: Iterable[int]) -> str:
    return ", ".join(map(rules.square_name, squares))


def _tile(view: _View, square: int, **paint: object) -> str:
    x, y = view.corner(square)
    return _element("rect", x=x, y=y, width=_SQUARE, height=_SQUARE, **paint)


def _disc(view: _View, square: int, radius: int, **paint: object) -> str:
    x, y = view.centre(square)
    return _element("circle", cx=x, cy=y, r=radius, **paint)


def _pen(color: str, width: int) -> dict[str, object]:
    return {
        "fill": "none",
        "stroke": color,
        "stroke_width": width,
        "stroke_linecap": "round",
        "stroke_linejoin": "round",
    }


def _element(tag: str, *children: str, **attributes: object) -> str:
    """Write one element. Nothing needs escaping, as no text comes from the caller."""
    opening = tag + "".join(
        f' {name.replace("_", "-")}="{value}"' for name, value in attributes.items()
    )
    return f"<{opening}>{''.join(children)}</{tag}>" if children else f"<{opening}/>"
