"""Talking in lines to a program that may crash, hang or babble."""

import contextlib
import os
import queue
import subprocess
import threading
import time
import weakref
from pathlib import Path
from typing import IO

from draughts_core import DraughtsError
from draughts_core._base.processes import how_it_ended, kill, launch
from draughts_core._base.public import exported_from
from draughts_core._base.wording import in_bytes, printable, quoted

_LONGEST_LINE = 100_000
_MOST_OUTPUT = 16_000_000  # between two lines of ours
_COST_OF_A_LINE = 100
_SECONDS_TO_LEAVE = 0.5


@exported_from("draughts_core.engines")
class EngineError(DraughtsError):
    """A program did not start, or it crashed, hung, flooded its output or gave an illegal move."""


class _Output:
    """What the listening threads share. They hold no more, so a lost conversation can end."""

    def __init__(self) -> None:
        self.lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self.size = 0
        self.flood = ""
        self.complaint = b""

    def listen(self, stream: IO[bytes]) -> None:
        with stream:
            while not self.flood and (line := stream.readline(_LONGEST_LINE)):
                self.size += len(line) + _COST_OF_A_LINE
                if len(line) == _LONGEST_LINE:
                    self.flood = f"a line of over {in_bytes(_LONGEST_LINE)}"
                elif self.size > _MOST_OUTPUT:
                    self.flood = "far more than any answer needs"
                else:
                    self.lines.put(line.decode("utf-8-sig", "replace").strip())
            self.lines.put(None)

    def listen_for_complaints(self, stream: IO[bytes]) -> None:
        with stream:
            while data := os.read(stream.fileno(), _LONGEST_LINE):
                self.complaint = (self.complaint + data)[-200:]


class Conversation:
    """One run of a program. It ends with :meth:`close`, when it is dropped, or when Python does."""

    def __init__(
        self, words: list[str], name: str, *, folder: Path | None = None, is_heard: bool = False
    ) -> None:
        self.name, self._output = name, _Output()
        try:
            self._process = launch(
                words, subprocess.PIPE, None if is_heard else subprocess.PIPE, folder
            )
        except (OSError, ValueError) as cause:
            why = (
                f"{cause.strerror}: {quoted(str(cause.filename))}"
                if isinstance(cause, OSError)
                else cause
            )
            raise self.error(f"cannot be started: {why}") from None
        self._writing = threading.Lock()  # a closed descriptor's number soon means another file
        self._close = weakref.finalize(self, _end, self._process, self._writing)
        process, output = self._process, self._output
        assert process.stdin is not None
        self._input = process.stdin
        if os.name == "posix":
            os.set_blocking(self._input.fileno(), False)
        self._listeners = [
            threading.Thread(target=listen, args=[stream], daemon=True)
            for listen, stream in (
                (output.listen, process.stdout),
                (output.listen_for_complaints, process.stderr),
            )
            if stream
        ]
        for listener in self._listeners:
            listener.start()

    def send(self, *lines: str) -> None:
        """Write some lines. A program that has ended is reported by :meth:`receive`."""
        data = "".join(f"{line}\n" for line in lines).encode(errors="replace")
        self._output.size = 0
        try:
            with self._writing:
                is_taken = os.write(self._input.fileno(), data) == len(data)
        except (OSError, ValueError) as error:
            is_taken = not isinstance(error, BlockingIOError)
        if not is_taken:
            raise self.error("does not read its input")

    def receive(self, deadline: float) -> str | None:
        """Return the next line, or None once a time has passed."""
        while (left := deadline - time.monotonic()) > 0:
            # A child of the program may hold the pipe open when the program itself has ended.
            has_ended = self._process.poll() is not None
            try:
                line = self._output.lines.get(timeout=min(left, _SECONDS_TO_LEAVE))
            except queue.Empty:
                if not has_ended:
                    continue
                line = None
            if line is None or self._output.flood:
                raise self._why_it_is_over()
            return line
        return None

    def forget_output(self) -> None:
        """Drop what was said unasked, which must not be taken for the next answer."""
        while not self._output.lines.empty():
            if self._output.lines.get() is None:
                raise self._why_it_is_over()

    def error(self, what: str) -> EngineError:
        """Build an error about the program."""
        return EngineError(printable(f"{self.name} {what}"))

    def close(self, *, at_once: bool = False) -> None:
        """End the program, and whatever it has started."""
        if at_once and self._close.alive:
            kill(self._process)
        self._close()

    def _why_it_is_over(self) -> EngineError:
        if not self._close.alive:
            return self.error("has been closed")
        if self._output.flood:
            return self.error(f"flooded its output with {self._output.flood}")
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_LEAVE)
        if (status := self._process.returncode) is None:
            return self.error("closed its output")
        self._listeners[-1].join(_SECONDS_TO_LEAVE)
        said = self._output.complaint.decode(errors="replace").strip().rpartition("\n")[2]
        how = f"crashed {how_it_ended(status)}" if status else "ended with no answer"
        return self.error(f"{how}: {said}" if said else how)


def _end(process: "subprocess.Popen[bytes]", writing: threading.Lock) -> None:
    try:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            assert process.stdin is not None
            with writing:
                process.stdin.close()
            process.wait(_SECONDS_TO_LEAVE)
    finally:
        kill(process)
        process.wait()
