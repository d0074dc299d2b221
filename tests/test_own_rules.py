"""Games that users define: their options, their stored forms, and every feature."""

import contextlib
import gc
import json
import pickle
import random
import shlex
import sys
import tracemalloc

import pytest
from helpers import DATA, ROOT, after, board, each_rule_set, game

import draughts_core as dc
from draughts_core import coach, pdn
from draughts_core._core.options import OPTIONS, options_from_text, options_to_text
from draughts_core.bench._positions import probes
from draughts_core.engines._protocol import variant_of

SMALL = dc.ENGLISH.with_options(width=6, height=6)
KILLER = dc.INTERNATIONAL.with_options(name="Killer", king_landing="behind-last-king")
ARMENIAN = dc.TURKISH.with_options(name="Armenian", steps="both")
CHOICES = {
    "name": ["mine", 'A, b="c" 100%2C [x] \\', "\u0448\u0430\u0448\u043a\u0438 <b>", "true"],
    **dict.fromkeys(("width", "height"), range(4, 16, 2)),
    "start_rows": [(0,), (1,), (0, 1), (0, 1, 2)],
    **dict.fromkeys(("steps", "captures"), tuple(dc.Lines)),
    "capture_priority": [(), ("by-king",), ("most-kings", "most-pieces"), tuple(dc.Priority)],
    "king_landing": list(dc.Landing),
    "longest_king_run": [None, 1, 9],
    "first_player": list(dc.Color),
    "move_limit": [None, 30],
    **dict.fromkeys(("mirrored", "men_capture_kings", "crowns_in_passing"), (False, True)),
    **dict.fromkeys(("victims_leave_at_once", "turns_back", "first_king_wins"), (False, True)),
    **dict.fromkeys(("flying_kings", "men_capture_backwards", "merge_routes"), (False, True)),
}


def invented(rng):
    """Take several steps from some rule set, as the road to a game must not matter."""
    rules = rng.choice(list(dc.RULE_SETS.values()))
    for _ in range(4):
        options = {name: rng.choice(CHOICES[name]) for name in rng.sample(list(CHOICES), 3)}
        with contextlib.suppress(dc.DraughtsError):
            rules = rules.with_options(**options)
    return rules


def played_out(rules, rng, plies):
    live = dc.LiveGame(dc.Board(rules))
    while len(live.moves) < plies and not live.outcome():
        live = live.play(rng.choice(dc.legal_moves(live.board)))
    return live


def through_json(value):
    return type(value).from_dict(json.loads(json.dumps(value.to_dict())))


@pytest.mark.parametrize("seed", range(8))
def test_any_game_comes_back_from_every_stored_form(seed):
    rng, records = random.Random(seed), []
    for _ in range(8):
        rules = invented(rng)
        live = played_out(rules, rng, 70)
        assert pickle.loads(pickle.dumps(rules)) is rules
        assert dc.Board.from_fen(live.board.fen(), rules=rules).position == live.board.position
        for value in (live, live.board, *live.moves[-1:]):
            for again in (through_json(value), pickle.loads(pickle.dumps(value))):
                assert (again, str(again)) == (value, str(value))
        for start in (live.start, dc.Board.from_fen(live.board.fen(), rules=rules)):
            records.append(played_out_from(start, rng).to_pdn())
        records.append(live.to_pdn())
        assert dc.LiveGame.from_pdn(game(pdn.dumps(records[-1]))) == live
    read = pdn.loads(pdn.dumps(records))
    assert [(g.rules, g.moves(), g.outcome()) for g in read] == [
        (g.rules, g.moves(), g.outcome()) for g in records
    ]
    assert {found.code for each in read for found in each.check()} <= {"too-many-pieces"}


def played_out_from(start, rng):
    live = dc.LiveGame(start)
    return live if live.outcome() else live.play(rng.choice(dc.legal_moves(start)))


def test_the_stored_sample_opens():
    sample = json.loads((DATA / "stored" / "own_rules.json").read_text("utf-8"))
    for rules, stored in zip((SMALL, KILLER, ARMENIAN), sample, strict=True):
        now = dc.Board.from_dict(stored["board"])
        assert (now.rules, now.key()) == (rules, stored["key"])
        assert str(dc.Move.from_dict(stored["move"])) == stored["text"]
        assert (
            game(stored["pdn"]).boards()[-1] == now == pickle.loads(bytes.fromhex(stored["pickle"]))
        )


@each_rule_set
def test_each_of_the_17_can_be_rebuilt_from_english(rules):
    options = {name: getattr(rules, name) for name in OPTIONS if name != "name"}
    rebuilt = dc.ENGLISH.with_options(**options_from_text(options_to_text(options)))
    assert {name: getattr(rebuilt, name) for name in options} == options
    depth = 7 if dc.backend() == "c" else 4
    assert dc.perft(dc.Board(rebuilt), depth) == dc.perft(dc.Board(rules), depth)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"width": 7}, "must be even"),
        ({"width": 16, "height": 16}, "from 4 to 14"),
        ({"height": 2}, "from 4 to 14"),
        ({"width": 12, "height": 12, "steps": "orthogonal"}, "too large"),
        ({"start_rows": [0, 4]}, "beyond the middle"),
        ({"start_rows": []}, "no men"),
        ({"start_rows": [0] * 10**6}, "twice"),
        ({"name": "Russian"}, "standard rule set"),
        ({"name": "a\x1b[0m"}, "printable"),
        ({"steps": "sideways"}, "diagonal, orthogonal, both"),
        ({"steps": "both", "mirrored": True}, "all squares"),
        ({"capture_priority": ["by-king", "by-king"]}, "twice"),
        ({"capture_priority": ["by-king"], "forced_capture": False}, "forced_capture=False"),
        ({"turns_back": True}, "victims_leave_at_once"),
        ({"king_landing": "behind-victim"}, "flying_kings"),
        ({"longest_king_run": 0}, "from 1 to 9"),
    ],
    ids=lambda each: str(each)[:40],
)
def test_nonsense_is_refused_with_its_reason(options, cause):
    with pytest.raises(dc.DraughtsError, match=cause):
        dc.ENGLISH.with_options(**options)
    with pytest.raises(dc.DraughtsError, match=cause):
        dc.Board.from_dict(dc.Board().to_dict() | {"options": options})


@pytest.mark.parametrize(
    "options", [{"width": "6"}, {"start_rows": 2}, {"capture_priority": "by-king"}, {"name": 1}]
)
def test_a_wrong_type(options):
    with pytest.raises(TypeError, match="must be"):
        dc.ENGLISH.with_options(**options)


def test_play_takes_squares_with_a_blank_between_on_every_file(cli):
    ran = cli("play", "--friend", "--rules", "russian,width=14", stdin="m3 n4\n")
    assert "Black>" in ran.out


def test_start_rows_is_no_count():
    with pytest.raises(TypeError, match=r"row numbers, such as \(0, 1\)"):
        dc.ENGLISH.with_options(start_rows=2)


def test_an_ending_that_was_counted_for_one_board_goes_with_it():
    def is_drawn(rules):
        now = board("W:WKa1:BKb8", rules)
        for text in ["a1-b2", "b8-c7", "b2-c1", "c7-d8", "c1-d2", "d8-e7", "d2-e1", "e7-f8"]:
            now = dc.apply(now, text)
        return bool(dc.outcome(dc.apply(dc.apply(now, "e1-f2"), "f8-g7")))

    wider = dc.RUSSIAN.with_options(width=10)
    assert (is_drawn(dc.RUSSIAN), is_drawn(wider)) == (True, False)
    assert wider.with_options(width=8) is dc.RUSSIAN


@pytest.mark.slow
def test_a_file_of_many_games_of_its_own_costs_little(tmp_path):
    rng = random.Random(1)
    text = "".join(
        f'[GameType "21"] [HouseRules "name=n{n},width={rng.randrange(4, 12, 2)},height=6"] 1-5 *\n'
        for n in range(400)
    )
    (tmp_path / "many.pdn").write_text(text)
    tracemalloc.start()
    try:
        assert len(list(pdn.validate(tmp_path / "many.pdn"))) == 400
        gc.collect()
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (kept < 12e6, peak < 25e6) == (True, True)


@pytest.mark.parametrize(
    ("rules", "fen", "text", "why"),
    [
        (KILLER, "W:WK46:BK28", "46x19", "last victim is a king stops right behind it, on 23"),
        (dc.THAI, "B:W22:BK29", "29-15", "lands right behind it, on 18"),
        (ARMENIAN, "W:Wd4:Be5", "d4xf6", "cannot step or jump to f6"),
        (ARMENIAN, "W:Wd4:Ba7", "d4-c3", "moves and jumps forward or sideways only"),
        (
            SMALL.with_options(captures="both"),
            "B:W17:B8",
            "8-5",
            "steps forward and jumps forward or",
        ),
        (SMALL, "B:W17:B8", "8-19", "the 6x6 board has no square 19"),
    ],
)
def test_a_refusal_is_true_of_the_game(rules, fen, text, why):
    with pytest.raises(dc.DraughtsError, match=why):
        dc.apply(board(fen, rules), text)


def test_squares_by_row_and_column():
    for rules in (SMALL, dc.SPANISH, ARMENIAN):
        assert tuple(rules.square_at(*rules.locate(s)) for s in rules.squares) == rules.squares
    assert [SMALL.square_at(*cell) for cell in [(0, 0), (0, 1), (6, 1), (-1, 0)]] == [
        None,
        1,
        None,
        None,
    ]


def test_a_hub_engine_is_told_the_game_and_not_its_name():
    assert variant_of(KILLER, ()) == "killer"
    assert variant_of(dc.INTERNATIONAL.with_options(name="mine", start_rows=[0]), ()) == "normal"
    assert variant_of(dc.INTERNATIONAL.with_options(giveaway=True), ()) == "losing"
    for rules in (dc.INTERNATIONAL.with_options(height=8), KILLER.with_options(giveaway=True)):
        with pytest.raises(dc.DraughtsError, match="cannot play"):
            variant_of(rules, ())


def test_the_coach_plays_it():
    start = board("B:W11:B7,1", SMALL)
    assert str(coach.choose(start, level=coach.Level.MEDIUM)) == "7x14"


def test_a_6x6_game_goes_through_every_command(cli):
    rules = ("--rules", "English, width=6,height=6")

    def out(*words, **options):
        ran = cli(*words, **options)
        assert ran.status == 0, ran.err
        return ran.out

    assert out("perft", 6, *rules).split()[-1] == "4104"
    assert "all counts right" in out("bench", "--depth", 6, *rules)
    assert "only timed" in out("bench", "--depth", 3, "--rules", "english,width=4")
    out("match", "easy", "easy", "--games", 2, "--seed", 1, *rules)
    assert "2 valid" in out("validate", "--strict", "match.pdn")
    assert out("format", "--check", "match.pdn") == ""
    assert out("find", "match.pdn", "--count") == "2\n"
    assert "B:W13,14,15,16,17,18:B1,2,3,4,5,6" in out("show", "match.pdn", "--ply", 0)
    assert '[HouseRules "width=6,height=6"]' in out("format", "-", *rules, stdin="1. 5-7 14-11 *")
    out("endgames", "build", "--tables", "six", "--pieces", 2, *rules)
    assert "Black wins" in out("endgames", "probe", "--tables", "six", "B:W11:B7")
    assert "5-7" in out("play", "--friend", *rules, stdin="5-7\nquit\nn\n")
    english = shlex.join([sys.executable, str(ROOT / "examples" / "my_generator.py")])
    assert cli("bench", "--command", english + " {fen} {depth}", *rules).status == 1
    assert "must be even" in cli("perft", 1, "--rules", "english,width=5").err


def test_bench_can_question_a_generator_on_the_smallest_board():
    tiny = dc.ENGLISH.with_options(width=4, height=4)
    assert len(list(probes(tiny))) > 20


@pytest.mark.parametrize(
    ("parent", "options", "fen", "shuffle"),
    [
        (dc.FRISIAN, {"width": 8, "height": 8}, "W:WK30:BK4", "30-26 4-8 26-30 8-4"),
        (dc.BREAKTHROUGH, {"first_king_wins": False}, "W:WK47:BK2", "47-42 2-7 42-47 7-2"),
        (dc.BREAKTHROUGH, {"steps": "both"}, "W:Wa2:Bh7", "a2-b2 h7-g7 b2-a2 g7-h7"),
    ],
)
def test_a_game_can_end_unless_its_author_says_no(parent, options, fen, shuffle):
    rules = parent.with_options(**options)
    endless = rules.with_options(repetition_limit=None)
    assert str(dc.outcome(after(board(fen, rules), f"{shuffle} " * 2))) == "Draw by repetition"
    assert dc.outcome(after(board(fen, endless), f"{shuffle} " * 9)) is None
    assert endless is parent.with_options(**options, repetition_limit=None)
    assert endless.with_options(name="Mine").repetition_limit is None
    assert [through_json(dc.Board(each)).rules for each in (rules, endless)] == [rules, endless]
    assert dc.Board(endless).key() == dc.Board(rules).key()
    assert rules.with_options(**{name: getattr(parent, name) for name in options}) is parent
