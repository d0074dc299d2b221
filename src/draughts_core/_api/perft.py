"""Counting the leaves of the move tree, on one thread or on many workers."""

import contextlib
import functools
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from draughts_core._api.backend import engine_for
from draughts_core._base.errors import as_int, require_type
from draughts_core._core.board import Board, state_of
from draughts_core._core.compiled import compiled
from draughts_core._core.move import Move
from draughts_core._core.reference import LeafCounter, next_ply
from draughts_core._core.rules import Rules
from draughts_core._core.state import State

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from draughts_core._kernel.counter import LeafCounter as NativeCounter

MAX_DEPTH = 255
_MAX_JOBS = 1024
_MAX_HASH_MB = 2**18
_PARTS_FOR_EACH_JOB = 100
_EXECUTOR_PARTS, _EXECUTOR_TASKS = 2000, 128

#: A subtree: the index of the root that it belongs to, its position, the ways to reach it from
#: that root, and its depth.
_Part: TypeAlias = tuple[int, State, int, int]
_Totals: TypeAlias = list[tuple[int, int]]
#: Told the number of parts that are done, and the number in all.
OnProgress: TypeAlias = Callable[[int, int], None]


def perft(
    board: Board, depth: int, *, jobs: int = 1, hash_mb: int = 0, executor: "Executor | None" = None
) -> int:
    """Count the sequences of ``depth`` legal moves. Depth 0 counts 1, and draws are ignored.

    :param jobs: the number of threads, or on the Python back end of processes.
    :param hash_mb: the size of a table of counted subtrees. The count stays exact.
    :param executor: runs the work instead, and then ``jobs`` is unused and each task has a
        table of its own.
    """
    return count_leaves(board, depth, jobs=jobs, hash_mb=hash_mb, executor=executor)


def divide(
    board: Board, depth: int, *, jobs: int = 1, hash_mb: int = 0, executor: "Executor | None" = None
) -> dict[Move, int]:
    """Return :func:`perft` split by the first move, in the order of :func:`legal_moves`.

    The depth includes that move, so it is at least 1.
    """
    return count_by_move(board, depth, jobs=jobs, hash_mb=hash_mb, executor=executor)


def count_leaves(
    board: Board,
    depth: int,
    *,
    jobs: int,
    hash_mb: int,
    executor: "Executor | None" = None,
    progress: OnProgress | None = None,
) -> int:
    """Do the work of :func:`perft`, and report progress."""
    require_type("board", board, Board)
    depth = as_int("depth", depth, 0, MAX_DEPTH)
    return _count(board.rules, [state_of(board)], depth, jobs, hash_mb, executor, progress)[0]


def count_by_move(
    board: Board,
    depth: int,
    *,
    jobs: int,
    hash_mb: int,
    executor: "Executor | None" = None,
    progress: OnProgress | None = None,
) -> dict[Move, int]:
    """Do the work of :func:`divide`, and report progress."""
    require_type("board", board, Board)
    depth = as_int("depth", depth, 1, MAX_DEPTH)
    generator = compiled(board.rules).generator
    moves = generator.legal_moves(state_of(board))
    roots = [generator.play(state_of(board), move) for move in moves]
    counts = _count(board.rules, roots, depth - 1, jobs, hash_mb, executor, progress)
    return dict(zip(moves, counts, strict=True))


def leaf_counter(rules: Rules, hash_mb: int) -> "LeafCounter | NativeCounter":
    """Return the fastest counter for a rule set."""
    if not (engine := engine_for(rules)):
        return LeafCounter(rules, hash_mb)
    from draughts_core._kernel.counter import LeafCounter as NativeCounter

    return NativeCounter(rules, engine, hash_mb)


def code_path(rules: Rules) -> str:
    """Name the code that counts a rule set's leaves on this machine."""
    return leaf_counter(rules, 0).path


def _count(
    rules: Rules,
    roots: Sequence[State],
    depth: int,
    jobs: int,
    hash_mb: int,
    executor: "Executor | None",
    progress: OnProgress | None,
) -> list[int]:
    jobs = as_int("jobs", jobs, 1, _MAX_JOBS)
    hash_mb = as_int("hash_mb", hash_mb, 0, _MAX_HASH_MB)
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be an Executor or None, not {type(executor).__name__}")
    if depth == 0 or not roots:
        return [1] * len(roots)

    if executor is not None:
        parts = _split(rules, roots, depth, _EXECUTOR_PARTS, merge=True)
    else:
        # Merging equal positions is a kind of hashing, and would flatter a rate without a table.
        wanted = _PARTS_FOR_EACH_JOB * jobs if jobs > 1 or progress else 1
        parts = _split(rules, roots, depth, wanted, merge=hash_mb > 0)

    totals, done = [0] * len(roots), 0
    with contextlib.closing(_results(rules, parts, jobs, hash_mb, executor)) as results:
        for batch in results:
            for root, leaves in batch:
                totals[root] += leaves
            done += len(batch)
            if progress:
                progress(done, len(parts))
    return totals


def _split(
    rules: Rules, roots: Sequence[State], depth: int, wanted: int, *, merge: bool
) -> list[_Part]:
    """Cut the trees into about the wanted number of subtrees, or more."""
    groups = [(index, {root: 1}) for index, root in enumerate(roots)]
    while depth > 1 and 0 < sum(len(positions) for _, positions in groups) < wanted:
        depth -= 1
        groups = [(index, next_ply(rules, positions)) for index, positions in groups]
        if not merge:
            groups = [
                (index, {state: 1})
                for index, positions in groups
                for state, ways in positions.items()
                for _ in range(ways)
            ]
    return [
        (index, state, ways, depth)
        for index, positions in groups
        for state, ways in positions.items()
    ]


def _count_parts(count: Callable[[State, int], int], parts: Iterable[_Part]) -> _Totals:
    return [(root, ways * count(state, depth)) for root, state, ways, depth in parts]


def _task(rules: Rules, hash_mb: int, parts: list[_Part]) -> _Totals:
    return _count_parts(leaf_counter(rules, hash_mb).count, parts)


def _batches(parts: list[_Part], count: int) -> list[list[_Part]]:
    """Group neighbours, since they have the most subtrees in common."""
    size = len(parts) // count + 1
    return [parts[start : start + size] for start in range(0, len(parts), size)]


def _results(
    rules: Rules, parts: list[_Part], jobs: int, hash_mb: int, executor: "Executor | None"
) -> Generator[_Totals, None, None]:
    counter = leaf_counter(rules, hash_mb) if executor is None else None
    if counter and jobs == 1:
        yield from (_count_parts(counter.count, [part]) for part in parts)
        return
    # These are loaded late, as the pools would double the library's import time.
    if counter and not isinstance(counter, LeafCounter):
        from draughts_core._base.threads import ThreadPool

        with ThreadPool(jobs, functools.partial(_count_parts, counter.count), counter.stop) as pool:
            pool.submit([part] for part in parts)
            yield from (totals for _, totals in pool.results())
        return
    from draughts_core._api import workers

    if executor is not None:
        task = functools.partial(_task, rules, hash_mb)
        yield from workers.on_executor(executor, task, _batches(parts, _EXECUTOR_TASKS))
        return
    # A table lasts for one batch, so with one there are few batches and they share the memory.
    task = functools.partial(_task, rules, -(-hash_mb // jobs))
    batches = _batches(parts, jobs if hash_mb else len(parts) or 1)
    yield from workers.on_processes(jobs, task, batches)
