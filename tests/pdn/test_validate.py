import io
import re

import pytest
from helpers import ROOT, codes, game, needs_kernel, played
from invariants import read_both_ways

from draughts_core import pdn
from draughts_core.pdn._diagnostics import Code

ERRORS = {code.label for code in Code if code.severity is pdn.Severity.ERROR}
FORKED = '[FEN "B:W15,16,23,24:B11"] '
SHUFFLE = '[FEN "B:WK32:BK1"] ' + "1-5 32-28 5-1 28-32 " * 2

# A text, its one code, and where in the text that points.
FAULTS = [
    ("11-15 22-18 9-13 18x11 *", "illegal-move", "9-13"),
    ("11-15 (11-18) 22-18 *", "illegal-move", "11-18"),
    ("11-15 22-58 *", "illegal-move", "22-58"),
    (FORKED + "11x27 *", "ambiguous-move", "11x27"),
    (FORKED + "11x27 1-5 *", "ambiguous-move", "11x27"),
    ("11-15 22-l8 15x22 25x *", "damaged-move", "22-l8"),
    ("11-15 22-18 15x 25-18 *", "damaged-move", "15x"),
    ("11-15 z2-18 *", "damaged-move", "z2"),
    ("11-15 22 18 *", "damaged-move", "22"),
    ("11-15\n2218\n*", "damaged-move", "2218"),
    ("11-15 22-1B *", "damaged-move", "22"),
    ("11-15 1... - 9-13 *", "unknown-move", "- 9"),
    ("11-15 23-19 2. ?? ?? 3. 8-11 *", "unknown-move", "?? ??"),
    ('[FEN "B:W33:Bx"] [GameType "21"] 11-15 *', "bad-fen", "[FEN"),
    ('11-15 /FEN "W:W3:B1"/ 3-7 *', "bad-fen", "/FEN"),
    ('[Event "a"\n11-15 *', "damaged-tag", "[Event"),
    ('[Site "a"]\nFEN "B:W30:B1"]\n1-5 *', "damaged-tag", "FEN"),
    ('[Event Club match"]\n11-15 *', "damaged-tag", "[Event"),
    ("11-15 (9-13 {oops) 22-18 *", "unclosed-comment", "{"),
    ("11-15 {oops 22-18 {fine} *", "unclosed-comment", "{oops"),
    ("1. 11-15 23-19 {good\n2. 8-11 22-17 {ok} 3. 9-13 *", "unclosed-comment", "{good"),
    ("11-15 {resigned 1-0\n{An opening} 9-14 *", "unclosed-comment", "{res"),
    ("1. 11-15 23-19 ; Old Fourteenth 2. 8-11 *", "unclosed-comment", "; Old"),
    ("1. 11-15 1-0 {note\n\n1. 9-13 22-18 0-1 {end}", "unclosed-comment", "{note"),
    ("1. 11-15 1-0 ; 1. 9-13 22-18 0-1", "unclosed-comment", "; 1."),
    ("1. 11-15 23-19 ; note 2. 8-11 22-17 3. 4-8\n*", "unclosed-comment", "; note"),
    ("1. 11-15 23-19 ; resigned 1-0", "unclosed-comment", "; res"),
    ("1. 11-15 23-19 % note 8-11 22-17", "unclosed-comment", "% note"),
    ("1. 11-15 23-19 ; note 2. 8-11 22-17\n3. 9-13 *", "unclosed-comment", "; note"),
    (f'[HouseRules "move_limit=9{" " * 1000},width=6"] 11-15 *', "bad-rules-tag", "[House"),
    ("11-15 (9-13 22-18 *", "unclosed-variation", "("),
    ("11-15 9-13) 22-18 *", "unmatched-bracket", ")"),
    ('[GameType "twenty"] 11-15 *', "bad-rules-tag", "[Game"),
    ('[HouseRules "move_limit=x"] 11-15 *', "bad-rules-tag", "[House"),
    ('[GameType "55"] 32-28 *', "unsupported-rules", "[Game"),
    ('[GameType "20,W,12,12,N2,0"] 32-28 *', "unsupported-rules", "[Game"),
    ('[Variant "Lasca"] 32-28 *', "unsupported-rules", "[Var"),
    ("22-18 11-15 18x11 *", "rules-needed", "22"),
    ("11-15 " + "(9-13 " * 101 + ")" * 101 + " *", "too-deep", "(9-13 )"),
    ('[GameType "20"] [FEN "W:W46:B1"] 46-41 [1. 46-41] *', "guessed-variation", "[1"),
    ("Alder - Birch 1-0\n11-15 *", "guessed-result", "Alder"),
    ("1. 11-15 23-19 3. 9-14 22-17 4. 5-9 *", "missing-moves", "9-14"),
    ("1. 11-15 23-19\nAlder - Birch 1-0", "unclear-owner", "Alder"),
    ("11-15 *\n{Whose?}", "unclear-owner", "{"),
    ('1. 11-15 23-19 [Site "x"] 2. 9-14 *', "guessed-tag", "[Site"),
    ('[FEN "B:W8,16:B3"] 3x19x16x8 *', "guessed-move", "3x"),
    ("22-18 *", "guessed-rules", "22"),
    ("c3-d4 *", "guessed-rules", "c3"),
    ('[GameType "23"] [Variant "American checkers"] 11-15 *', "rules-mismatch", "[Var"),
    ("[Event Club match]\n11-15 *", "guessed-tag", "[Event"),
    ('[Clock one "1"] 11-15 *', "guessed-tag", "[Clock"),
    ('[Event "a\nb"] 11-15 *', "guessed-tag", "[Event"),
    ("11-15 [White resigns] 22-18 *", "passed-over", "[White"),
    ('[FEN "W:B:W30:B1"] *', "bad-fen", "[FEN"),
    (FORKED + "11x27 15-10 *", "guessed-move", "11x27"),
    ('[FEN "?:W30:B1"] *', "guessed-turn", "[FEN"),
    ('[Event "a "b" c"] *', "guessed-tag", "[Event"),
    ('[Event "a] *', "guessed-tag", "[Event"),
    ("11-15 and so on 22-18 *", "passed-over", "and"),
    ("11-15 23-19 ; 8-11 22-17\n*", "passed-over", "; 8"),
    ('[Event "a"]\n1994.\n1. 11-15 *', "passed-over", "1994"),
    ("11-15 . 22-18 *", "passed-over", ". "),
    ("11-15 [ 22-18 *", "passed-over", "["),
    ("11-15\nPlayed on the 2nd of May\n22-18 *", "passed-over", "Played"),
    ("11-15 (best (or 9-13) by far) 22-18 *", "prose", "(best"),
    ("11-15 (1985) 22-18 *", "prose", "("),
    ("11-15Blacklostontime. *", "prose", "Black"),
    ("11-15 {oops {fine} 22-18 *", "suspect-comment", "{oops"),
    ("1. 11-15 {not 1. 9-14 {sic} 1... 22-18 *", "suspect-comment", "{not"),
    ('[GameType "100"] 11-15 *', "guessed-tag", "[Game"),
    ('[Red "Ann"] 11-15 *', "guessed-tag", "[Red"),
    ("1. 11-15 23-19 ; resigns, as 2. 9-14 wins", "passed-over", "; res"),
    ('[Result "1-0"] 1. 11-15 ; the match stood at 2-0', "passed-over", "; the"),
    ("1. 11-15 23-19 ; or 2. 9-14 22-17\n2. 8-11 *", "passed-over", "; or"),
    ('[Event "a"] [event "b"] *', "repeated-tag", "[event"),
    ('[Result "1-0"] 11-15 0-1', "result-mismatch", "0-1"),
    ('[Result "0-1"] [FEN "B:W15:B11"] 11x18 *', "result-mismatch", "[Result"),
    ('[Result "won"] *', "bad-result", "[Result"),
    ('[PlyCount "2"] 11-15 *', "bad-ply-count", "[Ply"),
    ('[Date "2023.02.29"] *', "bad-date", "[Date"),
    ('[FEN "B:W30:B1-13"] *', "too-many-pieces", "[FEN"),
]
STYLE = [
    ("11x15 *", "move-notation", "11x15"),
    ('[FEN "B:W8,16:B3"] 3x12x19 *', "move-notation", "3x12"),
    ("11-15 1-0", "terminator", "1-0"),
    ('[Result "2-0"] 11-15 *', "result-scale", "[Result"),
    ('[FEN "B:W30:B1."] *', "fen-format", "[FEN"),
    ('[FEN "B:W30,:B1"] *', "fen-format", "[FEN"),
    ('[Date "2024-02-29"] *', "date-format", "[Date"),
    ('[FEN "B:W30, 31:B1"] *', "fen-format", "[FEN"),
    (SHUFFLE + "1-6 32-28 *", "play-after-draw", "1-6"),
]


@pytest.mark.parametrize(("text", "code", "at"), FAULTS + STYLE, ids=lambda text: text[:30])
def test_one_fault_gives_one_diagnostic_in_its_place(text, code, at):
    strict = (text, code, at) in STYLE
    found = list(pdn.validate(io.StringIO(f"9-13 *\n\n{text}\n" + '[Event "z"] *'), strict=strict))
    assert [(d.code, d.game) for d in found] == [(code, 2)]
    assert text.split("\n")[found[0].line - 3][found[0].column - 1 :].startswith(at)
    assert found[0].message.startswith("game 2")
    assert not (strict and codes(text))


def test_every_code_is_tested_and_documented():
    elsewhere = {
        "bad-encoding",
        "guessed-encoding",
        "too-large",
        "no-game",
        "not-pdn",
        "damaged-archive",
        "escaped-line-ends",
        "too-many-routes",
    }
    assert {code for _, code, _ in FAULTS + STYLE} | elsewhere == {code.label for code in Code}
    manual = (ROOT / "docs" / "pdn.md").read_text(encoding="utf-8")
    documented = re.findall(r"^\| `([a-z-]+)` \| (error|warning|style) \|", manual, re.MULTILINE)
    assert documented == [(code.label, code.severity.value) for code in Code]


def test_the_message_names_the_game_the_move_the_cause_and_the_legal_moves():
    (found,) = game("1. 11-15 22-18\n2. 9-13 *").check()
    assert str(found) == (
        "2:4: error: game 1, move 2: 9-13 is illegal: a capture is on the board, "
        "and capturing is compulsory; legal: 15x22 [illegal-move]"
    )


@pytest.mark.parametrize(
    "text",
    [text for text, code, _ in FAULTS if code in ERRORS - {"unclear-owner"}],
    ids=lambda t: t[:30],
)
def test_a_wrong_main_line_is_never_a_silent_prefix(text):
    read = game(text)
    if text.startswith(("11-15 (11-18)", '[Event "a"\n', "[Event Club")):
        assert played(read).startswith("11-15")
        return
    for replay in (read.moves, read.boards, read.outcome):
        with pytest.raises(pdn.PdnError) as caught:
            replay()
        assert caught.value.diagnostic == read.check()[0]


@pytest.mark.parametrize("line", ["2. 31x resigns 1-0", "22-l8 Black resigned", "l5x22 and wins"])
def test_a_damaged_move_is_not_hidden_by_words_beside_it(line):
    assert codes(f"1. 11-15 22-18\n{line}") == ["damaged-move", "passed-over"]


def test_a_game_with_no_rules_still_has_its_syntax_checked():
    assert codes('[GameType "55"] 32-28 19x *') == ["unsupported-rules", "damaged-move"]


def test_a_result_of_either_scale_names_the_first_player():
    assert codes('[Result "2-0"] [FEN "B:W15:B11"] 11x18 1-0') == []
    assert codes('[Result "0-1"] [FEN "W:W15:B11"] 15x8 *') == []
    assert codes('[Result "1-0"] [GameType "25"] [FEN "W:W15:B11"] 15x8 *') == []


def test_text_from_the_file_cannot_drive_a_terminal():
    for found in game('[Result "\x1b[2J"] 11-15 \x1b]0;x\x07 2\x1b *').check():
        assert found.message.isprintable()


@needs_kernel
@pytest.mark.parametrize("text", [text for text, _, _ in FAULTS], ids=lambda text: text[:30])
def test_the_kernel_hides_no_fault(text):
    """Every code has a sample here, so a new check that the scanner skips is caught."""
    read_both_ways(f'[Round "1"]\n{text}\n\n[Round "2"] 11-15 *'.encode())
