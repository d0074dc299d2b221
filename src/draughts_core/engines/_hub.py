"""An engine that speaks Hub."""

import contextlib
import math
import os
import threading
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType, NoneType
from typing import Self

from draughts_core import Board, DraughtsError, LiveGame, Move, Rules, legal_moves
from draughts_core._base.errors import as_seconds, require_type, unboxed
from draughts_core._base.processes import ChildError, ChildProcess, find_program, split_command
from draughts_core._base.public import exported_from
from draughts_core._base.wording import listed, printable, quoted, shortened
from draughts_core._core.compiled import compiled
from draughts_core.coach import Analysis
from draughts_core.coach._analysis import checked_limits
from draughts_core.engines import _protocol as hub
from draughts_core.engines._clock import Clock, OutOfTimeError, write_seconds

MAX_ENGINE_DEPTH = 999
_DEFAULT_SECONDS = 1.0
_DEFAULT_VARIANT = "normal"


@exported_from("draughts_core.engines")
class EngineError(DraughtsError):
    """A program did not start, or it crashed, hung, flooded its output or gave an illegal move."""


@exported_from("draughts_core.engines")
class Hub:
    """A running engine that speaks Hub. Use it in a ``with`` block, or :meth:`close` it.

    Whatever goes wrong with it raises :class:`EngineError` and ends its process, with every
    process that it has started. The next call starts it again.

    :param command: the program with its arguments, as a list or as one line. No shell sees it.
        Quote a word that has blanks. On Windows, backslashes and an apostrophe need no escaping.
    :param options: values for some of the parameters that the engine declares.
    :param timeout: the seconds that it may take to start, or be late by with a move. It is told to
        stop at half of them. With no time limit it may think as long as it answers ``ping`` or
        prints ``info``.
    :param cwd: the folder to run it in, where it may look for its data. The program is looked for
        there first.
    """

    def __init__(
        self,
        command: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
        *,
        options: Mapping[str, object] | None = None,
        timeout: float = 10.0,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        require_type("command", command, str, os.PathLike, Sequence)
        require_type("options", options, Mapping, NoneType)
        words = split_command(command) if isinstance(command, str) else command
        words = [words] if isinstance(words, os.PathLike) else words
        self._words = [os.fspath(word) for word in words]
        if not self._words:
            raise DraughtsError("the engine's command is empty")
        self._options = {name: unboxed(value) for name, value in (options or {}).items()}
        self._timeout = as_seconds("timeout", timeout)
        self._cwd = None if cwd is None else Path(cwd).absolute()
        if self._cwd:
            self._words[0] = _locate(self._words[0], self._cwd)
        self._name = Path(self._words[0]).name
        self._declared: dict[str, hub.Pairs] = {}
        self._lock = threading.Lock()
        self._child: ChildProcess | None = None
        self._variant: str | None = None  # once it has been told to get ready
        self._is_closed = False
        with self._ready_engine():
            pass

    @property
    def name(self) -> str:
        """The name and the version that the engine gives."""
        return self._name

    @property
    def options(self) -> Mapping[str, str]:
        """Each parameter that the engine declares, with its value now."""
        declared = {name: pairs.get("value", "") for name, pairs in self._declared.items()}
        return MappingProxyType(declared | {k: hub.as_text(v) for k, v in self._options.items()})

    def choose(
        self,
        board: Board | LiveGame,
        *,
        seconds: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
    ) -> Move:
        """Return the engine's move, found within all the limits given, or with none in a second.

        The engine is told the moves that repetitions need, up to 500. Hub has no word for Frisian
        king runs, so give it the whole :class:`~draughts_core.LiveGame` there. A run that began
        before that brings a warning, and a :class:`~draughts_core.DraughtsError` if the engine
        oversteps it. A match refuses such an opening.
        """
        return self._search(
            "think", board, checked_limits(seconds, depth, nodes, MAX_ENGINE_DEPTH)
        ).move

    def analyse(
        self,
        board: Board | LiveGame,
        *,
        seconds: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
    ) -> Analysis:
        """Search as :meth:`choose` does, but with no opening book, and even if a move is forced."""
        return self._search(
            "analyze", board, checked_limits(seconds, depth, nodes, MAX_ENGINE_DEPTH)
        )

    def new_game(self, rules: Rules) -> None:
        """Get the engine ready for a game, with nothing kept from the last. This is optional."""
        require_type("rules", rules, Rules)
        with self._ready_engine(rules) as engine:
            engine.send("new-game")

    def close(self) -> None:
        """End the engine's process for good."""
        self._is_closed = True
        if engine := self._child:
            self._child = None
            with contextlib.suppress(ChildError):
                engine.send("quit")
            engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Hub {quoted(self._name)}>"

    def _search(
        self,
        mode: str,
        position: Board | LiveGame,
        limits: dict[str, float],
        timeout: float = math.inf,
        clock: Clock | None = None,
    ) -> Analysis:
        require_type("board", position, Board, LiveGame)
        game = LiveGame(position) if isinstance(position, Board) else position
        board = game.board
        if not legal_moves(board):
            raise DraughtsError(
                f"the game is over, so there is no move to choose ({game.outcome()})"
            )
        seconds = limits.get("seconds") if limits or clock else _DEFAULT_SECONDS
        past = hub.past_of(game)
        with self._ready_engine(board.rules) as engine:
            engine.drain()
            engine.send(hub.write_position(past), _level(limits, seconds, clock), f"go {mode}")
            if clock:
                text, info = _await_move_by(engine, time.monotonic() + clock.limit), hub.Pairs()
            else:
                text, info = self._await_move(engine, seconds, timeout)
            move = hub.read_move(board, text)
            as_told = move or hub.read_move(hub.without_runs(board), text)
            if not move and not (as_told and as_told.origin in past.lost_runs):
                legal = listed(map(hub.write_move, legal_moves(board)))
                raise ChildError(
                    f"gave the illegal move {quoted(text)} in {board.fen()}; legal: {legal}"
                )
        if move is None:
            cause = hub.lost_run(board, past.lost_runs)
            raise DraughtsError(f"the engine chose {as_told}, and that king must rest: {cause}")
        if past.lost_runs:
            warnings.warn(hub.lost_run(board, past.lost_runs), stacklevel=3)
        return hub.read_analysis(board, move, info)

    def _await_move(
        self, engine: ChildProcess, seconds: float | None, timeout: float
    ) -> tuple[str, hub.Pairs]:
        """A timed search is told to stop when it is late. Any other must show that it is alive."""
        info: hub.Pairs = {}
        latest: hub.Pairs = {}
        cutoff = math.inf if seconds else time.monotonic() + timeout
        grace, is_prompted = self._timeout / 2, False
        deadline = time.monotonic() + (seconds or 0) + grace
        while True:
            line = _next_line(engine, min(deadline, cutoff))
            if line is None:
                if time.monotonic() >= cutoff:
                    raise ChildError(f"hung: it gave no move in {timeout:g} s")
                if is_prompted and seconds:
                    raise ChildError(f"hung: it gave no move in {seconds + self._timeout:g} s")
                if is_prompted:
                    raise ChildError("hung: it went silent")
                engine.send("stop" if seconds else "ping")
                deadline, is_prompted = time.monotonic() + grace, True
                continue
            command, pairs = line
            if command == "done":
                return pairs.get("move", ""), info
            if command in ("info", "pong") and not seconds:
                deadline, is_prompted = time.monotonic() + grace, False
            if command == "info":
                latest |= pairs
                if "pv" in pairs or "score" in pairs:  # a depth counts only with one of these
                    info = dict(latest)

    @contextlib.contextmanager
    def _ready_engine(self, rules: Rules | None = None) -> Iterator[ChildProcess]:
        """Give a process that is ready for some rules, and end it if anything goes wrong."""
        offered = self._declared.get("variant", {}).get("values", "").split()
        variant = rules and hub.variant_of(rules, offered)
        with self._lock:
            if self._is_closed:
                raise DraughtsError(f"the engine {quoted(self._name)} has been closed")
            # An engine takes its variant only as it starts.
            if self._child and self._variant not in (None, variant):
                self._child.close()
                self._child = None
            try:
                engine = self._child or self._start()
                if rules and variant and not self._variant:
                    self._get_ready(engine, rules, variant)
                yield engine
            except BaseException as error:
                self._kill()
                if isinstance(error, ChildError):
                    raise EngineError(
                        printable(f"the engine {quoted(self._name)} {error}")
                    ) from None
                raise

    def _kill(self) -> None:
        engine, self._child = self._child, None
        if engine:
            engine.kill()

    def _start(self) -> ChildProcess:
        if self._cwd and not self._cwd.is_dir():
            raise ChildError(f"cannot be started: there is no folder {self._cwd}")
        try:
            self._child = engine = ChildProcess(self._words, cwd=self._cwd)
        except OSError as cause:
            raise ChildError(
                f"cannot be started: {cause.strerror}: {quoted(str(cause.filename))}"
            ) from None
        except ValueError as cause:
            raise ChildError(f"cannot be started: {cause}") from None
        self._variant = None
        if self._is_closed:  # just now, by another thread
            raise ChildError("has been closed")
        engine.send("hub")
        for command, pairs in self._lines_until(engine, "wait", "hub"):
            if command == "id" and pairs.get("name"):
                self._name = shortened(f"{pairs['name']} {pairs.get('version', '')}".strip())
            elif command == "param" and "name" in pairs:
                self._declared[pairs["name"]] = pairs
        for name, value in self._options.items():
            if name == "variant":
                raise DraughtsError("the option 'variant' follows from the rules of each board")
            if fault := hub.fault_in(self._declared, name, hub.as_text(value)):
                raise DraughtsError(f"the engine {quoted(self._name)} {fault}")
            engine.send(hub.write_line("set-param", {"name": name, "value": value}))
        return engine

    def _get_ready(self, engine: ChildProcess, rules: Rules, variant: str) -> None:
        if "variant" in self._declared or variant != _DEFAULT_VARIANT:
            if fault := hub.fault_in(self._declared, "variant", variant):
                raise ChildError(f"cannot play {compiled(rules).title}: it {fault}")
            engine.send(hub.write_line("set-param", {"name": "variant", "value": variant}))
        engine.send("init")
        list(self._lines_until(engine, "ready", "init"))
        self._variant = variant

    def _lines_until(
        self, engine: ChildProcess, last: str, asked: str
    ) -> Iterator[tuple[str, hub.Pairs]]:
        deadline = time.monotonic() + self._timeout
        while line := _next_line(engine, deadline):
            if line[0] == last:
                return
            yield line
        advice = "; does its command start it in Hub mode?" if asked == "hub" else ""
        raise ChildError(
            f"hung: it did not answer '{asked}' with '{last}' in {self._timeout:g} s{advice}"
        )


def match_move(
    engine: Hub, game: LiveGame, limits: dict[str, float], timeout: float, clock: Clock | None
) -> Move:
    """Return an engine's move. In a match even a search with no time limit must end."""
    return engine._search("think", game, limits, timeout, clock).move


def copy_of(engine: Hub) -> Hub:
    """Start the same program once more."""
    if engine._is_closed:
        raise DraughtsError(f"the engine {quoted(engine.name)} has been closed")
    return Hub(engine._words, options=engine._options, timeout=engine._timeout, cwd=engine._cwd)


def kill(engine: Hub) -> None:
    """Close an engine without waiting for it to quit."""
    engine._is_closed = True
    engine._kill()


def _locate(program: str, folder: Path) -> str:
    """POSIX takes a relative path from the child's folder, and Windows from ours. Try both."""
    is_path = Path(program).name != program
    for place in (folder, Path.cwd()) if is_path else (folder,):
        if found := find_program(str(place / program)):
            return found
    return program


def _level(limits: dict[str, float], seconds: float | None, clock: Clock | None) -> str:
    level: dict[str, object] = {name: limit for name, limit in limits.items() if name != "seconds"}
    if seconds:
        level["move-time"] = write_seconds(seconds)
    if clock:
        level["time"] = write_seconds(clock.left)
        if clock.increment:
            level["inc"] = write_seconds(clock.increment)
    return hub.write_line("level", level)


def _await_move_by(engine: ChildProcess, deadline: float) -> str:
    """On a clock an engine keeps its own time, and is not told to stop."""
    while line := _next_line(engine, deadline):
        command, pairs = line
        if command == "done":
            return pairs.get("move", "")
    raise OutOfTimeError


def _next_line(engine: ChildProcess, deadline: float) -> tuple[str, hub.Pairs] | None:
    line = engine.receive(deadline)
    if line is None:
        return None
    line = line.strip()
    command, pairs = hub.read_line(line)
    if command == "error":
        raise ChildError(f"reports an error: {pairs.get('message', line)[:200]}")
    return command, pairs
