"""The dialogue of a game of draughts."""

import contextlib
import random
import re
import textwrap
from collections.abc import Callable
from pathlib import Path

from attrs import evolve

import draughts_core as dc
from draughts_core import coach, pdn
from draughts_core._base.wording import CAPTURE_SIGNS, DASHES, printable, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.move_text import read_text
from draughts_core.cli._terminal import say
from draughts_core.cli.play.board import draw_board
from draughts_core.cli.play.sitting import Sitting

_HELP = """\
Type a move as it is listed, or one square at a time.
Men are (b) and (w), and kings are [B] and [W].
  hint       a good move, and why        undo       take your last move back
  draw       offer a draw                resign     give up
  save FILE  keep the game as PDN        rematch    start a new game
  board      show the board again        quit       leave"""
_QUIT = ("quit", "q", "exit")
_AFTER_THE_END = "Type rematch, save FILE, undo or quit."


class DraughtsTable:
    """Shows the game, and does what the player types."""

    def __init__(self, sitting: Sitting, rng: random.Random, resumed: Path | None) -> None:
        self._sitting, self._rng = sitting, rng
        self._path: tuple[int, ...] = ()  # of a move that is being typed hop by hop
        self._file = resumed
        self._saved = pdn.dumps(sitting.to_game()) if resumed else ""
        self._saved_game = sitting.game if resumed else None

    def play(self) -> None:
        """Go on until the player quits."""
        say(_HELP)
        self._begin(self._sitting)
        while True:
            try:
                if (line := input(self._prompt()).strip()).lower() not in _QUIT:
                    self._obey(line)
                elif self._may_leave():
                    return
            except dc.DraughtsError as error:
                say(f"{error}.")
            except OSError as error:
                if isinstance(error, BrokenPipeError):
                    raise
                say(f"The game was not saved: {error.strerror}.")

    def _prompt(self) -> str:
        board = self._game.board
        if self._game.outcome():
            return "> "
        return f"{board.turn}{' ' + self._names(self._path) if self._path else ''}> "

    def _obey(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        always: dict[str, Callable[[], None]] = {
            "": lambda: None,
            "help": lambda: say(_HELP),
            "?": lambda: say(_HELP),
            "board": self._show,
            "undo": self._undo,
            "rematch": self._rematch,
            "save": lambda: self._save(rest),
        }
        in_play = {"hint": self._hint, "draw": self._offer_draw, "resign": self._resign}
        if word.lower() in always:
            always[word.lower()]()
        elif self._game.outcome():
            say(f"The game is over. {_AFTER_THE_END}")
        elif word.lower() in in_play:
            in_play[word.lower()]()
        elif re.search("[0-9]", line):
            self._move(line)
        else:
            say(f"{quoted(line)} is no move and no command. Type help for the commands.")

    def _begin(self, sitting: Sitting) -> None:
        game = compiled(sitting.game.board.rules).title
        if sitting.computer:
            you, level = sitting.computer.opponent, sitting.level.value
            say(f"\n{game.rstrip('!')}. You are {you}, against the computer at level {level}.")
        else:
            say(f"\n{game}, for two players.")
        if goal := _unusual_goal(sitting.game.board.rules):
            say(goal)
        self._sitting = sitting
        self._go_to(sitting.game)

    @property
    def _game(self) -> dc.LiveGame:
        return self._sitting.game

    def _go_to(self, game: dc.LiveGame) -> None:
        while not game.outcome() and game.board.turn is self._sitting.computer:
            move = coach.choose(game.board, level=self._sitting.level, rng=self._rng)
            say(f"The computer plays {move}.")
            game = game.play(move)
        self._sitting, self._path = evolve(self._sitting, game=game), ()
        self._show()

    def _show(self) -> None:
        game, board, computer = self._game, self._game.board, self._sitting.computer
        bottom = computer.opponent if computer else board.rules.first_player
        marked = self._path or (game.moves[-1].path if game.moves else ())
        say(f"\n{draw_board(board.rules, game.pieces(self._path), bottom, marked)}\n")
        if ending := game.outcome():
            say(f"{_in_words(ending, board.rules)}. {_AFTER_THE_END}")
            return
        if dc.must_capture(board):
            jumpers = self._names(tuple(sorted(dc.next_squares(board))), " or ")
            say(f"{board.turn} must jump, with the piece on {jumpers}.")
        moves = f"Moves: {'  '.join(map(str, dc.legal_moves(board)))}"
        say(textwrap.fill(moves, 80, subsequent_indent=" " * 7, break_on_hyphens=False))

    def _names(self, squares: tuple[int, ...], joint: str = "x") -> str:
        return joint.join(map(self._game.board.rules.square_name, squares))

    def _move(self, text: str) -> None:
        board = self._game.board
        square = compiled(board.rules).notation.square_named(
            text.lstrip(DASHES + CAPTURE_SIGNS + " ")
        )
        text = re.sub(r"(?<=[0-9])[ ,]+(?=[0-9a-lA-L])", "-", text)
        paths = ((square,),) if square else read_text(board.rules, text).paths
        typed = paths[0]
        if self._path and typed[0] == self._path[-1]:
            typed = self._path + typed[1:]
        elif (
            self._path and square and (len(self._path) > 1 or square not in dc.next_squares(board))
        ):
            typed = self._path + typed
        if len(paths) == 1 and (landings := dc.next_squares(board, typed)):
            self._path = typed
            choices = self._names(tuple(sorted(landings)), " or ")
            say(f"{'Jump on' if len(typed) > 1 else 'Move it'} to {choices}.")
        elif len(typed) == 1:
            why = str(self._game.refusal(typed)).partition(": ")[2]
            say(f"No move starts on {self._names(typed)}. {why[:1].upper()}{why[1:]}.")
        else:
            move = dc.parse_move(board, text) if typed is paths[0] else dc.find_move(board, typed)
            self._go_to(self._game.play(move))

    def _hint(self) -> None:
        hint = coach.hint(self._game.board)
        say(f"Try {hint.move}. {hint.reason}")

    def _undo(self) -> None:
        if earlier := self._game if self._path else self._sitting.undone():
            self._go_to(earlier)
        else:
            say("There is no move to take back.")

    def _resign(self) -> None:
        self._go_to(self._game.resign(self._game.board.turn))

    def _offer_draw(self) -> None:
        sitting = self._sitting
        question = f"{self._game.board.turn.opponent}, do you accept a draw?"
        if sitting.computer_accepts_draw() if sitting.computer else _agrees(question):
            self._go_to(self._game.agree_draw())
        else:
            say("The draw is declined.")

    def _rematch(self) -> None:
        if self._game.outcome() or not self._game.moves or _agrees("Abandon this game?"):
            self._file, self._saved, self._saved_game = None, "", None
            self._begin(self._sitting.rematch())

    def _may_leave(self) -> bool:
        """Offer to save. If that is wanted and fails, the game goes on."""
        if not self._game.moves or self._is_saved():
            return True
        answer = input("Save the game first? (yes/no, or a file) ").strip()
        if answer.lower() in ("", "n", "no", *_QUIT):
            return True
        if answer.lower() in ("y", "yes"):
            usual = str(self._file or "game.pdn")
            answer = input(f"File ({printable(usual)}): ").strip() or usual
        self._save(answer)
        return self._is_saved()

    def _is_saved(self) -> bool:
        return self._game == self._saved_game

    def _save(self, name: str) -> None:
        name = name.strip().strip("\"'")
        file = Path(name) if name else self._file
        if file is None or "\0" in name:
            say("Name a file, as in: save game.pdn")
            return
        with contextlib.suppress(RuntimeError):  # no such user
            file = file.expanduser()
        shown, game = printable(str(file)), self._sitting.to_game()
        is_other = file.is_file() and file.read_bytes() != self._saved.encode()
        if is_other and not _agrees(f"{shown} holds something else. Replace it?"):
            say("The game was not saved.")
            return
        pdn.write(file, game)
        self._file, self._saved, self._saved_game = file, pdn.dumps(game), self._game
        say(f"Saved to {shown}. To go on later, give it to play --resume.")


def _agrees(question: str) -> bool:
    return input(f"{question} (yes/no) ").strip().lower() in ("y", "yes")


def _unusual_goal(rules: dc.Rules) -> str:
    if compiled(rules).goal.first_king:
        return f"The first side to crown a man {'loses' if rules.giveaway else 'wins'}."
    return "The side that has no piece left, or no move, wins." if rules.giveaway else ""


def _in_words(outcome: dc.Outcome, rules: dc.Rules) -> str:
    if outcome.termination is dc.Termination.MOVE_LIMIT:
        return f"Draw by the {rules.move_limit}-move rule: neither side has made progress"
    if outcome.termination is dc.Termination.REPETITION:
        return f"Draw by repetition: this position has stood {rules.repetition_limit} times"
    return str(outcome)
