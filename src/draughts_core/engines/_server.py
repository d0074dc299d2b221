"""Being a Hub engine: the commands that a client sends, and our answers."""

import contextlib
import functools
import math
import os
import queue
import re
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from draughts_core import Board, DraughtsError, __version__, apply, legal_moves, outcome
from draughts_core._base.files import write_all
from draughts_core._base.processes import FUNCTION_NAME
from draughts_core._base.wording import listed, quoted, shortened
from draughts_core._core.board import make_board, state_of
from draughts_core.coach._opponent import STRENGTHS
from draughts_core.coach._skill import Skill, read_skill, strength_of
from draughts_core.engines import _protocol as hub
from draughts_core.engines._hub import Hub
from draughts_core.engines._players import Coach, Function, Limits, Player, make_player
from draughts_core.engines._thinking import Thinking, read_level

_MAX_LINE = 100_000  # characters
_MAX_VALUE = 10_000
_MODES = ("think", "ponder", "analyze")


def serve(player: Skill | str | Function) -> None:
    """Speak Hub on standard input and output, until ``quit`` or the end of the input.

    Meanwhile, whatever else the program prints goes to standard error.

    :param player: a level of the coach, its strength, a function from board to move, or the name
        of one as ``"module:name"``. A function is called from a thread of its own, for one move
        at a time, and a ``"module:name"`` runs in a process of its own.
    """
    if isinstance(player, Hub):
        raise TypeError("a Hub is an engine already; give its command to the client")
    if isinstance(player, str) and not (read_skill(player) or re.fullmatch(FUNCTION_NAME, player)):
        raise DraughtsError(f"{quoted(player)} is not a level, a strength or a module:name")
    made = make_player(player, Limits({}, math.inf))
    with _private_streams() as (lines, send), contextlib.closing(Server(made, send)) as server:
        while line := lines.readline(_MAX_LINE):
            rest = line
            while len(rest) == _MAX_LINE and not rest.endswith("\n"):
                rest = lines.readline(_MAX_LINE)
            if not server.answer(line):
                break


@contextlib.contextmanager
def _private_streams() -> Iterator[tuple[IO[str], Callable[[str], None]]]:
    """Keep standard input and output from a bot, and from any C code or program that it runs."""
    with contextlib.ExitStack() as stack:
        nothing = stack.enter_context(Path(os.devnull).open("r+b")).fileno()
        copies = [os.dup(number) for number in range(3)]
        for number, copy in enumerate(copies):
            stack.callback(os.close, copy)
            stack.callback(os.dup2, copy, number)
        os.dup2(nothing, 0)
        if os.path.sameopenfile(1, 2) and not os.isatty(1):  # as pydraughts joins them
            os.dup2(nothing, 2)
        os.dup2(2, 1)
        sys.stdout.flush()
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        lines = os.fdopen(copies[0], encoding="utf-8-sig", errors="replace", closefd=False)
        output = os.fdopen(copies[1], "wb", buffering=0, closefd=False)

        def send(line: str) -> None:
            with contextlib.suppress(OSError):  # the client has gone, and so our input will end
                write_all(output, f"{line}\n".encode("ascii", "backslashreplace"))

        yield lines, send


class Server:
    """Answers a client's lines. The player thinks in another thread, so that none has to wait."""

    def __init__(self, player: Player, send: Callable[[str], None]) -> None:
        self._player, self._send_line, self._sending = player, send, threading.Lock()
        self._rules = hub.VARIANTS["normal"]
        self._board: Board | None = None
        self._prefers_a1 = self._counts_from_a1 = False
        self._budget = read_level({})
        self._thinking: Thinking | None = None
        player.new_game(self._rules, None)
        self._queue: queue.SimpleQueue[Thinking | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    def answer(self, line: str) -> bool:
        """Obey a line, or say what is wrong with it. Return False for ``quit``."""
        command, pairs = hub.read_line(line)
        try:
            if command == "pos":  # after a bad one, a move for the last would be a wrong answer
                self._board = None
            if len(line) >= _MAX_LINE:
                raise DraughtsError(f"a line must have under {_MAX_LINE:,} characters")
            if not re.fullmatch(r"[\w-]*", command) or line.count('"') % 2:
                raise DraughtsError(
                    f"{quoted(line.strip())} is not like: command name=value, "
                    "with two double quotes around a value that has blanks"
                )
            self._obey(command, pairs)
        except DraughtsError as cause:
            self._send("error", message=cause)
        return command != "quit"

    def close(self) -> None:
        """End any search, and the player."""
        self._obey("stop", {})
        self._queue.put(None)
        self._player.close()

    def _obey(self, command: str, pairs: hub.Pairs) -> None:
        """A command that is not here is ignored, as Hub demands. No search recalls the last."""
        match command:
            case "hub":
                self._introduce()
            case "set-param":
                self._set(pairs)
            case "init":
                if isinstance(self._player, Coach):
                    self._player.new_game(self._rules, None)
                self._send("ready")
            case "pos":
                self._set_position(pairs)
            case "level":
                self._budget = read_level(pairs)
            case "go":
                self._go(pairs)
            case "ping":
                self._send("pong")
            case "ponder-hit" if self._thinking:
                self._thinking.ponder_hit()
            case "stop" if self._thinking:
                self._thinking.stop()

    def _send(self, command: str, **pairs: object) -> None:
        for name, value in pairs.items():
            pairs[name] = shortened(hub.as_text(value), _MAX_VALUE).replace('"', "'")
        with self._sending:
            self._send_line(hub.write_line(command, pairs))

    def _introduce(self) -> None:
        player, param = self._player, functools.partial(self._send, "param")
        if isinstance(player, Coach):
            self._send("id", name="draughts_core", version=__version__)
            param(name="strength", value=player.strength, type="int", min=1, max=len(STRENGTHS))
        else:
            self._send("id", name=player.name)
        param(name="variant", value="normal", type="enum", values=" ".join(hub.VARIANTS))
        param(name="a1-first", value=False, type="bool")
        self._send("wait")

    def _set(self, pairs: hub.Pairs) -> None:
        if "name" not in pairs:
            raise DraughtsError("set-param needs a name and a value")
        name, value = pairs["name"], pairs.get("value", "").lower()
        if name == "variant":
            self._board = None
            if value not in hub.VARIANTS:
                names = listed(hub.VARIANTS, most=len(hub.VARIANTS))
                raise DraughtsError(f"there is no variant {quoted(value)}; there are {names}")
            self._rules = hub.VARIANTS[value]
        elif name == "a1-first":
            if value not in ("true", "false"):
                raise DraughtsError(f"a1-first must be true or false, not {quoted(value)}")
            self._prefers_a1 = value == "true"
        elif name == "strength" and isinstance(self._player, Coach):
            if not (skill := read_skill(value)):
                raise DraughtsError(f"{quoted(value)} is not a level or a strength")
            self._player.strength = strength_of(skill)

    def _set_position(self, pairs: hub.Pairs) -> None:
        """On lettered boards, pydraughts 0.6 numbers moves from a1, and positions from the top."""
        start, moves = hub.read_position(self._rules, pairs.get("pos", "")), pairs.get("moves", "")
        is_lettered = self._rules.square_name(1) != "1"
        errors = []
        for from_a1 in (self._prefers_a1, not self._prefers_a1) if is_lettered else (False,):
            try:
                self._board, self._counts_from_a1 = _after(start, moves, from_a1), from_a1
                return
            except DraughtsError as error:
                errors.append(error)
        raise errors[0]

    def _go(self, pairs: hub.Pairs) -> None:
        board, mode = self._board, next((mode for mode in _MODES if mode in pairs), None)
        if mode is None:
            raise DraughtsError(f"go needs one of {listed(_MODES)}")
        if self._thinking and not self._thinking.is_done:
            raise DraughtsError("a search is running; stop it first")
        if board is None:
            raise DraughtsError("there is no position to search; send pos first")
        if not legal_moves(board):
            raise DraughtsError(f"the game is over, so there is no move ({outcome(board)})")
        if outcome(board):  # the client is the referee, and has not called the draw
            board = make_board(board.rules, state_of(board))
        self._thinking = Thinking(
            self._player, board, self._budget, mode, self._send, from_a1=self._counts_from_a1
        )
        self._queue.put(self._thinking)

    def _work(self) -> None:
        while thinking := self._queue.get():
            thinking.run()


def _after(board: Board, moves: str, from_a1: bool) -> Board:
    for number, text in enumerate(moves.split(), start=1):
        move = hub.read_move(board, hub.with_rows_reversed(board.rules, text) if from_a1 else text)
        if move is None:
            raise DraughtsError(f"move {number}, {quoted(text)}, is not legal in {board.fen()}")
        board = apply(board, move)
    return board
