"""One game of a match: its play, its clocks and its record."""

import datetime
import threading
from collections.abc import Hashable, Mapping, Sequence
from time import perf_counter
from typing import NamedTuple

from draughts_core import Color, LiveGame, Outcome, Termination, pdn
from draughts_core._base.wording import printable
from draughts_core._live_game import record_of
from draughts_core.engines._clock import Clock, OutOfTimeError
from draughts_core.engines._players import Player, describe_failure

_MAX_REMARK = 400


class Opening(NamedTuple):
    """Some moves that have been played, and the tags that say which."""

    game: LiveGame
    tags: dict[str, str]


class Played(NamedTuple):
    """A game that has ended."""

    record: pdn.Game
    #: The first player's: 0, 1 or 2.
    half_points: int
    #: A game that has one of these too is the same game.
    keys: tuple[Hashable, ...]


class Referee(NamedTuple):
    """What holds for every game. Each depends only on its number, so any job may play it."""

    deck: Sequence[Opening]
    clock: Clock | None
    max_plies: int
    seed: int | None

    def play(self, players: Sequence[Player], number: int, stop: threading.Event) -> Played:
        """Play a game. They count from 0, and the first player has the first side of even ones."""
        opening, tags = self.deck[number // 2 % len(self.deck)]
        opener = opening.board.rules.first_player
        color = opener.opponent if number % 2 else opener
        player_of = {color: players[0], color.opponent: players[1]}
        game, ending, remark = self._play_out(opening, player_of, number, stop)
        tags = _tags(number + 1, player_of) | tags
        if self.clock:
            tags |= self.clock.tags()
        if ending.termination is Termination.UNKNOWN:
            tags["Termination"] = "adjudication"
        # Two openings may lead to one position, and one may be the other's beginning.
        whole = color, game.start, game.moves
        own_part = color, opening.board, game.moves[len(opening.moves) :]
        half_points = {color: 2, None: 1, color.opponent: 0}[ending.winner]
        return Played(_record(game, ending, remark, tags), half_points, (whole, own_part))

    def _play_out(
        self, game: LiveGame, player_of: Mapping[Color, Player], number: int, stop: threading.Event
    ) -> tuple[LiveGame, Outcome, str]:
        """Return the game at its end, that end, and the reason for one that no tag tells."""
        clocks = dict.fromkeys(player_of, self.clock)
        try:
            for color, player in player_of.items():
                seed = None if self.seed is None else f"{self.seed} {number} {color}"
                player.new_game(game.board.rules, seed)
            while not (ending := game.outcome()):
                if len(game.moves) >= self.max_plies or stop.is_set():
                    remark = f"Scored as a draw after {self.max_plies} plies"
                    return game, Outcome(Termination.UNKNOWN), remark
                color = game.board.turn
                clock, began = clocks[color], perf_counter()
                move = player_of[color].move_in(game, clock)
                if clock:
                    clocks[color] = clock = clock.after(perf_counter() - began)
                game = game.play(move, clock=clock.left if clock else None)
        except OutOfTimeError:
            return game, Outcome(Termination.TIME_OUT, color.opponent), ""
        except (Exception, SystemExit) as cause:
            remark = f"{color} forfeits: {describe_failure(cause)}"
            return game, Outcome(Termination.FORFEIT, color.opponent), remark
        return game, ending, ""


def _tags(number: int, player_of: Mapping[Color, Player]) -> dict[str, str]:
    today = datetime.date.today().strftime("%Y.%m.%d")
    names = {str(color): printable(player_of[color].name) for color in (Color.WHITE, Color.BLACK)}
    return {"Event": "Match", "Site": "?", "Date": today, "Round": str(number), **names}


def _record(game: LiveGame, ending: Outcome, remark: str, tags: dict[str, str]) -> pdn.Game:
    record = record_of(game, tags, ending)
    # A player's words must neither end the comment nor be read as a command in it.
    text = printable(remark[:_MAX_REMARK]).translate(str.maketrans("{}[]", "()()"))
    last_move = [len(game.moves) - 1] if game.moves else []
    return record.with_comment(last_move, text) if text else record
