"""Talking in lines to programs that may crash, hang or flood. No shell sees their arguments."""

import contextlib
import errno
import functools
import json
import os
import pkgutil
import queue
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import in_bytes, printable, quoted

if sys.platform == "win32":
    from draughts_core._base import windows

FUNCTION_NAME = r"[\w.]+:[\w.]+"

_LINE_OVERHEAD = 100  # bytes of memory
_STDERR_KEPT = 20_000  # bytes
_LONGEST_STDERR_LINE = 300
_LONGEST_ANSWER = 4_000_000  # bytes, of a function
_GRACE = 0.5  # seconds that a program has to exit by itself
_FIRST_NT_ERROR = 0xC0000000
#: Text in quotes, or one other character. A ' within a word, as in O'Brien, opens no quotation.
_WINDOWS_PIECE = re.compile(r"""  "([^"]*)"  |  (?<![^\s="']) '([^']*)'  |  (\S)  """, re.VERBOSE)
_SERVE = (
    "import sys; sys.path[:] = sys.argv[3:]; del sys.argv[3:];"
    f"from {__name__} import serve; serve(sys.argv.pop(1), sys.argv.pop(1))"
)

_Popen: TypeAlias = "subprocess.Popen[bytes]"
#: A process whose input never blocks, and the call that ends it and all that it has started.
_Started: TypeAlias = tuple[_Popen, Callable[[], None]]


class ChildError(Exception):
    """A program has failed. The text follows its name in a sentence."""

    def __init__(self, what: str, status: int | None = None, stderr: str = "") -> None:
        last_line = stderr.strip().rpartition("\n")[2][-_LONGEST_STDERR_LINE:]
        super().__init__(f"{what}: {last_line}" if last_line else what)
        self.what = what
        #: Its exit status, if it has ended.
        self.status = status
        #: What it wrote to standard error since it was last sent a line.
        self.stderr = stderr


class FloodError(ChildError):
    """It wrote more than it may."""


class HungError(ChildError):
    """It gave no answer in time."""


def split_command(command: str) -> list[str]:
    """Split a command line into its words."""
    try:
        if sys.platform == "win32":
            return split_for_windows(command)
        return shlex.split(command)
    except ValueError as cause:
        raise DraughtsError(f"the command {quoted(command)} cannot be split: {cause}") from None


def split_for_windows(command: str) -> list[str]:
    """Split as shlex does, but leave the backslashes and the apostrophes of a path alone."""

    def for_shlex(piece: re.Match[str]) -> str:
        before = command[: piece.start()][-1:]
        if piece[3] == '"' or (piece[3] == "'" and not before.strip()):
            raise ValueError("No closing quotation")
        return shlex.quote(piece[piece.lastindex or 0])

    return shlex.split(_WINDOWS_PIECE.sub(for_shlex, command))


def find_program(name: str) -> str | None:
    """Return the file that a shell would run."""
    # Before Python 3.12, which() tries Windows' endings only on a name that has no folder.
    endings = (".exe", ".bat", ".cmd", "") if os.name == "nt" else ("",)
    return next(filter(None, (shutil.which(name + ending) for ending in endings)), None)


class ChildProcess:
    """One run of a program. It ends with :meth:`close`, when it is dropped, or when Python does.

    :param max_line: the bytes that it may write in one line.
    :param max_output: those that it may write between two calls of :meth:`send`.
    """

    def __init__(
        self,
        words: list[str],
        *,
        cwd: Path | None = None,
        share_stderr: bool = False,
        max_line: int = 100_000,
        max_output: int = 16_000_000,
    ) -> None:
        process, self._kill = _start(words, cwd, None if share_stderr else subprocess.PIPE)
        assert process.stdin and process.stdout
        self._process, self._stdin = process, process.stdin
        self._writing = threading.Lock()  # a closed descriptor's number soon means another file
        self._finalize = weakref.finalize(self, _end, process, self._kill, self._writing)
        self._output = _Output(process.stdout, process.stderr, max_line, max_output)

    def send(self, *lines: str) -> None:
        """Write some lines. A program that has ended is reported by :meth:`receive`."""
        data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        self._output.size, self._output.stderr = 0, b""
        try:
            with self._writing:
                written = os.write(self._stdin.fileno(), data)
        except ValueError:
            return
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.ENOSPC):  # how systems call a full pipe
                return
            written = 0
        if written < len(data):
            raise ChildError("does not read its input")

    def end_input(self) -> None:
        """Tell the program that no more lines will come."""
        with self._writing:
            self._stdin.close()

    def receive(self, deadline: float) -> str | None:
        """Return the next line, or None once a time has passed. After the last line it raises."""
        while (left := deadline - time.monotonic()) > 0:
            # A child of the program may hold the pipe open when the program itself has ended.
            has_ended = self._process.poll() is not None
            try:
                line = self._output.lines.get(timeout=min(left, _GRACE))
            except queue.Empty:
                if not has_ended:
                    continue
                line = None
            if line is None or self._output.flood:
                raise self._failure()
            return line
        return None

    def drain(self) -> list[str]:
        """Take the lines that came unasked, which must not pass for the next answer."""
        lines = []
        while not self._output.lines.empty():
            line = self._output.lines.get()
            if line is None:
                raise self._failure()
            lines.append(line)
        return lines

    def close(self) -> None:
        """Give the program a moment to exit, and then end it and whatever it has started."""
        self._finalize()

    def kill(self) -> None:
        """End the program at once, and whatever it has started."""
        if self._finalize.alive:
            self._kill()
        self._finalize()

    def _failure(self) -> ChildError:
        """Say why no more lines come."""
        if not self._finalize.alive:
            return ChildError("has been closed")
        if self._output.flood:
            return FloodError(f"flooded its output with {self._output.flood}")
        try:
            status = self._process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            return ChildError("closed its output")
        if status == 0:
            what = "ended with no answer"
        elif status < 0:
            what = f"crashed by signal {-status}"
        elif status >= _FIRST_NT_ERROR:
            what = f"crashed with exit status 0x{status:X}"
        else:
            what = f"crashed with exit status {status}"
        return ChildError(what, status, self._output.final_stderr())


class _Output:
    """The threads that read a program's pipes. They hold no more, so a dropped process can end."""

    def __init__(
        self, stdout: IO[bytes], stderr: IO[bytes] | None, max_line: int, max_output: int
    ) -> None:
        #: Each line, and None after the last.
        self.lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self.size = 0
        self.flood = ""
        self.stderr = b""
        self._stderr_reader = threading.Thread(target=self._read_stderr, args=[stderr], daemon=True)
        self._stderr_reader.start()
        threading.Thread(
            target=self._read, args=[stdout, max_line, max_output], daemon=True
        ).start()

    def final_stderr(self) -> str:
        self._stderr_reader.join(_GRACE)
        return self.stderr.decode(errors="replace")

    def _read(self, stream: IO[bytes], max_line: int, max_output: int) -> None:
        with stream:
            while not self.flood and (line := stream.readline(max_line)):
                self.size += len(line) + _LINE_OVERHEAD
                if len(line) == max_line:
                    self.flood = f"a line of over {in_bytes(max_line)}"
                elif self.size > max_output:
                    self.flood = "far more than any answer needs"
                else:
                    self.lines.put(line.decode("utf-8-sig", "replace").rstrip("\r\n"))
            self.lines.put(None)

    def _read_stderr(self, stream: IO[bytes] | None) -> None:
        if stream is None:
            return
        with stream:
            while data := os.read(stream.fileno(), 1 << 16):
                self.stderr = (self.stderr + data)[-_STDERR_KEPT:]


if sys.platform == "win32":

    def _start(words: list[str], cwd: Path | None, stderr: int | None) -> _Started:
        # Windows would look beside Python's own program first, and takes no / in a relative path.
        program = find_program(words[0])
        # Without our console it gets no Ctrl-C, and opens no window beside a program that has none.
        console = subprocess.CREATE_NO_WINDOW if stderr else subprocess.CREATE_NEW_PROCESS_GROUP
        with contextlib.ExitStack() as unless_started:
            job = unless_started.enter_context(contextlib.closing(windows.Job()))
            reader, writer = windows.nonblocking_pipe()
            stdin = unless_started.enter_context(os.fdopen(writer, "wb"))
            try:
                process = subprocess.Popen(
                    [str(Path(program).absolute()) if program else words[0], *words[1:]],
                    stdin=reader,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    cwd=cwd,
                    creationflags=console | windows.CREATE_SUSPENDED,
                )
            except OSError as error:  # it names no file
                cause = os.strerror(error.errno or errno.EINVAL)
                raise OSError(error.errno, cause, words[0]) from None
            finally:
                os.close(reader)
            unless_started.callback(process.kill)
            job.adopt(process.pid)
            unless_started.pop_all()
        process.stdin = stdin
        return process, job.close

else:

    def _start(words: list[str], cwd: Path | None, stderr: int | None) -> _Started:
        process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=cwd,
            start_new_session=True,  # Ctrl-C does not reach it, and one signal ends its children
        )
        assert process.stdin
        os.set_blocking(process.stdin.fileno(), False)
        return process, functools.partial(_kill_group, process.pid)

    def _kill_group(pid: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def _end(process: _Popen, kill: Callable[[], None], writing: threading.Lock) -> None:
    assert process.stdin
    try:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            with writing:
                process.stdin.close()
            process.wait(_GRACE)
    finally:
        kill()
        process.wait()


class RemoteFunction:
    """A user's ``module:function`` in a Python of its own. After a failure it starts again.

    :param adapter: runs there, as ``adapter(function, question)``. JSON carries the question and
        what it returns.
    """

    def __init__(self, name: str, adapter: Callable[[Any, Any], object]) -> None:
        if not re.fullmatch(FUNCTION_NAME, name):
            raise DraughtsError(f"{quoted(name)} is not of the form module:function")
        self._name = name
        self._adapter = f"{adapter.__module__}:{adapter.__name__}"
        self._child: ChildProcess | None = None

    def start(self, seconds: float) -> None:
        """Load the function, unless it is running."""
        if self._child:
            return
        words = [sys.executable, "-c", _SERVE, self._adapter, self._name, *map(str, sys.path)]
        self._child = ChildProcess(words, share_stderr=True, max_line=_LONGEST_ANSWER)
        if problem := self.ask(None, seconds):
            self.close()
            raise DraughtsError(f"{self._name} cannot be loaded: {printable(problem)}")

    def ask(self, question: object, seconds: float) -> Any:
        """Return the adapter's answer."""
        assert self._child
        try:
            self._child.send(json.dumps(question))
            line = self._child.receive(time.monotonic() + seconds)
            if line is None:
                raise HungError(f"hung: it gave no answer in {seconds:g} s")
        except BaseException:
            self.close()
            raise
        return json.loads(line)

    def close(self) -> None:
        """End its process."""
        child, self._child = self._child, None  # two threads may close it
        if child:
            child.kill()


def serve(adapter_name: str, name: str) -> None:
    """Be the far end of a :class:`RemoteFunction`. The first answer is why it cannot be loaded."""
    adapter = pkgutil.resolve_name(adapter_name)
    with os.fdopen(os.dup(0)) as questions, os.fdopen(os.dup(1), "w", 1) as answers:
        # What the function reads and prints must stay out of our lines.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.path.insert(0, str(Path.cwd()))
        questions.readline()
        try:
            function = pkgutil.resolve_name(name)
            problem = None if callable(function) else "it is not a function"
        except Exception as cause:
            problem = f"{type(cause).__name__}: {cause}"[:1000]
        print(json.dumps(problem), file=answers)
        if problem:
            return
        for line in questions:
            answer = adapter(function, json.loads(line))
            sys.stdout.flush()
            print(json.dumps(answer), file=answers)
