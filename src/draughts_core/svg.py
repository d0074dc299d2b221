"""Pictures of a board, as SVG.

A picture has no ids, style sheets, scripts or links, so any number of them can share a page.
Its squares, pieces and marks have classes, for the page's own CSS.
Lengths are in its own units, which the viewBox scales to pixels.
"""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import NoneType
from typing import Any

from attrs import frozen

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
from draughts_core._base.errors import as_bool, as_int, as_member, require_type
from draughts_core._base.wording import listed, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.move_text import as_path, read_text

__all__ = ["render"]

_DEFAULT_COLORS = {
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

SQUARE = 100

_PIECE_RADIUS = 36

_CROWN = "m-19 15-5-26 14 11 10-19 10 19 14-11-5 26z"  # from the centre of a piece

_ARROW_WIDTH, _HEAD_LENGTH, _HEAD_WIDTH = 16, 44, 48

_INK = "#1f1a17"

_PAPER = "#fdfaf3"

_NAME_OUTLINE = "#4a3222"

_GROOVE_OF = {Color.BLACK: "#5f5751", Color.WHITE: "#c4b9a5"}

_CROWN_OF = {Color.BLACK: "#ffd23f", Color.WHITE: "#7a4a00"}

_MAX_SIZE = 100_000

_FRAME = 12


def _as_color(name: str, color: str) -> str:
    """Return a CSS colour, which has nothing in it that would need escaping."""
    require_type(name, color, str)
    if not re.fullmatch(_COLOR, color):
        raise DraughtsError(f"{name} must be a colour such as 'red' or '#c00', not {quoted(color)}")
    return color


def palette(colors: Mapping[str, str] | None) -> dict[str, str]:
    """Return every part's colour."""
    require_type("colors", colors, Mapping, type(None))
    given = colors or {}
    for part in given:
        if part not in _DEFAULT_COLORS:
            known = listed(_DEFAULT_COLORS)
            raise DraughtsError(f"{quoted(part)} is not a part of the picture; there are {known}")
    return _DEFAULT_COLORS | {part: _as_color(f"colors[{part!r}]", given[part]) for part in given}


def _element(tag: str, *children: str, **attributes: object) -> str:
    """Write one element. Its children are markup, and no attribute is a user's unchecked text."""
    opening = tag + "".join(
        f' {name.rstrip("_").replace("_", "-")}="{value}"' for name, value in attributes.items()
    )
    return f"<{opening}>{''.join(children)}</{tag}>" if children else f"<{opening}/>"


def _marks(shapes: Iterable[str]) -> str:
    """Group shapes that a pointer passes through, to the piece or the square beneath."""
    return _element("g", *shapes, pointer_events="none")


@frozen
class _View:
    """Draws on a board as the player at the bottom sees it."""

    rules: Rules
    bottom: Color
    colors: Mapping[str, str]

    def box(self) -> tuple[int, int, int, int]:
        """The left, the top, the width and the height of the whole picture."""
        width, height = self.rules.width * SQUARE, self.rules.height * SQUARE
        return -_FRAME, -_FRAME, width + 2 * _FRAME, height + 2 * _FRAME

    def empty_board(self) -> Iterator[str]:
        """The frame, the light ground, and the squares that are played on."""
        x, y, width, height = self.box()
        frame = self.colors["frame"]
        yield _element("rect", class_="frame", x=x, y=y, width=width, height=height, fill=frame)
        rules, light = self.rules, self.colors["light"]
        width, height = rules.width * SQUARE, rules.height * SQUARE
        yield _element("rect", class_="ground", width=width, height=height, fill=light)
        # Where every square is played on, lines keep them apart.
        grid = {} if compiled(rules).geometry.dark_only else {"stroke": light, "stroke_width": 3}
        tiles = [self.tile(square, class_="square", data_square=square) for square in rules.squares]
        # They take clicks even where they are given no colour.
        yield _element("g", *tiles, fill=self.colors["dark"], pointer_events="all", **grid)

    def tile(self, square: int, **paint: object) -> str:
        """One whole square."""
        x, y = self._corner(square)
        return _element("rect", x=x, y=y, width=SQUARE, height=SQUARE, **paint)

    def trail(self, move: Move) -> Iterator[str]:
        """A move's path, and a cross on each victim."""
        color = self.colors["last_move"]
        for square in move.path:
            yield self.tile(square, class_="last-move", fill=color, fill_opacity=0.55)
        points = " ".join(f"{x},{y}" for x, y in map(self.centre, move.path))
        yield _element("polyline", class_="trail", points=points, **_pen(color, 14))
        for x, y in map(self.centre, move.captured):
            cross = f"M{x - 18} {y - 18}l36 36m0-36l-36 36"
            yield _element("path", class_="captured", d=cross, **_pen(_INK, 9))

    def piece(self, square: int, piece: Piece) -> str:
        """A man with its groove, or a king with its crown. Its body is a click's target."""
        body = self._disc(
            square,
            _PIECE_RADIUS,
            class_="body",
            data_square=square,
            stroke=_INK,
            stroke_width=3,
            fill=self.colors[piece.color.value],
        )
        if piece.king:
            x, y = self.centre(square)
            crown = f"M{x} {y}{_CROWN}"
            sign = _element("path", class_="crown", d=crown, fill=_CROWN_OF[piece.color])
        else:
            sign = self._disc(square, 23, class_="groove", **_pen(_GROOVE_OF[piece.color], 3))
        classes = f"piece {piece.color.value} {'king' if piece.king else 'man'}"
        return _element("g", body, _marks([sign]), class_=classes, data_square=square)

    def selection_frame(self, square: int) -> str:
        """The mark of a square that has been clicked."""
        color = self.colors["selected"]
        return self.tile(
            square, class_="selected", fill=color, fill_opacity=0.6, stroke=color, stroke_width=8
        )

    def jump_ring(self, square: int) -> str:
        """The mark of a piece that must jump."""
        pen = _pen(self.colors["must_jump"], 12)
        return self._disc(square, _PIECE_RADIUS + 7, class_="must-jump", **pen)

    def landing_dot(self, square: int) -> str:
        """The mark of a square that may be clicked next."""
        color = self.colors["selected"]
        return self._disc(square, 20, class_="landing", fill=color, stroke=_PAPER, stroke_width=5)

    def arrow(self, path: Sequence[int], color: str) -> str:
        """A line through some squares, with a head on the last. A marker would need an id."""
        *bends, tip = (complex(*self.centre(square)) for square in path)
        ahead = (tip - bends[-1]) / abs(tip - bends[-1])
        neck, wing = tip - ahead * _HEAD_LENGTH, ahead * 1j * _HEAD_WIDTH / 2
        shaft = _element("polyline", points=_points(*bends, neck), **_pen(color, _ARROW_WIDTH))
        head = _element("polygon", points=_points(neck + wing, tip, neck - wing), fill=color)
        return _element("g", shaft, head, class_="arrow", opacity=0.85)

    def square_names(self) -> str:
        """Each square's name, in its corner."""
        labels = []
        for square in self.rules.squares:
            x, y = self._corner(square)
            labels.append(_element("text", self.rules.square_name(square), x=x + 3, y=y + 23))
        # A dark outline keeps a name readable over a white piece. It is a copy beneath, since
        # some renderers lack paint-order.
        outline = _element("g", *labels, **_pen(_NAME_OUTLINE, 5), aria_hidden="true")
        font = {"font_family": "sans-serif", "font_size": 24, "font_weight": "bold"}
        return _element("g", outline, _element("g", *labels, fill=_PAPER), class_="names", **font)

    def _corner(self, square: int) -> tuple[int, int]:
        row, column = self.rules.locate(square)
        if self.bottom is Color.BLACK:
            row, column = self.rules.height - 1 - row, self.rules.width - 1 - column
        return column * SQUARE, row * SQUARE

    def centre(self, square: int) -> tuple[int, int]:
        """The middle of a square."""
        x, y = self._corner(square)
        return x + SQUARE // 2, y + SQUARE // 2

    def _disc(self, square: int, radius: int, **paint: object) -> str:
        x, y = self.centre(square)
        return _element("circle", cx=x, cy=y, r=radius, **paint)


def _points(*points: complex) -> str:
    return " ".join(f"{point.real:.0f},{point.imag:.0f}" for point in points)


def _pen(color: str, width: int) -> dict[str, object]:
    return {
        "fill": "none",
        "stroke": color,
        "stroke_width": width,
        "stroke_linecap": "round",
        "stroke_linejoin": "round",
    }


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
    bottom: Color | str | None = None,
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
    square's number as ``data-square``. A square has the class ``square``, and a piece is a group
    with classes such as ``piece white king``.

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
    size = as_int("size", size, 1, _MAX_SIZE)
    bottom = board.rules.first_player if bottom is None else as_member("bottom", bottom, Color)
    require_type("last_move", last_move, Move, NoneType)
    require_type("selected", selected, Iterable)
    require_type("fill", fill, Mapping, NoneType)

    rules, clicked = board.rules, as_path(board.rules, selected)
    view = _View(rules, bottom, palette(colors))
    landings = sorted(next_squares(board, clicked)) if clicked else []
    jumpers = _jumpers(board) if as_bool("mark_captures", mark_captures) else []
    pieces = board.pieces()
    if landings and len(clicked) > 1:
        pieces = pieces_along(board, clicked)
        jumpers = [clicked[-1]] if jumpers else []
    pointed = _arrows(rules, arrows, view.colors["arrow"])

    beneath = [
        view.tile(square, class_="fill", fill=_as_color(f"fill[{quoted(square)}]", color))
        for square, color in (fill or {}).items()
    ]
    if last_move:
        beneath += view.trail(last_move)
    beneath += map(view.selection_frame, clicked)
    above = [*map(view.jump_ring, jumpers), *map(view.landing_dot, landings)]
    above += (view.arrow(path, color) for path, color in pointed)
    if as_bool("numbers", numbers):
        above.append(view.square_names())

    marks = {
        "Last move": str(last_move or ""),
        "Must jump": _names(rules, jumpers),
        "Selected": _names(rules, clicked),
        "May land on": _names(rules, landings),
        "Arrows": ", ".join(" to ".join(map(rules.square_name, path)) for path, _ in pointed),
        "Coloured": _names(rules, fill or ()),
    }
    _, _, width, height = view.box()
    picture = _element(
        "svg",
        _element("title", html.escape(_title(board), quote=False)),
        _element("desc", _description(rules, pieces, view.bottom, marks)),
        *view.empty_board(),
        _marks(beneath),
        *(view.piece(square, piece) for square, piece in pieces.items()),
        _marks(above),
        xmlns="http://www.w3.org/2000/svg",
        class_="draughts-board",
        role="img",
        width=size,
        height=max(size * height // width, 1),
        viewBox=" ".join(map(str, view.box())),
    )
    return _Picture(picture)


def stencils(rules: Rules, bottom: Color) -> dict[str, Any]:
    """Return the parts from which a script can draw any position as :func:`render` does.

    The pieces are centred on the origin, in the order of :meth:`Board.bitboards`.
    """
    view, first = _View(rules, bottom, palette(None)), rules.squares[0]
    x, y = view.centre(first)
    pieces = [
        view.piece(first, Piece(color, king)).replace(f' data-square="{first}"', "")
        for color in (Color.BLACK, Color.WHITE)
        for king in (False, True)
    ]
    return {
        "box": view.box(),
        "side": SQUARE,
        "centres": {square: view.centre(square) for square in rules.squares},
        "ground": "".join(view.empty_board()),
        "names": view.square_names(),
        "pieces": [_element("g", piece, transform=f"translate({-x},{-y})") for piece in pieces],
    }


def _arrows(
    rules: Rules, arrows: Iterable[Any], default_color: str
) -> list[tuple[tuple[int, ...], str]]:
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
        color = arrows[arrow] if isinstance(arrows, Mapping) else default_color
        found.append((path, _as_color("an arrow's colour", color)))
    return found


def _jumpers(board: Board) -> list[int]:
    return sorted({move.origin for move in legal_moves(board)}) if must_capture(board) else []


def _title(board: Board) -> str:
    game = compiled(board.rules).title
    stop = "" if game.endswith((".", "!", "?")) else "."
    status = outcome(board) or f"{board.turn} to move"
    return f"{game}{stop} {status}."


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
