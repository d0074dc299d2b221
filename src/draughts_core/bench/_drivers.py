"""Asking somebody's generator a question: as a function, as a command, or through a pipe.

A driver carries any :class:`Query`, so counts and move lists share all of them.
"""

import base64
import math
import os
import pickle
import re
import sys
import textwrap
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from attrs import field, frozen

from draughts_core import Board, DraughtsError
from draughts_core._base.errors import as_bool, require_type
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
from draughts_core._base.wording import printable, quoted, shortened

_Answer = TypeVar("_Answer", covariant=True)
_Value = TypeVar("_Value")

PLACEHOLDER = re.compile("{(fen|depth|moves)}")

_MIN_STARTUP_SECONDS = 30.0
_FINEST_TIME = 1e-9  # a coarse clock may show no time at all
_MAX_LINE = 4_000_000  # bytes
_MAX_PIPE_OUTPUT = 1 << 28  # bytes before one answer
_MAX_MESSAGE = 200  # characters in a line of an error
_MAX_STDERR_LINES = 12


class OutOfTimeError(Exception):
    """The time for the run is up, which is no fault of the generator."""


class Deadline(NamedTuple):
    """A time on the clock of ``time.monotonic``."""

    at: float = math.inf

    def seconds_left(self) -> float:
        """Return the seconds until the deadline."""
        return self.at - time.monotonic()

    def check(self) -> None:
        """Raise :class:`OutOfTimeError` if the deadline has passed."""
        if self.seconds_left() <= 0:
            raise OutOfTimeError

    def share(self, fraction: float) -> "Deadline":
        """Return the deadline for a fraction of the time that is left."""
        return Deadline(time.monotonic() + fraction * self.seconds_left())


NO_DEADLINE = Deadline()


def _as_command(command: str | Sequence[str | os.PathLike[str]]) -> str | tuple[str, ...]:
    require_type("command", command, str, list, tuple)
    return command if isinstance(command, str) else tuple(os.fspath(word) for word in command)


@exported_from("draughts_core.bench")
@frozen
class Program:
    """A generator in another language. No shell sees its command.

    Attributes:
        command: A command line, or its words. It holds ``{fen}`` and, for a count, ``{depth}``.
        pipe: Whether it is started once, and reads each question as a line instead.
        count_regex: A pattern with one group around the count, if the count is not alone on its
            line.
    """

    command: str | tuple[str, ...] = field(converter=_as_command)
    pipe: bool = field(default=False, kw_only=True)
    count_regex: str | re.Pattern[str] | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        as_bool("pipe", self.pipe)
        require_type("count_regex", regex := self.count_regex, str, re.Pattern, type(None))
        try:
            groups = 1 if regex is None else re.compile(regex).groups
        except re.error as cause:
            raise DraughtsError(f"count_regex {quoted(regex)} is not valid: {cause}") from None
        if groups != 1:
            raise DraughtsError(f"count_regex {quoted(regex)} needs one group, around the count")


#: A function, its ``module:name``, or a program.
Source: TypeAlias = Callable[..., Any] | str | Program


def words_of(program: Program) -> list[str]:
    """Return the words of a program's command."""
    command = program.command
    return split_command(command) if isinstance(command, str) else list(command)


class Query(Protocol[_Answer]):
    """One question for a generator, and how its answer is read."""

    @property
    def board(self) -> Board:
        """The position that is asked about."""

    def fields(self) -> dict[str, str]:
        """Return the text for each placeholder. A pipe gets them on one line."""

    def call(self, function: Callable[..., Any]) -> tuple[_Answer, float]:
        """Ask a function, and return its answer with the seconds that it took."""

    def parse(self, output: str, program: Program) -> _Answer | None:
        """Read a program's output, or return None if it holds no answer."""

    def advice(self, program: Program) -> str:
        """Say what a program must do to be understood, as the end of 'it must'."""


@exported_from("draughts_core.bench")
class CounterError(DraughtsError):
    """A generator crashed, hung, or gave an answer that cannot be read."""


class NoAnswerError(CounterError):
    """The same, with the question that got no answer."""

    def __init__(self, query: Query[object], what: str, detail: str = "") -> None:
        super().__init__(query, what, detail)
        self.query, self._what = query, what
        self._detail = f": {detail}".replace(": \n", ":\n", 1) if detail else ""
        #: What happened, without the question.
        self.text = what + self._detail

    def __str__(self) -> str:
        depth = self.query.fields().get("depth")
        place = f"at depth {depth} of" if depth else "in"
        return f"the generator {self._what} {place} {self.query.board.fen()}{self._detail}"


class CrashError(NoAnswerError):
    """It raised an exception or its process died. It may still answer other questions."""


def describe_exception(cause: BaseException) -> str:
    """Give an exception's message, and the last line of the user's code that it passed."""
    text = shortened(f"{type(cause).__name__}: {cause}".removesuffix(": "), _MAX_MESSAGE)
    for frame, line in reversed(list(traceback.walk_tb(cause.__traceback__))):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "draughts_core" and package not in sys.stdlib_module_names:
            code = frame.f_code
            place = f"{Path(code.co_filename).name}, line {line}, in {code.co_name}"
            return f"{text} ({printable(place)})"
    return text


def crash_signature(text: str) -> tuple[str, ...]:
    """Return what two reports of one crash share: how it ended, and the line of source."""
    # Python names the innermost call last, and other languages name it first.
    place = re.findall(r"line \d+, in \S+", text)[-1:] or re.findall(r"\.\w+:\d+", text)[:1]
    return re.split("[:(]|, but", text)[0].strip(), *place


def _excerpt(stderr: str) -> str:
    """Indent the first and last lines of an error output. Languages put the cause at either end."""
    lines = [shortened(line.expandtabs(4), _MAX_MESSAGE) for line in stderr.splitlines() if line]
    if len(lines) > _MAX_STDERR_LINES:
        half = _MAX_STDERR_LINES // 2
        lines[half:-half] = ["..."]
    return textwrap.indent("".join(f"\n{line}" for line in lines), "    ")


class Driver:
    """A connection to a generator.

    :param timeout: the seconds that it has for each answer.
    """

    def __init__(self, timeout: float = math.inf, deadline: Deadline = NO_DEADLINE) -> None:
        self._timeout = timeout
        self.deadline = deadline
        #: The fastest time of each question that was answered.
        self.seconds: dict[Query[object], float] = {}

    def ask(self, query: Query[_Value]) -> _Value:
        """Return the answer. Raises :class:`NoAnswerError` or :class:`OutOfTimeError`."""
        self.deadline.check()
        try:
            answer, seconds = self._exchange(query)
        except HungError:
            self.deadline.check()
            what = f"hung, or is too slow: no answer in {self._timeout:g} s"
            raise NoAnswerError(query, what) from None
        except FloodError as error:
            raise NoAnswerError(query, "gave an unreadable answer", f"it {error.what}") from None
        except ChildError as error:
            if error.status == 0:
                raise NoAnswerError(query, error.what, "it must answer every question") from None
            raise CrashError(query, error.what, _excerpt(error.stderr)) from None
        seconds = max(seconds, _FINEST_TIME)
        self.seconds[query] = min(seconds, self.seconds.get(query, math.inf))
        return answer

    def _exchange(self, query: Query[_Value]) -> tuple[_Value, float]:
        """Return the answer, and the seconds that it took."""
        raise NotImplementedError

    def close(self) -> None:
        """End whatever is still running."""

    def _limit(self, *, is_starting: bool = False) -> float:
        """Return the seconds to wait for the next answer."""
        timeout = max(self._timeout, _MIN_STARTUP_SECONDS) if is_starting else self._timeout
        return min(timeout, self.deadline.seconds_left())


class FunctionDriver(Driver):
    """A function in this process, where nothing can stop it in mid-answer."""

    def __init__(self, function: Callable[..., Any], deadline: Deadline = NO_DEADLINE) -> None:
        super().__init__(deadline=deadline)
        self._function = function

    def _exchange(self, query: Query[_Value]) -> tuple[_Value, float]:
        return query.call(self._function)


def function_driver(name: str, function: Callable[..., Any]) -> Driver:
    """Check a user's argument, and return its driver."""
    if not callable(function):
        raise TypeError(f"{name} must be a function, not {type(function).__name__}")
    return FunctionDriver(function)


class RemoteFunctionDriver(Driver):
    """A ``module:function`` in a process of its own, which starts again after a crash."""

    def __init__(self, name: str, timeout: float, deadline: Deadline) -> None:
        super().__init__(timeout, deadline)
        self._name, self._function = name, RemoteFunction(name, _serve)

    def _exchange(self, query: Query[_Value]) -> tuple[_Value, float]:
        try:
            self._function.start(self._limit(is_starting=True))
        except ChildError:
            self.deadline.check()
            problem = f"{self._name} cannot be loaded: its import crashed or hung"
            raise DraughtsError(problem) from None
        reply = _unpack(self._function.ask(_pack(query), self._limit()))
        if isinstance(reply, NoAnswerError):
            raise reply
        answer, seconds = reply
        return answer, seconds

    def close(self) -> None:
        """End its process."""
        self._function.close()


def _serve(function: Callable[..., Any], query: str) -> str:
    """Answer a query. This runs in the function's process."""
    try:
        return _pack(_unpack(query).call(function))
    except NoAnswerError as error:
        return _pack(error)


def _pack(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def _unpack(text: str) -> Any:
    return pickle.loads(base64.b64decode(text))


class _ProgramDriver(Driver):
    def __init__(self, program: Program, timeout: float, deadline: Deadline) -> None:
        super().__init__(timeout, deadline)
        self._program, self._words = program, words_of(program)
        name = self._words[0] if self._words else ""
        if find_program(name) is None:
            raise DraughtsError(f"there is no program {quoted(name)} that can be run")

    def _unreadable(self, query: Query[object], line: str) -> str:
        return f"its last line was {quoted(line.strip())}; it must {query.advice(self._program)}"


class CommandDriver(_ProgramDriver):
    """A program that is started for each question. Its times include its start-up."""

    def _exchange(self, query: Query[_Value]) -> tuple[_Value, float]:
        fields = query.fields()
        words = [PLACEHOLDER.sub(lambda found: fields[found[1]], word) for word in self._words]
        lines, seconds = [], 0.0
        deadline, started = time.monotonic() + self._limit(), time.perf_counter()
        child = ChildProcess(words, max_line=_MAX_LINE)
        try:
            child.end_input()
            while (line := child.receive(deadline)) is not None:
                seconds = time.perf_counter() - started
                lines.append(line)
            raise HungError("hung")
        except ChildError as end:
            if end.status or isinstance(end, FloodError | HungError):
                raise
        finally:
            child.kill()
        output = "\n".join(lines).strip()
        answer = query.parse(output, self._program)
        if answer is None:
            detail = self._unreadable(query, output.rpartition("\n")[2])
            raise NoAnswerError(query, "gave an unreadable answer", detail)
        return answer, seconds


class PipeDriver(_ProgramDriver):
    """A program that answers each line of its input. It starts again after a crash."""

    _child: ChildProcess | None = None

    def _exchange(self, query: Query[_Value]) -> tuple[_Value, float]:
        limit = self._limit(is_starting=self._child is None)
        if self._child is None:
            self._child = ChildProcess(self._words, max_line=_MAX_LINE, max_output=_MAX_PIPE_OUTPUT)
        try:
            return self._send(self._child, query, time.monotonic() + limit)
        except BaseException:
            self._child.kill()
            self._child = None
            raise

    def _send(
        self, child: ChildProcess, query: Query[_Value], deadline: float
    ) -> tuple[_Value, float]:
        for unasked in child.drain():
            if unasked.strip() and query.parse(unasked, self._program) is not None:
                advice = "each answer must be one line"
                raise NoAnswerError(query, "answered twice, before the question", advice)
        question = " ".join(query.fields().values())
        detail = f"does it flush its output? It must {query.advice(self._program)}"
        started = time.perf_counter()
        child.send(question)
        while (line := child.receive(deadline)) is not None:
            seconds = time.perf_counter() - started
            answer = query.parse(line, self._program)
            if answer is not None:
                return answer, seconds
            if line.strip():
                detail = self._unreadable(query, line)
        self.deadline.check()
        raise NoAnswerError(query, f"gave no answer in {self._timeout:g} s", detail)

    def close(self) -> None:
        """End the program, and whatever it has started."""
        if self._child:
            self._child.close()
        self._child = None


def open_driver(source: Source, timeout: float, deadline: Deadline) -> Driver:
    """Return the driver for a function, a function's name or a program."""
    if isinstance(source, Program):
        return (PipeDriver if source.pipe else CommandDriver)(source, timeout, deadline)
    if isinstance(source, str):
        return RemoteFunctionDriver(source, timeout, deadline)
    return FunctionDriver(source, deadline)
