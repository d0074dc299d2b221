"""The Python back end: listing moves, playing one, and counting the tree."""

from collections.abc import Mapping

from draughts_core._core.board.board import Board, make_board
from draughts_core._core.errors import require_type
from draughts_core._core.game.generator import Generator, generator_for
from draughts_core._core.game.move import Move
from draughts_core._core.game.state import State
from draughts_core._core.rules.draws import Clocks, advance_clocks
from draughts_core._core.rules.rule_set import ENGLISH, Progress, Rules
from draughts_core._core.text.move_text import read_move
from draughts_core._core.text.refusals import refuse

_BYTES_FOR_EACH_ENTRY = 320  # a dict slot, the key's two tuples, and their ints
_ANY_MAN_MOVE = Progress.CAPTURE_OR_MAN_MOVE  # looking a member up is slow

# The latest list of moves. apply() mostly follows legal_moves(), and then need not generate.
_latest: tuple[Generator, Board | None, tuple[Move, ...]] = generator_for(ENGLISH), None, ()


def legal_moves(board: Board) -> tuple[Move, ...]:
    """Return every legal move, sorted by path. Draws are ignored: see :func:`outcome`."""
    if type(board) is not Board:
        require_type("board", board, Board)
    global _latest
    generator = _latest[0]
    if generator.rules is not board.rules:
        generator = generator_for(board.rules)
    moves = generator.legal_moves(board._state)
    _latest = generator, board, moves
    return moves


def apply(board: Board, move: Move | str) -> Board:
    """Return the board after a move, given as a :class:`Move` or as text.

    The move is always checked against this board. An illegal one raises
    :class:`IllegalMoveError`, and text may raise what :func:`parse_move` does.
    """
    generator, listed_board, listed_moves = _latest
    for listed in listed_moves if board is listed_board else ():
        if listed is move:
            break
    else:
        generator, listed = _checked(board, move)
    rules, before = board.rules, board._state
    after = generator.play(before, listed)
    clocks = clocks_after(board, after) if rules._endgame_limits else ()

    # Only a king's step can be undone, so any other move ends all chance of repetition.
    if before[2] and not listed.captured and before[2] & generator.bit_of[listed.path[0]]:
        return make_board(rules, after, (*board._history, before), board.quiet_plies + 1, clocks)
    progress = rules.progress is _ANY_MAN_MOVE or listed.captured or listed.crowns
    return make_board(rules, after, (), 0 if progress else board.quiet_plies + 1, clocks)


def _checked(board: Board, move: Move | str) -> tuple[Generator, Move]:
    if type(board) is not Board or type(move) is not Move:
        require_type("board", board, Board)
        require_type("move", move, Move, str)
    generator = _latest[0]
    if generator.rules is not board.rules:
        generator = generator_for(board.rules)
    if isinstance(move, str):
        return generator, read_move(board, move, generator.legal_moves(board._state))
    if not generator.is_legal(board._state, move):
        raise refuse(board, str(move), move.path)
    return generator, move


def clocks_after(board: Board, after: State) -> Clocks:
    """Return a board's endgame clocks once it has moved to a position."""
    if not (after[0] & after[2] and after[1] & after[2]):
        return ()  # every such endgame has a king on each side
    rules = board.rules
    return advance_clocks(
        rules._endgame_limits, rules._geometry, board._clocks, board._state, after
    )


def next_ply(rules: Rules, positions: Mapping[State, int]) -> dict[State, int]:
    """Return the distinct positions one ply on, each with the number of ways to reach it."""
    generator = generator_for(rules)
    children: dict[State, int] = {}
    for state, ways in positions.items():
        for move in generator.legal_moves(state):
            child = generator.play(state, move)
            children[child] = children.get(child, 0) + ways
    return children


class LeafCounter:
    """Counts the leaves of move trees, and remembers subtrees in about ``hash_mb`` megabytes."""

    path = "reference"

    def __init__(self, rules: Rules, hash_mb: int) -> None:
        self._generator = generator_for(rules)
        self._capacity = hash_mb * 2**20 // _BYTES_FOR_EACH_ENTRY
        self._known: dict[tuple[State, int], int] = {}

    def count(self, state: State, depth: int) -> int:
        """Return the number of move sequences of a length, which is at least 1."""
        generator = self._generator
        if depth == 1:
            return len(generator.legal_moves(state))
        if self._capacity and (state, depth) in self._known:
            return self._known[state, depth]
        leaves = 0
        for move in generator.legal_moves(state):
            leaves += self.count(generator.play(state, move), depth - 1)
        if self._capacity:
            if len(self._known) >= self._capacity:
                self._known.clear()
            self._known[state, depth] = leaves
        return leaves
