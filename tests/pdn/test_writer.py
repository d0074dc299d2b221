import copy
import io
import pickle
import re

import pytest
from helpers import RULE_SETS, after, any_board, board, game, house_rules, played, posix_only
from hypothesis import given
from hypothesis import strategies as st
from invariants import write_both_ways

import draughts_core as dc
from draughts_core import Outcome, Termination, pdn, strategies

AWKWARD = st.sampled_from(
    [*' \n\t"\\[]%{()*;$', "1-0", " 1. ", "11-15", "word " * 20, "\u2060", "\u00e9\u00a0"]
)
TEXT = st.lists(AWKWARD | st.text(st.characters(codec="utf-8"), max_size=3), max_size=8).map(
    "".join
)
COMMENTS = st.lists(TEXT.map(lambda text: text.replace("}", "").replace("\r", "")), max_size=2)
TAGS = st.dictionaries(
    st.sampled_from(["Event", "white", "My_tag1"]),
    TEXT.map(lambda text: text.replace("\n", "").replace("\r", "").replace('"]', "")),
)


@st.composite
def lines(draw, start, depth):
    nodes = []
    for index in range(draw(st.integers(1, 4))):
        if not (legal := dc.legal_moves(start)):
            break
        move = draw(st.sampled_from(legal))
        notes = {}
        if draw(st.booleans()):
            notes = {
                "comments": draw(COMMENTS),
                "nags": draw(st.lists(st.integers(0, 255), max_size=2)),
                "strength": draw(st.sampled_from(["", "!", "?!", "(!)", "!!!"])),
                "variations": draw(st.lists(lines(start, depth + 1), max_size=2 - depth)),
                "starting_comments": draw(COMMENTS) if depth and not index else (),
            }
        nodes.append(pdn.Node(move, **notes))
        start = dc.apply(start, move)
    return nodes


@st.composite
def annotated_games(draw):
    start = draw(strategies.boards(rules=house_rules()))
    moves = draw(lines(start, 0))
    return pdn.Game.from_moves(moves, start=start, tags=draw(TAGS), comments=draw(COMMENTS))


@given(annotated_games())
def test_annotated_trees_round_trip(built):
    try:
        text = pdn.dumps([built, built])
    except pdn.PdnError as error:
        assert "the start of a game" in str(error)
        return
    first, second = pdn.loads(text)
    assert (first.tags, first.comments, first.mainline) == (
        built.tags,
        built.comments,
        built.mainline,
    )
    assert first == second == built
    assert first.boards() == built.boards()
    assert pdn.dumps([first, second]) == text
    assert not re.search(r"[^\S\n]\n", text)
    assert {d.code for d in first.check(strict=True)} <= {
        *("suspect-comment", "too-many-pieces", "play-after-draw")
    }
    for value in (built, first, first.with_tags({"Round": "2"})):
        for twin in (pickle.loads(pickle.dumps(value)), copy.deepcopy(value)):
            assert (twin, hash(twin), twin.check()) == (value, hash(value), value.check())


@given(strategies.games(rules=house_rules()))
def test_played_games_round_trip_within_80_columns(built):
    text = pdn.dumps(built)
    assert game(text).boards() == built.boards()
    assert game(text).outcome() == dc.outcome(built.boards()[-1])
    assert all(len(line) <= 80 for line in text.splitlines() if not line.startswith("["))


def test_the_written_form():
    read = game(
        '% kept\n[event "a \\"b\\""] [FEN "w:W 18,26 :B 6,14,K1"] {Start} 18x9x2! $1 $14 '
        "{or} (18x2?) {so} 01-05 odd 1-0"
    )
    assert pdn.dumps(read) == (
        '% kept\n[Event "a \\"b\\""]\n[FEN "W:W18,26:BK1,6,14"]\n[Result "1-0"]\n\n'
        "{Start} 1... 18x2! $14 {or} (1... 18x2?) {so} 2. 1-5\n% odd\n*\n"
    )


def test_a_long_comment_is_wrapped_and_reads_back_the_same():
    comment = "many words, " * 40 + "[%clk 0:09:00] \n\nend "
    text = pdn.dumps(pdn.Game(mainline=[pdn.Node("11-15", comments=[comment])]))
    assert max(map(len, text.splitlines())) <= 80
    assert "[%clk 0:09:00]" in text
    assert game(text).mainline[0].comments == (comment,)


def test_a_wrapped_comment_survives_an_editor_and_the_first_releases_still_reads():
    comment = "many words, " * 40 + "a blank \nbefore a break,\n and one after"
    text = pdn.dumps(pdn.Game(mainline=[pdn.Node("11-15", comments=[comment])]))
    assert "\n".join(line.rstrip() for line in text.split("\n")) == text
    assert game(text).mainline[0].comments == (comment,)
    assert game("11-15 {a \nb \n\nc\n d} *").mainline[0].comments == ("a b \nc\n d",)


def test_a_last_backslash_is_kept_off_the_quote():
    text = pdn.dumps(game('[Site "C:\\games\\"] 11-15 *'))
    assert text.startswith('[Site "C:\\games\\ "]\n')
    assert game(text).tags["Site"] == "C:\\games\\"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("11-15 2-0", '[Result "1-0"]'),
        ('[Event "a"] 11-15 1-1', '[Result "1/2-1/2"]'),
        ('[GameType "20"] 32-28 0-1', '[Result "0-2"]'),
        ('[FEN "B:W30,:B1."] *', '[FEN "B:W30:B1"]'),
        ('[FEN "B:W30:B1:H4:F31"] *', "% The FEN ended with :H4:F31"),
        ('[Num\u00e9ro de table "4"] 11-15 *', '[Numero_de_table "4"]'),
        ("11-15 +- 22-18 \u00b1 *", "11-15 {+-} 1... 22-18 {\u00b1} *"),
        ("22-18 *", '[GameType "22"]'),
    ],
)
def test_what_other_programs_expect(text, written):
    assert written in pdn.dumps(game(text))


def test_every_byte_reaches_a_file_that_takes_few_at_a_time():
    class Narrow(io.RawIOBase):
        taken = b""

        def writable(self):
            return True

        def write(self, data):
            self.taken += bytes(data[:5]) * (len(self.taken) < 200)
            return len(data[:5]) * (len(self.taken) < 200)

    read = game("11-15 22-18 *")
    for wrap in (lambda raw: raw, lambda raw: io.TextIOWrapper(raw, write_through=True)):
        pdn.write(file := wrap(raw := Narrow()), read)
        assert raw.taken.decode() == pdn.dumps(read)
        with pytest.raises(OSError, match="no more bytes"):
            pdn.write(file, [read] * 20)


@pytest.mark.parametrize(
    ("rules", "fen", "move", "tags", "written"),
    [
        (dc.ENGLISH, "B:W15:B11", "11x18", '[GameType "21"]\n[Result "1-0"]', "1. 11x18"),
        (dc.ENGLISH, "W:W15:B11", "15x8", '[GameType "21"]\n[Result "0-1"]', "1... 15x8"),
        (dc.RUSSIAN, "W:Wc3:Bd4", "c3xe5", '[GameType "25"]\n[Result "1-0"]', "1. c3:e5"),
        (dc.INTERNATIONAL, "W:W32:B28", "32x23", '[GameType "20"]\n[Result "2-0"]', "1. 32x23"),
    ],
)
def test_from_moves_writes_the_tags_that_are_needed(rules, fen, move, tags, written):
    text = pdn.dumps(pdn.Game.from_moves([move], start=board(fen, rules)))
    assert text == f'[FEN "{fen}"]\n{tags}\n\n{written} *\n'


@pytest.mark.parametrize("rules", RULE_SETS)
@pytest.mark.parametrize(
    "outcome",
    [
        Outcome(Termination.RESIGNATION, dc.Color.WHITE),
        Outcome(Termination.AGREEMENT),
        Outcome(Termination.UNKNOWN, dc.Color.BLACK),
        None,
    ],
    ids=str,
)
def test_an_outcome_is_recorded(rules, outcome):
    start = dc.Board(rules)
    built = pdn.Game.from_moves(dc.legal_moves(start)[:1], start=start, outcome=outcome)
    assert game(pdn.dumps(built)).outcome() == outcome


def test_from_moves_checks_what_it_is_given():
    with pytest.raises(dc.IllegalMoveError):
        pdn.Game.from_moves(["11-15", "11-15"])
    with pytest.raises(dc.IllegalMoveError):
        pdn.Game.from_moves([dc.Move([11, 15], crowns=True)])
    with pytest.raises(pdn.PdnError, match="9-18 is illegal"):
        pdn.Game.from_moves([pdn.Node("11-15", variations=[["9-18"]])])
    with pytest.raises(pdn.PdnError, match="the final position"):
        pdn.Game.from_moves(
            ["11x18"], start=board("B:W15:B11"), outcome=Outcome(Termination.AGREEMENT)
        )
    with pytest.raises(TypeError):
        pdn.Game.from_moves("11-15")


def test_from_moves_takes_its_start_from_the_tags_or_corrects_them():
    tags = {"GameType": "25", "FEN": "W:Wc3:Bh8"}
    assert played(pdn.Game.from_moves(["c3-d4"], tags=tags)) == "c3-d4"
    start = after(dc.Board(), "11-15")
    built = pdn.Game.from_moves(["22-18"], start=start, tags=tags)
    assert built.boards()[0].position == start.position


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"comments": ["a } b"]}, "has a }"),
        ({"comments": ["a\rb"]}, "carriage return"),
        ({"mainline": ["11-15"], "comments": ['[Event "x"] {']}, "the start of a game"),
        ({"tags": {"Event": 'a"]\n[FEN "x'}}, "Event tag .* a line break"),
        ({"tags": {"Event": 'a"] b\\'}}, "final backslash"),
        ({"tags": {"Event": "\ud800"}}, "surrogate"),
        ({"tags": {"Two words": "x"}}, "not a tag name"),
        ({"mainline": ["11-19"]}, "11-19 is illegal"),
        ({"mainline": ["11-15 *"]}, "neither a move"),
        ({}, "no tag, no comment and no move"),
    ],
)
def test_what_pdn_cannot_hold_is_refused(parts, cause):
    with pytest.raises(dc.DraughtsError, match=cause):
        pdn.dumps(pdn.Game(**parts))


def test_with_tags_leaves_the_game_alone():
    read = game('[Event "a"] [Round "1"] 11-15 1-0')
    changed = read.with_tags({"event": "b", "ROUND": None, "Site": "c"})
    assert list(game(pdn.dumps(changed)).tags.items()) == [
        ("Event", "b"),
        ("Result", "1-0"),
        ("Site", "c"),
    ]
    assert read.tags["Event"] == "a"
    assert played(game("c3-d4").with_tags({"GameType": "25"})) == "c3-d4"
    assert "11-19 22-18" in pdn.dumps(game("11-19 22-18").with_tags({"Event": "b"}))
    with pytest.raises(pdn.PdnError, match="no closing }"):
        game("11-15 {oops").with_tags({"Event": "b"})


@pytest.mark.parametrize("text", ["11-19  22-18", '[GameType "55"]  32-28 (oh) *', "11-15 {oops"])
def test_a_game_that_cannot_be_replayed_is_written_as_it_was(text):
    assert pdn.dumps(game(text)) == text + "\n"
    assert len(pdn.loads(pdn.dumps([game(text), game("9-13 *")]))) == 2


@pytest.mark.parametrize(
    "text", ['1. 11-15 , [Site Leeds"]', '[Event "a"]\n1. 11-15 {oops *\n1. see the book']
)
def test_text_after_a_game_with_no_terminator_is_kept(text):
    assert pdn.dumps(pdn.loads(text)).endswith(text[-13:] + "\n")


def test_write_takes_a_path_or_either_kind_of_file(tmp_path):
    read = game('[Event "Caf\u00e9"] 11-15 *')
    text, data = io.StringIO(), io.BytesIO()
    for target in (text, data, tmp_path / "a.pdn"):
        pdn.write(target, read)
    assert text.getvalue().encode() == data.getvalue() == (tmp_path / "a.pdn").read_bytes()


@posix_only
def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    real, link = tmp_path / "real.pdn", tmp_path / "link.pdn"
    real.write_text("9-13 *")
    real.chmod(0o640)
    link.symlink_to(real)

    def interrupted():
        yield game("11-15 *")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pdn.write(link, interrupted())
    assert (real.read_text(), len(list(tmp_path.iterdir()))) == ("9-13 *", 2)
    pdn.write(link, pdn.read(link))
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("1. 9-13 *\n", 0o640)
    assert link.is_symlink()


STARTS = house_rules().map(dc.Board) | strategies.boards(rules=house_rules())
START_TAGS = st.fixed_dictionaries(
    {},
    optional={
        "Event": st.just('A "b" \\'),
        "Variant": st.sampled_from(["Russian", "Giveaway"]),
        "GameType": st.sampled_from(["21", "20", "25,W,8,8,N2,0", "21,B,8,8,A0,0", "?"]),
        "FEN": st.just("?:W18:B14"),
        "Result": st.just("1/2-1/2"),
    },
)


@given(STARTS, st.binary(max_size=150), START_TAGS)
def test_bare_moves_are_written_as_their_texts_are(start, choices, tags):
    moves, now = [], start
    for choice in choices:
        if legal := dc.legal_moves(now):
            moves.append(legal[choice % len(legal)])
            now = dc.apply(now, moves[-1])
    bare, from_texts = (
        pdn.Game.from_moves(line, start=start, tags=tags) for line in (moves, map(str, moves))
    )
    unmarked = pickle.loads(pickle.dumps(bare))  # it takes no shortcut
    assert pdn.dumps(bare) == pdn.dumps(from_texts) == pdn.dumps(unmarked)
    (again,) = pdn.loads(pdn.dumps(bare))
    assert (again.rules, again.boards()[-1].position) == (start.rules, now.position)
    assert pdn.dumps(again) == pdn.dumps(bare)


@given(any_board, st.binary(min_size=1, max_size=30) | st.binary(min_size=150, max_size=150))
def test_every_way_to_write_a_played_game_gives_the_same_bytes(start, choices):
    write_both_ways(start, choices)


def test_a_bare_line_is_read_anew_under_other_tags():
    record = dc.LiveGame().play("11-15").to_pdn()
    with pytest.raises(pdn.PdnError, match="11-15"):
        pdn.dumps(record.with_tags({"FEN": "B:W18:B14"}))
    assert [found.code for found in record.with_tags({"Date": "2001.02.30"}).check()] == [
        "bad-date"
    ]


def test_another_games_moves_are_not_taken_for_english_ones():
    move = dc.parse_move(dc.Board(dc.RUSSIAN).passed(), "d6-c5")
    assert dc.is_legal(dc.Board(), move)
    with pytest.raises(dc.IllegalMoveError, match="d6-c5"):
        pdn.Game.from_moves([move])


@pytest.mark.parametrize(
    "game",
    [dc.LiveGame().agree_draw(), dc.LiveGame(dc.Board(dc.ENGLISH.with_options(move_limit=20)))],
)
def test_a_game_with_no_moves_keeps_its_rules_in_any_file(game):
    text = '[GameType "25"]\n1. c3-d4 *\n\n' + pdn.dumps(game.to_pdn())
    assert pdn.loads(text)[1].rules == game.board.rules
