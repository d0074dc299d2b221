import io
import pickle

import numpy as np
import pytest
from helpers import ROOT

import draughts_core as dc
from draughts_core import ml, pdn

SAMPLE = ROOT / "examples" / "sample.pdn"


def joined(source, **options):
    return [np.concatenate(part) for part in zip(*ml.read_pdn(source, **options), strict=True)]


def replayed(games):
    """The same arrays, from a batch and the games' own outcomes."""
    rows = []
    for game in games:
        ending = game.outcome()
        for board, move in zip(game.boards(), game.moves(), strict=False):
            result = np.nan if not ending else 0 if not ending.winner else -1
            result = 1 if ending and ending.winner is board.turn else result
            batch = None if dc.outcome(board) else ml.Batch.from_boards([board])
            for action in ml.actions_of(board, move):
                rows.append((batch.observations() if batch else ml.encode([board]), action, result))
                if batch:
                    batch.step([action])
    planes, actions, results = zip(*rows, strict=True)
    return np.concatenate(planes), actions, results


@pytest.mark.parametrize("chunk_size", [1, 7, 100, 10_000])
def test_the_arrays_are_those_of_a_replay(chunk_size):
    games = [game for game in pdn.read(SAMPLE) if game.rules is dc.ENGLISH]
    built = [game.with_comment([0], "no longer plain") for game in games]
    for source in (games, built):
        np.testing.assert_equal(joined(source, chunk_size=chunk_size), list(replayed(games)))
    sizes = [len(chunk.actions) for chunk in ml.read_pdn(games, chunk_size=chunk_size)]
    assert set(sizes[:-1]) <= {chunk_size} and 0 < sizes[-1] <= chunk_size


def legal_hops(game):
    for board, move in zip(game.boards(), game.moves(), strict=False):
        played, routes = ml.actions_of(board, move), dc.legal_moves(board)
        routes = [ml.actions_of(board, route) for route in routes]
        for hop in range(len(played)):
            yield sorted({route[hop] for route in routes if route[:hop] == played[:hop]})


def hold_details_to_a_replay(games, skipped=(), **options):
    *usual, masks, places = joined(games, details=True, on_skip=lambda *_: None, **options)
    np.testing.assert_equal(usual, joined(games, on_skip=lambda *_: None))
    rows = [
        (place, hops)
        for place, game in enumerate(games)
        if place not in skipped
        for hops in legal_hops(game)
    ]
    assert rows == [(p, np.flatnonzero(m).tolist()) for p, m in zip(places, masks, strict=True)]


@pytest.mark.parametrize("chunk_size", [1, 7, 10_000])
def test_details_give_each_rows_mask_and_game(chunk_size):
    text = '11-15 22-18 15x22 * 11-15 11-15 * [GameType "20"] 32-28 *'
    text += '[FEN "B:W18,19,26,27,32:B2,3,8,11,15,20,21"] 15x24x31 *'
    text += '[FEN "B:WK32:BK1"]' + " 1-5 32-28 5-1 28-32" * 3 + " *"  # on past a draw
    games = list(pdn.loads(text))
    games.append(games[3].with_comment([0], "built"))
    hold_details_to_a_replay(games, skipped=(1, 2), chunk_size=chunk_size)
    chunk = next(ml.read_pdn(games, details=True, chunk_size=1))
    assert (chunk.masks.dtype, chunk.games.tolist()) == (np.bool_, [0])
    stored = pickle.dumps(chunk)
    assert b"ml._" not in stored
    np.testing.assert_equal(pickle.loads(stored), chunk)


def test_results_are_for_the_side_that_played():
    text = '11-15 22-18 0-1 11-15 * 9-13 1/2-1/2 [FEN "B:W18:B15"] 15x22 *\n[Result "0-1"] 9-14 *'
    text += '[Result "1-0"] 9-14 0-1'
    np.testing.assert_equal(joined(io.StringIO(text))[2], [-1, 1, np.nan, 0, 1, -1, np.nan])


def test_no_game_is_dropped_silently():
    text = '11-15 1-0 11-15 11-15 1-0 [GameType "20"] 32-28 2-0'
    with pytest.warns(UserWarning, match="skipped 2 games; the first: .*illegal"):
        assert len(joined(io.StringIO(text))[1]) == 1
    causes = []
    planes, _, results = joined(
        pdn.loads(text), rules=dc.INTERNATIONAL, on_skip=lambda _, cause: causes.append(str(cause))
    )
    assert (planes.shape, results.tolist()) == ((1, 10, 10, 10), [1])
    assert causes[0] == "game 1 is ENGLISH, not INTERNATIONAL"


def test_real_games(archive):
    for file in sorted(archive.glob("*/*.pdn")):
        games = [g for g, _ in zip(pdn.read(file), range(2), strict=False) if not g.check()]
        if games := [game for game in games if game.rules is games[0].rules and game.moves()]:
            np.testing.assert_equal(joined(games), list(replayed(games)), err_msg=str(file))
            hold_details_to_a_replay(games)
