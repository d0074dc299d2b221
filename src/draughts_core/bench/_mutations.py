"""The rules as somebody might have misread them, each with its name in words."""

import functools
from typing import Any

from attrs import evolve

from draughts_core._core.board import Board, make_board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import Direction, never_back
from draughts_core._core.options import Priority
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS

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


@functools.lru_cache(8)
def misreadings(rules: Rules) -> dict[str, Rules]:
    """Return the rule sets that differ from one in a single point."""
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

    routes = (
        "routes with the same ends and victims count apart, as with --no-merge-routes"
        if rules.merge_routes
        else "routes with the same ends and victims count once, as with --merge-routes"
    )
    forced = f"a capture {'may be declined' if rules.forced_capture else 'is forced'}"
    found = {
        routes: evolve(rules, merge_routes=not rules.merge_routes),
        forced: evolve(rules, forced_capture=not rules.forced_capture),
    }
    for words, change in changes.items():
        if (wrong := movement._replace(**change)) != movement:
            found[words] = evolve(rules, movement=wrong)
    return found


def under(rules: Rules, board: Board) -> Board:
    """Return the same position under other rules for the same board."""
    own, enemy, kings, side, runs = state_of(board)
    most = compiled(rules).movement.longest_king_run
    runs = tuple((king, min(steps, most)) for king, steps in runs if most)
    return make_board(rules, (own, enemy, kings, side, runs))


@functools.lru_cache(1)
def with_every_route(rules: Rules) -> Rules:
    """Return rules under which any whole capture may be played."""
    return evolve(rules, movement=compiled(rules).movement._replace(ranking=()), merge_routes=False)


def without_runs(board: Board) -> Board:
    """Return the board as a generator sees it that ignores the end of the FEN."""
    return make_board(board.rules, (*state_of(board)[:RUNS], ()))
