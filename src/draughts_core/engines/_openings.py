"""The positions that a match's games go on from."""

import functools
import random
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from draughts_core import ENGLISH, Board, DraughtsError, LiveGame, Move, Rules, legal_moves, pdn
from draughts_core._base.errors import require_type
from draughts_core.pdn._ballots import Ballot, BallotStatus, ballots

AnyOpening: TypeAlias = Ballot | pdn.Game | LiveGame | Board

_RANDOM_PLIES = 4
_LONGEST_LINE, _PLIES_OF_A_GAME = 20, 8  # a longer record with a result is a whole game
_TRIES_FOR_EACH = 50


class Opening(NamedTuple):
    """Some moves that have been played, and the tags that say which."""

    game: LiveGame
    tags: dict[str, str]


def given_openings(
    given: Iterable[AnyOpening], rules: Rules | None, plies: int | None
) -> list[Opening]:
    """Check a user's openings, and cut each to some plies."""
    found: list[Opening] = []
    for number, each in enumerate(given, start=1):
        require_type(f"opening {number}", each, Ballot, pdn.Game, LiveGame, Board)
        try:
            start, moves = _line_of(each, rules)
            if start.rules != (rules := rules or start.rules):
                raise DraughtsError(f"it has the rules {start.rules!r}, and the match {rules!r}")
            is_whole = isinstance(each, pdn.Game) and len(moves) > _LONGEST_LINE and each.outcome()
            taken = _PLIES_OF_A_GAME if plies is None and is_whole else plies
            game = functools.reduce(LiveGame.play, moves[:taken], LiveGame(start))
            if ending := game.outcome():
                raise DraughtsError(f"its game is over ({ending}); take fewer of its plies")
        except DraughtsError as cause:
            raise DraughtsError(f"opening {number} cannot be played: {cause}") from None
        tags = (
            {"Ballot": str(each.number)} if isinstance(each, Ballot) and game.moves == moves else {}
        )
        found.append(Opening(game, tags or {"OpeningPlies": str(len(game.moves))}))
    if not found:
        raise DraughtsError("there are no openings")
    return found


def _line_of(opening: AnyOpening, rules: Rules | None) -> tuple[Board, tuple[Move, ...]]:
    if isinstance(opening, Ballot):
        return Board(rules if rules and rules.name == ENGLISH.name else ENGLISH), opening.moves
    if isinstance(opening, Board):
        return opening, ()
    game = LiveGame.from_pdn(opening) if isinstance(opening, pdn.Game) else opening
    return game.start, game.moves


def drawn_openings(
    rules: Rules, count: int, plies: int | None, rng: random.Random
) -> list[Opening]:
    """Draw different openings by lot, or all that there are."""
    if rules == ENGLISH and plies is None:
        deck = [ballot for ballot in ballots() if ballot.status is not BallotStatus.BARRED]
        return given_openings(rng.sample(deck, min(count, len(deck))), rules, None)
    found: dict[object, LiveGame] = {}
    for _ in range(count * _TRIES_FOR_EACH):
        game = LiveGame(Board(rules))
        while len(game.moves) < (_RANDOM_PLIES if plies is None else plies) and not game.outcome():
            game = game.play(rng.choice(legal_moves(game.board)))
        if not game.outcome():
            found.setdefault(game.board.position, game)
        if len(found) == count:
            break
    if not found:
        raise DraughtsError("every random opening ended its game; take fewer plies")
    return given_openings(found.values(), rules, None)
