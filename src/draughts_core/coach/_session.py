"""A casual game against the computer or a friend, which can be saved and taken up again."""

import datetime
import itertools
import os
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from draughts_core import Color, LiveGame, Move, outcome, pdn
from draughts_core.coach._annotation import remark
from draughts_core.coach._ideas import format_line
from draughts_core.coach._opponent import STRENGTHS, Level, choose
from draughts_core.coach._review import better_line, review
from draughts_core.coach._skill import Skill, skill_name, strength_of
from draughts_core.pdn._edit import with_play
from draughts_core.pdn._game import data_of, make_game, ply_counts_of, source_of
from draughts_core.pdn._numbering import move_number
from draughts_core.pdn._reading import GameReader
from draughts_core.pdn._save import save_games
from draughts_core.pdn._sources import Source

if TYPE_CHECKING:
    from draughts_core.endgames import Tables

#: Each way that the computer can play, by the name that a saved game gives it.
_COMPUTERS = {f"Computer ({skill_name(skill)})": skill for skill in (*Level, *STRENGTHS)}


@frozen
class Session:
    """A game, and who plays it."""

    game: LiveGame
    #: The computer's side, or None between two people.
    computer: Color | None = None
    skill: Skill = Level.MEDIUM
    #: The record that was resumed. Its tags and annotations are kept.
    record: pdn.Game | None = None
    #: For the computer's moves, and for hints and reviews.
    tables: "Tables | None" = None

    @classmethod
    def resume(cls, reader: GameReader, path: Path) -> "Session":
        """Take up the one game of a file, with the players that its tags name."""
        try:
            games = list(itertools.islice(reader.games([Source(path, str(path))]), 2))
            if len(games) > 1:
                raise pdn.PdnError("it must hold one game, and has several")
            session = cls(LiveGame.from_pdn(games[0]), record=games[0])
            pdn.dumps(session.to_pdn())  # a fault is better met now than when saving
        except pdn.PdnError as error:
            raise pdn.PdnError(f"{path} cannot be resumed: {error}") from None
        for color in Color:
            if skill := _COMPUTERS.get(games[0].tags.get(str(color), "")):
                session = evolve(session, computer=color, skill=skill)
        return session

    def to_pdn(self) -> pdn.Game:
        """Record the game."""
        game, record = self.game, self.record
        names = {}
        for color in Color:
            name = record.tags.get(str(color)) if record else None
            if color is self.computer:
                names[str(color)] = f"Computer ({skill_name(self.skill)})"
            elif name is None or name in _COMPUTERS:
                names[str(color)] = "Player"
        if record is None:
            today = datetime.date.today().strftime("%Y.%m.%d")
            return game.to_pdn(tags={"Event": "Casual game", "Date": today, **names})
        record = record.with_tags(names)
        if game == LiveGame.from_pdn(record):
            return record
        return make_game(with_play(data_of(record).record, game.moves, game.outcome()))

    def save(self, path: Path, *, is_own_file: bool) -> str | None:
        """Write the game to a path. If what was there is kept beside it, say so.

        :param is_own_file: whether the path holds an earlier state of this game.
        """
        record, resumed = self.to_pdn(), self.record.moves() if self.record else ()
        is_continued = self.game.moves[: len(resumed)] == resumed
        saved = save_games(
            path,
            [pdn.dumps(record)],
            recodings=[source_of(record).recoding],
            may_discard=is_own_file and is_continued,
        )
        return saved.notice

    def save_as_new(self) -> Path:
        """Write the game to a file of the current folder that does not exist yet."""
        names = (f"game-{n}.pdn" if n > 1 else "game.pdn" for n in itertools.count(1))
        path = Path(next(name for name in names if not os.path.lexists(name)))
        self.save(path, is_own_file=False)
        return path

    @property
    def computer_name(self) -> str:
        """How well the computer plays, as in ``level hard`` or ``strength 12``."""
        name = skill_name(self.skill)
        return f"level {name}" if isinstance(self.skill, Level) else name

    def computer_move(self, rng: random.Random) -> Move | None:
        """Return the computer's move, if it is its turn."""
        if self.game.outcome() or self.game.board.turn is not self.computer:
            return None
        return choose(
            self.game.board, strength=strength_of(self.skill), rng=rng, tables=self.tables
        )

    def computer_accepts_draw(self) -> bool:
        """Tell whether the computer is not ahead, counting a king as a man and a half."""
        board, worth = self.game.board, Counter[Color]()
        sign = -1 if board.rules.giveaway else 1
        for piece in board.pieces().values():
            worth[piece.color] += sign * (3 if piece.king else 2)
        return self.computer is None or worth[self.computer] <= worth[self.computer.opponent]

    def undone(self) -> LiveGame | None:
        """Take back a declared end, or else go back to a person's last turn."""
        game = self.game
        while game.moves or game.outcome() != outcome(game.board):
            game = game.undo()
            if game.board.turn is not self.computer and not game.outcome():
                return game
        return None

    def rematch(self) -> "Session":
        """Start again, with the sides swapped."""
        computer = self.computer.opponent if self.computer else None
        return evolve(self, game=LiveGame(self.game.start), computer=computer, record=None)

    def review(self) -> Iterator[str]:
        """Yield a paragraph for each mistake, and then one that sums the game up."""
        moves, ending = review(self.game, tables=self.tables), self.game.outcome()
        summary = "No single move lost the game." if ending and ending.winner else ""
        plies = zip(self.game.boards(), ply_counts_of(self.to_pdn()), moves, strict=False)
        for board, count, judged in plies:
            move = f"{board.turn}'s move {move_number(count)}, {judged.move}"
            if judged.mark:
                text = f"{move}{judged.mark} {remark(judged)}"
                if (refutation := format_line(judged.refutation)) not in judged.reason:
                    text += f" Refutation: {refutation}."
                yield f"{text} Better line: {format_line(better_line(judged))}"
            if judged.lost_game:
                summary = f"The game was lost by {move}."
        if not any(judged.mark for judged in moves):
            yield "The review found no mistake."
        elif summary:
            yield summary
