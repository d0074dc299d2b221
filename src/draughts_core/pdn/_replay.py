"""The last stage of reading: the written moves are played on a board."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from draughts_core._api.backend import apply, legal_moves
from draughts_core._core.board import Board, make_board
from draughts_core._core.captures import result_of
from draughts_core._core.errors import IllegalMoveError, NotationError
from draughts_core._core.move import Move
from draughts_core._core.move_text import AmbiguousMoveError, moves_fitting, read_move, read_text
from draughts_core._core.rules import Rules
from draughts_core.pdn._node import Line, Node, set_up_fen
from draughts_core.pdn._record import Record

# These bound the work for each move, whatever the game.
_LOOK_AHEAD_PLIES, _LOOK_AHEAD_BOARDS = 200, 64
_LONGEST_HISTORY = 1000

#: A move, or None for a set-up command; the board after it; and whether later moves chose it.
Ply: TypeAlias = tuple[Move | None, Board, bool]


def set_up(rules: Rules, fen: str, following: Sequence[Node]) -> Board:
    """Read a FEN. Where its side to move is ``?``, the next move tells."""
    if not fen.lstrip().startswith("?"):
        return Board.from_fen(fen, rules=rules)
    first, second = (
        Board.from_fen(fen.replace("?", color.name[0], 1), rules=rules)
        for color in (rules.first_player, rules.first_player.opponent)
    )
    only_second = (
        following and fitting_moves(second, following[0]) and not fitting_moves(first, following[0])
    )
    return second if only_second else first


def start_board(rules: Rules, record: Record) -> Board:
    """Return the board that a game begins with. Raises :class:`FenError`."""
    fen = record.tags.given("FEN")
    return set_up(rules, fen, record.mainline) if fen else Board(rules)


def play_line(board: Board, line: Line) -> Iterator[Ply]:
    """Yield a ply for each node, and raise at the first that cannot be played."""
    known = _known_moves(board.rules)
    for index, node in enumerate(line):
        move, guessed = known.get(node.text), False
        try:
            after = apply(board, move) if move else None
        except IllegalMoveError:
            after = None
        if after is None:
            move, after, guessed = _read_ply(board, line, index)
            if move and _is_likely_to_recur(board.rules, move, node.text):
                known[node.text] = move
        board = after if len(after._history) <= _LONGEST_HISTORY else _with_less_history(after)
        yield move, board, guessed


def boards_along(board: Board, moves: Iterable[Move]) -> Iterator[Board]:
    """Yield a board, and the one after each of some legal moves."""
    yield board
    for move in moves:
        board = apply(board, move)
        board = board if len(board._history) <= _LONGEST_HISTORY else _with_less_history(board)
        yield board


def _with_less_history(board: Board) -> Board:
    recent = board._history[-_LONGEST_HISTORY // 2 :]
    return make_board(board.rules, board._state, recent, board.quiet_plies, board._clocks)


@functools.lru_cache(maxsize=64)
def _known_moves(_rules: Rules) -> dict[str, Move]:
    """Return the moves that texts have meant before. To try one is quicker than to read it."""
    return {}


def _is_likely_to_recur(rules: Rules, move: Move, text: str) -> bool:
    """Tell whether a text is a whole step or jump that nothing else could be meant by."""
    if len(move.path) > 2 or (move.captured and rules._movement.flying_kings):
        return False
    black_crowns, white_crowns = rules._geometry.crowning_row
    may_crown = rules._geometry.bit_of[move.path[1]] & (black_crowns | white_crowns)
    return not may_crown and text == str(move)


def _read_ply(board: Board, line: Line, index: int) -> Ply:
    node, guessed = line[index], False
    try:
        move = read_move(board, node.text, legal_moves(board))
    except AmbiguousMoveError as error:
        later = line[index + 1 : index + 1 + _LOOK_AHEAD_PLIES]
        move, guessed = _settle(board, error, later), True
    except NotationError:
        if (fen := set_up_fen(node)) is None:
            raise
        return None, set_up(board.rules, fen, line[index + 1 : index + 2]), False
    return move, apply(board, move), guessed


def fitting_moves(board: Board, node: Node) -> list[Move]:
    """Return the legal moves that a node can mean."""
    try:
        written, legal = read_text(board.rules, node.text), legal_moves(board)
    except NotationError:
        return []
    origins, end = [path[0] for path in written.paths], written.paths[0][-1]
    same_ends = [move for move in legal if move.path[-1] == end and move.path[0] in origins]
    if not same_ends or (len(same_ends) == 1 and len(written.paths[0]) == 2):
        return same_ends
    return moves_fitting(board, written, legal)


def _settle(board: Board, error: AmbiguousMoveError, later: Line) -> Move:
    """Return the one candidate that the later moves fit, or raise the error after all."""
    candidates = {result_of(move): move for move in reversed(error.candidates)}.values()
    futures = {move: {apply(board, move)} for move in candidates}
    for node in later:
        futures = {
            move: after
            for move, boards in futures.items()
            if (
                after := {
                    apply(before, fit) for before in boards for fit in fitting_moves(before, node)
                }
            )
        }
        if len(futures) == 1:
            return next(iter(futures))
        if not 0 < sum(map(len, futures.values())) <= _LOOK_AHEAD_BOARDS:
            break
    raise error
