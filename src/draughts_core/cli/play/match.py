"""A game in progress between people, or against the coach: what ``play`` keeps."""

import datetime
import re
from collections import Counter

from attrs import evolve, frozen

from draughts_core import Board, Color, Move, Outcome, Termination, apply, outcome, pdn
from draughts_core.coach import Level
from draughts_core.pdn._for_commands import in_full

_COMPUTER = re.compile(rf"Computer \(({'|'.join(level.value for level in Level)})\)")


@frozen
class Match:
    """The moves so far, and who makes them."""

    boards: tuple[Board, ...]
    moves: tuple[Move, ...] = ()
    #: The computer's side, or None between two people.
    computer: Color | None = None
    level: Level = Level.MEDIUM
    #: A resignation or an agreed draw.
    declared: Outcome | None = None
    #: The record that was resumed. Its tags and annotations are kept.
    record: pdn.Game | None = None

    @classmethod
    def from_game(cls, game: pdn.Game) -> "Match":
        """Take a recorded game up again, with the players that its tags name."""
        match = cls(game.boards(), game.moves(), declared=game.outcome(), record=game)
        if len(match.moves) != len(game.mainline):
            raise pdn.PdnError("it sets a new position up among its moves")
        match.to_game()  # a fault in a variation is better met now than when saving
        for color in Color:
            if name := _COMPUTER.fullmatch(game.tags.get(str(color), "")):
                match = evolve(match, computer=color, level=Level(name[1]))
        return match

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
        moves: list[pdn.Node | Move] = list(self.moves)
        for ply, (now, then) in enumerate(zip(self.moves, record.moves(), strict=False)):
            if now != then:
                break
            moves[ply] = in_full(record.mainline[ply], now)
        return pdn.Game.from_moves(
            moves, start=self.boards[0], tags=tags, outcome=self.outcome, comments=record.comments
        )

    @property
    def board(self) -> Board:
        """The position now."""
        return self.boards[-1]

    @property
    def outcome(self) -> Outcome | None:
        """How the game has ended. Here a draw ends it without being claimed."""
        return self.declared or outcome(self.board)

    def play(self, move: Move) -> "Match":
        """Make a move."""
        boards = (*self.boards, apply(self.board, move))
        return evolve(self, boards=boards, moves=(*self.moves, move))

    def undo(self) -> "Match | None":
        """Take back a declared end, or else go back to a person's last turn."""
        if self.declared and not outcome(self.board):
            return evolve(self, declared=None)
        for ply in reversed(range(len(self.moves))):
            if self.boards[ply].turn is not self.computer:
                boards, moves = self.boards[: ply + 1], self.moves[:ply]
                return evolve(self, boards=boards, moves=moves, declared=None)
        return None

    def resign(self) -> "Match":
        """Give the game up for the side to move."""
        return evolve(self, declared=Outcome(Termination.RESIGNATION, self.board.turn.opponent))

    def agree_draw(self) -> "Match":
        """End the game in a draw."""
        return evolve(self, declared=Outcome(Termination.AGREEMENT))

    def computer_accepts_draw(self) -> bool:
        """Tell whether the computer is not ahead, counting a king as a man and a half."""
        worth: Counter[Color] = Counter()
        for piece in self.board.pieces().values():
            worth[piece.color] += (3 if piece.king else 2) * (
                -1 if self.board.rules.giveaway else 1
            )
        return self.computer is None or worth[self.computer] <= worth[self.computer.opponent]

    def rematch(self) -> "Match":
        """Start again, with the sides swapped."""
        computer = self.computer.opponent if self.computer else None
        return Match(self.boards[:1], computer=computer, level=self.level)
