import io
import pickle

import pytest
from helpers import DATA, codes, game, played

import draughts_core as dc
from draughts_core import pdn

CLEAN = (DATA / "pdn" / "clean.pdn").read_text(encoding="utf-8")
OPENING = "11-15 22-18 15x22 25x18"


class Trickle(io.RawIOBase):
    """A pipe that hands over a few bytes at a time."""

    def __init__(self, data):
        self.rest = io.BytesIO(data)

    def read(self, size=-1):
        return self.rest.read(7)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode() + b"\x1a",
        CLEAN.replace("\n", " ").encode(),
        CLEAN.replace("\n", "\n\n").encode(),
        CLEAN.replace("\n", "\r\r\n").encode(),
        CLEAN.replace("\n", "  \t\n  ").encode(),
        CLEAN.replace("\n\n[", "\n\ufeff[").encode(),
        CLEAN.replace(". ", ".\u00a0").replace("x", "\u00d7").encode(),
        CLEAN.replace(' "', " \u201c").replace('"]', "\u201d]").encode("cp1252"),
        CLEAN.replace("x", "X").encode("utf-32"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        ("Games 1-20 of 2024\n=====\n" + CLEAN + "\nPage 2.\n").encode(),
    ],
    ids=range(14),
)
def test_a_file_as_people_save_it(data):
    assert list(pdn.read(io.BytesIO(data))) == pdn.loads(CLEAN)
    assert list(pdn.read(Trickle(data))) == pdn.loads(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        "1.11-15 22-18 2.15x22 25x18*",
        "1. 11-15 1... 22-18 2. 15:22 2. ... 25:18 \u00bd\u2013\u00bd",
        "1) 11-15 22-18 2) 15x22 25x18",
        "1 11-15 22-18\n2 15x22 25x18",
        "11-15, 22-18; 15 x 22, 25 x 18",
        "001. 11- 15 22 - 18 2.\n15x\n22 25x18 1 - 0",
        "1\u2026 11-15 % 9-13\n22-18 {15-19} 15x22 25x18 0:1",
        "11-15* 22-18 ! 15x22 $14 (15x22 25x18 1-0) 25x18(!?) 0-0",
    ],
)
def test_moves_as_people_type_them(text):
    assert played(game(text)) == OPENING


def test_the_tree():
    read = next(pdn.read(DATA / "pdn" / "variations.pdn"))
    first, second, _ = read.mainline
    assert read.comments == ("Before",)
    assert first == pdn.Node("11-15", strength="!", comments=["After"])
    assert first.nags == (1,)
    inner = pdn.Node("25x18", variations=[[pdn.Node("26x17", comments=["Rare"])]])
    assert second.variations == (
        (pdn.Node("22-18"), pdn.Node("15x22"), inner),
        (pdn.Node("24-20", strength="?!"),),
    )


def test_commands_stay_in_their_comments_and_hops_join_across_them():
    (node,) = game('[FEN "B:W8,16:B3"] 3x12 {[%clk 0:09:00]} 12x19 {b}').mainline
    assert (node.text, node.comments) == ("3x12x19", ("[%clk 0:09:00]", "b"))


def test_a_set_up_command():
    read = game('11-15 /FEN "W:W30:B1"/ 30-25 *')
    assert played(read) == "11-15 30-25"
    assert [board.fen() for board in read.boards()[1:]] == ["W:W30:B1", "B:W25:B1"]


def test_an_unknown_side_to_move_is_taken_from_the_first_move():
    assert game('[FEN "?:W30:B1"] 30-25').boards()[0].turn is dc.Color.WHITE


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"a \"b\""', 'a "b"'),
        (r'"C:\games\new"', r"C:\games\new"),
        ('"C:\\games\\"', "C:\\games\\"),
        ('"a ] { ( % b"', "a ] { ( % b"),
        ('"the "Old" Fourteenth"', 'the "Old" Fourteenth'),
        ('"11.1', "11.1"),
    ],
)
def test_tag_values(written, value):
    assert dict(game(f'[Event {written}] [Site "x"] 11-15').tags) == {"Event": value, "Site": "x"}


def test_tags_are_ordered_read_only_and_found_in_any_case():
    tags = game('[white "a"] [fen "B:W30:B1"] [myTag "b"] 1:0').tags
    assert list(tags) == ["White", "FEN", "MyTag", "Result"]
    assert (tags["WHITE"], tags["result"], tags.get("Round")) == ("a", "1-0", None)
    assert pickle.loads(pickle.dumps(tags)) == tags
    with pytest.raises(TypeError):
        tags["White"] = "b"


@pytest.mark.parametrize(
    ("text", "plies"),
    [
        ("11-15 * 9-13 22-18 1-0 10-14", [1, 2, 1]),
        ('[Event "a"] 11-15 [White "b"] 9-13', [1, 1]),
        ('[Event "a"]\n[FEN "B:W30:B1"]\n\n[Event "b"]\n[FEN "B:W30:B2"]', [0, 0]),
        ("1. 11-15 1-0 *\n\n1. 9-13 *", [1, 1]),
        ('[FEN "W:W6:BK1"] [GameType "21"] 6-2 1-5 1-0', [2]),
        ('[FEN "B:W6,30:BK1"] 1-10 1-0', [1]),
        ("1. 11-15 23-19\n\n1. 9-14 22-17 \n \n1. 10-14 *", [2, 2, 1]),
        ("1. 11-15\n\n1. 23-19\n\n2. 8-11", [3]),
        ('[Black "A"]\n[Result "1-0"]\n\n[Event "E"]\n[Black "C"]\n1. 11-15 *', [0, 1]),
        ('[FEN "B:W21:B1"]\n{one}\n[FEN "B:W22:B2"]\n{two}', [0, 0]),
        ('[Event "a"]\n\nThen 1. 11-15 22-18\n[Event "b"] 9-13', [2, 1]),
        ('[Event "a"]\n% 1. 11-15 *\n[Event "b"] 9-13', [0, 1]),
        ("  \n", []),
    ],
)
def test_where_games_end(text, plies):
    assert [len(game.moves()) for game in pdn.loads(text)] == plies


@pytest.mark.parametrize("tail", ['\n[Result "1-0"]', ' *\n[Result "1-0"]', " 1-0"])
def test_a_result_below_the_moves_stays_with_its_game(tail):
    first, second = pdn.loads(f'[Event "A"]\n1. 11-15{tail}\n\n[Event "B"]\n1. 9-13 *')
    assert (first.tags["Result"], dict(second.tags)) == ("1-0", {"Event": "B"})


@pytest.mark.parametrize("unknown", ["", "?"])
def test_the_terminator_fills_a_result_that_is_a_placeholder(unknown):
    read = game(f'[Result "{unknown}"] 11-15 1-0')
    assert (read.outcome().winner, read.check()) == (dc.Color.BLACK, ())


def test_comments_between_games_go_to_the_nearer_one():
    first, second = pdn.loads('11-15 1-0 {on time}\n\n{Round two}\n[Event "b"] 9-13 *\n\n{end}')
    assert (first.mainline[0].comments, second.comments) == (("on time",), ("Round two",))
    assert second.mainline[0].comments == ("end",)
    first, second = pdn.loads('11-15 *\n{White resigned}\n\n[Event "b"] 9-13 *')
    assert (first.mainline[0].comments, second.comments) == (("White resigned",), ())


@pytest.mark.parametrize(
    ("text", "asked", "rules"),
    [
        ('[GameType "26"] c3-d4', dc.RUSSIAN, dc.BRAZILIAN),
        ('[GameType "20,W,10,10,N2,0"] 32-28', None, dc.INTERNATIONAL),
        ("c3-d4", dc.CZECH, dc.CZECH),
        ('[Variant "American/English"] c3-d4', None, dc.ENGLISH),
        ('[Variant "American Pool Checkers"] 11-15', None, dc.POOL),
        ('[Variant "Standard"] 32-28', None, dc.INTERNATIONAL),
        ("22-18", None, dc.ITALIAN),
        ("11-15", dc.POOL, dc.POOL),
        ('[FEN "W:W40:B1"]', None, dc.INTERNATIONAL),
        ('[FEN "W:W22:B1"] 22-18', None, dc.ENGLISH),
        ('[GameType "21,W"] 22-18', None, dc.ENGLISH.with_options(first_player=dc.Color.WHITE)),
    ],
)
def test_which_rules(text, asked, rules):
    read = game(text, rules=asked)
    assert read.rules == read.boards()[0].rules == rules == game(pdn.dumps(read)).rules


def test_the_encoding_can_be_given():
    data = '[White "\u0418\u0432\u0430\u043d"] 11-15'.encode("cp1251")
    (read,) = pdn.read(io.BytesIO(data), encoding="cp1251")
    assert (read.tags["White"], read.check()) == ("\u0418\u0432\u0430\u043d", ())
    assert codes(data, encoding="utf-8") == ["bad-encoding"]
    for name in ("klingon", "rot13", "hex", "\0"):
        with pytest.raises(dc.DraughtsError, match="is not an encoding"):
            pdn.read(io.BytesIO(data), encoding=name)
    with pytest.raises(pdn.PdnError, match="binary mode"):
        list(pdn.read(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")))


@pytest.mark.parametrize(
    ("data", "cause"), [(b"Dear Sir,\n", "no tag and no move"), (bytes(range(256)), "binary")]
)
def test_a_file_with_no_game(data, cause):
    with pytest.raises(pdn.PdnError, match=cause):
        list(pdn.read(io.BytesIO(data)))
    assert codes(data) == codes(b"") == ["no-game"]


def test_a_missing_file_and_wrong_types(tmp_path):
    with pytest.raises(FileNotFoundError):
        list(pdn.read(tmp_path / "none.pdn"))
    for call in (lambda: pdn.read(5), lambda: pdn.loads(b"x"), lambda: pdn.loads("", rules="pool")):
        with pytest.raises(TypeError):
            call()


@pytest.mark.parametrize(
    "names",
    [
        ("Blanc", "Noir", "R\u00e9sultat"),
        ("WIT", "zwart", "Uitslag"),
        ("Wei\u00df", "Schwarz", "Ergebnis"),
        ("White", "Red", "Result"),
        ("\u0411\u0435\u043b\u044b\u0435", "\u0427\u0451\u0440\u043d\u044b\u0435", "Resultado"),
    ],
)
def test_tags_in_other_words(names):
    text = '[{} "Ann"]\n[{} "Bo"]\n[{} "0-1"]\n\n1. 11-15 *'.format(*names)
    assert dict(game(text).tags) == {"White": "Ann", "Black": "Bo", "Result": "0-1"}


def test_red_is_left_alone_beside_black():
    assert list(game('[Red "Ann"] [Black "Bo"] 11-15 *').tags) == ["Red", "Black"]


@pytest.mark.parametrize("line", ["[>9-13 22-18 (0.03;-0.20/11)]", "[ < 1.9-13 22-18 (+1,5) ]"])
def test_a_programs_line_with_its_score(line):
    (variation,) = game(f"1. 11-15 {line} 1... 23-19 *").mainline[0].variations
    assert [node.text for node in variation] == ["9-13", "22-18"]
    assert f"({variation[-1].comments[0]})" in line
    assert codes(f"1. 11-15 {line.replace('22-18', '22-11')} *").count("guessed-variation") == 2
