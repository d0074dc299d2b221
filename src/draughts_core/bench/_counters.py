"""Other people's perft counters, run where a crash or a hang cannot take us with it."""

import contextlib
import multiprocessing
import operator
import signal
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Protocol, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.processes import load_function, require_function_name
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable, quoted

CountFunction: TypeAlias = Callable[[str, int], int]
LEAST_TIME_TO_START = 30.0


@exported_from("draughts_core.bench")
class CounterError(DraughtsError):
    """Somebody's counter crashed, hung, or gave an answer that is no count."""


class TimedCounter(Protocol):
    """Somebody's counter."""

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves and the seconds. Raises :class:`CounterError`."""

    def close(self) -> None:
        """End whatever is still running."""


def failure(what: str, fen: str, depth: int, detail: str = "") -> CounterError:
    """Build the error for a count that went wrong."""
    tail = f": {printable(detail[-300:])}" if detail else ""
    return CounterError(f"the counter {what} at depth {depth} of {fen}{tail}")


def hung(limit: float, fen: str, depth: int, detail: str = "") -> CounterError:
    """Build the error for a count that never came."""
    return failure(f"hung, or is too slow: no answer in {limit:g} s", fen, depth, detail)


def require_function(counter: object) -> None:
    """Raise unless a counter can be called."""
    if not callable(counter):
        raise TypeError(f"counter must be a function, not {type(counter).__name__}")


def ask(function: CountFunction, fen: str, depth: int) -> int:
    """Call a counter, and make sure that it gives a count."""
    try:
        answer = function(fen, depth)
    except CounterError:
        raise
    except (Exception, SystemExit) as cause:
        raise failure("crashed", fen, depth, f"{type(cause).__name__}: {cause}") from cause
    if isinstance(answer, bool) or not hasattr(answer, "__index__") or answer < 0:
        raise failure("gave an unreadable answer", fen, depth, quoted(answer))
    return operator.index(answer)


class PythonCounter:
    """A function ``(fen, depth) -> int``, kept in a process of its own."""

    def __init__(self, name: str, time_limit: float) -> None:
        require_function_name(name)
        self._name, self._time_limit = name, time_limit
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(self._name, theirs))
        self._process.start()
        theirs.close()
        problem: str | None = "its import crashed or hung"
        try:
            with contextlib.suppress(EOFError):
                if self._pipe.poll(max(self._time_limit, LEAST_TIME_TO_START)):
                    problem = self._pipe.recv()
        finally:
            if problem:
                self.close()
        if problem:
            raise DraughtsError(f"{self._name} cannot be loaded: {printable(problem)}")

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves, and the seconds that the function took."""
        if not self._process.is_alive():
            self._start()
        try:
            self._pipe.send((fen, depth))
            if not self._pipe.poll(self._time_limit):
                self.close()
                raise hung(self._time_limit, fen, depth)
            answer: tuple[int, float] | str = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join(1)
            self.close()
            raise failure(f"crashed (exit code {self._process.exitcode})", fen, depth) from None
        if isinstance(answer, str):
            raise CounterError(answer)
        return answer

    def close(self) -> None:
        """End the process."""
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _serve(name: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    if isinstance(function := load_function(name), str):
        pipe.send(function)
        return
    pipe.send(None)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            fen, depth = pipe.recv()
            started = time.perf_counter()
            try:
                pipe.send((ask(function, fen, depth), time.perf_counter() - started))
            except CounterError as error:
                pipe.send(str(error))
