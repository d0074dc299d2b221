import itertools
import json
from pathlib import Path

import pytest
from helpers import game

from draughts_core import pdn
from draughts_core.pdn import _repair as repair

MOVES = "11-15 23-19 8-11 22-17 4-8 17-13 15-18 24-20 11-15 28-24 8-11 26-23 9-14 31-26 6-9 13x6"


@pytest.mark.parametrize(
    ("meant", "written", "ply", "fault"),
    [
        ("22-17", "22-27", 4, 4),
        ("22-17", "17-22", 4, 4),
        ("22-17", "22-l7", 4, 4),
        ("31-26", "3l-26", 14, 14),
        ("31-26", "13-26", 14, 14),
        ("31-26", "3126", 14, 14),
        ("23-19", "23-18", 2, 5),
    ],
)
def test_one_slip_gets_its_suggestion(meant, written, ply, fault):
    (error,) = game(f"{MOVES} *".replace(meant, written)).check()
    assert (error.ply, error.suggestion) == (fault, pdn.Suggestion(ply, written, meant))
    assert f"did you mean {meant}" in error.message
    assert error.fen.startswith("BW"[(fault - 1) % 2])


@pytest.mark.parametrize("text", ["11-15 22-18 9-13 *", f"{MOVES} 1-32 5-31 *", "11-19 *"])
def test_no_clear_best_is_no_suggestion(text):
    (error,) = game(text).check()
    assert (error.suggestion, "did you mean" in error.message) == (None, False)


def numbered(moves):
    return [f"{n // 2 + 1}. {move}" if n % 2 == 0 else move for n, move in enumerate(moves.split())]


def test_where_the_numbers_jump_moves_are_missing_and_nothing_is_changed(cli):
    plies = numbered(MOVES)
    text = " ".join(plies[:10] + plies[12:]) + " *"
    *_, error = game(text).check()
    assert (error.code, error.suggestion) == ("illegal-move", None)
    assert "the numbers jump from 5 to 7, so moves are missing" in error.message
    assert cli("format", "--fix", "-", stdin=text).out.strip() == text


def test_a_gap_that_leaves_the_game_legal_stays_in_sight():
    read = game('[Event "a"] 1. 11-15 23-19 3. 9-14 22-17 4. 5-9 *')
    assert [found.code for found in read.check()] == ["missing-moves"]
    assert "1. 11-15 23-19 3. 9-14 22-17 4. 5-9 *" in pdn.dumps(read)


@pytest.mark.parametrize(
    "text",
    [
        "1. 11-15 23-19 22. 9-14 22-17 3. 5-9",
        "1. 11-15 2. 23-19 3. 9-14 4. 22-17 5. 5-9",
        "1. 11-15 23-19 9-14 22-17 3. 5-9",
        '[FEN "B:W8,16,30:B3"] 1. 3x12 2. 12x19 30-26 3. 19-24',
    ],
)
def test_odd_numbers_are_no_gap(text):
    assert game(f'[Event "a"] {text} *').check() == ()


@pytest.mark.parametrize("has_numbers", [True, False])
def test_moves_that_were_dropped_doubled_or_swapped_are_not_rewritten(archive, has_numbers):
    wrong = shown = 0
    for real in itertools.islice(pdn.read(archive / "english" / "oca.pdn"), 25):
        texts = " ".join(node.text for node in real.mainline)
        plies = numbered(texts) if has_numbers else texts.split()
        at = (len(plies) - 8) // 2 * 2
        head, (a, b, c, d), tail = plies[:at], plies[at : at + 4], plies[at + 4 :]
        for middle in ([c, d], [a, c, d], [a, b, a, b, c, d], [a, b, b, c, d], [a, d, c, b]):
            found = game(" ".join([*head, *middle, *tail, "*"])).check()
            shown += bool(found)
            wrong += any(each.suggestion for each in found)
    assert shown > 100
    assert wrong <= 1


def test_too_many_routes_are_one_games_error(cli):
    kings = "2,8,10,11,13,14,16,17,19,20,22,28,31,32,34,37,39,41,42,48,49".replace(",", ",K")
    text = f'[GameType "40"] [FEN "W:WK1:BK{kings}"] 1-7 *\n\n11-15 *\n'
    Path("a.pdn").write_text(text)
    crowded, plain = pdn.loads(text)
    assert (crowded.check()[-1].code, plain.check()) == ("too-many-routes", ())
    checked, written = cli("validate", "a.pdn"), cli("format", "a.pdn")
    assert (checked.status, "a.pdn:1:" in checked.out, "1 valid" in checked.out) == (1, True, True)
    assert (written.status, len(pdn.loads(written.out))) == (1, 2)
    assert cli("find", "a.pdn", "--moves", "11-15", "--count").out == "1\n"


def test_the_work_is_bounded_and_a_valid_game_pays_nothing(monkeypatch):
    tried, apply = [], repair.apply
    monkeypatch.setattr(repair, "apply", lambda *both: tried.append(1) or apply(*both))
    shuffle = '[FEN "B:WK32,K29:BK1,K4"] ' + "1-5 32-28 5-1 28-32 " * 500
    assert (game(shuffle).check(), tried) == ((), [])
    assert game(shuffle + "9-13 *").check()[0].code == "illegal-move"
    assert 0 < len(tried) < 2 * repair.MOST_PLIES_TRIED


def test_format_fixes_main_lines_and_variations_and_keeps_what_was_written(cli):
    text = "11-15 23-19 (22-18 15x22 25xl8 8-11) 8-12 22-17 4-8 *"
    ran = cli("format", "--fix", "-", stdin=text)
    assert (ran.status, ran.err.count("fixed"), game(ran.out).check()) == (0, 2, ())
    assert "25x18 {Written as 25xl8}" in ran.out
    assert "8-11 {Written as 8-12}" in " ".join(ran.out.split())
    found = json.loads(cli("validate", "--json", "-", stdin=text).out)["diagnostics"][-1]
    assert (found["ply"], found["suggestion"]) == (
        3,
        {"ply": 3, "written": "8-12", "meant": "8-11"},
    )


def test_game_541_of_tinsley(archive):
    (error,) = [d for d in pdn.validate(archive / "english" / "tinsley.pdn") if d.suggestion]
    assert (error.game, error.suggestion.meant) == (541, "28-32")


def test_repaired_gives_what_format_fix_writes(cli):
    text = "1. 11-15 23-19 2. 8-12 22-17 3. 4-8 17-13 4. 15-18 *"
    repaired = game(text).repaired()
    assert (repaired.check(), repaired.repaired()) == ((), repaired)
    assert pdn.dumps(repaired) == cli("format", "--fix", "-", stdin=text).out
