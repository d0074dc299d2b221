import io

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
