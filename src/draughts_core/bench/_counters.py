"""Other people's perft counters, run where a crash or a hang cannot take us with it."""

import contextlib
import multiprocessing
import operator
import os
import queue
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import IO, Protocol, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.processes import (
    how_it_ended,
    kill,
    launch,
    load_function,
    require_function_name,
    split_command,
)
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable, quoted

CountFunction: TypeAlias = Callable[[str, int], int]

LEAST_TIME_TO_START = 30.0

_MOST_OUTPUT = 1 << 20

_COUNT = r"[0-9]{1,3}(?:,[0-9]{3}){1,20}|[0-9]{1,60}"

_FINEST_TIME = 1e-4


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


class _Program:
    def __init__(self, command: str, time_limit: float, pattern: re.Pattern[str] | None) -> None:
        self._words = split_command(command)
        self._check_places("{fen}" in command, "{depth}" in command)
        name = self._words[0] if self._words else ""
        if shutil.which(name) is None:
            raise DraughtsError(f"there is no program {quoted(name)} that can be run")
        self._time_limit, self._pattern = time_limit, pattern

    def _check_places(self, fen: bool, depth: bool) -> None:
        if not (fen and depth):
            raise DraughtsError("the command needs {fen} and {depth}, as in 'prog {fen} {depth}'")

    def _count_in(self, text: str) -> int | None:
        """Read the pattern's last match, or else a count that stands alone on the last line."""
        wanted = text.rpartition("\n")[2]
        if self._pattern:
            matches = [match[self._pattern.groups] for match in self._pattern.finditer(text)]
            wanted = (matches[-1] or "") if matches else ""
        return int(wanted.replace(",", "")) if re.fullmatch(_COUNT, wanted.strip()) else None

    def _advice(self, line: str) -> str:
        if self._pattern:
            return f"{quoted(line)}; --count-regex finds no count"
        return f"{quoted(line)}; print the count alone on the last line, or give --count-regex"


class CommandCounter(_Program):
    """A program that is started for each count."""

    _start_ups: tuple[float, ...] = ()

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves, and the seconds less those of a count to depth 1."""
        if not self._start_ups:
            self._start_ups = tuple(sorted(self._whole(fen, 1)[1] for _ in range(3)))
        leaves, seconds = self._whole(fen, depth)
        least, usual, _ = self._start_ups
        # A time cannot be told more finely than the start-up varies.
        return leaves, max(seconds - usual, usual - least, _FINEST_TIME)

    def _whole(self, fen: str, depth: int) -> tuple[int, float]:
        words = [w.replace("{depth}", str(depth)).replace("{fen}", fen) for w in self._words]
        started = time.perf_counter()
        status, output, complaint = self._run(words)
        seconds = time.perf_counter() - started
        if seconds >= self._time_limit:
            raise hung(self._time_limit, fen, depth)
        if status and len(output) < _MOST_OUTPUT:
            raise _crash(status, fen, depth, complaint)
        text = output.decode(errors="replace").replace("\r\n", "\n").strip()
        only = not self._pattern and re.fullmatch(rf"[^0-9]*+(?<![-.])({_COUNT})[^0-9]*+", text)
        count = self._count_in(only[1] if only else text)
        if count is None or len(output) >= _MOST_OUTPUT:
            advice = self._advice(text.rpartition("\n")[2].strip())
            raise failure("gave an unreadable answer", fen, depth, advice)
        return count, seconds

    def _run(self, words: list[str]) -> tuple[int, bytes, str]:
        with (
            tempfile.TemporaryFile() as errors,
            launch(words, subprocess.DEVNULL, errors) as process,
        ):
            alarm = threading.Timer(self._time_limit, kill, [process])
            alarm.start()
            try:
                output = process.stdout.read(_MOST_OUTPUT) if process.stdout else b""
                if len(output) < _MOST_OUTPUT:
                    process.wait()
            finally:
                alarm.cancel()
                if process.returncode is None:
                    kill(process)
            return process.wait(), output, _last_line(errors)

    def close(self) -> None:
        """Do nothing, as each call ends its own process."""


class PipeCounter(_Program):
    """A program that is started once, and answers each line ``FEN DEPTH`` with a count."""

    _process: "subprocess.Popen[bytes] | None" = None

    def _check_places(self, fen: bool, depth: bool) -> None:
        if fen or depth:
            raise DraughtsError("--pipe sends lines 'FEN DEPTH', so it takes no {fen} or {depth}")

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves, and the seconds from the question to the answer."""
        try:
            if self._process is None:
                self._start()
                self._ask(fen, 1, max(self._time_limit, LEAST_TIME_TO_START))
            started = time.perf_counter()
            return self._ask(fen, depth, self._time_limit), time.perf_counter() - started
        except CounterError:
            self.close()
            raise

    def _start(self) -> None:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - close() closes it
        self._process = launch(self._words, subprocess.PIPE, self._errors)
        #: Each count that it prints, and None at the end of its output.
        self._answers: queue.Queue[int | None] = queue.Queue()
        self._other_line = ""
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()

    def _listen(self, output: IO[bytes]) -> None:
        answers = self._answers
        with output:
            while (raw := output.readline(_MOST_OUTPUT)) and answers.qsize() < _MOST_OUTPUT:
                line = raw.decode(errors="replace").strip()
                if (count := self._count_in(line)) is not None:
                    answers.put(count)
                elif line:
                    self._other_line = line
        answers.put(None)

    def _ask(self, fen: str, depth: int, limit: float) -> int:
        process = self._process
        assert process is not None and process.stdin is not None
        if not self._answers.empty() and self._answers.queue[0] is not None:
            raise failure("gave two counts for one line, the last time or", fen, depth)
        with contextlib.suppress(OSError):  # a program that has ended is reported below
            os.write(process.stdin.fileno(), f"{fen} {depth}\n".encode())
        try:
            count = self._answers.get(timeout=limit)
        except queue.Empty:
            if self._other_line:
                advice = f"its last line was {self._advice(self._other_line)}"
                raise failure(f"gave no count in {limit:g} s", fen, depth, advice) from None
            raise hung(limit, fen, depth, "does it flush its output?") from None
        if count is not None:
            return count
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)
        if process.returncode:
            raise _crash(process.returncode, fen, depth, _last_line(self._errors))
        raise failure("ended with no answer", fen, depth, "it must read lines until its input ends")

    def close(self) -> None:
        """End the program, and whatever it has started."""
        if process := self._process:
            self._process = None
            if process.stdin:
                process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            kill(process)
            process.wait()
            self._errors.close()


def _crash(status: int, fen: str, depth: int, complaint: str) -> CounterError:
    return failure(f"crashed {how_it_ended(status)}", fen, depth, complaint)


def _last_line(errors: IO[bytes]) -> str:
    errors.seek(max(errors.seek(0, os.SEEK_END) - 1000, 0))
    return errors.read().decode(errors="replace").strip().rpartition("\n")[2]
