"""The pool of threads that perft, the endgame solver and matches share."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, Self, TypeVar

from draughts_core._base import signals

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_POLL = 0.05  # seconds; Ctrl-C does not end one long wait on Windows, or if another thread got it
_TIME_TO_STOP = 1.0  # a thread that takes longer cannot be ended, and is left behind


class ThreadPool(Generic[_Task, _Result]):
    """Does tasks side by side, for the time of a ``with`` block.

    Unlike the standard pool, it lets a program end while a user's function hangs. With one job
    it starts no thread, as a browser has none.

    :param stop: ends the tasks that are still running, if the block is left early.
    """

    def __init__(
        self, jobs: int, work: Callable[[_Task], _Result], stop: Callable[[], None]
    ) -> None:
        self._jobs, self._work, self._stop = jobs, work, stop
        self._tasks: queue.SimpleQueue[tuple[_Task] | None] = queue.SimpleQueue()
        self._done: queue.SimpleQueue[tuple[_Task, _Result] | BaseException] = queue.SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._is_over = False
        #: The tasks whose results have not been taken.
        self.pending = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        with signals.deferred():
            self._is_over = True
            for _ in self._threads:
                self._tasks.put(None)
            if self.pending and self._threads:
                self._stop()
            deadline = time.monotonic() + _TIME_TO_STOP
            for thread in self._threads:
                thread.join(max(deadline - time.monotonic(), 0))

    def submit(self, tasks: Iterable[_Task]) -> None:
        """Add tasks, which begin in this order."""
        for task in tasks:
            self._tasks.put((task,))
            self.pending += 1
        while self._jobs > 1 and len(self._threads) < min(self._jobs, self.pending):
            thread = threading.Thread(target=self._serve, daemon=True)
            with signals.deferred():  # or Ctrl-C could leave one that nobody stops
                thread.start()
                self._threads.append(thread)

    def results(
        self, on_wait: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[_Task, _Result]]:
        """Yield each task with its result as it ends, or raise its error."""
        while self.pending:
            if self._jobs == 1:
                self._do_next()
            try:
                done = self._done.get(timeout=_POLL)
            except queue.Empty:
                on_wait()
                continue
            if isinstance(done, BaseException):
                raise done
            self.pending -= 1
            yield done

    def _do_next(self) -> bool:
        if (task := self._tasks.get()) is None or self._is_over:
            return False
        self._done.put((task[0], self._work(task[0])))
        return True

    def _serve(self) -> None:
        try:
            while self._do_next():
                pass
        except BaseException as error:
            self._done.put(error)
