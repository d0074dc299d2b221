"""A game in progress between people, or against the coach: what ``play`` keeps."""

import datetime
import re
from collections import Counter

from attrs import evolve, frozen

from draughts_core import Color, LiveGame, Move, pdn
from draughts_core.coach import Level
from draughts_core.pdn._node import rewritten

_COMPUTER = re.compile(rf"Computer \(({'|'.join(level.value for level in Level)})\)")


@frozen
class Sitting:
    """A game, and who plays it."""

    game: LiveGame
    #: The computer's side, or None between two people.
    computer: Color | None = None
    level: Level = Level.MEDIUM
    #: The record that was resumed. Its tags and annotations are kept.
    record: pdn.Game | None = None

    @classmethod
    def from_game(cls, game: pdn.Game) -> "Sitting":
        """Take a recorded game up again, with the players that its tags name."""
        sitting = cls(LiveGame.from_pdn(game), record=game)
        sitting.to_game()  # a fault in a variation is better met now than when saving
        for color in Color:
            if name := _COMPUTER.fullmatch(game.tags.get(str(color), "")):
                sitting = evolve(sitting, computer=color, level=Level(name[1]))
        return sitting

    def to_game(self) -> pdn.Game:
        """Record the game."""
        today = datetime.date.today().strftime("%Y.%m.%d")
        record = self.record or pdn.Game(tags={"Event": "Casual game", "Date": today})
        tags = dict(record.tags)
        for color in Color:
            if color is self.computer:
                tags[str(color)] = f"Computer ({self.level.value})"
            elif str(color) not in tags or _COMPUTER.fullmatch(tags[str(color)]):
                tags[str(color)] = "Player"
        for stale in ("Result", "Termination", "PlyCount"):
            tags.pop(stale, None)
        moves: list[pdn.Node | Move] = list(self.game.moves)
        for ply, (now, then) in enumerate(zip(self.game.moves, record.moves(), strict=False)):
            if now != then:
                break
            # In full, so that it needs no later move to settle it.
            moves[ply] = rewritten(record.mainline[ply], str(now), record.mainline[ply].variations)
        return pdn.Game.from_moves(
            moves,
            start=self.game.start,
            tags=tags,
            outcome=self.game.outcome(),
            comments=record.comments,
        )

    def undone(self) -> LiveGame | None:
        """Take back a declared end, or else go back to a person's last turn."""
        game = self.game
        while game.moves or game._declared:
            game = game.undo()
            if game.board.turn is not self.computer and not game.outcome():
                return game
        return None

    def computer_accepts_draw(self) -> bool:
        """Tell whether the computer is not ahead, counting a king as a man and a half."""
        worth: Counter[Color] = Counter()
        for piece in self.game.board.pieces().values():
            worth[piece.color] += (3 if piece.king else 2) * (
                -1 if self.game.board.rules.giveaway else 1
            )
        return self.computer is None or worth[self.computer] <= worth[self.computer.opponent]

    def rematch(self) -> "Sitting":
        """Start again, with the sides swapped."""
        computer = self.computer.opponent if self.computer else None
        return Sitting(LiveGame(self.game.start), computer=computer, level=self.level)
