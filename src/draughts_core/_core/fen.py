"""Setting a position up: from its pieces, or from PDN's text form, ``B:W21,K30:B1,K9``."""

import functools
import re
from collections.abc import Iterator, Mapping

from draughts_core._base.errors import require_type, unboxed
from draughts_core._base.wording import DASHES, quoted
from draughts_core._core.errors import FenError
from draughts_core._core.geometry import Notation
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS, Runs, State, by_side, make_state


class SetUp:
    """The pieces so far. Each fault is a :class:`FenError`."""

    def __init__(self, rules: Rules, *, strict: bool = True) -> None:
        self._rules, self._strict = rules, strict
        self.pieces = dict.fromkeys(rules._geometry.colors, 0)
        self.kings = self._occupied = 0

    def put(self, square: int, color: Color, king: bool) -> None:
        """Add a piece."""
        rules, geometry = self._rules, self._rules._geometry
        if not (bit := geometry.bit_of.get(square, 0)):
            raise FenError(f"the {rules._board_name} board has no square {quoted(square)}")
        if bit & self._occupied:
            raise FenError(f"square {rules.square_name(square)} is used twice")
        if self._strict and not king and bit & geometry.crowning_row[geometry.colors.index(color)]:
            name = rules.square_name(square)
            raise FenError(f"{color} has a man on {name}, its own crowning row; a king is K{name}")
        self._occupied |= bit
        self.pieces[color] |= bit
        self.kings |= bit if king else 0

    def state(self, turn: Color) -> State:
        """Return the position, with no king runs."""
        if not self._occupied:
            raise FenError("it has no pieces")
        low, high = self.pieces.values()
        return make_state((low, high), self.kings, self._rules._geometry.colors.index(turn))


def set_up(rules: Rules, pieces: Mapping[int, Piece], turn: Color) -> State:
    """Check a user's pieces."""
    require_type("pieces", pieces, Mapping)
    require_type("turn", turn, Color)
    require_type("rules", rules, Rules)
    board = SetUp(rules)
    try:
        for square, piece in pieces.items():
            if (type(square), type(piece)) != (int, Piece):
                square = unboxed(square)
                require_type("a square", square, int)
                require_type(f"the piece on {quoted(square)}", piece, Piece)
            if type(piece.color) is not Color:
                require_type(f"the colour on {quoted(square)}", piece.color, Color)
            if piece.king not in (True, False):
                require_type(f"king, on {quoted(square)},", piece.king, bool)
            board.put(square, piece.color, piece.king)
        return board.state(turn)
    except FenError as cause:
        raise FenError(f"bad set-up: {cause}") from None


_COLOR_NAMED = {"B": Color.BLACK, "W": Color.WHITE}
_ENTRY = rf"(?i)({{king}})\s*+(?:([A-Z][0-9]+)|([0-9]+)(?:\s*+[{DASHES}]\s*+([0-9]+))?)"
_COUNTER = "[HFhf][0-9]+"  # lidraughts' half-move clock and move number


class _Spelling:
    """The words of a FEN in one notation."""

    def __init__(self, notation: Notation) -> None:
        geometry = notation.geometry
        self.letters = "".join(color.name[0] for color in geometry.colors)
        self.white = self.letters.index("W")
        self.man = {bit: notation.name_of[square] for bit, square in geometry.square_of.items()}
        self.king = {bit: f"K{name}" for bit, name in self.man.items()}
        #: An entry as a number: its square's bit, and for a king that bit again this far up.
        self.king_shift = geometry.all_squares.bit_length() + 1
        values = {name: bit for bit, name in self.man.items()} | {
            name: bit | bit << self.king_shift for bit, name in self.king.items()
        }
        self.value = values.__getitem__
        self.side_after = {f"{letter}:W": side for side, letter in enumerate(self.letters)}


_spelling = functools.cache(_Spelling)


def write_fen(rules: Rules, state: State, notation: Notation | None = None) -> str:
    """Write a position: White first, squares ascending."""
    spelling = _spelling(notation or rules._notation)
    _, _, kings, side, runs = state
    man, king, lists = spelling.man, spelling.king, []
    for pieces in by_side(state):
        names = []
        while bit := pieces & -pieces:
            pieces ^= bit
            names.append(king[bit] if bit & kings else man[bit])
        lists.append(",".join(names))
    fen = f"{spelling.letters[side]}:W{lists[spelling.white]}:B{lists[1 - spelling.white]}"
    return f"{fen}:{write_runs(rules, state)}" if runs else fen


def read_fen(rules: Rules, text: str) -> State:
    """Read a position, and make sure that it could stand on a board."""
    try:
        return _read_as_written(rules, text) or _read(rules, text)
    except FenError as cause:
        foreign = not rules._algebraic and re.search("[a-h][1-8]", text)
        doubt = f" (read as {rules._title}; are those the rules?)" if foreign else ""
        raise FenError(f"bad FEN {quoted(text)}: {cause}{doubt}") from None


def _read_as_written(rules: Rules, text: str) -> State | None:
    """Read a sound FEN that is spelled as ours are, quickly; None for any other."""
    spelling, geometry = _spelling(rules._notation), rules._geometry
    white_list, _, black_list = text[3:].partition(":B")
    whites, blacks, value = white_list.split(","), black_list.split(","), spelling.value
    try:
        side = spelling.side_after[text[:3]]
        white, black = sum(map(value, whites)), sum(map(value, blacks))
    except KeyError:
        return None
    low, high = (black, white) if spelling.white else (white, black)
    all_squares, (low_crowns, high_crowns) = geometry.all_squares, geometry.crowning_row
    kings = (low | high) >> spelling.king_shift
    low &= all_squares
    high &= all_squares
    # A square that is used twice leaves too few bits.
    if (low | high).bit_count() != len(whites) + len(blacks):
        return None
    if (low & low_crowns | high & high_crowns) & ~kings:
        return None
    return (high, low, kings, side, ()) if side else (low, high, kings, side, ())


def read_lax_fen(rules: Rules, text: str) -> State:
    """Read what a faulty program may write: an uncrowned man, or no list for an empty side."""
    return _read(rules, text, strict=False)


def _read(rules: Rules, text: str, *, strict: bool = True) -> State:
    turn, *lists = (part.strip() for part in text.strip().removesuffix(".").split(":"))
    if (turn := turn.upper()) not in _COLOR_NAMED:
        raise FenError("it must begin with the side to move, B or W, and a colon")
    runs = ""
    while lists and (re.fullmatch(_COUNTER, lists[-1]) or (lists[-1][:1] == "+" and not runs)):
        last = lists.pop()
        if last.startswith("+"):
            runs = last
    others = [part[:1].upper() for part in lists[1:]]
    second = lists[0].upper() if lists else turn
    if second != turn and second in _COLOR_NAMED and second in others:
        raise FenError(f"it has two sides to move, {turn} and {second}; keep the right one")

    # K3 is a king on square 3, but among algebraic squares it is a square of the k file.
    named = re.search("(?i)[a-jl-n][0-9]|kk", ",".join(part[1:] for part in lists))
    # On the large boards a G among numbers is lidraughts' sign for a captured man, and no file.
    if (
        named
        and rules.width > 8
        and not rules._algebraic
        and re.search(r"(?i)(?:,|:\s*[WB])\s*[0-9]", text)
    ):
        raise FenError("it mixes numbered squares with letters")
    has_k_file = "k" in rules._notation.files and bool(named or (rules._algebraic and "k" in text))
    board, listed = SetUp(rules, strict=strict), set()
    for piece_list in filter(None, lists):
        color = _COLOR_NAMED.get(piece_list[0].upper())
        if color is None:
            raise FenError(f"the list {quoted(piece_list)} must begin with its colour, B or W")
        listed.add(color)
        for square, king in _entries(rules, piece_list[1:], has_k_file=has_k_file):
            board.put(square, color, king)

    own, enemy, kings, side, _ = board.state(_COLOR_NAMED[turn])
    for color in Color:
        # A missing list is far more often a FEN cut short than a side with no pieces.
        if strict and color not in listed:
            raise FenError(f"it has no list for {color}; an empty one is :{color.name[0]}")
    return own, enemy, kings, side, read_runs(rules, runs, board.pieces, kings) if runs else ()


def _entries(rules: Rules, piece_list: str, *, has_k_file: bool) -> Iterator[tuple[int, bool]]:
    """Yield each square of a list such as ``1-3,K9``, and whether it holds a king."""
    for entry in filter(None, map(str.strip, piece_list.split(","))):
        match = re.fullmatch(_ENTRY.format(king="K??" if has_k_file else "K?"), entry)
        if match is None:
            raise FenError(f"{quoted(entry)} is not a square, king or range")
        first = _square(rules, match[2] or match[3])
        last = _square(rules, match[4]) if match[4] else first
        if last < first:
            raise FenError(f"the range {quoted(entry)} runs backwards")
        for square in range(first, last + 1):
            yield square, bool(match[1])


def _square(rules: Rules, name: str) -> int:
    square = rules._notation.square_named(name)
    if square is None:
        raise FenError(f"the {rules._board_name} board has no square {quoted(name.lower())}")
    return square


# lidraughts ends a FEN with the king runs. +0+346 is Black's run and then White's, each a count
# and the king's square in two digits.
_ORDER = (Color.BLACK, Color.WHITE)
_RUN = r"\+(?:0(?:[0-9]{2})?|([1-9])([0-9]{2,3}))"


def write_runs(rules: Rules, state: State) -> str:
    """Write both sides' runs."""
    geometry, text = rules._geometry, ""
    for color in _ORDER:
        pieces = by_side(state)[geometry.colors.index(color)]
        runs = [f"{n}{geometry.square_of[king]:02}" for king, n in state[RUNS] if king & pieces]
        text += f"+{runs[0] if runs else 0}"
    return text


def read_runs(rules: Rules, text: str, pieces: Mapping[Color, int], kings: int) -> Runs:
    """Read both sides' runs. That of a side with no man means nothing, and is dropped."""
    if not (match := re.fullmatch(_RUN * 2, text)):
        raise FenError(f"{quoted(text)} is not each side's king run, as +0+346 is")
    longest, runs = rules._movement.longest_king_run, []
    for color, (steps, square) in zip(_ORDER, (match.group(1, 2), match.group(3, 4)), strict=True):
        if steps and not longest:
            raise FenError(f"it has a king run, {text}, and {rules._title} counts none")
        if steps and int(steps) > longest:
            raise FenError(f"{color}'s king has a run of {steps}, and {longest} is the most")
        if steps and pieces[color] & ~kings:
            if not (king := rules._geometry.bit_of.get(int(square), 0) & pieces[color] & kings):
                raise FenError(f"{color}'s run is by a king on {int(square)}, but none is there")
            runs.append((king, int(steps)))
    return tuple(sorted(runs))
