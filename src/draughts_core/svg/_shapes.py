"""The parts of a picture. Lengths are in its own units, which the viewBox scales to pixels."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import frozen

from draughts_core import Color, Move, Piece, Rules
from draughts_core._core.compiled import compiled

SQUARE = 100
_PIECE_RADIUS = 36
_CROWN = "m-19 15-5-26 14 11 10-19 10 19 14-11-5 26z"  # from the centre of a piece
_ARROW_WIDTH, _HEAD_LENGTH, _HEAD_WIDTH = 16, 44, 48

_INK = "#1f1a17"
_PAPER = "#fdfaf3"
_NAME_OUTLINE = "#4a3222"
_GROOVE_OF = {Color.BLACK: "#5f5751", Color.WHITE: "#c4b9a5"}
_CROWN_OF = {Color.BLACK: "#ffd23f", Color.WHITE: "#7a4a00"}


def element(tag: str, *children: str, **attributes: object) -> str:
    """Write one element. Nothing needs escaping, as a caller gives no text but checked colours."""
    opening = tag + "".join(
        f' {name.replace("_", "-")}="{value}"' for name, value in attributes.items()
    )
    return f"<{opening}>{''.join(children)}</{tag}>" if children else f"<{opening}/>"


@frozen
class View:
    """Draws on a board as the player at the bottom sees it."""

    rules: Rules
    bottom: Color
    colors: Mapping[str, str]

    def empty_board(self) -> Iterator[str]:
        """The light ground, and the squares that are played on."""
        rules, light = self.rules, self.colors["light"]
        yield element("rect", width=rules.width * SQUARE, height=rules.height * SQUARE, fill=light)
        # Where every square is played on, lines keep them apart.
        grid = {} if compiled(rules).geometry.dark_only else {"stroke": light, "stroke_width": 3}
        yield element("g", *map(self.tile, rules.squares), fill=self.colors["dark"], **grid)

    def tile(self, square: int, **paint: object) -> str:
        """One whole square."""
        x, y = self._corner(square)
        return element("rect", x=x, y=y, width=SQUARE, height=SQUARE, **paint)

    def trail(self, move: Move) -> Iterator[str]:
        """A move's path, and a cross on each victim."""
        color = self.colors["last_move"]
        for square in move.path:
            yield self.tile(square, fill=color, fill_opacity=0.55)
        points = " ".join(f"{x},{y}" for x, y in map(self._centre, move.path))
        yield element("polyline", points=points, **_pen(color, 14))
        for x, y in map(self._centre, move.captured):
            yield element("path", d=f"M{x - 18} {y - 18}l36 36m0-36l-36 36", **_pen(_INK, 9))

    def piece(self, square: int, piece: Piece) -> Iterator[str]:
        """A man with its groove, or a king with its crown."""
        body = self.colors[piece.color.value]
        yield self._disc(square, _PIECE_RADIUS, fill=body, stroke=_INK, stroke_width=3)
        if piece.king:
            x, y = self._centre(square)
            yield element("path", d=f"M{x} {y}{_CROWN}", fill=_CROWN_OF[piece.color])
        else:
            yield self._disc(square, 23, **_pen(_GROOVE_OF[piece.color], 3))

    def selection_frame(self, square: int) -> str:
        """The mark of a square that has been clicked."""
        color = self.colors["selected"]
        return self.tile(square, fill=color, fill_opacity=0.6, stroke=color, stroke_width=8)

    def jump_ring(self, square: int) -> str:
        """The mark of a piece that must jump."""
        return self._disc(square, _PIECE_RADIUS + 7, **_pen(self.colors["must_jump"], 12))

    def landing_dot(self, square: int) -> str:
        """The mark of a square that may be clicked next."""
        return self._disc(square, 20, fill=self.colors["selected"], stroke=_PAPER, stroke_width=5)

    def arrow(self, path: Sequence[int], color: str) -> str:
        """A line through some squares, with a head on the last. A marker would need an id."""
        *bends, tip = (complex(*self._centre(square)) for square in path)
        ahead = (tip - bends[-1]) / abs(tip - bends[-1])
        neck, wing = tip - ahead * _HEAD_LENGTH, ahead * 1j * _HEAD_WIDTH / 2
        shaft = element("polyline", points=_points(*bends, neck), **_pen(color, _ARROW_WIDTH))
        head = element("polygon", points=_points(neck + wing, tip, neck - wing), fill=color)
        return element("g", shaft, head, opacity=0.85)

    def square_names(self) -> str:
        """Each square's name, in its corner."""
        labels = []
        for square in self.rules.squares:
            x, y = self._corner(square)
            labels.append(element("text", self.rules.square_name(square), x=x + 3, y=y + 23))
        # A dark outline keeps a name readable over a white piece. It is a copy beneath, since
        # some renderers lack paint-order.
        outline = element("g", *labels, **_pen(_NAME_OUTLINE, 5), aria_hidden="true")
        font = {"font_family": "sans-serif", "font_size": 24, "font_weight": "bold"}
        return element("g", outline, element("g", *labels, fill=_PAPER), **font)

    def click_targets(self) -> str:
        """Unseen squares over all else, so that a click's target has its number."""
        tiles = (self.tile(square, data_square=square) for square in self.rules.squares)
        return element("g", *tiles, fill="none", pointer_events="all")

    def _corner(self, square: int) -> tuple[int, int]:
        row, column = self.rules.locate(square)
        if self.bottom is Color.BLACK:
            row, column = self.rules.height - 1 - row, self.rules.width - 1 - column
        return column * SQUARE, row * SQUARE

    def _centre(self, square: int) -> tuple[int, int]:
        x, y = self._corner(square)
        return x + SQUARE // 2, y + SQUARE // 2

    def _disc(self, square: int, radius: int, **paint: object) -> str:
        x, y = self._centre(square)
        return element("circle", cx=x, cy=y, r=radius, **paint)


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
