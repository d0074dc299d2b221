"""Running tasks on processes, or on somebody's executor."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import wait
from typing import Any, TypeVar

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_MAX_WINDOWS_WORKERS = 61  # ProcessPoolExecutor refuses more


def on_executor(
    executor: Executor, work: Callable[[_Task], _Result], tasks: Iterable[_Task]
) -> Generator[_Result, None, None]:
    """Yield each task's result. Whatever goes wrong, no task is left in the queue."""
    futures: list[Future[_Result]] = []
    try:
        for task in tasks:
            futures.append(executor.submit(work, task))
        for future in futures:
            yield _result_of(future)
    finally:
        for future in futures:
            future.cancel()


def on_processes(
    jobs: int, work: Callable[[_Task], _Result], tasks: Iterable[_Task]
) -> Generator[_Result, None, None]:
    """Yield each task's result. The workers end when the caller stops, or dies."""
    if os.name == "nt":
        jobs = min(jobs, _MAX_WINDOWS_WORKERS)
    ending, end = multiprocessing.Pipe(duplex=False)
    with ending, end, ProcessPoolExecutor(jobs, None, _work_until, (ending,)) as pool:
        try:
            # Nothing is cancelled: before Python 3.12 a pool that then breaks prints a traceback.
            for future in [pool.submit(work, task) for task in tasks]:
                yield _result_of(future)
        except BrokenProcessPool:
            raise ChildProcessError("a worker process died, so the work was given up") from None
        except BaseException:
            end.send(None)
            raise


def _result_of(future: Future[_Result]) -> _Result:
    """Wake now and then, as a Ctrl-C that another thread received would not end one long wait."""
    while isinstance(future, Future) and not future.done():  # an executor may have its own kind
        with contextlib.suppress(TimeoutError):
            future.exception(0.05)
    return future.result()


def _work_until(ending: Any) -> None:  # a Connection, or on Windows a PipeConnection
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        wait([ending, parent.sentinel])
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
