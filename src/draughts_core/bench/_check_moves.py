"""The check of a generator's move lists."""

import contextlib
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from attrs import astuple, field, frozen

from draughts_core import ENGLISH, Board, DraughtsError, Move, Rules, apply, legal_moves
from draughts_core._base.errors import as_bool, require_type
from draughts_core._base.public import exported_from
from draughts_core._base.wording import counted, listed, shortened
from draughts_core._core.board import make_board, state_of
from draughts_core.bench._classify import FaultGroup, check_convention, group_faults
from draughts_core.bench._conventions import Convention, chosen_merging, conventions_for
from draughts_core.bench._drivers import (
    CrashError,
    Deadline,
    Driver,
    NoAnswerError,
    OutOfTimeError,
    function_driver,
)
from draughts_core.bench._games import games, line_to, plies_since_capture
from draughts_core.bench._move_lists import (
    Answer,
    MovesQuery,
    Notation,
    Observation,
    hub_victims,
    observe,
    squares_of,
    text_of,
)
from draughts_core.bench._mutations import unfinished_captures, with_every_route, with_rules
from draughts_core.bench._positions import (
    coverage,
    has_capture,
    positions_for_lists,
    smaller_boards,
)

_MAX_FAILURES_AT_FIRST = 10
_GAMES_TRACED = 80
_RARE_FAULTS, _NEIGHBOURS = 40, 8
_PARTS_TRIED = 60
_SHARE_FOR_ASKING = 0.8  # of the time, once there is a fault to shrink
_LONGEST_FEN = 400


@exported_from("draughts_core.bench")
@frozen
class Fault:
    """One fault in a generator's move lists. ``str(fault)`` is the whole report.

    Attributes:
        board: The smallest position that was found to show it.
        played: With ``from_start``, the moves that lead there. Otherwise it is empty.
        missing: The legal moves that the generator leaves out there.
        extra: What it lists that is no legal move, or lists too often, as it gave it.
        misplayed: The legal moves that it takes to a wrong position, each with that position's FEN.
        cause: What is wrong, in words, or None. It holds for every position that was asked.
        positions: How many of those positions show this fault.
    """

    board: Board
    played: tuple[Move, ...]
    missing: tuple[Move, ...]
    extra: tuple[Any, ...] = field(hash=False)
    misplayed: tuple[tuple[Move, str], ...]
    cause: str | None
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
            given = shortened(fen, _LONGEST_FEN)
            lines.append(f"After {move} the generator gives {given}; the right position is {right}")
        cause = self.cause or "not known, so its positions may show more than one bug"
        lines.append(f"Cause: {cause}" if "\n" in cause else f"Cause: {cause}.")
        lines.append(f"Seen in {counted(self.positions, 'position')}.")
        return "\n".join(lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return Fault, astuple(self, recurse=False)


def _explained(board: Board, given: object) -> str:
    """Show a listed move, and what it means if it is in Hub's form, which looks like a path."""
    text = shortened(text_of(given), _LONGEST_FEN)
    squares = squares_of(board.rules, re.sub(r"[][()']", "", text))
    if not hub_victims(board, squares) or not all(n in board.rules.squares for n in squares):
        return text
    origin, destination, *victims = map(board.rules.square_name, squares)
    return f"{text} ({origin} to {destination}, taking {', '.join(victims)})"


def check_moves(
    generator: Callable[[Any], Any], *, rules: Rules = ENGLISH, from_start: bool = False
) -> tuple[Fault, ...]:
    """Check a function that lists moves, and return each :class:`Fault` once.

    ``generator(board)`` gives a mapping from each legal move to the position after it, or the moves
    alone, or the positions alone. With ``from_start`` it gets the tuple of moves played instead of
    a board. An exception in it is a fault too.
    """
    driver = function_driver("generator", generator)
    require_type("rules", rules, Rules)
    allowed = conventions_for(rules, chosen_merging(rules))
    from_start = as_bool("from_start", from_start)
    return check_lists(driver, rules, allowed, from_start=from_start).faults


class ListCheck(NamedTuple):
    """How a check of move lists went."""

    answers: dict[MovesQuery, Observation]
    faults: tuple[Fault, ...]
    #: The conventions that fit all its lists.
    fitting: list[Convention]
    #: Why the generator could not be asked to the end.
    error: NoAnswerError | None
    is_cut_short: bool

    def notations(self) -> list[Notation]:
        """Return the ways in which its right answers were written."""
        right = [each.difference for each in self.answers.values() if not each.difference.is_fault]
        return [way for way in Notation if any(way in each.notations for each in right)]

    def gives_positions(self) -> bool:
        """Tell whether it gave the position after any move."""
        return any(move.after for each in self.answers.values() for move in each.answer.moves)

    def summary(self) -> Iterator[str]:
        """Say how the check went, and what it covered."""
        seen = list(self.answers.values())
        found = counted(len(self.faults), "fault") if self.faults else "no wrong list"
        ending = ", and then no answer" if self.error else ""
        yield f"Move lists: {found} in {counted(len(seen), 'position')}{ending}."
        if not seen:
            return
        gaps = []
        if quiet := max(plies_since_capture(each.played) for each in seen):
            yield f"Games went on for up to {quiet} plies without a capture."
            gaps.append("longer captures")
        if not self.gives_positions():
            gaps.append("the positions that its moves lead to, as it gives none")
        if Notation.TWO_ENDS in self.notations() and any(each.answer.is_keyed for each in seen):
            gaps.append("captures that share both ends, as a mapping or a set holds only one")
        yield coverage([each.board for each in seen], gaps)


class _QueryCache:
    """The answers so far. No question is put twice."""

    def __init__(self, driver: Driver, from_start: bool) -> None:
        self._driver, self.from_start = driver, from_start
        self.answers: dict[MovesQuery, Observation] = {}
        self.deadline = driver.deadline
        self._deadline_after_a_fault = driver.deadline.share(_SHARE_FOR_ASKING)
        #: The wrong answers in games, by the moves played.
        self._wrong: dict[tuple[Move, ...], Observation] = {}

    def ask(self, board: Board, played: tuple[Move, ...] = ()) -> Observation:
        board = make_board(board.rules, state_of(board))  # a board's history is not asked about
        query = MovesQuery(board, played if self.from_start else None)
        if query not in self.answers:
            self.deadline.check()
            try:
                answer = self._driver.ask(query)
            except CrashError as crash:
                answer = Answer(failure=crash.text)
            self.answers[query] = each = observe(board, played, answer)
            if each.difference.is_fault:
                if not self._wrong:
                    self.deadline = self._deadline_after_a_fault
                self._wrong[played] = each
        return self.answers[query]

    def can_follow(self, played: tuple[Move, ...]) -> bool:
        """Tell whether, for all that is known, the generator can play these moves rightly."""
        for before, each in self._wrong.items():
            if len(before) < len(played) and played[: len(before)] == before:
                misplayed = (move for move, _ in each.difference.misplayed)
                if played[len(before)] in (*each.difference.missing, *misplayed):
                    return False
        return True


def check_lists(
    driver: Driver,
    rules: Rules,
    allowed: Sequence[Convention],
    boards: Sequence[Board] = (),
    *,
    from_start: bool = False,
    is_whole: bool = True,
) -> ListCheck:
    """Ask about the user's boards and, for a whole check, ours. It goes on after a fault."""
    if from_start and boards:
        raise DraughtsError("a generator that plays from the start cannot be given a FEN")
    cache, error, is_cut_short = _QueryCache(driver, from_start), None, False
    try:
        if from_start:
            _ask_games(cache, rules)
        else:
            ours = positions_for_lists(rules, driver.deadline) if is_whole else ()
            _ask_positions(cache, chain(boards, ours))
    except OutOfTimeError:
        is_cut_short = True
    except NoAnswerError as cause:
        error = cause
    answers = {key: each for key, each in cache.answers.items() if cache.can_follow(each.played)}
    seen = list(answers.values())
    groups = group_faults(seen, from_start=from_start)
    fitting, broken = check_convention(rules, seen, allowed)
    if broken and broken.convention:
        # A bug that drops moves drops some routes too, which is no second fault.
        judged = (each.judged_by(broken.convention) for each in broken.examples)
        if fitting or not groups or not any(each.difference.missing for each in judged):
            groups.append(broken)
    cache.deadline = Deadline(0) if error else driver.deadline
    return ListCheck(answers, _faults(cache, groups), fitting, error, is_cut_short)


def _ask_positions(cache: _QueryCache, boards: Iterable[Board]) -> None:
    answers = cache.answers.values()
    for board in boards:
        cache.ask(board)
        if len(answers) == _MAX_FAILURES_AT_FIRST and all(each.answer.failure for each in answers):
            return
    # Where a fault is rare, positions like its own tell a true cause from a chance one.
    wrong = [each for each in answers if each.difference.is_fault]
    for each in wrong[:: len(wrong) // _RARE_FAULTS + 1]:
        count = len(each.board.pieces())
        nearly = (board for board in smaller_boards(each.board) if len(board.pieces()) == count - 1)
        for board in islice(nearly, _NEIGHBOURS):
            cache.ask(board)


def _ask_games(cache: _QueryCache, rules: Rules) -> None:
    traced = 0
    for node in games(rules):
        if not cache.can_follow(node.played):
            continue
        difference = cache.ask(node.board, node.played).difference
        if difference.missing and not node.played:
            return
        if difference.is_fault and traced < _GAMES_TRACED:
            traced += 1
            # The fault may have begun in an earlier position of the game.
            for earlier in line_to(node):
                if not cache.can_follow(earlier.played):
                    break
                cache.ask(earlier.board, earlier.played)


def _faults(cache: _QueryCache, groups: list[FaultGroup]) -> tuple[Fault, ...]:
    """Shrink each group's example, and fold each symptom into the one that lies within it."""
    kept, symptoms = [], [group for group in groups if group.is_symptom]
    for group in sorted(groups, key=lambda each: (each.cause is not None, len(each.examples))):
        best = min(group.examples, key=lambda each: (len(each.played), len(each.board.pieces())))
        others, root = [each for each in symptoms if each is not group], None
        with contextlib.suppress(OutOfTimeError, DraughtsError):
            while not cache.from_start and (smaller := _smaller(cache, group, best)):
                best = smaller
            if group.is_symptom and not (cache.from_start or best.answer.failure):
                root = _root_of(cache, best, others)
        if root:
            symptoms = others
            root.examples.extend(group.examples)
        else:
            kept.append((group, best))
    faults = (fault_of(group, best) for group, best in kept)
    return tuple(sorted(faults, key=lambda fault: -fault.positions))


def _smaller(cache: _QueryCache, group: FaultGroup, each: Observation) -> Observation | None:
    return next(filter(group.shows, map(cache.ask, smaller_boards(each.board))), None)


def _root_of(
    cache: _QueryCache, smallest: Observation, others: list[FaultGroup]
) -> FaultGroup | None:
    """Return the fault that lies within a wrong capture, if a part of the capture shows one."""
    others = [group for group in others if not group.shows(smallest)]
    waiting, seen = deque([smallest.board] if others else []), {smallest.board}
    for _ in range(_PARTS_TRIED):
        if not waiting:
            break
        board = waiting.popleft()
        each = cache.ask(board)
        if root := next((group for group in others if group.shows(each)), None):
            return root
        for part in filter(has_capture, _parts_of(board)):
            if part not in seen:
                seen.add(part)
                waiting.append(part)
    return None


def _parts_of(board: Board) -> Iterator[Board]:
    """Yield the board after each first jump, with the same side to move, and with fewer pieces."""
    for move, after in unfinished_captures(with_rules(with_every_route(board.rules), board)):
        if len(move.captured) == 1:
            yield with_rules(board.rules, after).passed()
    yield from smaller_boards(board)


def fault_of(group: FaultGroup, example: Observation) -> Fault:
    """Return a group's fault, as one of its examples shows it."""
    if group.convention:
        example = example.judged_by(group.convention)
    missing, extra, misplayed, _, _, failure = example.difference
    given = tuple(each.given for each in extra)
    cause = f"it {failure}" if failure else group.cause
    count = len({(each.board, each.played) for each in group.examples})
    return Fault(example.board, example.played, missing, given, misplayed, cause, count)
