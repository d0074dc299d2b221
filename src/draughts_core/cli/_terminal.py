"""Exit statuses, colour, progress and complaints."""

import contextlib
import errno
import io
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TextIO

from draughts_core._base.wording import printable
from draughts_core.pdn import PdnError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

OK, FAULTS, BAD_CALL = 0, 1, 2
_QUIET_SECONDS = 0.5
_KEYWORD = re.compile(
    r"(?:(?<=give )|(?<=with )|(?<=check )|(?=draw_rules))"
    r"(rules|encoding|merge_routes|count_regex|draw_rules)=(\w*)(?: \(--.*?\))?"
)

_clear_progress: list[Callable[[], object]] = []


def has_color(stream: TextIO) -> bool:
    """Tell whether colour is welcome on a stream."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, stream: TextIO) -> str:
    """Wrap text in an ANSI style, where colour is welcome."""
    return f"\x1b[{style}m{text}\x1b[0m" if has_color(stream) else text


def say(text: str, stream: TextIO | None = None) -> None:
    """Print a line without tearing a progress bar."""
    for clear in _clear_progress:
        clear()
    print(text, file=stream or sys.stdout)


def prepare_streams() -> None:
    """Stand in for closed streams, and make sure that no short write goes unnoticed."""
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stderr = sys.stderr or io.TextIOWrapper(io.BytesIO())
    if sys.stdout is None:
        raise OSError(errno.EBADF, "standard output is closed")
    if isinstance(sys.stdout, io.TextIOWrapper):
        buffer, encoding = sys.stdout.buffer, sys.stdout.encoding
        is_unbuffered = isinstance(buffer, io.FileIO)  # as python -u leaves it
        is_windows_file = os.name == "nt" and type(getattr(buffer, "raw", None)) is io.FileIO
        if is_unbuffered or is_windows_file:
            sys.stdout.flush()
            buffer = io.BufferedWriter(_Output(sys.stdout.fileno(), "w", closefd=False))
            sys.stdout = io.TextIOWrapper(buffer, encoding, line_buffering=is_unbuffered)
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.platform == "win32" and (sys.stdout.isatty() or sys.stderr.isatty()):
        import colorama

        colorama.just_fix_windows_console()  # or the console shows the codes for colour as text


class _Output(io.FileIO):
    """Windows reports a pipe that nobody reads as an invalid argument."""

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if os.name == "nt" and error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


def note(text: str) -> None:
    """Print a line on standard error, behind the results so far."""
    sys.stdout.flush()
    say(printable(text), sys.stderr)


def complain(problem: Exception | str) -> None:
    """Say on standard error why something could not be done."""
    if isinstance(problem, OSError) and problem.strerror:
        problem = (
            f"{problem.filename}: {problem.strerror}" if problem.filename else problem.strerror
        )
    elif isinstance(problem, PdnError) and problem.diagnostic:
        problem = f"{problem} [{problem.diagnostic.code}]"
    say(f"draughts-core: {with_flags(printable(str(problem)))}", sys.stderr)


def with_flags(message: str) -> str:
    """Turn the keywords that a library's message advises, as in ``give rules=``, into flags."""

    def flag(found: re.Match[str]) -> str:
        name, value = found[1].replace("_", "-"), found[2].lower()
        return {"": f"--{name}", "true": f"--{name}", "false": f"--no-{name}"}.get(
            value, f"--{name} {value}"
        )

    return _KEYWORD.sub(flag, message)


def status_for(error: Exception) -> int:
    """Return the exit status that an error calls for."""
    return FAULTS if isinstance(error, PdnError) else BAD_CALL


@contextlib.contextmanager
def progress(label: str, *, shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes the work done and the work in all, or 0 if that is unknown."""
    if not (shown and sys.stderr.isatty()) or sys.platform == "emscripten":  # it has no threads
        yield lambda _done, _total: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(desc=printable(label), leave=False, delay=_QUIET_SECONDS, miniters=0) as bar:

        def report(done: int, total: int) -> None:
            bar.total, bar.bar_format = (total, layout) if total else (None, "{desc} {elapsed}")
            bar.update(done - bar.n)

        def clear() -> None:
            if bar.format_dict["elapsed"] >= _QUIET_SECONDS:
                bar.clear()

        # One step may take minutes, and the clock shows meanwhile that work goes on.
        finished = threading.Event()

        def tick() -> None:
            while not finished.wait(_QUIET_SECONDS):
                bar.update(0)

        ticker = threading.Thread(target=tick, daemon=True)
        report(0, 0)
        ticker.start()
        _clear_progress.append(clear)
        try:
            yield report
        finally:
            _clear_progress.pop()
            finished.set()
            ticker.join()
