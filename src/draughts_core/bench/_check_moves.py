"""The check of a generator that lists moves."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, islice, starmap
from random import Random
from typing import Any, NamedTuple

from attrs import astuple, field, frozen

from draughts_core._api.backend import apply, legal_moves
from draughts_core._base.errors import DraughtsError, as_bool, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, listed, printable, shortened
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.rules import Rules
from draughts_core._core.variants import ENGLISH
from draughts_core.bench._diagnosis import with_fewer
from draughts_core.bench._drivers import CounterError
from draughts_core.bench._games import features, games, has_capture, plies_since_capture
from draughts_core.bench._listers import FunctionLister, Lister, MoveFunction, squares_of, text_of
from draughts_core.bench._move_causes import Kind, kinds_of_fault
from draughts_core.bench._move_lists import Convention, Observation, as_hub_writes, observe
from draughts_core.bench._mutations import under, with_every_route
from draughts_core.bench._positions import (
    hops,
    pick,
    positions,
    probes_with_runs,
    remembered,
    scattered,
    shapes,
)

_SEED = 2
_POOL, _MOST_FROM_THE_POOL = 6000, 1000
_USUAL_POSITIONS, _USUAL_POSITIONS_IN_GAMES = 2000, 1700  # for the progress bar
_MOST_FAILURES_AT_FIRST = 10
_GAMES_TRACED = 80
_RARE_FAULTS, _NEIGHBOURS = 40, 8
_PARTS_TRIED = 60
_SHARE_FOR_ASKING = 0.8  # of the time, once there is a fault to shrink
_LONGEST_FEN = 400


@exported_from("draughts_core.bench")
@frozen
class Fault:
    """One kind of mistake in a generator's move lists. ``str(fault)`` is the whole report."""

    #: The smallest position that was found to show it.
    board: Board
    #: With ``from_start``, the moves that lead there. Otherwise it is empty.
    played: tuple[Move, ...]
    #: The legal moves that the generator leaves out there.
    missing: tuple[Move, ...]
    #: What it lists that is no legal move, or lists too often, as it gave it.
    extra: tuple[Any, ...] = field(hash=False)
    #: The legal moves that it takes to a wrong position, each with that position's FEN.
    misplayed: tuple[tuple[Move, str], ...]
    #: What is wrong, in words, or None. It holds for every position that was asked.
    cause: str | None
    #: How many of those positions show this fault.
    positions: int

    def __str__(self) -> str:
        lines = [f"The generator goes wrong in {self.board.fen()}", str(self.board)]
        if self.played:
            lines.append(f"Reached by: {' '.join(map(str, self.played))}")
        lines.append(f"Legal moves: {listed(legal_moves(self.board)) or 'none'}")
        if self.missing:
            lines.append(f"Missing: {listed(self.missing)}")
        if self.extra:
            lines.append(f"Extra: {listed(_explained(self.board, each) for each in self.extra)}")
        for move, fen in self.misplayed[:3]:
            right = apply(self.board, move).fen()
            lines.append(f"{move} leads to {right}, and not to {shortened(fen, _LONGEST_FEN)}")
        if self.cause:
            lines.append(f"Cause: {printable(self.cause)}.")
        lines.append(f"Seen in {counted(self.positions, 'position')}.")
        return "\n".join(lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, astuple(self, recurse=False)


def _explained(board: Board, given: object) -> str:
    """Show a listed move, and what it means if it is in Hub's form, which looks like a path."""
    text, squares = shortened(text_of(given)), squares_of(board.rules, given)
    if not as_hub_writes(board, squares) or not all(n in board.rules.squares for n in squares):
        return text
    origin, destination, *victims = map(board.rules.square_name, squares)
    return f"{text} ({origin} to {destination}, taking {', '.join(victims)})"


def fault_data(fault: Fault) -> dict[str, object]:
    """Return a fault as JSON can hold it."""
    misplayed = [
        {"move": str(move), "expected": apply(fault.board, move).fen(), "found": fen}
        for move, fen in fault.misplayed
    ]
    return {
        "fen": fault.board.fen(),
        "played": [str(move) for move in fault.played],
        "missing": [str(move) for move in fault.missing],
        "extra": [text_of(each) for each in fault.extra],
        "misplayed": misplayed,
        "cause": fault.cause,
        "positions": fault.positions,
    }


def check_moves(
    generator: MoveFunction, *, rules: Rules = ENGLISH, from_start: bool = False
) -> tuple[Fault, ...]:
    """Check a function that lists moves, and return one :class:`Fault` for each kind of mistake.

    ``generator(board)`` gives the legal moves as paths or as texts, or a mapping from each to the
    FEN or the pieces after it. With ``from_start`` it gets the tuple of moves played instead of a
    board. An exception in it is a fault too.
    """
    if not callable(generator):
        raise TypeError(f"generator must be a function, not {type(generator).__name__}")
    require_type("rules", rules, Rules)
    lister = FunctionLister(generator, as_bool("from_start", from_start))
    return run_move_check(lister, rules, ()).faults


class MoveReport(NamedTuple):
    """How a check went."""

    positions: int
    faults: tuple[Fault, ...]
    conventions: tuple[str, ...]
    #: What the positions hold and what they lack, in words.
    covers: str
    #: Why the generator could not be asked to the end.
    error: str | None
    cut_short: bool
    #: The moves that it listed, and the time of each side for those, or 0 if it is not timed.
    leaves: int
    their_seconds: float
    our_seconds: float


class _OutOfTimeError(Exception):
    pass


class _Interview:
    """The questions so far. None is put twice."""

    def __init__(self, lister: Lister, deadline: float) -> None:
        self._lister, self.deadline = lister, deadline
        self.known: dict[Hashable, Observation] = {}
        self._plies_with_faults: set[int] = set()
        now = time.monotonic()
        #: The deadline that the first wrong answer brings.
        self._sooner = now + _SHARE_FOR_ASKING * (deadline - now)

    def ask(self, board: Board, played: tuple[Move, ...] = ()) -> Observation:
        key = played if self._lister.from_start else board.position
        if key not in self.known:
            if (left := self.deadline - time.monotonic()) <= 0:
                raise _OutOfTimeError
            try:
                answer = self._lister.ask(board, played, left)
            except CounterError:
                if time.monotonic() >= self.deadline:
                    raise _OutOfTimeError from None
                raise
            self.known[key] = each = observe(board, played, answer)
            if each.difference.is_fault:
                if not self._plies_with_faults:
                    self.deadline = self._sooner
                self._plies_with_faults.add(len(played))
        return self.known[key]

    def wrong(self) -> list[Observation]:
        return [each for each in self.known.values() if each.difference.is_fault]

    def can_follow(self, played: tuple[Move, ...]) -> bool:
        """Tell whether, for all that is known, the generator can play these moves rightly."""
        for plies, move in enumerate(played):
            if plies in self._plies_with_faults and (earlier := self.known.get(played[:plies])):
                misplayed = (each for each, _ in earlier.difference.misplayed)
                if move in earlier.difference.missing or move in misplayed:
                    return False
        return True

    def trace(self, each: Observation) -> None:
        """Ask about a game's earlier positions, where its fault may have begun."""
        board = Board(each.board.rules)
        for plies, move in enumerate(each.played):
            if not self.can_follow(each.played[:plies]):
                return
            self.ask(board, each.played[:plies])
            board = apply(board, move)


def run_move_check(
    lister: Lister,
    rules: Rules,
    boards: Sequence[Board],
    *,
    own_only: bool = False,
    deadline: float | None = None,
    report: Callable[[int, int], None] = lambda _done, _total: None,
) -> MoveReport:
    """Ask about the user's boards and then about ours, until a time of ``time.monotonic``."""
    if lister.from_start and boards:
        raise DraughtsError("a generator that plays from the start cannot be given a FEN")
    now, end = time.monotonic(), math.inf if deadline is None else deadline
    interview = _Interview(lister, end)
    error, cut_short = None, False
    try:
        if lister.from_start:
            _ask_games(interview, rules, report)
        else:
            _ask_positions(interview, chain(boards, () if own_only else _positions(rules)), report)
    except _OutOfTimeError:
        cut_short = True
    except CounterError as cause:
        error = str(cause)
    seen = [each for each in interview.known.values() if interview.can_follow(each.played)]
    interview.deadline = now if error else end
    kinds = kinds_of_fault(seen, from_start=lister.from_start) if seen else []
    faults = _faults(interview, kinds, from_start=lister.from_start)

    right = [each for each in seen if not each.difference.is_fault]
    followed = {convention for each in right for convention in each.difference.conventions}
    timed = [each for each in seen if each.answer.seconds]
    return MoveReport(
        len(seen),
        faults,
        tuple(each.value for each in Convention if each in followed),
        _covers(rules, seen, followed),
        error,
        cut_short,
        sum(len(each.answer.moves) for each in seen),
        sum(each.answer.seconds for each in timed),
        _our_seconds(timed) if timed else 0.0,
    )


@remembered
def _positions(rules: Rules) -> Iterator[Board]:
    """Yield the start, the positions of the check by counts, and what a list needs beside them."""
    rng = Random(_SEED)
    yield Board(rules)
    made = []
    for board in positions(rules):
        made.append(board)
        yield board
    for probe in probes_with_runs(rules):
        yield from _with_a_line(probe.board, rng)
    # A count looks several plies ahead, and a list only one.
    later = (each for board in made for each in _with_a_line(board, rng))
    pool = chain(made, later, (scattered(rules, rng) for _ in range(_POOL)))
    for board in islice(_with_something_new(pool, len(made)), _MOST_FROM_THE_POOL):
        yield board
        yield board.flipped()


def _with_a_line(board: Board, rng: Random) -> Iterator[Board]:
    yield board
    for _ in range(2):
        if moves := legal_moves(board):
            board = make_board(board.rules, state_of(apply(board, pick(rng, moves))))
            yield board


def _with_something_new(boards: Iterator[Board], already_asked: int) -> Iterator[Board]:
    seen: set[Hashable] = set()
    for number, board in enumerate(boards):
        new = {*features(board), ("moves", len(legal_moves(board)))} - seen
        seen |= new
        if new and number >= already_asked:
            yield board


def _ask_positions(
    interview: _Interview, boards: Iterator[Board], report: Callable[[int, int], None]
) -> None:
    for board in boards:
        interview.ask(board)
        asked = len(interview.known)
        report(asked, max(_USUAL_POSITIONS, asked + 1))
        if asked == _MOST_FAILURES_AT_FIRST and all(
            e.answer.failure for e in interview.known.values()
        ):
            return
    # Where a fault is rare, positions like its own tell a true cause from a chance one.
    wrong = interview.wrong()
    for each in wrong[:: len(wrong) // _RARE_FAULTS + 1]:
        count = len(each.board.pieces())
        nearly = (board for board in with_fewer(each.board) if len(board.pieces()) == count - 1)
        for board in islice(nearly, _NEIGHBOURS):
            interview.ask(board)


def _ask_games(interview: _Interview, rules: Rules, report: Callable[[int, int], None]) -> None:
    traced = 0
    for node in games(rules):
        if not interview.can_follow(node.played):
            continue
        each = interview.ask(node.board, node.played)
        if each.difference.is_fault and traced < _GAMES_TRACED:
            traced += 1
            interview.trace(each)
        if not each.played and each.difference.is_fault and each.difference.missing:
            return
        asked = len(interview.known)
        report(asked, max(_USUAL_POSITIONS_IN_GAMES, asked + 1))


def _faults(interview: _Interview, kinds: list[Kind], *, from_start: bool) -> tuple[Fault, ...]:
    faults, left = [], kinds.copy()
    for kind in sorted(kinds, key=lambda kind: (kind.cause is not None, len(kind.examples))):
        best = min(kind.examples, key=lambda each: (len(each.played), len(each.board.pieces())))
        root = None
        with contextlib.suppress(_OutOfTimeError, DraughtsError):
            while not from_start and (smaller := _smaller(interview, kind, best)):
                best = smaller
            others = [each for each in left if each is not kind and each.is_symptom]
            if kind.is_symptom and not from_start:
                root = _root_of(interview, best, others)
        if root:
            left = [each for each in left if each is not kind]
            root.examples.extend(kind.examples)
        else:
            faults.append((kind, best))
    return tuple(sorted(starmap(_fault, faults), key=lambda fault: -fault.positions))


def _smaller(interview: _Interview, kind: Kind, each: Observation) -> Observation | None:
    return next(filter(kind.shows, map(interview.ask, with_fewer(each.board))), None)


def _root_of(interview: _Interview, smallest: Observation, others: list[Kind]) -> Kind | None:
    """Return the fault that lies within a wrong capture, if a part of the capture shows one."""
    others = [kind for kind in others if not kind.shows(smallest)]
    if not others:
        return None
    waiting, seen = deque([smallest.board]), {smallest.board}
    for _ in range(_PARTS_TRIED):
        if not waiting:
            break
        board = waiting.popleft()
        each = interview.ask(board)
        if root := next((kind for kind in others if kind.shows(each)), None):
            return root
        for part in filter(has_capture, _parts_of(board)):
            if part not in seen:
                seen.add(part)
                waiting.append(part)
    return None


def _parts_of(board: Board) -> Iterator[Board]:
    """Yield the board after each first jump, with the same side to move, and with fewer pieces."""
    own, enemy, kings, side, _ = state_of(board)
    geometry = compiled(board.rules).geometry
    for move in legal_moves(under(with_every_route(board.rules), board)):
        if move.captured:
            origin, target, victim = (
                geometry.bit_of[n] for n in (*move.path[:2], move.captured[0])
            )
            is_king = kings & origin or target & geometry.crowning_row[side]
            crowned = kings & ~(origin | victim) | (target if is_king else 0)
            yield make_board(
                board.rules, (own ^ origin | target, enemy ^ victim, crowned, side, ())
            )
    yield from with_fewer(board)


def _fault(kind: Kind, smallest: Observation) -> Fault:
    missing, extra, misplayed, *_ = smallest.difference
    given = tuple(each.given for each in extra)
    count = len({(each.board, each.played) for each in kind.examples})
    return Fault(smallest.board, smallest.played, missing, given, misplayed, kind.cause, count)


def _our_seconds(seen: Sequence[Observation]) -> float:
    """Time the same work: the moves, and the FEN after each if the generator gave that."""
    work = [(each.board, any(move.after for move in each.answer.moves)) for each in seen]
    started = time.perf_counter()
    for board, plays_them in work:
        moves = legal_moves(board)
        for move in moves if plays_them else ():
            apply(board, move).fen()
    return time.perf_counter() - started


def _covers(rules: Rules, seen: Sequence[Observation], followed: set[Convention]) -> str:
    parts, used, found_shapes, longest = compiled(rules), set(), set(), 0
    for each in seen:
        kings, side = state_of(each.board)[2:4]
        found_shapes |= {name for name, _ in shapes(each.board)}
        for move in legal_moves(each.board):
            longest = max(longest, len(move.captured))
            bits = [parts.geometry.bit_of[square] for square in move.path]
            victims = [parts.geometry.bit_of[square] for square in move.captured] or [0]
            used |= {
                (side, bool(kings & bits[0]), *hop)
                for hop in zip(bits, victims, bits[1:], strict=False)
            }
    every, turned = hops(rules), parts.geometry.turned
    all_hops = {(0, *hop) for hop in every} | {
        (1, hop.king, *map(turned, hop[1:])) for hop in every
    }
    longest_list = max((len(legal_moves(each.board)) for each in seen), default=0)
    covered = (
        f"Covered: {len(used & all_hops):,} of the {len(all_hops):,} steps and jumps of men and "
        f"kings of both colours, captures of up to {counted(longest, 'piece')}"
        f"{', rings' if 'ring' in found_shapes else ''} and lists of up to {longest_list} moves."
    )
    if quiet := max((plies_since_capture(each.played) for each in seen), default=0):
        covered += f" Games went on for up to {quiet} plies without a capture."
    lacking = {
        f"the other {len(all_hops - used):,} steps and jumps": all_hops - used,
        "longer captures": any(each.played for each in seen),
        "rings": "ring" not in found_shapes,
        "the positions that its moves lead to, as it gives none": not any(
            move.after for each in seen for move in each.answer.moves
        ),
        "captures that share both ends, as a mapping or a set holds only one": (
            Convention.TWO_ENDS in followed and any(each.answer.is_keyed for each in seen)
        ),
    }
    gaps = "; ".join(what for what, is_lacking in lacking.items() if is_lacking)
    return f"{covered}\nNot covered: {gaps}." if gaps else covered
