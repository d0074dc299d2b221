"""Why a generator's counts are wrong: mistakes that we can make too, tried against its answers."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from attrs import evolve

from draughts_core._api.backend import apply, legal_moves
from draughts_core._base.errors import DraughtsError
from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import make_move
from draughts_core._core.rules import Rules
from draughts_core._core.variants import RULE_SETS
from draughts_core.bench._adapters import HOP_BY_HOP, Reading, mirrorings, renumbered, wrong_sides
from draughts_core.bench._conventions import Counting, countings
from draughts_core.bench._drivers import CountFunction, require_time
from draughts_core.bench._mutations import misreadings, under, with_every_route
from draughts_core.bench._positions import Probe, probes

_Count: TypeAlias = Callable[[Board, int], int]

# Further positions where a mistake changes the count, and the generator's count changes alike.
_MIN_CONFIRMED, _ENOUGH_CONFIRMED = 3, 16
_PROBES_TO_PART_RIVALS = 200
_FEW_LEAVES = 300


class _Mistake(NamedTuple):
    """A cause in words, and the counts of a generator that has it."""

    words: str
    perft: _Count
    #: How such a generator would count without the mistake.
    otherwise: Counting
    #: Whether the words are the name of another rule set.
    is_rule_set: bool = False


def cause_of(
    theirs: CountFunction, ours: Counting, wrong: Sequence[tuple[Board, int]], deadline: float
) -> str | None:
    """Name the mistake that gives some wrong counts, and the generator's counts elsewhere too."""
    # Shallow first: a tree that is small under our rules may be huge under others.
    known = [(board, depth) for board, deepest in wrong for depth in range(1, deepest + 1)]
    suspects = [
        mistake
        for mistake in _mistakes(ours)
        if all(_count(mistake, board, n) == theirs(board.fen(), n) for board, n in known)
    ]
    seen = {board for board, _ in wrong}
    confirmed: Counter[_Mistake] = Counter()
    for number, probe in enumerate(probes(ours.rules, deadline)):
        unsure = [each for each in suspects if confirmed[each] < _ENOUGH_CONFIRMED]
        has_sure = len(unsure) < len(suspects)
        if not suspects or (has_sure and (len(suspects) == 1 or number > _PROBES_TO_PART_RIVALS)):
            break
        if probe.board in seen:
            continue
        require_time(deadline)
        depth, counts = _affordable(probe, suspects)
        right = {way: way.perft(probe.board, depth) for way in {each.otherwise for each in counts}}
        telling = [each for each, count in counts.items() if count != right[each.otherwise]]
        if len(set(counts.values())) > 1 or any(each in unsure for each in telling):
            seen.add(probe.board)
            found = theirs(probe.board.fen(), depth)
            suspects = [each for each in suspects if counts.get(each, found) == found]
            confirmed.update(telling)
    return _in_words([each for each in suspects if confirmed[each] >= _MIN_CONFIRMED])


def _count(mistake: _Mistake, board: Board, depth: int) -> int | None:
    try:
        return mistake.perft(board, depth)
    except DraughtsError:  # other rules may not hold the position, or allow too many routes
        return None


def _affordable(probe: Probe, suspects: list[_Mistake]) -> tuple[int, dict[_Mistake, int]]:
    """Count to the probe's depth, or until a mistake's tree outgrows the right one."""
    for depth in range(1, probe.depth + 1):
        tried = ((each, _count(each, probe.board, depth)) for each in suspects)
        counts = {each: count for each, count in tried if count is not None}
        if any(count > max(probe.leaves, _FEW_LEAVES) for count in counts.values()):
            break
    return depth, counts


def _in_words(causes: list[_Mistake]) -> str | None:
    """Name all that the counts cannot tell apart."""
    words = list(dict.fromkeys(each.words for each in causes if not each.is_rule_set))
    if names := dict.fromkeys(each.words for each in causes if each.is_rule_set):
        words.append(f"it plays another game, as with --rules {' or '.join(names)}")
    return "; or ".join(words) or None


def _mistakes(ours: Counting) -> Iterator[_Mistake]:
    rules = ours.rules
    # A mistake can hide the way in which routes are counted, so each is tried with every way.
    ways = countings(rules, either_way=True)
    for words, wrong in misreadings(rules).items():
        if wrong.merge_routes != rules.merge_routes:
            others = (way for way in ways if way.rules.merge_routes == wrong.merge_routes)
            yield from (_Mistake(words, way.perft, ours) for way in others)
    for way in ways:
        for words, wrong in _misread_rules(way.rules).items():
            yield _Mistake(words, _same_way(way, wrong), way)
        for words, read in _misread_fens(rules).items():
            yield _Mistake(words, functools.partial(_read_first, read, way.perft), way)
        for name, other in RULE_SETS.items():
            read = functools.partial(_from_its_fen, other)
            as_other = functools.partial(_read_first, read, _same_way(way, other))
            yield _Mistake(name, as_other, way, is_rule_set=True)

    apart = Counting(evolve(rules, merge_routes=False))
    yield _Mistake(HOP_BY_HOP, _under(apart.rules, _hops_as_plies), apart)
    for forced, words in ((True, "broken off"), (False, "declined, or broken off")):
        if rules.forced_capture or not forced:
            count = _under(evolve(with_every_route(rules), forced_capture=forced), _breaking_off)
            yield _Mistake(f"a capture may be {words} after any jump", count, apart)


def _misread_rules(rules: Rules) -> dict[str, Rules]:
    """Return the misreadings of one point, and the pairs that go together."""
    found = {k: v for k, v in misreadings(rules).items() if v.merge_routes == rules.merge_routes}
    movement = compiled(rules).movement
    if rules.forced_capture and movement.ranking:
        found["a capture may be declined, and any capture may be chosen"] = evolve(
            rules, forced_capture=False, movement=movement._replace(ranking=())
        )
    if movement.flying_kings and not (movement.victims_leave_at_once or movement.turns_back):
        found["victims leave during the move, and a capture may turn straight back"] = evolve(
            rules, movement=movement._replace(victims_leave_at_once=True, turns_back=True)
        )
    return found


def _same_way(way: Counting, rules: Rules) -> _Count:
    """Count under other rules, with routes counted in one way as far as it applies there."""
    ways = countings(evolve(rules, merge_routes=way.rules.merge_routes), either_way=False)
    return ways[-1 if way.every_landing else 0].perft


def _under(rules: Rules, count: _Count) -> _Count:
    return functools.partial(_read_first, functools.partial(under, rules), count)


def _read_first(read: Reading, count: _Count, board: Board, depth: int) -> int:
    return count(read(board), depth)


def _hops_as_plies(board: Board, depth: int) -> int:
    moves = legal_moves(board)
    begun = {move.path[: depth + 1] for move in moves if len(move.path) > depth}
    ended = (move for move in moves if len(move.path) <= depth)
    return len(begun) + sum(_hops_as_plies(apply(board, m), depth + 1 - len(m.path)) for m in ended)


def _breaking_off(board: Board, depth: int) -> int:
    parts, state = compiled(board.rules), state_of(board)
    moves = {move.path: move for move in legal_moves(board)}
    _, _, kings, side, _ = state
    bit_of, far_row = parts.geometry.bit_of, parts.geometry.crowning_row[side]
    for move in list(moves.values()):
        for jumps in range(1, len(move.captured)):
            path = move.path[: jumps + 1]
            crowns = not bit_of[path[0]] & kings and bool(bit_of[path[-1]] & far_row)
            moves[path] = make_move(path, move.captured[:jumps], crowns, board.rules)
    if depth == 1:
        return len(moves)
    after = (make_board(board.rules, parts.generator.play(state, m)) for m in moves.values())
    return sum(_breaking_off(each, depth - 1) for each in after)


def _misread_fens(rules: Rules) -> dict[str, Reading]:
    """Return the mistakes of an adapter. Counts cannot tell a turned board from swapped colours."""
    return wrong_sides() | {
        f"the squares are {how}": functools.partial(renumbered, numbers=numbers)
        for how, numbers in mirrorings(rules).items()
    }


def _from_its_fen(rules: Rules, board: Board) -> Board:
    return Board.from_fen(board.fen(), rules=rules)
