import contextlib
import gc
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import RULE_SETS, after, board, needs_kernel

import draughts_core as dc
from draughts_core._api.backend import LeafCounter

JUNK = [None, -1, 2**70, "x", (), (1, 2, 3), (-1, -1, -1, 0), (2**63, 1, 0, 0), (1, 1, 0, 9)]


def forged(model, name, value):
    twin = object.__new__(type(model))
    for slot in type(model).__slots__:
        if slot != "__weakref__" and (slot != name or value is not ...):
            object.__setattr__(twin, slot, value if slot == name else getattr(model, slot))
    return twin


@needs_kernel
def test_forged_values_raise_and_never_crash():
    start = after(board("W:WK47:BK2", dc.INTERNATIONAL), "47-42 2-7")
    move = dc.legal_moves(start)[0]
    calls = []
    for value in (*JUNK, ...):
        for name in ("rules", "_state", "_history", "quiet_plies", "_clocks"):
            fake = forged(start, name, value)
            calls += [(dc.legal_moves, fake), (dc.apply, fake, move), (dc.perft, fake, 3)]
        calls += [(dc.apply, start, forged(move, n, value)) for n in ("path", "captured", "crowns")]
    raised = 0
    for function, *arguments in calls:
        try:
            function(*arguments)
        except Exception:
            raised += 1
    assert len(calls) > raised > len(calls) // 3


@needs_kernel
@pytest.mark.parametrize("junk", JUNK, ids=str)
def test_the_counter_checks_what_it_is_given(junk):
    counter = LeafCounter(dc.ENGLISH, 0)
    with pytest.raises(ValueError, match="damaged"):
        counter.count(junk, 3)
    with pytest.raises((TypeError, ValueError, OverflowError)):
        counter.count(dc.Board()._state, junk)


@needs_kernel
def test_a_million_calls_leak_nothing():
    kings = after(board("B:WK32,24:BK1,5"), "1-6 32-28")
    capture = board("B:W15,16,23,24:BK11")
    timed = board("W:WK47:BK2", dc.INTERNATIONAL)
    jump = dc.legal_moves(capture)[0]

    def calls(rounds):
        for index in range(rounds):
            for start in (kings, capture, capture, kings):
                dc.apply(start, dc.legal_moves(start)[0])
            with contextlib.suppress(TypeError):
                dc.legal_moves(None)
            with contextlib.suppress(TypeError):
                dc.apply(kings, 5)
            if index % 20 == 0:
                dc.apply(timed, "47-42")
                dc.perft(kings, 4)
                dc.legal_moves(dc.Board(dc.POOL.with_options(move_limit=9)))
                with contextlib.suppress(dc.IllegalMoveError):
                    dc.apply(kings, jump)

    def held():
        gc.collect()
        watched = (kings, kings._state, kings._history[0], jump, dc.ENGLISH, dc.Board, dc.Move)
        return sys.getallocatedblocks(), [sys.getrefcount(value) for value in watched]

    calls(2000)
    blocks, references = held()
    calls(100_000)
    blocks_after, references_after = held()
    assert blocks_after - blocks < 500
    assert references_after == pytest.approx(references, abs=300)


def test_threads_may_share_boards():
    starts = [dc.Board(r.with_options(move_limit=n)) for r in RULE_SETS for n in (20, 30)]

    def play(seed):
        rng, now = random.Random(seed), starts[seed % len(starts)]
        while not dc.outcome(now):
            now = dc.apply(now, rng.choice(dc.legal_moves(now)))
        return now, dc.perft(starts[0], 3)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(play, range(100)))
    finally:
        sys.setswitchinterval(interval)
    assert together == list(map(play, range(100)))
