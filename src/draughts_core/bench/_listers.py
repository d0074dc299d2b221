"""Other people's move generators, and their answers in one form."""

import functools
import json
import math
import re
import time
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, NamedTuple, Protocol, TypeAlias

from draughts_core._base.errors import DraughtsError, unboxed
from draughts_core._base.processes import (
    ChildError,
    ChildProcess,
    FloodError,
    HungError,
    RemoteFunction,
    find_program,
    split_command,
)
from draughts_core._base.wording import DASHES, quoted, shortened
from draughts_core._core.board import Board
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move, make_move
from draughts_core._core.move_text import square_names
from draughts_core._core.options import options_to_data
from draughts_core._core.pieces import Color, Piece
from draughts_core._core.rules import Rules, stored_rules
from draughts_core.bench._drivers import MIN_TIME_TO_START, CounterError, start_function

#: Takes a Board, or the moves played. What it gives is checked, and so left open here.
MoveFunction: TypeAlias = Callable[[Any], Any]

_MOST_MOVES = 10_000
_MAX_OUTPUT = 4_000_000
_LONGEST_ERROR = 200
_LETTERS = {
    letter: Piece(color, king=letter.isupper())
    for color in Color
    for letter in (color.value[0], color.name[0])
}
_SQUARE = "(?:[0-9]{1,4}|[a-n][0-9]{1,2})"
_MOVE = re.compile(rf"(?i){_SQUARE}(?:(?:[{DASHES}x:,>\s]++|(?=[a-n])){_SQUARE})+")


class Listed(NamedTuple):
    """One move of an answer."""

    given: object
    #: Its numbers, on the board or not. None of them, if it is no move at all.
    squares: tuple[int, ...]
    #: The FEN after it, if that was given.
    after: str | None = None


class Answer(NamedTuple):
    """What a generator said of one position."""

    moves: tuple[Listed, ...] = ()
    #: Whether it came as a mapping or a set, where no move can stand twice.
    is_keyed: bool = False
    #: Why there are no moves, as the end of a sentence that begins with "it".
    failure: str | None = None
    #: Only a function is timed. The time of a program would be that of its pipe or its start.
    seconds: float = 0.0


class Lister(Protocol):
    """Somebody's move generator."""

    @property
    def from_start(self) -> bool:
        """Whether it is given the moves played, and no position."""

    def ask(self, board: Board, played: tuple[Move, ...], seconds: float) -> Answer:
        """Return its answer. Raises :class:`CounterError` if none comes in time."""

    def close(self) -> None:
        """End whatever is still running."""


def open_lister(
    kind: str,
    text: str,
    rules: Rules,
    *,
    from_start: bool,
    time_limit: float,
    deadline: float = math.inf,
) -> Lister:
    """Start the generator that ``--python``, ``--command`` or ``--pipe`` names."""
    if kind == "python":
        return PythonLister(text, rules, from_start, time_limit, deadline)
    return (PipeLister if kind == "pipe" else CommandLister)(text, from_start, time_limit)


class FunctionLister(NamedTuple):
    """A function in this process."""

    function: MoveFunction
    from_start: bool

    def ask(self, board: Board, played: tuple[Move, ...], seconds: float) -> Answer:
        """Call it. Nothing can bound its time."""
        started = time.perf_counter()
        try:
            given = self.function(played if self.from_start else board)
            pairs = _pairs(given)
        except (Exception, SystemExit) as cause:
            return Answer(
                failure=f"raises {shortened(f'{type(cause).__name__}: {cause}', _LONGEST_ERROR)}"
            )
        spent = time.perf_counter() - started
        return _answer(board, given, pairs)._replace(seconds=spent)

    def close(self) -> None:
        """Do nothing."""


def _pairs(given: Any) -> list[tuple[Any, Any]] | None:
    """Return each move with what follows it, or None if the answer is no list of moves."""
    if isinstance(given, Mapping):
        return list(given.items())
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return None
    pairs = [(move, None) for move, _ in zip(given, range(_MOST_MOVES + 1), strict=False)]
    return pairs if len(pairs) <= _MOST_MOVES else None


def _answer(board: Board, given: object, pairs: list[tuple[Any, Any]] | None) -> Answer:
    if pairs is None:
        return Answer(failure=f"gives no list of moves, but {quoted(given)}")
    moves = (Listed(move, _squares(board.rules, move), _fen(board, after)) for move, after in pairs)
    return Answer(tuple(moves), isinstance(given, Mapping | Set))


def _squares(rules: Rules, move: object) -> tuple[int, ...]:
    if isinstance(move, Move):
        return move.path
    if isinstance(move, str):
        return _squares_in_text(rules, move)
    if not isinstance(move, Iterable) or isinstance(move, bytes | Set | Mapping):
        return ()
    squares = tuple(_square(rules, each) for each in move)
    return () if len(squares) < 2 or -1 in squares else squares


@functools.lru_cache(1 << 12)
def _squares_in_text(rules: Rules, text: str) -> tuple[int, ...]:
    return _squares(rules, square_names(text)) if _MOVE.fullmatch(text.strip()) else ()


def _square(rules: Rules, square: object) -> int:
    """Return a square's number, or -1."""
    if type(square) is not int:
        square = unboxed(square)
    if isinstance(square, str):
        if re.fullmatch("[0-9]{1,4}", square):
            return int(square)
        return compiled(rules).notation.square_named(square) or -1
    return square if type(square) is int and 0 <= square < 10_000 else -1


def _fen(board: Board, after: object) -> str | None:
    """Spell the position after a move as a FEN, however wrong it is."""
    if after is None or isinstance(after, str):
        return after
    if isinstance(after, Board):
        return after.fen()
    if not isinstance(after, Mapping):
        return quoted(after)
    names = compiled(board.rules).notation.name_of
    lists: dict[Color, list[str]] = {Color.WHITE: [], Color.BLACK: []}
    for square, piece in after.items():
        piece = _LETTERS.get(piece, piece) if isinstance(piece, str) else piece
        if not isinstance(piece, Piece):
            return quoted(piece)
        lists[piece.color].append(f"{'K' if piece.king else ''}{names.get(square, square)}")
    white, black = map(",".join, lists.values())
    return f"{board.turn.opponent.name[0]}:W{white}:B{black}"


def _hung(limit: float, board: Board, advice: str = "") -> CounterError:
    return CounterError(
        f"the generator hung, or is too slow: no answer in {limit:g} s for {board.fen()}{advice}"
    )


class PythonLister:
    """A function, kept in a process of its own."""

    def __init__(
        self, name: str, rules: Rules, from_start: bool, time_limit: float, deadline: float
    ) -> None:
        self.from_start, self._name, self._time_limit = from_start, name, time_limit
        self._rules = [compiled(rules).base, options_to_data(compiled(rules).house_rules)]
        self._function, self._deadline = RemoteFunction(name, _serve), deadline
        self._start()

    def _start(self) -> None:
        start_function(self._function, self._name, self._time_limit, self._deadline)

    def ask(self, board: Board, played: tuple[Move, ...], seconds: float) -> Answer:
        """Put the question to its process, which starts again after a crash."""
        self._start()
        moves = [(m.path, m.captured, m.crowns) for m in played] if self.from_start else None
        limit = min(seconds, self._time_limit)
        try:
            listed, *rest = self._function.ask([self._rules, board.fen(), moves], limit)
        except HungError:
            raise _hung(limit, board) from None
        except ChildError as error:
            return Answer(failure=error.what)
        return Answer(tuple(Listed(a, tuple(b), c) for a, b, c in listed), *rest)

    def close(self) -> None:
        """End the process."""
        self._function.close()


def _serve(function: MoveFunction, question: Any) -> Answer:
    """This runs in the function's process."""
    stored, fen, moves = question
    rules = _rules_from(json.dumps(stored))
    played = tuple(make_move(tuple(a), tuple(b), crowns, rules) for a, b, crowns in moves or ())
    lister = FunctionLister(function, from_start=moves is not None)
    answer = lister.ask(Board.from_fen(fen, rules=rules), played, 0)
    # JSON cannot carry every object, and the report shows only its text.
    listed = (each._replace(given=text_of(each.given)) for each in answer.moves)
    return answer._replace(moves=tuple(listed))


@functools.lru_cache(1)
def _rules_from(stored: str) -> Rules:
    return stored_rules(*json.loads(stored))


def text_of(given: object) -> str:
    """Show a move as its generator gave it."""
    return str(given) if isinstance(given, str | Move) else quoted(given)


def squares_of(rules: Rules, given: object) -> tuple[int, ...]:
    """Read a move again, which may by now be only the text of a tuple or a list."""
    return _squares(rules, re.sub(r"[][()']", "", given) if isinstance(given, str) else given)


def _words_of(command: str) -> list[str]:
    words = split_command(command)
    if not words or find_program(words[0]) is None:
        raise DraughtsError(f"there is no program {quoted(''.join(words[:1]))} that can be run")
    return words


def _read_text(board: Board, text: str) -> Answer:
    """Read JSON, or moves between blanks, each perhaps as ``move=FEN``."""
    if text.lstrip().startswith(("[", "{")):
        try:
            given = json.loads(text)
        except (ValueError, RecursionError):
            return _answer(board, text, None)
        return _answer(board, given, _pairs(given))
    words = (word.strip(",;").partition("=") for word in text.split())
    pairs = [
        (move, after or None)
        for moves, _, after in words
        # Between whole moves a comma does as well as a blank.
        for move in (moves.split(",") if re.search("[-x:]", moves) else [moves])
        if move
    ]
    return _answer(board, text, pairs if len(pairs) <= _MOST_MOVES else None)


class CommandLister:
    """A program that is started for each position."""

    def __init__(self, command: str, from_start: bool, time_limit: float) -> None:
        self._placeholder = "{moves}" if from_start else "{fen}"
        if self._placeholder not in command or "{depth}" in command:
            raise DraughtsError(
                f"a command that lists moves needs {self._placeholder} and no {{depth}}, "
                f"as in 'prog {self._placeholder}'"
            )
        self.from_start, self._words, self._time_limit = from_start, _words_of(command), time_limit

    def ask(self, board: Board, played: tuple[Move, ...], seconds: float) -> Answer:
        """Run it once."""
        question = " ".join(map(str, played)) if self.from_start else board.fen()
        words = [word.replace(self._placeholder, question) for word in self._words]
        limit, lines = min(seconds, self._time_limit), []
        deadline = time.monotonic() + limit
        child = ChildProcess(words, max_line=_MAX_OUTPUT, max_output=_MAX_OUTPUT)
        try:
            child.end_input()
            while (line := child.receive(deadline)) is not None:
                lines.append(line)
        except ChildError as end:
            if end.status or isinstance(end, FloodError):
                return Answer(failure=shortened(str(end), _LONGEST_ERROR))
            return _read_text(board, "\n".join(lines))
        finally:
            child.kill()
        raise _hung(limit, board)

    def close(self) -> None:
        """Do nothing, as each call ends its own process."""


class PipeLister:
    """A program that is started once, and answers each line with a line of moves."""

    def __init__(self, command: str, from_start: bool, time_limit: float) -> None:
        if re.search("{(fen|depth|moves)}", command):
            raise DraughtsError("--pipe sends a line for each position, so it takes no {...}")
        self.from_start, self._words, self._time_limit = from_start, _words_of(command), time_limit
        self._child: ChildProcess | None = None
        self._chatter = ""  # the last line that was no answer

    def ask(self, board: Board, played: tuple[Move, ...], seconds: float) -> Answer:
        """Send one line. After a crash the program starts again."""
        is_starting = self._child is None
        limit = min(seconds, max(self._time_limit, MIN_TIME_TO_START if is_starting else 0))
        child = self._child = self._child or ChildProcess(self._words, max_line=_MAX_OUTPUT)
        try:
            if any(line.strip() and self._read(board, line) for line in child.drain()):
                self.close()
                raise CounterError("the generator must give all of a position's moves on one line")
            deadline = time.monotonic() + limit
            child.send(" ".join(map(str, played)) if self.from_start else board.fen())
            while (line := child.receive(deadline)) is not None:
                if answer := self._read(board, line):
                    return answer
        except ChildError as error:
            self.close()
            return Answer(failure=shortened(str(error), _LONGEST_ERROR))
        self.close()
        if self._chatter:
            raise _hung(limit, board, f"; its last line, {quoted(self._chatter)}, lists no moves")
        raise _hung(limit, board, "; does it flush its output, and send an empty line for no move?")

    def _read(self, board: Board, line: str) -> Answer | None:
        """Return None for a line that does not begin with a move, such as a greeting."""
        answer = _read_text(board, line)
        if answer.failure or (answer.moves and not answer.moves[0].squares):
            self._chatter = line
            return None
        return answer

    def close(self) -> None:
        """End the program, and whatever it has started."""
        if self._child:
            self._child.close()
        self._child = None
