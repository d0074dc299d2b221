"""Playing the written moves on a board, and spelling them as PDN 3.0 does.

This is the one module that chooses between the kernel's scan of a game and its parsed record.
"""

import contextlib
import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from attrs import astuple, frozen

from draughts_core._api.backend import (
    apply,
    legal_moves,
    outcome,
    packed_reaches,
    replay_packed,
    spell_moves,
    unpack_moves,
)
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
from draughts_core._core.pieces import Color
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS, State
from draughts_core._core.variants import RULE_SETS
from draughts_core.pdn._diagnostics import Code, exported
from draughts_core.pdn._node import Line, Node, Texts, rewritten, set_up_fen
from draughts_core.pdn._record import GameData, PlayedGame, Record
from draughts_core.pdn._results import Result, Trial, read_result

# These bound the work for each move, whatever the game.
_LOOK_AHEAD_PLIES, _LOOK_AHEAD_BOARDS, _LOOK_AHEAD_JUMPS = 200, 64, 20_000
LONGEST_HISTORY = 1000
_CROWDED = 1000  # legal moves
_LONG_ENOUGH = 10  # plies; a shorter game fits other boards by chance

NodePath: TypeAlias = tuple[int, ...]

#: The kings and men of one side, and those of the other.
Material: TypeAlias = tuple[int, int, int, int]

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


class Effort:
    """What the variations of one game share, so that many cost no more than one can."""

    #: Whether one has failed in a position that took long to list.
    is_spent = False


def play_line(board: Board, line: Line, effort: Effort | None = None) -> Iterator[Ply]:
    """Yield a ply for each node, and raise at the first that cannot be played."""
    if effort and effort.is_spent:
        raise DraughtsError("the variation is not read, as an earlier one has too many routes")
    known, free_plies = _known_moves(board.rules), _room_in_history(board)
    for index, node in enumerate(line):
        move, guessed = known.get(node.text), False
        try:
            after = apply(board, move) if move else None
        except IllegalMoveError:
            after = None
        if after is None:
            legal = None
            try:
                legal = legal_moves(board)
                move, after, guessed = _read_ply(board, legal, line, index)
            except DraughtsError:
                if effort and (legal is None or len(legal) > _CROWDED):
                    effort.is_spent = True
                raise
            if move and _is_likely_to_recur(board.rules, move, node.text):
                known[node.text] = move
        board = after if index < free_plies else _with_less_history(after)
        yield move, board, guessed


def _room_in_history(board: Board) -> int:
    return LONGEST_HISTORY - len(history_of(board))


def _with_less_history(board: Board) -> Board:
    history = history_of(board)
    if len(history) <= LONGEST_HISTORY:
        return board
    return with_history(board, history[-LONGEST_HISTORY // 2 :])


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


def _read_ply(board: Board, legal: Sequence[Move], line: Line, index: int) -> Ply:
    node, guessed = line[index], False
    try:
        move = read_move(board, node.text, legal)
    except AmbiguousMoveError as error:
        later = line[index + 1 : index + 1 + _LOOK_AHEAD_PLIES]
        move, guessed = _settle(board, error, later), True
    except IllegalMoveError:
        if not (by_victims := _listing_victims(board, legal, node)):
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
    return moves_fitting(board, written, legal) or _listing_victims(board, legal, node)


def lists_victims(rules: Rules, node: Node, move: Move) -> bool:
    """Tell whether a node gives a capture as Hub does: its two ends, and then its victims."""
    origin, destination, *victims = read_text(rules, node.text).paths[0]
    same_ends = (origin, destination) == (move.origin, move.destination)
    return same_ends and bool(victims) and sorted(victims) == sorted(move.captured)


def _listing_victims(board: Board, legal: Sequence[Move], node: Node) -> list[Move]:
    return [move for move in legal if lists_victims(board.rules, node, move)]


def _settle(board: Board, error: AmbiguousMoveError, later: Line) -> Move:
    """Return the one candidate that the later moves fit, or raise the error after all."""
    candidates = {result_of(move): move for move in reversed(error.candidates)}.values()
    if len(candidates) > _LOOK_AHEAD_BOARDS:
        raise error
    futures = {(move, apply(board, move)) for move in candidates}
    jumps = 0
    for node in later:
        reached = set()
        for move, at in futures:
            jumps += sum(len(each.captured) for each in legal_moves(at))
            if jumps > _LOOK_AHEAD_JUMPS:
                raise error
            reached |= {(move, apply(at, fit)) for fit in fitting_moves(at, node)}
            if len(reached) > _LOOK_AHEAD_BOARDS:
                raise error
        futures = reached
        if len(left := {move for move, _ in futures}) == 1:
            return left.pop()
    raise error


#: The start of a game, which most games of a file share.
usual_start = functools.lru_cache(maxsize=32)(Board)


def packed_line(game: GameData, rules: Rules | None) -> tuple[Board, bytes] | None:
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


def kernel_trial(game: GameData, rules: Rules | None) -> tuple[Board, Trial] | None:
    """Return a game's start and its end, if the kernel is sure that all its lines are legal."""
    if not ((packed := packed_line(game, rules)) and (ending := replay_packed(*packed))):
        return None
    start, (plies, side) = packed[0], ending
    winner = None if side is None else compiled(start.rules).geometry.colors[side]
    return start, _whole_trial(plies, winner)


@functools.lru_cache(maxsize=1024)
def _whole_trial(plies: int, winner: Color | None) -> Trial:
    return Trial(True, plies, winner)  # to look one up is quicker than to build it


def trial(game: GameData, rules: Rules) -> Trial:
    """Replay a game's main line under rules that may not be its own."""
    if played := kernel_trial(game, rules):
        return played[1]
    record, plies = game.record, 0
    try:
        board = start_board(rules, record)
        for _, after, _ in play_line(board, record.mainline):
            plies, board = plies + 1, after
    except DraughtsError:
        return Trial(False, plies)
    return Trial(False, plies) if record.syntax.fatal else trial_ending_at(board, plies)


def trial_ending_at(final: Board, plies: int) -> Trial:
    """Describe a main line that was played to its end."""
    ending = outcome(final)
    return Trial(True, plies, ending.winner if ending else None)


def stated_result(game: GameData) -> Result:
    """Return the result on which all of a game's text agrees, whatever the board says."""
    return Result.UNCLEAR if game.other_results else read_result(game.result)


def judge(game: GameData, played: Trial | None = None) -> Result:
    """Return a game's result. Whatever tells who won a game asks here.

    A win on the board decides. Otherwise its Result tags and its terminator must agree.

    :param played: its main line, if that has been replayed already.
    """
    choice, stated = game.choice, stated_result(game)
    if (rules := choice.rules) is None:
        return stated
    fits, plies, winner = played or trial(game, rules)
    # The rules say whose win 1-0 is, so disputed ones must be borne out by the moves.
    if choice.is_disputed and not (fits and plies) and stated.winner(rules):
        return Result.UNCLEAR
    if winner is None:
        return stated
    return Result.WIN if winner is rules.first_player else Result.LOSS


class MainLine(NamedTuple):
    """A game's main line, as far as it can be played."""

    start: Board | None
    moves: tuple[Move, ...]
    is_whole: bool
    #: The boards that set-up commands put in place, by the number of moves before each.
    set_ups: Mapping[int, Board]

    def boards(self) -> Iterator[Board]:
        """Yield the board before each move, and then the last one."""
        board = self.set_ups.get(0, self.start)
        if board is None:
            return
        yield board
        free_plies = _room_in_history(board)
        for played, move in enumerate(self.moves, start=1):
            board = self.set_ups.get(played) or apply(board, move)
            yield (board := board if played <= free_plies else _with_less_history(board))


def main_line(game: GameData) -> MainLine:
    """Replay a game's main line up to any fault."""
    packed = packed_line(game, game.choice.rules)
    if packed and (unpacked := unpack_moves(*packed)) is not None:
        return MainLine(packed[0], unpacked, True, {})
    record = game.record
    if (start := first_board(record)) is None:
        return MainLine(None, (), False, {})
    moves, set_ups, is_whole = list[Move](), {}, False
    with contextlib.suppress(DraughtsError):  # the checks say what is wrong, and where
        for move, board, _ in play_line(start, certain_line(record)):
            if move:
                moves.append(move)
            else:
                set_ups[len(moves)] = board
        is_whole = record.syntax.fatal is None
    return MainLine(start, tuple(moves), is_whole, set_ups)


def may_reach(game: GameData, goal: State) -> bool:
    """Tell quickly whether a game need be searched for a position."""
    return _kernel_reaches(game, goal) is not False


def _kernel_reaches(game: GameData, goal: State | Material) -> bool | None:
    packed = packed_line(game, game.choice.rules)
    return packed_reaches(*packed, goal) if packed else None


def reaches(game: GameData, goal: State | Material) -> bool:
    """Tell whether some line reaches a position's pieces and turn, or a material on either side."""
    if (found := _kernel_reaches(game, goal)) is not None:
        return found
    start = first_board(game.record)
    boards = (board for step in walk(game.record) for board in (step.before, step.after))
    states = map(state_of, itertools.chain([start], boards)) if start else ()
    if len(goal) > RUNS:
        return any(state[:RUNS] == goal[:RUNS] for state in states)
    return any(_material(state) in (goal, goal[2:] + goal[:2]) for state in states)


def _material(state: State) -> tuple[int, ...]:
    own, enemy, kings, _, _ = state
    return tuple(
        part.bit_count() for side in (own, enemy) for part in (side & kings, side & ~kings)
    )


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
    """One move of a game, as :meth:`Game.walk` finds it.

    Attributes:
        path: Its place: ``(index,)`` in the main line, and ``(index, which, index, ...)`` in a
            variation.
        node: What is written there.
        move: The move that it means.
        before: The board that the move is played on.
        after: The board that it leads to.
    """

    path: tuple[int, ...]
    node: Node
    move: Move
    before: Board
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
        yield from _walk_line(board, certain_line(record), (), Effort())


def certain_line(record: Record) -> Line:
    """Return the main line up to any fault in the structure. What follows may be any line's."""
    fatal, offsets = record.syntax.fatal, record.syntax.layout.offsets
    if fatal is None:
        return record.mainline
    return record.mainline[: sum(at < fatal.offset for at in offsets)]


def _walk_line(board: Board, line: Line, prefix: NodePath, effort: Effort) -> Iterator[Step]:
    plies = play_line(board, line, effort if prefix else None)
    for index, node in enumerate(line):
        try:
            move, after, _ = next(plies)
        except DraughtsError:
            move = after = None
        if move and after:
            yield Step((*prefix, index), node, move, board, after)
        for which, variation in enumerate(node.variations):
            yield from _walk_line(board, variation, (*prefix, index, which), effort)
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


def spell_line(start: Board, moves: tuple[Move, ...], notation: Notation) -> tuple[Texts, Board]:
    """Check some moves, and return them as PDN spells them. Also return the last board."""
    if notation is compiled(start.rules).notation and (
        spelled := spell_moves(start, moves, notation.capture_sign)
    ):
        return spelled
    board, texts = start, []
    for move in moves:
        after = apply(board, move)
        texts.append(write_move(move, legal_moves(board) if len(move.path) > 2 else (), notation))
        board = after
    return tuple(texts), board


def bare_texts(game: GameData) -> Texts:
    """Spell a game that can be written with no tree: one that was played, or has only moves."""
    if isinstance(game, PlayedGame):
        return game.texts
    packed = packed_line(game, game.choice.rules)
    moves = unpack_moves(*packed) if packed and not game.fen and game.is_bare else None
    if not (packed and moves and len(moves) < LONGEST_HISTORY) or game.choice.is_disputed:
        return ()
    return spell_line(packed[0], moves, game.choice.notation)[0]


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
    tags, fen, known = record.tags, record.tags.given("FEN"), record.valid_cache()
    try:
        board = start_board(choice.rules, record)
        mainline = (
            known.spelled if known else _spelled_line(board, record.mainline, choice.notation)
        )
    except DraughtsError:
        return None
    if mainline is None:
        return None
    line_comments = record.line_comments
    if fen:
        tags = tags.changed({"FEN": spelled_fen(fen, board, choice.notation)})
        if (counters := re.findall(r":[HF][0-9]+", fen)) not in ([], [":H0", ":F1"]):
            line_comments += (f" The FEN ended with {''.join(counters)}",)
    return record._replace(tags=tags, mainline=mainline, line_comments=line_comments)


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
