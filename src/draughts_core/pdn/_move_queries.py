"""Questions that a game's moves answer. Each function turns a user's text into a test."""

import contextlib
import functools
import itertools
import re
from collections.abc import Callable
from typing import TypeAlias, TypeVar

from draughts_core._api.backend import words_reach
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core.board import Board
from draughts_core._core.move import Move
from draughts_core._core.rules import Rules
from draughts_core._core.state import RUNS, State
from draughts_core._core.variants import ENGLISH, RULE_SETS
from draughts_core.pdn._game import Game
from draughts_core.pdn._io import loads
from draughts_core.pdn._replay import play_line
from draughts_core.pdn._tag_queries import Test
from draughts_core.pdn._trials import usual_start
from draughts_core.pdn._walking import first_board

_T = TypeVar("_T")
#: The kings and men of one side, and those of the other.
_Material: TypeAlias = tuple[int, int, int, int]
_SIDE = r"(?=.)(?:([0-9]{0,2})K)?\+?(?:([0-9]{0,2})M)?"


def _for_each_rule_set(read: Callable[[Rules], _T]) -> Callable[[Rules], _T | None]:
    """A text means something else in each rule set, and nothing in some. It must fit one."""

    @functools.lru_cache(maxsize=64)
    def meaning(rules: Rules) -> _T | None:
        with contextlib.suppress(DraughtsError):
            return read(rules)
        return None

    if all(meaning(rules) is None for rules in RULE_SETS.values()):
        read(ENGLISH)  # this raises, and says why
    return meaning


def by_opening(text: str) -> Test:
    """The main line begins with some moves, from the usual start."""
    games = []
    with contextlib.suppress(DraughtsError):
        games = loads(text)
    faults = [finding.message for game in games for finding in game._record.source.findings]
    if len(games) != 1 or faults or not games[0].mainline:
        raise DraughtsError(f"{quoted(text)} is no line of moves, as '11-15 23-19' is")

    def read(rules: Rules) -> tuple[Move | None, ...]:
        return tuple(move for move, _, _ in play_line(Board(rules), games[0].mainline))

    opening_in = _for_each_rule_set(read)

    def test(game: Game) -> bool:
        if game.rules is None or (opening := opening_in(game.rules)) is None:
            return False
        start, moves = game._legal_part()
        is_usual = start is not None and start._state == usual_start(game.rules)._state
        return is_usual and tuple(itertools.islice(moves, len(opening))) == opening

    return test


def by_position(fen: str) -> Test:
    """Some line reaches the pieces and the turn of a FEN."""
    state_in = _for_each_rule_set(lambda rules: Board.from_fen(fen, rules=rules)._state)

    def test(game: Game) -> bool:
        wanted = state_in(game.rules) if game.rules else None
        return wanted is not None and _reaches(game, wanted, lambda at: at[:RUNS] == wanted[:RUNS])

    return test


def by_material(text: str) -> Test:
    """Some line reaches a number of kings and men against another, whichever side has which."""
    if not (
        match := re.fullmatch(f"{_SIDE}V{_SIDE}", "".join(text.upper().split()).replace("VS", "V"))
    ):
        raise DraughtsError(f"{quoted(text)} is no material, as 3Kv2K and 1K2Mv3M are")
    a, b, c, d = (0 if count is None else int(count or 1) for count in match.groups())
    either_way = (a, b, c, d), (c, d, a, b)
    return lambda game: _reaches(game, (a, b, c, d), lambda at: _material(at) in either_way)


def _material(state: State) -> _Material:
    own, enemy, kings, _, _ = state
    a, b, c, d = (
        part.bit_count() for side in (own, enemy) for part in (side & kings, side & ~kings)
    )
    return a, b, c, d


def _reaches(game: Game, goal: State | _Material, is_goal: Callable[[State], bool]) -> bool:
    if (plain := game._plain_words()) and (found := words_reach(*plain, goal)) is not None:
        return found
    start = first_board(game._record)
    boards = (board for step in game.walk() for board in (step.before, step.after))
    return start is not None and any(is_goal(at._state) for at in itertools.chain([start], boards))
