"""Bitboards, keys, turning the board round, setting pieces up, paths, and NumPy's numbers."""

import json
import pickle

import numpy as np
import pytest
from helpers import after, any_board, attempt, board, each_rule_set, python
from hypothesis import given

import draughts_core as dc
from draughts_core import Color, Piece, coach, four_in_a_row, pdn, svg

MAN, KING = Piece(Color.BLACK), Piece(Color.WHITE, king=True)


@given(any_board)
def test_bitboards_say_what_pieces_does(start):
    kinds = [Piece(color, king) for color in (Color.BLACK, Color.WHITE) for king in (False, True)]
    pieces = start.pieces().items()
    assert start.bitboards() == tuple(
        sum(1 << square - 1 for square, piece in pieces if piece == kind) for kind in kinds
    )


@given(any_board)
def test_a_flipped_board_has_the_same_future(start):
    flipped, last = start.flipped(), len(start.rules.squares) + 1
    assert flipped.pieces() == {
        last - square: Piece(piece.color.opponent, piece.king)
        for square, piece in start.pieces().items()
    }
    assert (flipped.turn, flipped.flipped()) == (start.turn.opponent, start)
    assert dc.Board.from_dict(flipped.to_dict()) == flipped
    assert len(dc.legal_moves(flipped)) == len(dc.legal_moves(start))
    for move in dc.legal_moves(start):
        turned = [last - square for square in move.path]
        assert dc.apply(flipped, turned) == dc.apply(start, move).flipped()


@given(any_board)
def test_from_pieces_is_the_inverse_of_pieces(start):
    pieces = {square: Piece(p.color, p.king) for square, p in start.pieces().items()}
    made = dc.Board.from_pieces(pieces, turn=start.turn, rules=start.rules)
    assert made == board(start.fen().partition(":+")[0], start.rules)


@pytest.mark.parametrize(
    ("pieces", "turn", "error", "words"),
    [
        ({}, Color.BLACK, dc.FenError, "no pieces"),
        ({33: MAN}, Color.BLACK, dc.FenError, "no square 33"),
        ({-1: MAN}, Color.BLACK, dc.FenError, "no square -1"),
        ({30: MAN}, Color.BLACK, dc.FenError, "a man on 30, its own crowning row"),
        ({True: MAN}, Color.BLACK, TypeError, "a square must be int"),
        ({1: "b"}, Color.BLACK, TypeError, "the piece on 1 must be Piece"),
        ({1: Piece(Color.BLACK, "no")}, Color.BLACK, TypeError, "king, on 1, must be bool"),
        ({1: MAN}, 1, TypeError, "turn must be Color"),
        ([(1, MAN)], Color.BLACK, TypeError, "pieces must be Mapping"),
    ],
)
def test_from_pieces_checks_them(pieces, turn, error, words):
    with pytest.raises(error, match=words):
        dc.Board.from_pieces(pieces, turn=turn)


def test_keys_tell_positions_apart_and_nothing_else():
    start = board("B:WK32:BK1")
    assert after(start, "1-5 32-28 5-1 28-32").key() == start.key()
    different = [dc.Board(rules) for rules in dc.RULE_SETS.values()]
    different += [dc.Board(dc.ENGLISH.with_options(move_limit=limit)) for limit in (1, None)]
    for run in ("+0+0", "+0+146", "+0+246", "+105+0", "+105+146"):
        different.append(board(f"W:WK46,40:BK5,6:{run}", dc.FRISIAN))
    different += [board(f"{turn}:WK{n}:B1", dc.CANADIAN) for n in range(2, 73) for turn in "BW"]
    level = [dc.Board()]
    for _ in range(4):
        different += (level := [dc.apply(b, m) for b in level for m in dc.legal_moves(b)])
    assert len({b.key() for b in different}) == len({b.position for b in different}) > 1000


@each_rule_set
def test_a_path_is_a_move(rules):
    start = dc.Board(rules)
    for ply in range(60):
        if not (moves := dc.legal_moves(start)):
            break
        move = moves[ply * 7 % len(moves)]
        for path in (move.path, list(move.path), np.array(move.path), iter(move.path)):
            assert dc.apply(start, path) == dc.apply(start, move)
        start = dc.apply(start, move)


def test_a_wrong_path_is_refused_as_its_text_is():
    start = board("B:W18,19,26,27,32:B2,3,8,11,15,20,21")
    for path in ([15, 31], [15, 22], [11, 16], [1, 5], [15, 22, 31, 24]):
        assert attempt(dc.apply, start, path) == attempt(dc.apply, start, "-".join(map(str, path)))
    assert attempt(dc.apply, start, [15])[0] is dc.NotationError
    assert "from 1 to 32, not 33" in attempt(dc.apply, start, [15, 33])[1]
    for wrong in (b"\x0b\x0f", {11, 15}, 11, None, [11.0, 15.0], [True, 5]):
        assert attempt(dc.apply, dc.Board(), wrong)[0] is TypeError


def test_a_hand_built_move_is_told_what_it_lacks():
    with pytest.raises(dc.IllegalMoveError, match=r"legal one has crowns=True.*path \[25, 29\]"):
        dc.apply(board("B:W32:B25"), dc.Move((25, 29)))
    with pytest.raises(dc.IllegalMoveError, match=r"legal one has captured=\(18,\)"):
        dc.format_move(board("B:W18:B15"), dc.Move((15, 22)))


@pytest.mark.parametrize("whole", [np.int64, np.uint8, np.int8, np.array])
def test_numpys_numbers_are_ours(whole):
    def results(n, yes, no):
        rules = dc.ENGLISH.with_options(move_limit=n(100), giveaway=yes, forced_capture=no)
        start = dc.Board(rules)
        return [
            rules,
            start.to_dict(),
            (start.piece_at(n(1)), rules.locate(n(32)), rules.square_name(n(5))),
            dc.Move([n(11), n(15)], [n(1)], yes).to_dict(),
            (dc.next_squares(start, [n(11)]), dc.find_move(start, [n(11), n(15)]).path),
            (dc.perft(start, n(3), jobs=n(1), hash_mb=n(1)), dc.divide(start, n(1))),
            dc.Board.from_pieces({plain: Piece(Color.BLACK, yes)}, turn=Color.WHITE).fen(),
            svg.render(start, size=n(100), numbers=yes, mark_captures=no, selected=[n(11)]),
            four_in_a_row.apply(four_in_a_row.Board(), n(4)).piece_at(n(4), n(1)),
            pdn.Node("1-5", nags=[n(3)]).nags,
            pdn.dumps(pdn.Game.from_moves(["11-15"]).with_comment([n(0)], "x")),
            Piece(Color.BLACK, yes),
        ]

    plain = 9
    ours = results(int, True, False)
    plain = np.int16(9)
    assert repr(results(whole, np.True_, np.False_)) == repr(ours)


def test_a_bool_is_still_no_number_and_the_message_says_whose():
    assert "must be int, not bool" in attempt(dc.Board().piece_at, np.True_)[1]
    assert "not draughts_core.four_in_a_row.Board" in attempt(dc.outcome, four_in_a_row.Board())[1]
    with pytest.raises(dc.DraughtsError, match="makes no sense"):
        dc.INTERNATIONAL.with_options(forced_capture=np.False_)


@pytest.mark.parametrize(
    "kind", [Color, dc.Termination, dc.Refusal, dc.Progress, pdn.Severity, coach.Level]
)
def test_json_takes_our_enums_and_they_look_as_before(kind):
    for member in kind:
        assert json.loads(json.dumps({member: member})) == {member.value: member.value}
        shown = f"{kind.__name__}.{member.name}"
        assert repr(member) == shown
        assert f"{member}" == str(member) == (member.name.title() if kind is Color else shown)
        assert pickle.loads(pickle.dumps(member)) is member


def test_moves_and_outcomes_have_a_json_form():
    (move,) = dc.legal_moves(board("W:Wb6:Bc7", dc.RUSSIAN))
    for value in (move, dc.Outcome(dc.Termination.TIME_OUT, Color.WHITE)):
        data = json.loads(json.dumps(value.to_dict()))
        restored = type(value).from_dict(data)
        assert (restored, str(restored)) == (value, str(value))
        for key in data:
            for wrong in (
                data | {key: [None]},
                data | {key: "x"},
                {k: data[k] for k in data if k != key},
            ):
                with pytest.raises(dc.DraughtsError, match="saved"):
                    type(value).from_dict(wrong)


def test_the_other_modules_load_when_first_used():
    ran = python(
        "import sys, draughts_core as dc\n"
        "print('draughts_core.pdn' in sys.modules, dc.pdn.__name__, dc.LiveGame.__name__,"
        " hasattr(dc, 'nothing'), 'coach' in dir(dc))"
    )
    assert ran.stdout.split() == ["False", "draughts_core.pdn", "LiveGame", "False", "True"]


@pytest.mark.parametrize(
    ("missing", "use"),
    [
        ("numpy", "dc.ml"),
        ("hypothesis", "dc.strategies"),
        ("pettingzoo", "dc.ml.env()"),
        ("gymnasium", "dc.ml.gym_env()"),
    ],
)
def test_a_missing_extra_is_named(missing, use):
    ran = python(f"import sys; sys.modules[{missing!r}] = None; import draughts_core as dc; {use}")
    assert ran.stderr.endswith(f"pip install {missing}\n")
