import contextlib
import gc
import random
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import RULE_SETS, after, board, needs_kernel, python

import draughts_core as dc
from draughts_core._api.perft import leaf_counter
from draughts_core._core import reference

JUNK = [None, -1, 2**70, "x", (), (1, 2, 3), (1, 2, 0, 0)]
JUNK += [(-1, -1, -1, 0, ()), (2**63, 1, 0, 0, ()), (1, 1, 0, 9, ()), (1, 2, 1, 0, ((1, 9),))]


def forged(model, name, value):
    twin = object.__new__(type(model))
    for slot in type(model).__slots__:
        if slot != "__weakref__" and (slot != name or value is not ...):
            object.__setattr__(twin, slot, value if slot == name else getattr(model, slot))
    return twin


def answer(function, *arguments):
    try:
        return function(*arguments)
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        return type(error), str(error)


START = after(board("W:WK47:BK2", dc.INTERNATIONAL), "47-42 2-7")
MOVE = dc.legal_moves(START)[0]


@needs_kernel
@pytest.mark.parametrize("value", [*JUNK, ...], ids=str)
@pytest.mark.parametrize("name", ["rules", "_state", "_history", "quiet_plies", "_clocks"])
def test_a_forged_board_gets_whatever_python_makes_of_it(name, value):
    fake = forged(START, name, value)
    assert answer(dc.legal_moves, fake) == answer(reference.legal_moves, fake)
    assert answer(dc.apply, fake, MOVE) == answer(reference.apply, fake, MOVE)
    assert answer(dc.outcome, fake) == answer(reference.outcome, fake)
    if name in ("rules", "_state"):
        with pytest.raises(ValueError if name == "_state" and value is not ... else AttributeError):
            dc.perft(fake, 3)
    else:
        assert dc.perft(fake, 3) == dc.perft(START, 3)


@needs_kernel
@pytest.mark.parametrize("value", [*JUNK, ...], ids=str)
@pytest.mark.parametrize("name", ["path", "captured", "crowns"])
def test_a_forged_move_gets_whatever_python_makes_of_it(name, value):
    fake = forged(MOVE, name, value)
    assert answer(dc.apply, START, fake) == answer(reference.apply, START, fake)


@needs_kernel
@pytest.mark.parametrize("junk", JUNK, ids=str)
def test_the_counter_checks_what_it_is_given(junk):
    counter = leaf_counter(dc.ENGLISH, 0)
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
                dc.outcome(dc.apply(timed, "47-42"))
                assert hash(kings.position) + len(kings.fen()) + len(kings.pieces())
                dc.perft(kings, 4)
                dc.legal_moves(dc.Board(dc.POOL.with_options(move_limit=9)))
                with contextlib.suppress(dc.IllegalMoveError):
                    dc.apply(kings, jump)

    def held():
        while gc.collect():
            pass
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


def test_boards_that_are_kept_never_change():
    """The kernel fills dropped boards again, and must leave all others alone."""
    rng, now, kept = random.Random(1), dc.Board(dc.RUSSIAN), []
    for _ in range(3000):
        now = dc.Board(dc.RUSSIAN) if dc.outcome(now) else now
        now = [dc.apply(now, rng.choice(dc.legal_moves(now))) for _ in range(2)][-1]
        value = rng.choice([now, now.position, None, None])
        kept.append((value, repr(value), hash(value)))
    assert all((repr(value), hash(value)) == (text, key) for value, text, key in kept)


def test_equal_rules_share_one_plan_which_goes_when_they_do():
    data = dc.Board(dc.POOL.with_options(move_limit=777)).to_dict()
    boards = [dc.Board.from_dict(data) for _ in range(9)]
    assert len({id(dc.legal_moves(start)[0]) for start in boards}) == 1
    plan = weakref.ref(boards[0].rules._compiled)
    del boards
    assert [dc.apply(dc.Board(), move) for move in dc.legal_moves(dc.Board())]
    gc.collect()
    assert plan() is None


USE = "assert len(dc.legal_moves(dc.apply(dc.Board(), dc.Move([11, 15])))) == 7"


def test_a_second_import_leaves_the_first_working():
    ran = python(
        "import sys, draughts_core as first\n"
        "for name in [n for n in sys.modules if 'draughts' in n]: del sys.modules[name]\n"
        "import draughts_core as second\n"
        f"for dc in first, second, first: {USE}\n"
        "print(first.Board is second.Board, first.backend() == second.backend())"
    )
    assert (ran.stdout, ran.stderr) == ("False True\n", "")


def test_a_sub_interpreter_leaves_the_first_working():
    pytest.importorskip("_testcapi")
    inner = f"import draughts_core as dc; {USE}"
    ran = python(f"import _testcapi; {inner}\nprint(_testcapi.run_in_subinterp({inner!r})); {USE}")
    assert (ran.stdout, ran.stderr) == ("0\n", "")
