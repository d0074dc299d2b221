"""Play in the terminal, against the computer or a friend."""

import argparse
import contextlib
import functools
import io
import random
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from attrs import evolve

import draughts_core as dc
from draughts_core import (
    Color,
    DraughtsError,
    Lines,
    LiveGame,
    Outcome,
    Piece,
    Priority,
    Rules,
    Termination,
    coach,
    endgames,
    four_in_a_row,
    pdn,
)
from draughts_core._base import signals
from draughts_core._base.wording import CAPTURE_SIGNS, DASHES, printable, quoted
from draughts_core._core.compiled import compiled
from draughts_core._core.geometry import FILE
from draughts_core._core.move_text import read_text
from draughts_core.cli._inputs import reader_for
from draughts_core.cli._options import add_rules, board_for
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import OK, complain, has_color, paint, progress, say
from draughts_core.coach import Level
from draughts_core.coach._opponent import STRENGTHS
from draughts_core.coach._session import Session

_DRAUGHTS_ONLY = ("level", "strength", "side", "rules", "fen", "resume", "tables")

_HELP = """\
Type a move as it is listed, or one square at a time.
Men are (b) and (w), and kings are [B] and [W].
  hint       a good move, and why        undo       take your last move back
  draw       offer a draw                resign     give up
  save FILE  keep the game as PDN        rematch    start a new game
  board      show the board again        review     find the mistakes so far
  rules      how the game is played      quit       leave"""

_QUIT = ("quit", "q", "exit")

_AFTER_THE_END = "Type review, rematch, save FILE, undo or quit."

_TO_GO_ON = "To go on later, give it to play --resume."

_STEPS = {
    Lines.DIAGONAL: "diagonally forward",
    Lines.ORTHOGONAL: "forward or sideways",
    Lines.BOTH: "forward, diagonally forward or sideways",
}

_PRIORITIES = {
    Priority.MOST_PIECES: "takes the most pieces",
    Priority.MOST_VALUE: "takes the most, with a king worth just under two men",
    Priority.BY_KING: "is made by a king",
    Priority.MOST_KINGS: "takes the most kings",
    Priority.KINGS_EARLIEST: "takes a king soonest",
}

_LIGHT, _DARK, _MARKED = "48;5;187", "48;5;65", "48;5;136"

_DARKER = "48;5;59"  # where every square is played on

_NAME = "38;5;253"

_PIECES = {Color.BLACK: "1;38;5;231;48;5;16", Color.WHITE: "1;38;5;16;48;5;231"}

_FOUR_HELP = "Type a column from 1 to 7, or undo, rematch or quit. Four in a line wins."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument(
        "game",
        nargs="?",
        choices=["draughts", "four-in-a-row"],
        default="draughts",
        help="four-in-a-row is for two people",
    )
    parser.add_argument("--friend", action="store_true", help="two people play, and no computer")
    skill = parser.add_mutually_exclusive_group()
    skill.add_argument(
        "--level",
        type=str.lower,
        choices=[level.value for level in Level],
        help="how well the computer plays (medium)",
    )
    skill.add_argument(
        "--strength",
        type=int,
        choices=STRENGTHS,
        metavar="N",
        help=f"the same in finer steps, from 1 to {len(STRENGTHS)}",
    )
    parser.add_argument(
        "--side",
        type=str.lower,
        choices=[*(color.value for color in Color), "random"],
        help="yours (the side to move); random tosses a coin",
    )
    add_rules(parser)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--fen", help="start from this position")
    start.add_argument("--resume", type=Path, metavar="FILE", help="go on with a saved game")
    parser.add_argument("--tables", metavar="FOLDER", help="endgame tables, for perfect endings")
    parser.add_argument("--seed", type=int, metavar="N", help="make the computer's play repeatable")


def run(options: argparse.Namespace) -> int:
    """Play until the player leaves."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  # gives input() its arrow keys
    try:
        if options.game == "draughts":
            rng = random.Random(options.seed)
            DraughtsDialogue(_new_session(options, rng), rng, options.resume).play()
        else:
            for name in _DRAUGHTS_ONLY:
                if getattr(options, name) is not None:
                    raise DraughtsError(f"--{name} is for draughts, not for four in a row")
            _play_four_in_a_row()
    except (EOFError, KeyboardInterrupt):
        say("")
    say("Goodbye.")
    return OK


def _new_session(options: argparse.Namespace, rng: random.Random) -> Session:
    skill = Level(options.level) if options.level else options.strength
    if options.friend and (skill or options.side):
        raise DraughtsError("--level, --strength and --side are for a game against the computer")
    if options.resume:
        session = Session.resume(reader_for(options.rules, None, Report()), options.resume)
    else:
        session = Session(LiveGame(board_for(options.fen, options.rules)))
    if options.tables is not None:
        tables = endgames.load(options.tables)
        tables.probe(session.game.start, draw_rules=False)  # this refuses other rules
        session = evolve(session, tables=tables)
    if options.side == "random":
        yours = rng.choice(list(Color))
        say(f"The coin gives you {yours}.")
        session = evolve(session, computer=yours.opponent)
    elif options.side:
        session = evolve(session, computer=Color(options.side).opponent)
    elif options.friend:
        session = evolve(session, computer=None)
    elif session.computer is None and (skill or not options.resume):
        session = evolve(session, computer=session.game.board.turn.opponent)
    return evolve(session, skill=skill) if skill else session


class DraughtsDialogue:
    """Shows the game, and does what the player types."""

    def __init__(self, session: Session, rng: random.Random, resumed: Path | None) -> None:
        self._session, self._rng = session, rng
        self._path: tuple[int, ...] = ()  # of a move that is being typed hop by hop
        self._file = resumed
        self._saved = pdn.dumps(session.to_pdn()) if resumed else ""
        self._saved_game = session.game if resumed else None

    def play(self) -> None:
        """Go on until the player quits. A game that ends in any other way is saved."""
        with signals.unwinding():
            try:
                self._converse()
            except BaseException:
                with signals.deferred():
                    self._rescue()
                raise

    def _rescue(self) -> None:
        if self._is_saved():
            return
        try:
            path = self._session.save_as_new()
        except OSError as error:
            complain(error)
            say(f"\nThe game was not saved, so here it is:\n\n{self._session.to_pdn()}")
        else:
            say(f"\nSaved to {path}. {_TO_GO_ON}")

    def _converse(self) -> None:
        say(_HELP)
        self._begin(self._session, is_first=True)
        while True:
            try:
                line = input(self._prompt()).strip()
                if line.lower() not in _QUIT:
                    self._dispatch(line)
                elif self._may_leave():
                    return
            except DraughtsError as error:
                _tell(f"{error}.")
            except BrokenPipeError:
                raise
            except OSError as error:
                _tell(f"The game was not saved: {error.strerror}.")

    def _prompt(self) -> str:
        board = self._game.board
        if self._game.outcome():
            return "> "
        return f"{board.turn}{' ' + self._names(self._path) if self._path else ''}> "

    def _dispatch(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        always: dict[str, Callable[[], None]] = {
            "": lambda: None,
            "help": lambda: say(_HELP),
            "?": lambda: say(_HELP),
            "board": self._show,
            "rules": lambda: _tell(_rules_in_brief(self._game.board.rules)),
            "undo": self._undo,
            "review": self._review,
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
            _tell(f"{quoted(line)} is neither a move nor a command. Type help for the commands.")

    def _begin(self, session: Session, *, is_first: bool = False) -> None:
        game = compiled(session.game.board.rules).title
        say("")
        if session.computer:
            you, skill = session.computer.opponent, session.computer_name
            _tell(f"{game.rstrip('!')}. You are {you}, against the computer at {skill}.")
        else:
            _tell(f"{game}, for two players.")
        if is_first:
            _tell(_rules_in_brief(session.game.board.rules))
        self._session = session
        self._go_to(session.game)

    @property
    def _game(self) -> LiveGame:
        return self._session.game

    def _go_to(self, game: LiveGame) -> None:
        self._session, self._path = evolve(self._session, game=game), ()
        while move := self._session.computer_move(self._rng):
            self._session = evolve(self._session, game=self._game.play(move))
            say(f"The computer plays {move}.")
        self._show()

    def _show(self) -> None:
        game, board, computer = self._game, self._game.board, self._session.computer
        bottom = computer.opponent if computer else board.rules.first_player
        marked = self._path or (game.moves[-1].path if game.moves else ())
        say(f"\n{_draw_board(board.rules, game.pieces(self._path), bottom, marked)}\n")
        if ending := game.outcome():
            _tell(f"{_describe(ending, board.rules)}. {_AFTER_THE_END}")
            return
        if dc.must_capture(board):
            jumpers = self._names(tuple(sorted(dc.next_squares(board))), " or ")
            _tell(f"{board.turn} must jump, with the piece on {jumpers}.")
        _tell(f"Moves: {'  '.join(map(str, dc.legal_moves(board)))}", indent=7)

    def _names(self, squares: tuple[int, ...], joint: str = "x") -> str:
        return joint.join(map(self._game.board.rules.square_name, squares))

    def _move(self, text: str) -> None:
        board = self._game.board
        name = text.lstrip(DASHES + CAPTURE_SIGNS + " ")
        square = compiled(board.rules).notation.square_named(name)
        text = re.sub(rf"(?<=[0-9])[ ,]+(?=[0-9]|{FILE})", "-", text)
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
            _tell(f"{'Jump on' if len(typed) > 1 else 'Move it'} to {choices}.")
        elif len(typed) == 1:
            why = str(self._game.refusal(typed)).partition(": ")[2]
            _tell(f"No move starts on {self._names(typed)}. {why[:1].upper()}{why[1:]}.")
        else:
            move = dc.parse_move(board, text) if typed is paths[0] else dc.find_move(board, typed)
            self._go_to(self._game.play(move))

    def _hint(self) -> None:
        with progress("hint"):  # the first in an ending solves it
            hint = coach.hint(self._game.board, tables=self._session.tables)
        _tell(f"Try {hint.move}. {hint.reason}")

    def _review(self) -> None:
        try:
            with progress("review"):
                paragraphs = list(self._session.review())
        except KeyboardInterrupt:  # the game may not have been saved yet
            say("\nThe review was stopped.")
            return
        for line in paragraphs:
            _tell(line, indent=4)

    def _undo(self) -> None:
        earlier = self._game if self._path else self._session.undone()
        if earlier:
            self._go_to(earlier)
        else:
            say("There is no move to take back.")

    def _resign(self) -> None:
        self._go_to(self._game.resign(self._game.board.turn))

    def _offer_draw(self) -> None:
        session = self._session
        question = f"{self._game.board.turn.opponent}, do you accept a draw?"
        if session.computer_accepts_draw() if session.computer else _confirm(question):
            self._go_to(self._game.agree_draw())
        else:
            say("The draw is declined.")

    def _rematch(self) -> None:
        is_under_way = self._game.moves and not self._game.outcome()
        if _confirm("Abandon this game?") if is_under_way else self._may_leave():
            self._file, self._saved, self._saved_game = None, "", None
            self._begin(self._session.rematch())

    def _may_leave(self) -> bool:
        """Offer to save. If that is wanted and fails, the game goes on."""
        if self._is_saved():
            return True
        answer = input("Save the game first? (yes/no, or a file) ").strip()
        if answer.lower() in ("n", "no", *_QUIT):
            return True
        if answer.lower() in ("", "y", "yes"):
            usual = str(self._file or "game.pdn")
            answer = input(f"File ({printable(usual)}): ").strip() or usual
        self._save(answer)
        return self._is_saved()

    def _is_saved(self) -> bool:
        """Tell whether nothing would be lost. The computer's opening move alone is nothing."""
        session = self._session
        opening = session.game.start.turn is session.computer and session.record is None
        return len(self._game.moves) <= opening or self._game == self._saved_game

    def _save(self, name: str) -> None:
        name = name.strip().strip("\"'")
        file = Path(name) if name else self._file
        if file is None or "\0" in name:
            say("Name a file, as in: save game.pdn")
            return
        with contextlib.suppress(RuntimeError):  # no such user
            file = file.expanduser()
        shown, game = printable(str(file)), self._session.to_pdn()
        is_other = file.is_file() and file.read_bytes() != self._saved.encode()
        if is_other and not _confirm(f"{shown} holds something else. Replace it?"):
            say("The game was not saved.")
            return
        if notice := self._session.save(file, is_own_file=not is_other):
            _tell(f"{printable(notice)}.")
        self._file, self._saved, self._saved_game = file, pdn.dumps(game), self._game
        _tell(f"Saved to {shown}. {_TO_GO_ON}")


def _confirm(question: str) -> bool:
    return input(f"{question} (yes/no) ").strip().lower() in ("y", "yes")


def _tell(text: str, indent: int = 0) -> None:
    """Print a paragraph, with its lines broken between words."""
    width, margin = min(shutil.get_terminal_size().columns, 80), " " * indent
    say(
        textwrap.fill(
            text, width, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
        )
    )


def _rules_in_brief(rules: Rules) -> str:
    movement, goal = compiled(rules).movement, compiled(rules).goal
    duty = "You must capture if you can" if rules.forced_capture else "You may choose to capture"
    priorities = "; if equal, one that ".join(_PRIORITIES[each] for each in movement.ranking)
    sentences = [
        f"A man moves one square {_STEPS[rules.steps]}.",
        f"It captures by jumping over an enemy {'piece' if movement.men_capture_kings else 'man'} "
        f"to the empty square behind it, {'also' if rules.men_capture_backwards else 'but never'} "
        f"backwards{', and along rows and columns too' * (rules.captures is Lines.BOTH)}.",
        f"{duty}, and a piece jumps on for as long as it can.",
        priorities and f"Of several captures, choose one that {priorities}.",
    ]
    if goal.first_king:
        sentences.append(f"The first side to crown a man {'loses' if rules.giveaway else 'wins'}.")
    else:
        power = "any distance along a line" if rules.flying_kings else "backwards too"
        sentences += [
            f"A man that reaches the far row becomes a king, which moves and captures {power}.",
            f"A side with no piece left, or no move, {'wins' if rules.giveaway else 'loses'}.",
        ]
    return " ".join(filter(None, sentences))


def _describe(outcome: Outcome, rules: Rules) -> str:
    if outcome.termination is Termination.MOVE_LIMIT:
        return f"Draw by the {rules.move_limit}-move rule: neither side has made progress"
    if outcome.termination is Termination.REPETITION:
        return f"Draw by repetition: this position has stood {rules.repetition_limit} times"
    return str(outcome)


def _draw_board(
    rules: Rules, pieces: Mapping[int, Piece], bottom: Color, marked: Collection[int]
) -> str:
    """Draw each square with its name and its piece. Kings are capitals."""
    colored, dark_only = has_color(sys.stdout), compiled(rules).geometry.dark_only
    styled = functools.partial(paint, stream=sys.stdout)
    cells = [[styled("     ", _LIGHT)] * rules.width for _ in range(rules.height)]
    for square in rules.squares:
        row, column = rules.locate(square)
        ground = _DARKER if not dark_only and (row + column) % 2 else _DARK
        if square in marked:
            ground = _MARKED
        cell = styled(f"{rules.square_name(square):>2}", f"{_NAME};{ground}")
        if piece := pieces.get(square):
            letter = piece.color.name[0] if piece.king else piece.color.value[0]
            cell += styled(f"[{letter}]" if piece.king else f"({letter})", _PIECES[piece.color])
        else:
            cell += styled("   " if colored else " . ", ground)
        cells[row][column] = cell
    if bottom is Color.BLACK:
        cells = [row[::-1] for row in reversed(cells)]
    return "\n".join(("  " + "".join(row)).rstrip() for row in cells)


def _play_four_in_a_row() -> None:
    """Go on until the players quit."""
    boards = [four_in_a_row.Board()]
    say(f"{_FOUR_HELP}\n\n{boards[-1]}")
    while True:
        over = four_in_a_row.outcome(boards[-1])
        word = input("> " if over else f"{boards[-1].turn}> ").strip().lower()
        if word in _QUIT:
            return
        if word == "undo":
            boards = boards[:-1] or boards
        elif word == "rematch":
            boards = boards[:1]
        elif re.fullmatch("[0-9]{1,9}", word):
            try:
                boards.append(four_in_a_row.apply(boards[-1], int(word)))
            except DraughtsError as error:
                _tell(f"{error}.")
                continue
        else:
            say(_FOUR_HELP)
            continue
        say(f"\n{boards[-1]}")
        if outcome := four_in_a_row.outcome(boards[-1]):
            say(f"{outcome}. Type rematch, undo or quit.")
