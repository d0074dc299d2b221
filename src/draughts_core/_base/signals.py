"""Cleaning up before a signal ends the process."""

import contextlib
import signal
from collections.abc import Callable, Iterable, Iterator

_TERMINATING = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


def unwinding(
    then: Callable[[int], object] = signal.raise_signal,
) -> contextlib.AbstractContextManager[None]:
    """Make a signal that would end the process unwind the block first, as Ctrl-C does."""
    fatal = [number for number in _TERMINATING if signal.getsignal(number) is signal.SIG_DFL]
    return _caught(fatal, then, interrupt=True)


def deferred() -> contextlib.AbstractContextManager[None]:
    """Make Ctrl-C and the signals that end a process wait for the end of the block."""
    # A handler that C installed shows as None, and could not be put back.
    numbers = [
        number for number in (signal.SIGINT, *_TERMINATING) if signal.getsignal(number) is not None
    ]
    return _caught(numbers, signal.raise_signal, interrupt=False)


@contextlib.contextmanager
def _caught(
    numbers: Iterable[int], then: Callable[[int], object], *, interrupt: bool
) -> Iterator[None]:
    """Catch some signals during a block, and pass each to ``then`` after it."""
    received: list[int] = []

    def handle(number: int, _frame: object) -> None:
        received.append(number)
        if interrupt and len(received) == 1:  # a second must not cut the cleaning short
            raise KeyboardInterrupt

    previous = {}
    try:
        with contextlib.suppress(ValueError):  # only the main thread may set handlers
            for number in numbers:
                previous[number] = signal.signal(number, handle)
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for number in received:
            then(number)
