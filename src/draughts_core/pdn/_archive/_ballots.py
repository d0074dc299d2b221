"""The three-move openings of English draughts, and which one a game has."""

import contextlib
import functools
import json
from importlib import resources
from typing import Any

from attrs import field, frozen

from draughts_core._api.backend import apply
from draughts_core._api.moves import parse_move
from draughts_core._base.errors import DraughtsError, ValueEnum, as_member
from draughts_core._base.public import exported_from
from draughts_core._base.wording import listed, quoted
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.state import State
from draughts_core._core.variants import ENGLISH
from draughts_core.pdn._diagnostics import PdnError
from draughts_core.pdn._game import Game, data_of
from draughts_core.pdn._record import GameData
from draughts_core.pdn._replay import main_line

_PLIES = 3
_exported = exported_from("draughts_core.engines")


@_exported
class BallotStatus(ValueEnum):
    """Where an opening is played."""

    #: In tournaments over the board, and by mail.
    CROSSBOARD = "crossboard"
    #: Sound, but so hard that the list keeps it for play by mail.
    MAILPLAY = "mailplay"
    #: Nowhere, as one side is taken to be lost.
    BARRED = "barred"


def _as_status(status: BallotStatus | str) -> BallotStatus:
    return as_member("status", status, BallotStatus)


@_exported
@frozen
class Ballot:
    """One of the American Checker Federation's three-move openings.

    Attributes:
        number: From 1 to 174, as CheckerBoard numbers them.
        moves: Its three plies.
        status: Where it is played.
        name: Such as ``"Skunk"``, if it has one.
    """

    number: int
    moves: tuple[Move, ...]
    status: BallotStatus = field(converter=_as_status)
    name: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Ballot, (self.number, self.moves, self.status, self.name)


def ballots() -> tuple[Ballot, ...]:
    """Return the 174 three-move openings of English draughts, in the order of their numbers."""
    return tuple(_by_position().values())


@functools.cache
def _by_position() -> dict[State, Ballot]:
    data = resources.files("draughts_core.pdn._archive").joinpath("ballots.json").read_bytes()
    found = {}
    for number, texts, status, name in json.loads(data)["ballots"]:
        board, moves = Board(), []
        for text in texts.split():
            moves.append(parse_move(board, text))
            board = apply(board, moves[-1])
        found[state_of(board)] = Ballot(number, tuple(moves), BallotStatus(status), name)
    return found


def ballot_of(game: GameData) -> Ballot | None:
    """Return the opening whose position a game has after three plies, by any order of moves."""
    rules = game.choice.rules
    if rules is None or rules.name != ENGLISH.name or compiled(rules).is_own_game:
        return None
    start, moves, _, set_ups = main_line(game)
    if start is None or state_of(start) != state_of(Board()):
        return None
    if any(at < _PLIES for at in set_ups):
        return None
    return _by_position().get(state_of(functools.reduce(apply, moves[:_PLIES], start)))


def with_ballot_tag(game: Game) -> Game:
    """Return a game with the number of its opening in a Ballot tag, if it lacks that tag."""
    with contextlib.suppress(PdnError):  # a game with a syntax error stays as it was read
        if (ballot := ballot_of(data_of(game))) and "Ballot" not in game.tags:
            return game.with_tags({"Ballot": str(ballot.number)})
    return game


def ballots_named(text: str) -> set[Ballot]:
    """Return the ballots with some number, name or status, or raise if there are none."""
    word = text.strip().casefold().lstrip("0")
    wanted = {
        each
        for each in ballots()
        if word and word in (str(each.number), each.status.value, (each.name or "").casefold())
    }
    if not wanted:
        statuses = listed(status.value for status in BallotStatus)
        raise DraughtsError(
            f"{quoted(text)} is not a ballot; give a number from 1 to {len(ballots())}, a name "
            f"such as Skunk, or one of {statuses}"
        )
    return wanted
