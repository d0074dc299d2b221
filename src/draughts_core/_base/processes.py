"""Talking in lines to programs that may crash, hang or flood. No shell sees their arguments."""

import contextlib
import json
import os
import pkgutil
import queue
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import in_bytes, printable, quoted

FUNCTION_NAME = r"[\w.]+:[\w.]+"

_LINE_OVERHEAD = 100  # bytes of memory
_STDERR_KEPT = 300  # bytes
_LONGEST_ANSWER = 4_000_000  # bytes, of a function
_GRACE = 0.5  # seconds that a program has to exit by itself
_SERVE = (
    "import sys; sys.path[:] = sys.argv[3:]; del sys.argv[3:];"
    f"from {__name__} import serve; serve(sys.argv.pop(1), sys.argv.pop(1))"
)


class ChildError(Exception):
    """A program has failed. The text follows its name in a sentence."""

    def __init__(self, what: str, status: int | None = None, stderr: str = "") -> None:
        super().__init__(f"{what}: {stderr}" if stderr else what)
        self.what = what
        #: Its exit status, if it has ended.
        self.status = status
        #: The last line that it wrote there.
        self.stderr = stderr


class FloodError(ChildError):
    """It wrote more than it may."""


class HungError(ChildError):
    """It gave no answer in time."""


def split_command(command: str) -> list[str]:
    """Split a command line into its words."""
    try:
        # On Windows a backslash is part of a path, and no escape.
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as cause:
        raise DraughtsError(f"the command {quoted(command)} cannot be split: {cause}") from None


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
        self._process = process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if share_stderr else subprocess.PIPE,
            cwd=cwd,
            start_new_session=True,  # Ctrl-C does not reach it, and one signal ends its children
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # nor on Windows
        )
        assert process.stdin and process.stdout
        self._stdin = process.stdin
        self._writing = threading.Lock()  # a closed descriptor's number soon means another file
        self._finalize = weakref.finalize(self, _end, process, self._stdin, self._writing)
        if os.name == "posix":
            os.set_blocking(self._stdin.fileno(), False)
        self._output = _Output(process.stdout, process.stderr, max_line, max_output)

    def send(self, *lines: str) -> None:
        """Write some lines. A program that has ended is reported by :meth:`receive`."""
        data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        self._output.size = 0
        try:
            with self._writing:
                written = os.write(self._stdin.fileno(), data)
        except BlockingIOError:
            written = 0
        except (OSError, ValueError):
            return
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
            _kill(self._process)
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
        else:
            what = f"crashed with exit status {status}"
        return ChildError(what, status, self._output.last_stderr_line())


class _Output:
    """The threads that read a program's pipes. They hold no more, so a dropped process can end."""

    def __init__(
        self, stdout: IO[bytes], stderr: IO[bytes] | None, max_line: int, max_output: int
    ) -> None:
        #: Each line, and None after the last.
        self.lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self.size = 0
        self.flood = ""
        self._stderr = b""
        self._stderr_reader = threading.Thread(target=self._read_stderr, args=[stderr], daemon=True)
        self._stderr_reader.start()
        threading.Thread(
            target=self._read, args=[stdout, max_line, max_output], daemon=True
        ).start()

    def last_stderr_line(self) -> str:
        self._stderr_reader.join(_GRACE)
        return self._stderr.decode(errors="replace").strip().rpartition("\n")[2]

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
                self._stderr = (self._stderr + data)[-_STDERR_KEPT:]


def _end(process: "subprocess.Popen[bytes]", stdin: IO[bytes], writing: threading.Lock) -> None:
    try:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            with writing:
                stdin.close()
            process.wait(_GRACE)
    finally:
        _kill(process)
        process.wait()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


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
            problem = None if callable(function) else "it is no function"
        except Exception as cause:
            problem = f"{type(cause).__name__}: {cause}"[:1000]
        print(json.dumps(problem), file=answers)
        if problem:
            return
        for line in questions:
            answer = adapter(function, json.loads(line))
            sys.stdout.flush()
            print(json.dumps(answer), file=answers)
