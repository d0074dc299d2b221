"""Which games are copies of another."""

import io
import tracemalloc

import pytest

import draughts_core as dc
from draughts_core import pdn
from draughts_core.pdn._archive import _duplicates
from draughts_core.pdn._archive._selection import Selection
from draughts_core.pdn._reading import GameReader
from draughts_core.pdn._sources import Source

MOVES = "1. 11-15 22-18 2. 15x22 25x18"


def kept(*texts, **options):
    games = pdn.loads("\n\n".join(texts))
    assert len(games) == len(texts)
    left = set(map(id, pdn.unique(games, **options)))
    return [index for index, game in enumerate(games) if id(game) in left]


def tagged(**tags):
    return "".join(f'[{name} "{value}"] ' for name, value in tags.items()) + f"{MOVES} *"


@pytest.mark.parametrize(
    ("name", "value", "same", "other"),
    [
        ("White", "Tinsley, M.F.", "MF Tinsley", "Long, A."),
        ("Black", "Pine", "pine", "Pine++"),
        ("Black", "Engine 1.10", "engine 1.10", "Engine 10.1"),
        ("Result", "1-0", "2-0", "1/2-1/2"),
        ("Date", "1985.03.17", "March 1985", "1985.03.18"),
        ("Date", "spring", "Spring", "autumn"),
        ("Event", "Open, 1985", "open 1985", "Open 1986"),
        ("Round", "1", "01", "2"),
    ],
)
def test_a_copy_goes_unless_a_fact_contradicts(name, value, same, other):
    first = tagged(**{name: value})
    assert kept(first, tagged(**{name: same})) == [0]
    assert kept(tagged(**{name: "?"}), first, tagged()) == [1]
    assert kept(first, tagged(**{name: other})) == [0, 1]
    assert kept(first, tagged(**{name: other}), same_moves=True) == [0]


def test_a_copy_that_lacks_a_date_does_not_join_two_that_differ_in_it():
    annotated = f"{MOVES} {{Even}} *"
    assert kept(tagged(Date="1985"), tagged(Date="1990"), annotated) == [1, 2]


@pytest.mark.parametrize("tags", [{"White": "Long"}, {"Result": "1-0"}])
def test_no_name_and_no_result_is_lost(tags):
    assert kept(f"{MOVES} {{Even}} *", tagged(**tags)) == [0, 1]


@pytest.mark.parametrize(
    ("one", "other", "left"),
    [
        ("11-15 {a} 22-18", "11-15 {b} 22-18", [0, 1]),
        ("11-15 {a} 22-18", "11-15 22-18 {a}", [0, 1]),
        ("11-15 {a  b} 22-18", "11-15 {a\nb} 22-18 {c}", [1]),
        ("11-15! 22-18", "11-15? 22-18", [0, 1]),
        ("11-15 (9-13) 22-18", "11-15 (9-14 23-19) 22-18", [0, 1]),
        ("11-15 (09x13) 22-18", "11-15 (10-14) (9-13 {a} 22-18) 22-18", [1]),
        ("11-15 (9-13 {a}) 22-18", "11-15 (9-13) (9-14 {a}) 22-18", [0, 1]),
        ("{a} 11-15 22-18", "11-15 22-18 {b c}", [0, 1]),
        ("11-15\n% a\n22-18", "11-15 22-18 {b c}", [0, 1]),
    ],
)
def test_no_note_is_lost(one, other, left):
    assert kept(f'[Event "e"] {one} *', f'[Event "e"] {other} *') == left


def test_a_return_game_between_namesakes_is_another_game():
    games = tagged(White="Wei Li", Black="Li Wei"), tagged(White="Li Wei", Black="Wei Li")
    assert kept(*games) == kept(*games, same_players=True) == [0, 1]
    others = tagged(White="Wei Li", Black="Xu"), tagged(White="Li Wei", Black="Xu")
    assert (kept(*others), kept(*others, games[0])) == ([0], [0, 1, 2])


def test_a_doubtful_result_is_not_dropped_for_a_clear_one():
    assert kept(tagged(Result="1-0"), f'[Result "1-0"] {MOVES} 0-1') == [0, 1]


def test_what_format_writes_is_a_copy():
    text = '[Event "e"] 11x15 {so} 22-18 (23 - 19) odd 15-22 1-0'
    assert len(kept(text, pdn.dumps(pdn.loads(text)))) == 1


def test_the_two_looser_ways_exclude_each_other():
    with pytest.raises(dc.DraughtsError, match="same_players or same_moves"):
        pdn.unique([], same_players=True, same_moves=True)


@pytest.mark.parametrize(
    "differing", ['[Round "{}"] 11-15', '[White "Bot {}"] 11-15', "11-15 {{{}}}"]
)
def test_games_with_the_same_moves_are_not_each_held_against_all(monkeypatch, differing):
    fits, calls = _duplicates._Groups._fits, []
    monkeypatch.setattr(_duplicates._Groups, "_fits", lambda *a: calls.append(1) or fits(*a))
    assert len(kept(*(f"{differing.format(n)} *" for n in range(300)))) == 300
    assert len(calls) < 300


def search(source):
    return Selection(GameReader(), {}, "true_copy", pytest.fail, len).games([source])


@pytest.mark.slow
def test_a_file_is_searched_without_holding_its_games(tmp_path):
    text = "".join(f'[Round "{n // 2}"] {MOVES} {{{"word " * 800}}} *\n\n' for n in range(500))
    (file := tmp_path / "a.pdn").write_text(text)
    list(search(Source(io.BytesIO(text[:9000].encode()))))  # this loads all that is needed
    tracemalloc.start()
    found = sum(1 for _ in search(Source(file)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (found, peak < len(text) / 2) == (250, True)


def test_a_file_that_changes_between_the_two_readings_is_an_error(tmp_path):
    (file := tmp_path / "a.pdn").write_text("11-15 *\n\n11-15 *\n\n9-13 *")
    selection = Selection(
        GameReader(), {}, "true_copy", pytest.fail, lambda _: file.write_text("11-15 *")
    )
    with pytest.raises(OSError, match="changed while it was searched"):
        list(selection.games([Source(file)]))


@pytest.mark.slow
def test_the_public_archive(archive):
    games = list(pdn.read(archive / "english" / "oca.pdn"))
    ways = {}, {"same_players": True}, {"same_moves": True}
    assert [len(games) - len(pdn.unique(games, **way)) for way in ways] == [0, 124, 325]


def game(result="*", note="", **tags):
    head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    return f"{head}1. 11-15 {note} 23-19 {result}\n\n"


@pytest.mark.parametrize(
    ("pairs", "kept"),
    [
        ("Tinsley, M.F.|Rex / MF Tinsley|M Rex / M Tinsley|rex / Marion Tinsley|Rex, M.", [0]),
        ("Jordan|Rex / Jordan, A.|Rex / Jordan, R.|Rex / R Jordan|Rex", [0, 2]),
        ("Douglas, W.J.|Rex / Douglas, J.W.|Rex", [0, 1]),
        ("H. van der Zee|Rex / H. van der Pal|Rex / Zee,van der,H.|Rex", [0, 1]),
        ("A. van Leeuwen|Rex / A.L. van Berkel|Rex", [0, 1]),
        ("Long|Rex / Rex|Long", [0, 1]),
        ("Long|Rex / ?|? / |", [0, 1]),
    ],
)
def test_a_repeat_may_need_the_same_players(pairs, kept):
    names = [pair.split("|") for pair in pairs.split(" / ")]
    games = pdn.loads("".join(game(White=white, Black=black) for white, black in names))
    assert pdn.unique(games, same_players=True) == [games[place] for place in kept]
    assert pdn.unique(games, same_moves=True) == [games[0]]


def test_of_equal_copies_the_one_with_a_result_is_kept():
    games = pdn.loads(game(Result="*") + game("1-0", Result="1-0"))
    assert pdn.unique(games) == [games[1]]


def test_games_that_differ_in_a_set_up_are_no_repeats():
    fens = ["W:W32:B1", "W:W31,32:B1", "W:W32,31:B1"]
    games = pdn.loads("".join(f'1. 9-13 /FEN "{fen}"/ 32-28 *\n\n' for fen in fens))
    assert pdn.unique(games) == list(games[:2])
