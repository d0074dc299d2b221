"""Other people's perft counters, run where a crash or a hang cannot take us with it."""

import contextlib
import multiprocessing
import operator
import os
import pkgutil
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Protocol, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable, quoted

CountFunction: TypeAlias = Callable[[str, int], int]
_MOST_OUTPUT = 1 << 20
_LEAST_TIME_TO_IMPORT = 30.0
_COUNT = r"[0-9]{1,3}(?:,[0-9]{3}){1,20}|[0-9]{1,60}"


@exported_from("draughts_core.bench")
class CounterError(DraughtsError):
    """Somebody's counter crashed, hung, or gave an answer that is no count."""


class TimedCounter(Protocol):
    """Somebody's counter."""

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves and the seconds. Raises :class:`CounterError`."""

    def close(self) -> None:
        """End whatever is still running."""


def _failure(what: str, fen: str, depth: int, detail: str = "") -> CounterError:
    tail = f": {printable(detail[-300:])}" if detail else ""
    return CounterError(f"the counter {what} at depth {depth} of {fen}{tail}")


def _hung(limit: float, fen: str, depth: int) -> CounterError:
    return _failure(f"hung, or is too slow: no answer in {limit:g} s", fen, depth)


def ask(function: CountFunction, fen: str, depth: int) -> int:
    """Call a counter, and make sure that it gives a count."""
    try:
        answer = function(fen, depth)
    except CounterError:
        raise
    except (Exception, SystemExit) as cause:
        raise _failure("crashed", fen, depth, f"{type(cause).__name__}: {cause}") from cause
    if isinstance(answer, bool) or not hasattr(answer, "__index__") or answer < 0:
        raise _failure("gave an unreadable answer", fen, depth, quoted(answer))
    return operator.index(answer)


class CommandCounter:
    """A program that prints a count. No shell sees its arguments."""

    def __init__(self, command: str, time_limit: float) -> None:
        try:
            # On Windows a backslash is part of a path, and no escape.
            self._words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError as cause:
            raise DraughtsError(f"the command {quoted(command)} cannot be split: {cause}") from None
        if "{fen}" not in command or "{depth}" not in command:
            raise DraughtsError("the command needs {fen} and {depth}, as in 'prog {fen} {depth}'")
        if shutil.which(self._words[0]) is None:
            raise DraughtsError(f"there is no program {quoted(self._words[0])} that can be run")
        self._time_limit = time_limit

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves, and the seconds that the whole process took."""
        words = [w.replace("{depth}", str(depth)).replace("{fen}", fen) for w in self._words]
        started = time.perf_counter()
        status, output, complaint = self._run(words)
        seconds = time.perf_counter() - started
        if seconds >= self._time_limit:
            raise _hung(self._time_limit, fen, depth)
        if status and len(output) < _MOST_OUTPUT:
            how = f"by signal {-status}" if status < 0 else f"with exit status {status}"
            raise _failure(f"crashed {how}", fen, depth, complaint)
        text = output.decode(errors="replace").strip()
        last_line = text.rpartition("\n")[2].strip()
        # A count alone on the last line, or the only number that was printed.
        count = re.fullmatch(f"({_COUNT})", last_line) or re.fullmatch(
            rf"[^0-9]*+(?<![-.])({_COUNT})[^0-9]*+", text
        )
        if count is None or len(output) >= _MOST_OUTPUT:
            detail = f"{quoted(last_line)}; print the count alone on the last line"
            raise _failure("gave an unreadable answer", fen, depth, detail)
        return int(count[1].replace(",", "")), seconds

    def _run(self, words: list[str]) -> tuple[int, bytes, str]:
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,
            ) as process,
        ):
            alarm = threading.Timer(self._time_limit, _kill, [process])
            alarm.start()
            try:
                output = process.stdout.read(_MOST_OUTPUT) if process.stdout else b""
                if len(output) < _MOST_OUTPUT:
                    process.wait()
            finally:
                alarm.cancel()
                if process.returncode is None:
                    _kill(process)
            errors.seek(max(errors.seek(0, os.SEEK_END) - 1000, 0))
            complaint = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            return process.wait(), output, complaint

    def close(self) -> None:
        """Do nothing, as each call ends its own process."""


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)  # its children hold the pipe open too


class PythonCounter:
    """A function ``(fen, depth) -> int``, kept in a process of its own."""

    def __init__(self, name: str, time_limit: float) -> None:
        if not re.fullmatch(r"[\w.]+:[\w.]+", name):
            raise DraughtsError(f"{quoted(name)} is not of the form module:function")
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
                if self._pipe.poll(max(self._time_limit, _LEAST_TIME_TO_IMPORT)):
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
                raise _hung(self._time_limit, fen, depth)
            answer: tuple[int, float] | str = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join(1)
            self.close()
            raise _failure(f"crashed (exit code {self._process.exitcode})", fen, depth) from None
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
    os.dup2(2, 1)  # what they print must stay out of our results
    sys.path.insert(0, str(Path.cwd()))
    try:
        function = pkgutil.resolve_name(name)
    except Exception as cause:
        pipe.send(f"{type(cause).__name__}: {cause}")
        return
    pipe.send(None if callable(function) else "it is no function")
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            fen, depth = pipe.recv()
            started = time.perf_counter()
            try:
                pipe.send((ask(function, fen, depth), time.perf_counter() - started))
            except CounterError as error:
                pipe.send(str(error))
