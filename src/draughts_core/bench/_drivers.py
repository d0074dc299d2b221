"""Other people's perft counters, run where a crash or a hang cannot take us with it."""

import math
import operator
import re
import time
from collections.abc import Callable
from typing import Protocol, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.processes import (
    ChildError,
    ChildProcess,
    FloodError,
    HungError,
    RemoteFunction,
    find_program,
    split_command,
)
from draughts_core._base.public import exported_from
from draughts_core._base.wording import printable, quoted

CountFunction: TypeAlias = Callable[[str, int], int]

MIN_TIME_TO_START = 30.0

_MAX_OUTPUT = 1 << 20  # of a command, and of one line in a pipe
_MAX_CHATTER = 1 << 28  # before one answer in a pipe

_COUNT = r"[0-9]{1,3}(?:,[0-9]{3}){1,20}|[0-9]{1,60}"

_FINEST_TIME = 1e-4


@exported_from("draughts_core.bench")
class CounterError(DraughtsError):
    """Somebody's counter crashed, hung, or gave an answer that is no count."""


class NoCountError(CounterError):
    """The same, with the question that it failed on."""

    fen: str
    depth: int


class OutOfTimeError(CounterError):
    """The time for the whole run is up, which is no fault of the counter."""


def require_time(deadline: float) -> None:
    """Raise once ``time.monotonic()`` has passed a deadline."""
    if time.monotonic() >= deadline:
        raise OutOfTimeError("the time is up")


def time_left(limit: float, deadline: float) -> float:
    """Return the seconds for one answer, or raise if the time is up."""
    require_time(deadline)
    return min(limit, deadline - time.monotonic())


class TimedCounter(Protocol):
    """Somebody's counter."""

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves and the seconds. Raises :class:`CounterError`."""

    def close(self) -> None:
        """End whatever is still running."""


def _failure(what: str, fen: str, depth: int, detail: str = "") -> CounterError:
    """Build the error for a count that went wrong."""
    tail = f": {printable(detail[-300:])}" if detail else ""
    return _no_count(f"the counter {what} at depth {depth} of {fen}{tail}", fen, depth)


def _no_count(text: str, fen: str, depth: int) -> NoCountError:
    error = NoCountError(text)
    error.fen, error.depth = fen, depth
    return error


def _hung(limit: float, fen: str, depth: int, detail: str = "") -> CounterError:
    """Build the error for a count that never came."""
    return _failure(f"hung, or is too slow: no answer in {limit:g} s", fen, depth, detail)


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
        raise _failure("crashed", fen, depth, f"{type(cause).__name__}: {cause}") from cause
    if isinstance(answer, bool) or not hasattr(answer, "__index__") or answer < 0:
        raise _failure("gave an unreadable answer", fen, depth, quoted(answer))
    return operator.index(answer)


def start_function(function: RemoteFunction, name: str, time_limit: float, deadline: float) -> None:
    """Start a user's function in its process, unless that is running."""
    try:
        function.start(time_left(max(time_limit, MIN_TIME_TO_START), deadline))
    except ChildError:
        require_time(deadline)
        raise DraughtsError(f"{name} cannot be loaded: its import crashed or hung") from None


class PythonCounter:
    """A function ``(fen, depth) -> int``, kept in a process of its own."""

    def __init__(self, name: str, time_limit: float, deadline: float = math.inf) -> None:
        self._name, self._time_limit, self._deadline = name, time_limit, deadline
        self._function = RemoteFunction(name, _timed_count)
        self._start()

    def _start(self) -> None:
        start_function(self._function, self._name, self._time_limit, self._deadline)

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves, and the seconds that the function took."""
        self._start()
        try:
            answer = self._function.ask([fen, depth], time_left(self._time_limit, self._deadline))
        except HungError:
            require_time(self._deadline)
            raise _hung(self._time_limit, fen, depth) from None
        except ChildError as error:
            raise _failure(f"crashed (exit code {error.status})", fen, depth) from None
        if "error" in answer:
            raise _no_count(answer["error"], fen, depth)
        return answer["leaves"], answer["seconds"]

    def close(self) -> None:
        """End the process."""
        self._function.close()


def _timed_count(function: CountFunction, question: tuple[str, int]) -> dict[str, object]:
    """This runs in the function's process."""
    started = time.perf_counter()
    try:
        leaves = ask(function, *question)
    except CounterError as error:
        return {"error": str(error)}
    return {"leaves": leaves, "seconds": time.perf_counter() - started}


class _Program:
    """A command, and the way to find a count in its output."""

    def __init__(
        self,
        command: str,
        time_limit: float,
        pattern: re.Pattern[str] | None,
        deadline: float = math.inf,
    ) -> None:
        self._words = split_command(command)
        self._check_placeholders("{fen}" in command, "{depth}" in command)
        name = self._words[0] if self._words else ""
        if find_program(name) is None:
            raise DraughtsError(f"there is no program {quoted(name)} that can be run")
        self._time_limit, self._pattern, self._deadline = time_limit, pattern, deadline

    def _check_placeholders(self, fen: bool, depth: bool) -> None:
        if not (fen and depth):
            raise DraughtsError("the command needs {fen} and {depth}, as in 'prog {fen} {depth}'")

    def _count_in(self, text: str) -> int | None:
        """Read the pattern's last match, or else a count that stands alone on the last line."""
        if self._pattern:
            matches = self._pattern.findall(text)
            wanted = matches[-1] if matches else ""
        else:
            wanted = text.rpartition("\n")[2]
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
            self._start_ups = tuple(sorted(self._count(fen, 1)[1] for _ in range(3)))
        leaves, seconds = self._count(fen, depth)
        least, usual, _ = self._start_ups
        # A time cannot be told more finely than the start-up varies.
        return leaves, max(seconds - usual, usual - least, _FINEST_TIME)

    def _count(self, fen: str, depth: int) -> tuple[int, float]:
        lines, seconds, is_whole = self._run(fen, depth)
        text = "\n".join(lines).strip()
        only = not self._pattern and re.fullmatch(rf"[^0-9]*+(?<![-.])({_COUNT})[^0-9]*+", text)
        count = self._count_in(only[1] if only else text)
        if count is None or not is_whole:
            advice = self._advice(text.rpartition("\n")[2].strip())
            raise _failure("gave an unreadable answer", fen, depth, advice)
        return count, seconds

    def _run(self, fen: str, depth: int) -> tuple[list[str], float, bool]:
        """Return the lines, the seconds until the last, and whether they are all that it wrote."""
        words = [w.replace("{depth}", str(depth)).replace("{fen}", fen) for w in self._words]
        lines, size, seconds = [], 0, 0.0
        deadline = time_left(self._time_limit, self._deadline) + time.monotonic()
        started = time.perf_counter()
        child = ChildProcess(words, max_line=_MAX_OUTPUT, max_output=_MAX_CHATTER)
        try:
            child.end_input()
            while size < _MAX_OUTPUT:
                line = child.receive(deadline)
                if line is None:
                    require_time(self._deadline)
                    raise _hung(self._time_limit, fen, depth)
                seconds = time.perf_counter() - started
                lines.append(line)
                size += len(line) + 1
        except ChildError as end:
            if end.status:
                raise _failure(end.what, fen, depth, end.stderr) from None
            return lines, seconds, not isinstance(end, FloodError)
        finally:
            child.kill()
        return lines, seconds, False

    def close(self) -> None:
        """Do nothing, as each call ends its own process."""


class PipeCounter(_Program):
    """A program that is started once, and answers each line ``FEN DEPTH`` with a count."""

    _child: ChildProcess | None = None
    _last_chatter = ""  # the last line that held no count

    def _check_placeholders(self, fen: bool, depth: bool) -> None:
        if fen or depth:
            raise DraughtsError("--pipe sends lines 'FEN DEPTH', so it takes no {fen} or {depth}")

    def timed(self, fen: str, depth: int) -> tuple[int, float]:
        """Return the leaves, and the seconds from the question to the answer."""
        try:
            if self._child is None:
                self._child = ChildProcess(
                    self._words, max_line=_MAX_OUTPUT, max_output=_MAX_CHATTER
                )
                self._ask(self._child, fen, 1, max(self._time_limit, MIN_TIME_TO_START))
            started = time.perf_counter()
            leaves = self._ask(self._child, fen, depth, self._time_limit)
        except CounterError:
            if self._child:
                self._child.kill()
            self.close()
            raise
        return leaves, time.perf_counter() - started

    def _ask(self, child: ChildProcess, fen: str, depth: int, limit: float) -> int:
        deadline = time_left(limit, self._deadline) + time.monotonic()
        try:
            if any(self._read(line) is not None for line in child.drain()):
                raise _failure("gave two counts for one line, the last time or", fen, depth)
            child.send(f"{fen} {depth}")
            while (line := child.receive(deadline)) is not None:
                count = self._read(line)
                if count is not None:
                    return count
        except ChildError as error:
            if error.status or isinstance(error, FloodError):
                raise _failure(error.what, fen, depth, error.stderr) from None
            advice = "it must read lines until its input ends"
            raise _failure("ended with no answer", fen, depth, advice) from None
        require_time(self._deadline)
        if self._last_chatter:
            advice = f"its last line was {self._advice(self._last_chatter)}"
            raise _failure(f"gave no count in {limit:g} s", fen, depth, advice)
        raise _hung(limit, fen, depth, "does it flush its output?")

    def _read(self, line: str) -> int | None:
        line = line.strip()
        count = self._count_in(line)
        if count is None and line:
            self._last_chatter = line
        return count

    def close(self) -> None:
        """End the program, and whatever it has started."""
        if self._child:
            self._child.close()
        self._child, self._last_chatter = None, ""
