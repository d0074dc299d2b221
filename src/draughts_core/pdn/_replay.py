"""Playing the written moves on a board, and spelling them as PDN 3.0 does."""

import contextlib
import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from attrs import astuple, frozen

from draughts_core._api.backend import apply, legal_moves, replay_packed, unpack_moves
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board, history_of, state_of, with_history
from draughts_core._core.compiled import compiled
from draughts_core._core.errors import IllegalMoveError, NotationError
from draughts_core._core.fen import write_fen
from draughts_core._core.geometry import Notation
from draughts_core._core.move import Move
from draughts_core._core.move_text import (
    AmbiguousMoveError,
    moves_fitting,
    read_move,
    read_text,
    write_move,
)
from draughts_core._core.movegen import result_of
from draughts_core._core.rules import Rules
from draughts_core._core.variants import RULE_SETS
from draughts_core.pdn._diagnostics import Code, exported
from draughts_core.pdn._node import Line, Node, rewritten, set_up_fen
from draughts_core.pdn._record import GameData, Record

# These bound the work for each move, whatever the game.
_LOOK_AHEAD_PLIES, _LOOK_AHEAD_BOARDS = 200, 64
_LONGEST_HISTORY = 1000
_LONG_ENOUGH = 10  # plies; a shorter game fits other boards by chance

NodePath: TypeAlias = tuple[int, ...]

#: A move, or None for a set-up command; the board after it; and whether it is a guess.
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
    known, free_plies = _known_moves(board.rules), _room_in_history(board)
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
        board = after if index < free_plies else _with_less_history(after)
        yield move, board, guessed


def boards_along(board: Board, moves: Iterable[Move]) -> Iterator[Board]:
    """Yield a board, and the one after each of some legal moves."""
    yield board
    free_plies = _room_in_history(board)
    for index, move in enumerate(moves):
        board = apply(board, move)
        board = board if index < free_plies else _with_less_history(board)
        yield board


def _room_in_history(board: Board) -> int:
    return _LONGEST_HISTORY - len(history_of(board))


def _with_less_history(board: Board) -> Board:
    history = history_of(board)
    if len(history) <= _LONGEST_HISTORY:
        return board
    return with_history(board, history[-_LONGEST_HISTORY // 2 :])


@functools.lru_cache(maxsize=64)
def _known_moves(_rules: Rules) -> dict[str, Move]:
    """Return the moves that texts have meant before. To try one is quicker than to read it."""
    return {}


def _is_likely_to_recur(rules: Rules, move: Move, text: str) -> bool:
    """Tell whether a text is a whole step or jump that nothing else could be meant by."""
    if len(move.path) > 2 or (move.captured and compiled(rules).movement.flying_kings):
        return False
    geometry = compiled(rules).geometry
    may_crown = geometry.bit_of[move.path[1]] & sum(geometry.crowning_row)
    return not may_crown and text == str(move)


def _read_ply(board: Board, line: Line, index: int) -> Ply:
    node, guessed = line[index], False
    try:
        move = read_move(board, node.text, legal_moves(board))
    except AmbiguousMoveError as error:
        later = line[index + 1 : index + 1 + _LOOK_AHEAD_PLIES]
        move, guessed = _settle(board, error, later), True
    except IllegalMoveError:
        if not (by_victims := _listing_victims(board, node)):
            raise
        move, guessed = by_victims[0], True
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
    if len(written.paths[0]) == 2 and len(same_ends) < 2:
        return same_ends
    return moves_fitting(board, written, legal) or _listing_victims(board, node)


def lists_victims(rules: Rules, node: Node, move: Move) -> bool:
    """Tell whether a node gives a capture as Hub does: its two ends, and then its victims."""
    origin, destination, *victims = read_text(rules, node.text).paths[0]
    same_ends = (origin, destination) == (move.origin, move.destination)
    return same_ends and bool(victims) and sorted(victims) == sorted(move.captured)


def _listing_victims(board: Board, node: Node) -> list[Move]:
    return [move for move in legal_moves(board) if lists_victims(board.rules, node, move)]


def _settle(board: Board, error: AmbiguousMoveError, later: Line) -> Move:
    """Return the one candidate that the later moves fit, or raise the error after all."""
    candidates = {result_of(move): move for move in reversed(error.candidates)}.values()
    futures = {move: {apply(board, move)} for move in candidates}
    for node in later:
        for move, boards in list(futures.items()):
            futures[move] = {apply(at, fit) for at in boards for fit in fitting_moves(at, node)}
            if not futures[move]:
                del futures[move]
        if len(futures) == 1:
            return next(iter(futures))
        if not 0 < sum(map(len, futures.values())) <= _LOOK_AHEAD_BOARDS:
            break
    raise error


class Trial(NamedTuple):
    """Whether a main line replays to its end, and how many of its moves do."""

    fits: bool
    plies: int


#: The start of a game, which most games of a file share.
usual_start = functools.lru_cache(maxsize=32)(Board)


def packed_start(game: GameData, rules: Rules | None) -> tuple[Board, bytes] | None:
    """Return the start and the packed moves of a scanned game, unless its FEN needs a look."""
    scan = game.scan
    if scan is None or rules is None:
        return None
    fen = scan.hints.fen
    try:
        start = Board.from_fen(fen, rules=rules) if fen else usual_start(rules)
    except DraughtsError:
        return None
    return start, scan.packed_moves


def kernel_main_line(game: GameData) -> tuple[Board, tuple[Move, ...]] | None:
    """Return the start and the main line, if the kernel is sure of them."""
    if packed := packed_start(game, game.choice.rules):
        start, packed_moves = packed
        if (moves := unpack_moves(start, packed_moves)) is not None:
            return start, moves
    return None


def legal_part(game: GameData) -> tuple[Board | None, Iterable[Move]]:
    """Return the start if it is known, and the main line as far as it can be played."""
    if line := kernel_main_line(game):
        return line
    record = game.record
    return first_board(record), (step.move for step in walk(record) if len(step.path) == 1)


def trial(game: GameData, rules: Rules) -> Trial:
    """Replay a game's main line under rules that may not be its own."""
    if (packed := packed_start(game, rules)) and (ending := replay_packed(*packed)):
        plies, _ = ending
        return Trial(True, plies)
    record, plies = game.record, 0
    with contextlib.suppress(DraughtsError):
        for _ in play_line(start_board(rules, record), record.mainline):
            plies += 1
        return Trial(record.syntax.fatal is None, plies)
    return Trial(False, plies)


def others_that_fit(record: Record, rules: Rules) -> list[Rules]:
    """Return the other rule sets that a whole game is legal in: one for each way to move."""
    is_long = len(record.mainline) >= _LONG_ENOUGH
    geometry = compiled(rules).geometry
    near = [each for each in RULE_SETS.values() if is_long or compiled(each).geometry is geometry]
    # A set-up on the low squares of a large board looks like one on a small board.
    is_set_up = record.tags.given("FEN") and len(record.mainline) > 1
    larger = [
        each
        for each in RULE_SETS.values()
        if is_set_up and not is_long and each.width > rules.width and each.height > rules.height
    ]
    for candidates in (near, larger):
        found: dict[object, Rules] = {}
        for other in candidates:
            kind = compiled(other).geometry, compiled(other).movement
            if other is not rules and kind not in found and trial(record, other).fits:
                found[kind] = other
        if found:
            return list(found.values())
    return []


@exported
@frozen
class Step:
    """One move of a game, as :meth:`Game.walk` finds it."""

    #: Its place: ``(index,)`` in the main line, and ``(index, which, index, ...)`` in a variation.
    path: tuple[int, ...]
    #: What is written there.
    node: Node
    #: The move that it means.
    move: Move
    #: The board that the move is played on.
    before: Board
    #: The board that it leads to.
    after: Board

    def __reduce__(self) -> tuple[Any, ...]:
        return Step, astuple(self, recurse=False)


def first_board(record: Record) -> Board | None:
    """Return the board that a game begins with, if that is known."""
    rules, fatal = record.choice.rules, record.syntax.fatal
    if rules is None or (fatal and fatal.code is Code.DAMAGED_TAG):
        return None
    with contextlib.suppress(DraughtsError):
        return start_board(rules, record)
    return None


def walk(record: Record) -> Iterator[Step]:
    """Yield the moves that can be played, in the order of the text."""
    if board := first_board(record):
        yield from _walk_line(board, certain_line(record), ())


def certain_line(record: Record) -> Line:
    """Return the main line up to any fault in the structure. What follows may be any line's."""
    fatal, offsets = record.syntax.fatal, record.syntax.layout.offsets
    if fatal is None:
        return record.mainline
    return record.mainline[: sum(at < fatal.offset for at in offsets)]


def _walk_line(board: Board, line: Line, prefix: NodePath) -> Iterator[Step]:
    plies = play_line(board, line)
    for index, node in enumerate(line):
        try:
            move, after, _ = next(plies)
        except DraughtsError:
            move = after = None
        if move and after:
            yield Step((*prefix, index), node, move, board, after)
        for which, variation in enumerate(node.variations):
            yield from _walk_line(board, variation, (*prefix, index, which))
        if after is None:
            return
        board = after


def spelled_ply(
    node: Node, move: Move | None, before: Board, after: Board, notation: Notation
) -> str:
    """Return the text of a node that has been played."""
    if move is None:
        return f'/FEN "{spelled_fen(set_up_fen(node) or "", after, notation)}"/'
    # Only a longer path depends on the other moves.
    return write_move(move, legal_moves(before) if len(move.path) > 2 else (), notation)


def spelled_fen(fen: str, board: Board, notation: Notation) -> str:
    """Return a FEN as it is written, if that will do, and otherwise the board's."""
    return fen if is_standard_fen(fen) else write_fen(board.rules, state_of(board), notation)


def is_standard_fen(fen: str) -> bool:
    """Tell whether a FEN is spelled as PDN 3.0 asks: no blank, empty item or final dot."""
    entry = r"K?(?:[a-n]?[1-9][0-9]?|0[1-9])(?:-[0-9]++)?"
    runs = r"(?::(?:\+[0-9]++){2})?"
    return bool(re.fullmatch(rf"[BW?](?::[BW](?:{entry}(?:,{entry})*+)?){{2}}{runs}", fen))


def canonical(record: Record) -> Record | None:
    """Return the game in its standard spelling, or None if some line cannot be replayed."""
    choice = record.choice
    if choice.rules is None or choice.is_disputed or record.syntax.fatal:
        return None
    tags, fen = record.tags, record.tags.given("FEN")
    try:
        board = start_board(choice.rules, record)
        known = record.known()
        mainline = (
            known.spelled if known else _spelled_line(board, record.mainline, choice.notation)
        )
    except DraughtsError:
        return None
    if mainline is None:
        return None
    asides = record.asides
    if fen:
        tags = tags.changed({"FEN": spelled_fen(fen, board, choice.notation)})
        if (counters := re.findall(r":[HF][0-9]+", fen)) not in ([], [":H0", ":F1"]):
            asides += (f" The FEN ended with {''.join(counters)}",)
    return record._replace(tags=tags, mainline=mainline, asides=asides)


def _spelled_line(board: Board, line: Line, notation: Notation) -> Line:
    nodes = []
    for node, (move, after, _) in zip(line, play_line(board, line), strict=True):
        text = spelled_ply(node, move, board, after, notation)
        variations = tuple(
            [_spelled_line(board, variation, notation) for variation in node.variations]
        )
        nodes.append(rewritten(node, text, variations))
        board = after
    return tuple(nodes)
