"""A small input costs little work and memory, and an error stays short."""

import gc
import pickle
import random
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import board

import draughts_core as dc
from draughts_core import LiveGame, Refusal, Termination, svg
from draughts_core._core import movegen
from draughts_core._core.board import state_of

ENDLESS = dc.ENGLISH.with_options(move_limit=None, repetition_limit=None)
SHUFFLE = [[1, 5], [32, 28], [5, 1], [28, 32]]
MAZE = "W:WK1:BK2,K8,K10,K13,K14,K16,K17,K19,K20,K22,K28,K31,K32,K34,K37,K39,K41,K42,K48,K49"


def saved(rules, plies):
    moves = SHUFFLE * (plies // 4)
    return LiveGame(board("B:WK32:BK1", rules)).to_dict() | {
        "version": 2,
        "moves": moves,
        "clocks": [60.5] * plies,
        "unclaimed_draws": True,
    }


def peak_bytes(work):
    """The lower of two runs, as one of Python's own tables may happen to grow during one."""
    return min(peak_of_one_run(work) for _ in range(2))


def peak_of_one_run(work):
    gc.collect()  # it empties the free lists, whose objects would not be counted
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def calls(work):
    count, previous = 0, sys.getprofile()

    def note(_frame, event, _argument):
        nonlocal count
        count += event == "call"

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(previous)
    return count


def use_in_every_way(rules, plies):
    loaded = LiveGame.from_dict(saved(rules, plies))
    assert pickle.loads(pickle.dumps(loaded)) in {loaded}
    assert LiveGame.from_pdn(loaded.to_pdn()).moves == loaded.moves
    games = [LiveGame(loaded.start)]
    for move in loaded.moves:
        if not games[-1].outcome():
            games.append(games[-1].play(move).undo().play(move, clock=1))
            assert move.destination in games[-1].board.pieces()


@pytest.mark.parametrize(
    "rules", [dc.ENGLISH, ENDLESS, ENDLESS.with_options(repetition_limit=1000)], ids=repr
)
@pytest.mark.parametrize("cost", [peak_bytes, calls])
@pytest.mark.mostly_slow
def test_a_live_game_costs_in_step_with_its_moves(rules, cost):
    use_in_every_way(rules, 8)
    short, long = (cost(lambda n=n: use_in_every_way(rules, n)) for n in (200, 800))
    assert long < 5.5 * short


def test_no_move_of_a_long_game_handles_its_whole_history():
    game = LiveGame.from_dict(saved(ENDLESS, 20_000))
    assert peak_bytes(lambda: game.undo().play([28, 32]).play([1, 5]).outcome()) < 20_000
    assert game.board.repetitions == 5001


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"unclaimed_draws": False}, "goes on after a draw"),
        ({"unclaimed_draws": 1}, "must be bool"),
        ({"declared": {}}, "not a saved outcome"),
    ],
)
def test_bad_data_is_refused_early(change, words):
    data = saved(dc.ENGLISH, 2000) | change

    def load():
        with pytest.raises(dc.DraughtsError, match=words):
            LiveGame.from_dict(data)

    assert calls(load) < 3000


def test_related_games_agree_with_their_boards_in_any_order_and_thread():
    start = dc.apply(board("B:WK32,21:BK1,12"), "1-5")

    def branch_out(seed):
        rng, pairs = random.Random(seed), [(first, start, ())]
        for _ in range(600):
            game, now, moves = rng.choice(pairs[-2:] if rng.random() < 0.9 else pairs)
            assert (game.board, game.moves, game.outcome()) == (now, moves, dc.outcome(now))
            if not game.outcome():
                legal = dc.legal_moves(now)
                back = [m for m in legal for old in moves[-2:] if m.path == old.path[::-1]]
                move = rng.choice(back if back and rng.random() < 0.8 else legal)
                pairs.append((game.play(move), dc.apply(now, move), (*moves, move)))
        return {game.outcome() for game, _, _ in pairs}

    first = LiveGame(start)
    with ThreadPoolExecutor(4) as pool:
        assert dc.Outcome(Termination.REPETITION) in set().union(*pool.map(branch_out, range(4)))


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ([1, 2], Refusal.OCCUPIED),
        ([1, 3, 12, 50], Refusal.UNREACHABLE),
        (
            [1, 3, 12, 21, 23, 40, 38, 18, 9, 29, 15, 4, 24, 47, 36, 27, 38, 36, 6, 1],
            Refusal.MOVE_ALREADY_ENDED,
        ),
    ],
)
@pytest.mark.mostly_slow
def test_a_refusal_among_sixty_thousand_routes_takes_a_few_calls_for_each(path, reason):
    game, errors = LiveGame(board(MAZE, dc.FRISIAN)), []
    LiveGame(board("W:WK1:B7,18", dc.FRISIAN)).refusal([1, 2])  # so that no routes are remembered
    assert calls(lambda: errors.append(game.refusal(path))) < 500_000
    assert errors[0].reason is reason
    assert "; legal: 1x3x12x21x23x40x38x18x9x29x15x4x24x47x36x27x38x36x6, " in str(errors[0])


def test_routes_that_meet_are_found_and_counted_as_if_each_were_searched(monkeypatch):
    state = state_of(board(MAZE.removesuffix(",K41,K42,K48,K49"), dc.FRISIAN))
    found = []
    for shared_from in (movegen._LONG_CAPTURE, 99):
        monkeypatch.setattr(movegen, "_LONG_CAPTURE", shared_from)
        search, king = movegen._CaptureSearch(), state[0]
        captures = movegen.Captures(dc.FRISIAN)
        moves = captures._go_on(state, king, king, True, state[1], (1,), (), (), search)
        found.append((moves, search.jumps))
    assert found[0] == found[1]
    assert len(found[0][0]) > 500


def with_each_part(data, value):
    yield value
    if isinstance(data, dict):
        yield data | {"x" * 9000: 1}
        for key, part in data.items():
            yield from (data | {key: new} for new in with_each_part(part, value))
    if isinstance(data, list) and data:
        yield from ([new, *data[1:]] for new in with_each_part(data[0], value))


@pytest.mark.parametrize(
    "value",
    ["x" * 9000, ["x"] * 9000, [11, 15] * 4000, {"x" * 9000: 1}, 10**4000, [10**9000]],
    ids=lambda value: type(value).__name__,
)
def test_no_error_about_stored_data_echoes_a_long_value(value):
    rules = dc.ENGLISH.with_options(first_player=dc.Color.WHITE, move_limit=9)
    game, messages = LiveGame(dc.Board(rules)).play("22-18").resign(dc.Color.WHITE), []
    for whole in (game, game.board, game.moves[0], game.outcome()):
        for data in with_each_part(whole.to_dict(), value):
            try:
                type(whole).from_dict(data)
            except (dc.DraughtsError, TypeError) as error:
                messages.append(str(error))
    assert len(messages) > 30
    assert max(map(len, messages)) < 500


@pytest.mark.parametrize(
    "call",
    [
        lambda: dc.Color("x" * 9000),
        lambda: dc.apply(dc.Board(), dc.Move([11, 15] * 4000)),
        lambda: dc.apply(dc.Board(), dc.Move([11, 15], [1] * 9000)),
        lambda: svg.render(dc.Board(), fill={"x" * 9000: 1}),
        lambda: dc.ml.Batch.from_boards([dc.Board()]).board(10**4000),
    ],
)
def test_no_error_about_an_argument_echoes_a_long_value(call):
    with pytest.raises((ValueError, TypeError, IndexError)) as raised:
        call()
    assert len(str(raised.value)) < 500
