"""The words of the Hub protocol, version 2."""

import contextlib
import itertools
import math
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeAlias

from draughts_core import (
    RULE_SETS,
    Board,
    Color,
    DraughtsError,
    LiveGame,
    Move,
    Piece,
    Rules,
    apply,
    legal_moves,
)
from draughts_core._base.wording import listed, quoted, shortened
from draughts_core._core.board import history_of, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.options import CHANGING_PLAY, Landing
from draughts_core._core.state import ENEMY, OWN, RUNS, State
from draughts_core._core.variants import ANTIDRAUGHTS, BREAKTHROUGH, FRISIAN, INTERNATIONAL
from draughts_core.coach import Analysis

#: What follows a command. A bare flag has an empty value.
Pairs: TypeAlias = dict[str, str]

_PAIR = re.compile(r'([^\s="]++)(?:\s*+=\s*+(?:"([^"]*+)"?|(\S*+)))?')
_SCANS_VARIANTS = {
    "normal": INTERNATIONAL,
    "killer": INTERNATIONAL.with_options(name="killer", king_landing=Landing.BEHIND_LAST_KING),
    "frisian": FRISIAN,
    "losing": ANTIDRAUGHTS,
    "bt": BREAKTHROUGH,
}
#: Each rule set by its names in Hub.
VARIANTS = {**_SCANS_VARIANTS, **RULE_SETS}
_PIECES = {
    "w": Piece(Color.WHITE, king=False),
    "b": Piece(Color.BLACK, king=False),
    "W": Piece(Color.WHITE, king=True),
    "B": Piece(Color.BLACK, king=True),
    "e": None,
}
_LETTERS = {piece: letter for letter, piece in _PIECES.items()}
_MAX_PV = 200  # plies
_MAX_HISTORY = 500  # plies; Scan holds 1,024 positions, those of its search among them


def read_line(line: str) -> tuple[str, Pairs]:
    """Split a line into its command and its pairs."""
    command, *rest = line.split(maxsplit=1) or [""]
    return command, {name: one or other for name, one, other in _PAIR.findall("".join(rest))}


def as_text(value: object) -> str:
    """Spell a value as Hub does."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def write_line(command: str, pairs: Mapping[str, object]) -> str:
    """Join a command and its pairs."""
    words = [command]
    for name, value in pairs.items():
        text = as_text(value)
        if '"' in text or not text.isprintable():
            raise DraughtsError(
                f"Hub cannot send {quoted(text)}: it has a quote or a control character"
            )
        words.append(f"{name}={text}" if re.fullmatch(r"[^\s=]+", text) else f'{name}="{text}"')
    return " ".join(words)


def variant_of(rules: Rules, offered: Collection[str]) -> str:
    """Return a name for a rule set: one that an engine offers, or else Scan's."""
    known = [name for name in VARIANTS if name in offered]
    known.sort(key=lambda name: VARIANTS[name].name != rules.name)  # its own before a twin's
    for name in (*known, *_SCANS_VARIANTS):
        other = VARIANTS[name]
        same_play = all(getattr(rules, key) == getattr(other, key) for key in CHANGING_PLAY)
        if same_play and compiled(rules).geometry is compiled(other).geometry:
            return name
    names = listed(map(shortened, offered), most=len(VARIANTS)) or "normal"
    raise DraughtsError(f"the engine cannot play {rules!r}; it plays {names}")


class Past(NamedTuple):
    """What an engine is told of a game: a position, and the moves since."""

    start: Board
    moves: list[str]
    #: The squares of the kings whose runs began too early to be among those moves.
    lost_runs: list[int]


def past_of(game: LiveGame) -> Past:
    """Go back as far as repetitions and king runs need, and no further."""
    board, moves = game.board, game.moves
    history = history_of(board)
    oldest = (*history[-_MAX_HISTORY:], state_of(board))[0]
    plies = min(len(history), _MAX_HISTORY) + max(_ages_of_runs(oldest).values(), default=0)
    # A run goes on through the other side's captures and men's moves, which end a board's history.
    taken = min(plies, len(moves)) if plies > len(history) else 0
    while taken and len(game.moves) > len(moves) - taken:
        game = game.undo()
    states = (*history_of(game.board), state_of(game.board))[taken - plies - 1 :]
    square_of = compiled(board.rules).geometry.square_of
    texts = [
        f"{square_of[before[OWN] & ~after[ENEMY]]}-{square_of[after[ENEMY] & ~before[OWN]]}"
        for before, after in itertools.pairwise(states)
    ]
    texts += map(write_move, moves[len(moves) - taken :])
    ages = _ages_of_runs(state_of(board))
    lost = [square_of[king] for king, age in ages.items() if age > len(texts)]
    return Past(make_board(board.rules, states[0]), texts, lost)


def _ages_of_runs(state: State) -> dict[int, int]:
    """Return how many plies ago each king's run began."""
    return {king: 2 * steps - (0 if king & state[OWN] else 1) for king, steps in state[RUNS]}


def lost_run(board: Board, squares: list[int]) -> str:
    """Say what an engine cannot know."""
    return (
        f"a Hub engine cannot be told of the king's run on {listed(map(str, squares))} in "
        f"{board.fen()}, as Hub has no word for one; start from before the run, with its moves"
    )


def without_runs(board: Board) -> Board:
    """Return a board as an engine sees it that is told of no moves."""
    own, enemy, kings, side, _ = state_of(board)
    return make_board(board.rules, (own, enemy, kings, side, ()))


def write_position(past: Past) -> str:
    """Write the ``pos`` command."""
    start = past.start
    letters = [_LETTERS[start.piece_at(square)] for square in start.rules.squares]
    pairs = {"pos": start.turn.name[0] + "".join(letters)}
    if past.moves:
        pairs["moves"] = " ".join(past.moves)
    return write_line("pos", pairs)


def read_position(rules: Rules, text: str) -> Board:
    """Read the side to move, and a letter for each square."""
    if not re.fullmatch(f"[WB][wbWBe]{{{len(rules.squares)}}}", text):
        raise DraughtsError(
            f"a position in {compiled(rules).title} is W or B and then {len(rules.squares)} of "
            f"the letters wbWBe, not {quoted(text)}"
        )
    letters = zip(rules.squares, text[1:], strict=True)
    pieces = {square: piece for square, letter in letters if (piece := _PIECES[letter])}
    return Board.from_pieces(
        pieces, turn=Color.WHITE if text[0] == "W" else Color.BLACK, rules=rules
    )


def with_rows_reversed(rules: Rules, text: str) -> str:
    """Renumber the squares in some moves, between counting from the top row and from a1."""
    size = len(rules.squares) // rules.height

    def other(number: re.Match[str]) -> str:
        row, place = divmod(int(number[0]) - 1, size)
        return str((rules.height - 1 - row) * size + place + 1)

    return re.sub("[0-9]{1,2}", other, text)


def write_move(move: Move) -> str:
    """Write a move's two ends, and then the squares of its victims."""
    squares = move.origin, move.destination, *sorted(move.captured)
    return ("x" if move.captured else "-").join(map(str, squares))


def read_move(board: Board, text: str) -> Move | None:
    """Return the legal move that a text means. Its victims may be left out, if that is clear."""
    if not re.fullmatch(r"[0-9]{1,2}(?:[-x][0-9]{1,2})+", text):
        return None
    origin, destination, *victims = map(int, re.split("[-x]", text))
    fits = {
        frozenset(move.captured): move
        for move in reversed(legal_moves(board))
        if (move.origin, move.destination) == (origin, destination)
        and (not victims or sorted(victims) == sorted(move.captured))
    }
    return fits.popitem()[1] if len(fits) == 1 else None


def read_analysis(board: Board, move: Move, info: Pairs) -> Analysis:
    """Read what an engine last said. A line that leads elsewhere says nothing of the move."""
    line: list[Move] = []
    for text in info.get("pv", "").split()[:_MAX_PV]:
        if not (found := read_move(board, text)):
            break
        line.append(found)
        board = apply(board, found)
    score, depth = read_number(info.get("score")), max(int(read_number(info.get("depth")) or 0), 0)
    if line and line[0] != move:
        return Analysis(move, None, (move,), depth)
    return Analysis(move, score, tuple(line) or (move,), depth)


def read_number(text: str | None) -> float | None:
    """Return a value as a number, if it is one."""
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(text or "")):
            return number
    return None


def fault_in(declared: Mapping[str, Pairs], name: str, text: str) -> str | None:
    """Say what is wrong with an option, which the engine itself would ignore."""
    if name not in declared:
        return f"has no option {quoted(name)}; it has {listed(map(shortened, declared)) or 'none'}"
    pairs = declared[name]
    choices = ["true", "false"] if pairs.get("type") == "bool" else pairs.get("values", "").split()
    if choices and text not in choices:
        return f"takes {listed(map(shortened, choices))} for {name}, not {quoted(text)}"
    if pairs.get("type") == "int":
        least, most = (read_number(pairs.get(end)) for end in ("min", "max"))
        number = int(text) if re.fullmatch("-?[0-9]{1,18}", text) else None
        if (
            number is None
            or (least is not None and number < least)
            or (most is not None and number > most)
        ):
            span = "" if least is None or most is None else f" from {least:.0f} to {most:.0f}"
            return f"takes a whole number{span} for {name}, not {quoted(text)}"
    return None
