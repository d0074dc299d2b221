"""The one list of known bugs. Both checks try each as the cause of a generator's wrong answers.

A mutation is a misread rule, or the mistake of an adapter, in a form that we can play by too.
"""

import functools
from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from attrs import evolve

from draughts_core import (
    RULE_SETS,
    Board,
    Color,
    DraughtsError,
    Move,
    Priority,
    Rules,
    apply,
    legal_moves,
)
from draughts_core._core.board import make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import Direction, bits_of, never_back
from draughts_core._core.move import make_move
from draughts_core._core.routes import begins_route
from draughts_core._core.state import KINGS, RUNS, SIDE
from draughts_core.bench._conventions import Convention
from draughts_core.bench._drivers import Deadline
from draughts_core.bench._move_lists import Answer, Listed, Observation, compare, observe

#: What a generator does that has a field false, and what one does that has it true.
_SWITCHES = {
    "flying_kings": ("kings move one square only", "kings fly"),
    "lands_right_behind": ("kings may land far behind a victim", "kings stop behind a victim"),
    "victims_leave_at_once": ("victims stay until the move ends", "victims leave during the move"),
    "turns_back": ("a capture cannot turn straight back", "a capture may turn straight back"),
    "men_capture_kings": ("men cannot capture kings", "men may capture kings"),
    "crowns_in_passing": (
        "a man that reaches the far row does not capture on as a king",
        "a man that reaches the far row captures on as a king",
    ),
}
_PRIORITIES = {
    Priority.MOST_PIECES: "the most pieces must be taken",
    Priority.MOST_VALUE: "the most value must be taken",
    Priority.BY_KING: "a king must capture before a man",
    Priority.MOST_KINGS: "the most kings must be taken",
    Priority.KINGS_EARLIEST: "kings must be taken as early as can be",
}


class Mutation(NamedTuple):
    """One known bug."""

    cause: str
    #: Gives the position and the rules that such a generator plays by.
    read: Callable[[Board], Board] = lambda board: board
    #: The one side that has the bug, or None for both.
    color: Color | None = None
    #: Whether it is an adapter's, so that the positions after its moves cannot be judged.
    is_in_adapter: bool = False
    #: Turns its list for the board that it has read into a list of whole, rightly written moves.
    correct: Callable[[Board, Answer], Answer] | None = None
    #: Its perft, where no rule set has the same.
    perft: Callable[[Board, int], int] | None = None
    #: False if it changes no count, or changes them just as another mutation does.
    shows_in_counts: bool = True

    def leaves(self, board: Board, depth: int, convention: Convention, deadline: Deadline) -> int:
        """Count as a generator with this bug would. Raises if its rules cannot play the board."""
        if self.perft:
            return self.perft(self.read(Convention.APART.board(board)), depth)
        if self.color:
            return convention.walk(board, depth, deadline, self._read_for_its_side)
        return convention.perft(self.read(board), depth, deadline)

    def _read_for_its_side(self, board: Board) -> Board:
        return self.read(board) if self.color in (None, board.turn) else board

    def judge(self, observation: Observation) -> Observation:
        """Judge a list of moves again, as if this bug were right."""
        board, played, answer, before = observation
        try:
            seen = self._read_for_its_side(board)
            if len(seen.rules.squares) > len(board.rules.squares) and board == Board(board.rules):
                # A generator that plays from the start has set up its own, larger game.
                seen = min(seen, Board(seen.rules), key=lambda b: len(compare(b, answer).extra))
            corrected = self.correct(seen, answer) if self.correct else answer
            if seen is board and corrected is answer:
                return observation
            if self.is_in_adapter:
                bare = tuple(Listed(each.given, each.squares) for each in corrected.moves)
                corrected = corrected._replace(moves=bare)
            judged = observe(seen, played, corrected)
        except DraughtsError:  # other rules may not hold the position, or allow too many routes
            return observation
        is_only_misplayed = before.misplayed and not (before.missing or before.extra)
        return observation if self.is_in_adapter and is_only_misplayed else judged


@functools.lru_cache(8)
def mutations(rules: Rules) -> tuple[Mutation, ...]:
    """Return every known bug. Of two that explain as much, the earlier is the likelier."""
    standard = {_essence(each): each for each in reversed([*RULE_SETS.values()])}
    standard.pop(_essence(rules), None)
    found = []
    for words, wrong in mutated_rules(rules).items():
        cause = words
        if alike := standard.pop(_essence(wrong), None):
            cause = f"{words}, as with rules={alike!r}"
        if rules.longest_king_run and not wrong.longest_king_run:
            cause = f"{words}, or its run is not read from the position"
        found.append(Mutation(cause, functools.partial(_with_mutated_rules, words)))
    hop_by_hop = "each hop of a capture is counted as a ply"
    found.append(Mutation(hop_by_hop, correct=_join_hops, perft=_perft_of_hops))
    for forced in (True, False) if rules.forced_capture else (False,):
        cause = f"a capture may be {'' if forced else 'declined, or '}broken off after any jump"
        read = functools.partial(_with_any_capture, forced)
        found.append(Mutation(cause, read, correct=_drop_broken_off, perft=_perft_breaking_off))
    found += [each._replace(is_in_adapter=True) for each in _adapter_mutations(rules)]
    for other in reversed(standard.values()):
        cause = f"it plays {compiled(other).title}, as with rules={other!r}"
        found.append(Mutation(cause, functools.partial(_moved, other, None), is_in_adapter=True))
    for words, color in product(mutated_rules(rules), Color):
        read = functools.partial(_with_mutated_rules, words)
        found.append(Mutation(f"for {color} alone, {words}", read, color))
    return tuple(found)


def _essence(rules: Rules) -> Hashable:
    """Return what decides a rule set's legal moves."""
    parts = compiled(rules)
    return parts.geometry, parts.movement, rules.forced_capture, parts.goal.first_king


# Misread rules.


@functools.lru_cache(8)
def mutated_rules(rules: Rules) -> dict[str, Rules]:
    """Return the rule sets that differ in one point, or in two that go together."""
    movement = compiled(rules).movement
    ranking = movement.ranking
    changes: dict[str, dict[str, Any]] = {}
    for field, (when_false, when_true) in _SWITCHES.items():
        is_on = getattr(movement, field)
        changes[when_false if is_on else when_true] = {field: not is_on}
    forwards = never_back(movement.man_captures)
    if movement.men_capture_backwards:
        changes["men cannot capture backwards"] = {"man_captures": forwards}
    else:
        backwards = {Direction(-ahead, across) for ahead, across in forwards}
        changes["men may capture backwards"] = {"man_captures": forwards | backwards}
    if movement.stops_behind_last_king:
        changes["kings may land far behind a last victim that is a king"] = {
            "stops_behind_last_king": False
        }
    changes["men step as kings do"] = {"man_steps": movement.king_steps}
    changes["kings step as men do"] = {"king_steps": movement.man_steps}
    changes["kings capture as men do"] = {"king_captures": movement.man_captures}
    for place, priority in enumerate(ranking):
        before, after = ranking[:place], ranking[place + 1 :]
        changes[f"the rule that {_PRIORITIES[priority]} is missing or wrong"] = {
            "ranking": before + after
        }
        if before:
            swapped = (*before[:-1], priority, before[-1], *after)
            changes[f"the rule that {_PRIORITIES[priority]} ranks too high"] = {"ranking": swapped}
    if Priority.MOST_VALUE in ranking:
        by_number = (Priority.MOST_PIECES, *ranking[1:])
        changes["a king is worth no more than a man"] = {"ranking": by_number}
    for priority in (Priority.MOST_PIECES, Priority.BY_KING, Priority.MOST_KINGS):
        if priority not in ranking and len(ranking) < len(Priority) - 1:
            changes[_PRIORITIES[priority]] = {"ranking": (*ranking, priority)}
    if run := movement.longest_king_run:
        changes["a king may step any number of times in a row"] = {"longest_king_run": 0}
        changes["a king must rest a step too soon"] = {"longest_king_run": run - 1}

    if movement.flying_kings and not (movement.victims_leave_at_once or movement.turns_back):
        both = {"victims_leave_at_once": True, "turns_back": True}
        changes["victims leave during the move, and a capture may turn straight back"] = both

    forced = f"a capture {'may be declined' if rules.forced_capture else 'is forced'}"
    found = {forced: evolve(rules, forced_capture=not rules.forced_capture)}
    for words, change in changes.items():
        if (wrong := movement._replace(**change)) != movement:
            found[words] = evolve(rules, movement=wrong)
    if rules.forced_capture and ranking:
        free = evolve(rules, forced_capture=False, movement=movement._replace(ranking=()))
        found["a capture may be declined, and any capture may be chosen"] = free
    return found


def _with_mutated_rules(words: str, board: Board) -> Board:
    """Mutate the board's own rules, so that one mutation can follow another."""
    rules = mutated_rules(board.rules).get(words)
    return with_rules(rules, board) if rules else board


def with_rules(rules: Rules, board: Board) -> Board:
    """Return the same position under other rules for the same board."""
    own, enemy, kings, side, runs = state_of(board)
    most = compiled(rules).movement.longest_king_run
    runs = tuple((king, min(steps, most)) for king, steps in runs if most)
    return make_board(rules, (own, enemy, kings, side, runs))


@functools.lru_cache(8)
def with_every_route(rules: Rules) -> Rules:
    """Return rules under which any whole capture may be played."""
    return evolve(rules, movement=compiled(rules).movement._replace(ranking=()), merge_routes=False)


def without_runs(board: Board) -> Board:
    """Return the board as a generator sees it that ignores the end of the FEN."""
    return make_board(board.rules, (*state_of(board)[:RUNS], ()))


# Captures that are not played as one whole move.


def _perft_of_hops(board: Board, depth: int) -> int:
    moves = legal_moves(board)
    begun = {move.path[: depth + 1] for move in moves if len(move.path) > depth}
    ended = (move for move in moves if len(move.path) <= depth)
    return len(begun) + sum(_perft_of_hops(apply(board, m), depth + 1 - len(m.path)) for m in ended)


def _join_hops(board: Board, answer: Answer) -> Answer:
    """Give the whole captures, if the answer lists their first jumps, by the ranking or not."""
    routes = legal_moves(Convention.APART.board(board))
    if all(len(route.path) == 2 for route in routes):
        return answer
    every = legal_moves(with_rules(with_every_route(board.rules), board))
    enemies = {square for square, piece in board.pieces().items() if piece.color is not board.turn}
    given = {tuple(n for n in each.squares if n not in enemies) for each in answer.moves}
    fits = {route.path[:2] for route in routes} <= given and all(
        len(hop) == 2 and any(begins_route(board, hop, route) for route in every) for hop in given
    )
    return Answer(tuple(Listed(route, route.path) for route in routes) if fits else ())


def _with_any_capture(forced: bool, board: Board) -> Board:
    rules = with_every_route(board.rules)
    return with_rules(rules if forced else evolve(rules, forced_capture=False), board)


def unfinished_captures(board: Board) -> Iterator[tuple[Move, Board]]:
    """Yield each way to break a legal capture off after a jump, with the board after it."""
    parts, state = compiled(board.rules), state_of(board)
    bit_of, far_row = parts.geometry.bit_of, parts.geometry.crowning_row[state[SIDE]]
    begun: dict[tuple[int, ...], tuple[int, ...]] = {}
    for move in legal_moves(board):
        begun |= {move.path[: n + 1]: move.captured[:n] for n in range(1, len(move.captured))}
    for path, captured in begun.items():
        crowns = not bit_of[path[0]] & state[KINGS] and bool(bit_of[path[-1]] & far_row)
        move = make_move(path, captured, crowns, board.rules)
        yield move, make_board(board.rules, parts.generator.play(state, move))


def _perft_breaking_off(board: Board, depth: int) -> int:
    after = [apply(board, move) for move in legal_moves(board)]
    after += [each for _, each in unfinished_captures(board)]
    return sum(_perft_breaking_off(each, depth - 1) for each in after) if depth > 1 else len(after)


def _drop_broken_off(board: Board, answer: Answer) -> Answer:
    """Take the unfinished captures out of an answer that lists every one of them."""
    unfinished = {move.path for move, _ in unfinished_captures(board)}
    if not unfinished <= {each.squares for each in answer.moves}:
        return Answer()
    return answer._replace(moves=tuple(m for m in answer.moves if m.squares not in unfinished))


# The mistakes of adapters.


def _adapter_mutations(rules: Rules) -> Iterator[Mutation]:
    yield Mutation("the turn is swapped, so the other side moves", Board.passed)
    for color in Color:
        cause = f"the side to move is ignored, and {color} always moves"
        yield Mutation(cause, functools.partial(_with_turn, color))
    cause = "the colours of the pieces are swapped, but not the turn"
    yield Mutation(cause, lambda board: _recolored(board).passed())
    cause = "the colours are swapped, or the squares are numbered from the other end"
    yield Mutation(cause, _recolored)
    for how, numbers in _renumberings(rules).items():
        back = functools.partial(_renumber, {theirs: ours for ours, theirs in numbers.items()})
        yield Mutation(f"the squares of its moves are {how}", correct=back, shows_in_counts=False)
        if set(numbers.values()) == set(numbers):
            read = functools.partial(_moved, None, numbers)
            both = functools.partial(_renumber, numbers)
            yield Mutation(f"its squares are {how}", read, correct=both, shows_in_counts=False)
            # Counts cannot tell a board that is turned round from one with its colours swapped.
            cause = f"the squares of the position that it reads are {how}"
            yield Mutation(cause, read, shows_in_counts=how.startswith("mirrored"))
    cause = "its moves are written from their last square to their first"
    yield Mutation(cause, correct=_reverse_paths, shows_in_counts=False)


def _with_turn(color: Color, board: Board) -> Board:
    return board if board.turn is color else board.passed()


def _recolored(board: Board) -> Board:
    own, enemy, kings, side, runs = state_of(board)
    return make_board(board.rules, (own, enemy, kings, 1 - side, runs))


def _renumberings(rules: Rules) -> dict[str, dict[int, int]]:
    """Return each square's wrong number, by words that can follow "the squares are"."""
    rows: dict[int, list[int]] = {}
    for square in rules.squares:
        rows.setdefault(rules.locate(square)[0], []).append(square)
    mirror = {a: b for row in rows.values() for a, b in zip(row, reversed(row), strict=True)}
    last = len(rules.squares) + 1
    return {
        "mirrored, so each row is numbered from its other end": mirror,
        "mirrored, so the rows are numbered from the far side": {
            a: last - b for a, b in mirror.items()
        },
        "numbered from the other end of the board": {n: last - n for n in rules.squares},
        "numbered from 0, and not from 1": {n: n - 1 for n in rules.squares},
    }


def _moved(rules: Rules | None, numbers: Mapping[int, int] | None, board: Board) -> Board:
    """Put the pieces on a board of other rules, or each on the square of another number."""
    rules = rules or board.rules
    size = len(board.rules.squares)
    if len(rules.squares) < size or (numbers and len(numbers) != size):
        raise DraughtsError("the pieces do not fit")
    ours, theirs = compiled(board.rules).geometry, compiled(rules).geometry
    *sets, _, _ = state_of(board)
    squares = ([ours.square_of[bit] for bit in bits_of(each)] for each in sets)
    own, enemy, kings = (
        sum(theirs.bit_of[numbers[n] if numbers else n] for n in each) for each in squares
    )
    return make_board(rules, (own, enemy, kings, theirs.colors.index(board.turn), ()))


def _renumber(numbers: Mapping[int, int], _board: Board, answer: Answer) -> Answer:
    moves = (Listed(m.given, tuple(numbers.get(n, 0) for n in m.squares)) for m in answer.moves)
    return answer._replace(moves=tuple(moves))


def _reverse_paths(_board: Board, answer: Answer) -> Answer:
    return answer._replace(moves=tuple(Listed(m.given, m.squares[::-1]) for m in answer.moves))
