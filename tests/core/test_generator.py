import random

import naive
import pytest
from helpers import any_board, board, each_rule_set, house_rules, moves
from hypothesis import given
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import strategies


def results(start):
    listed = []
    for move in dc.legal_moves(start):
        later = dc.apply(start, move)
        pieces, runs = later.pieces(), tuple(sorted(naive.runs_of(later).items()))
        left = tuple((square, (piece.color.value, piece.king)) for square, piece in pieces.items())
        taken = tuple(sorted(move.captured)) if start.rules.merge_routes else move.captured
        listed.append((move.origin, taken, move.destination, left, runs))
    return sorted(listed)


@each_rule_set
@given(data=st.data())
def test_agrees_with_the_naive_rules(rules, data):
    start = data.draw(strategies.boards(rules=house_rules([rules])))
    assert results(start) == naive.results(start)
    if not dc.legal_moves(start):
        assert dc.outcome(start).winner is naive.winner(start)


@each_rule_set
def test_agrees_with_the_naive_rules_among_many_kings(rules):
    rng, long_captures = random.Random(1), 0
    has_runs, kings = rules in (dc.FRISIAN, dc.FRYSK), rules is not dc.BREAKTHROUGH
    for _ in range(200):
        squares = rng.sample(rules.squares, min(len(rules.squares) * 2 // 5, 20 - 6 * has_runs))
        inner = [s for s in squares if 0 < rules.locate(s)[0] < rules.height - 1]
        names = [str(s) if s in inner and rng.random() < 0.4 else f"K{s}" for s in squares]
        names = names if kings else list(map(str, inner))
        mover, other = rng.sample("BW", 2)
        start = board(f"{mover}:{mover}{','.join(names[:3])}:{other}{','.join(names[3:])}", rules)
        assert results(start) == naive.results(start), start.fen()
        long_captures += any(len(move.captured) > 2 for move in dc.legal_moves(start))
    assert long_captures > 5


def test_agrees_with_the_naive_rules_as_kings_run():
    rng, rests = random.Random(1), 0
    for _ in range(60):
        now = board("W:WK46,K48,36,45:BK5,6,15", dc.FRISIAN)
        while legal := [m for m in dc.legal_moves(now) if now.quiet_plies < 20]:
            assert results(now) == naive.results(now), now.fen()
            rests += "+3" in now.fen()
            now = dc.apply(now, rng.choice(legal))
    assert rests > 20


@given(any_board)
def test_moves_are_sorted_by_path_and_say_whether_they_crown(start):
    legal = dc.legal_moves(start)
    assert [move.path for move in legal] == sorted({move.path for move in legal})
    for move in legal:
        was, now = start.piece_at(move.origin), dc.apply(start, move).piece_at(move.destination)
        assert move.crowns == (now.king and not was.king)


def turned(start):
    last = len(start.rules.squares) + 1
    lists = {color: [] for color in dc.Color}
    for square, piece in start.pieces().items():
        lists[piece.color.opponent].append("K" * piece.king + str(last - square))
    white, black = (",".join(lists[color]) for color in (dc.Color.WHITE, dc.Color.BLACK))
    runs = naive.runs_of(start)
    ends = [f"{runs[c][1]}{last - runs[c][0]:02}" if c in runs else "0" for c in ("white", "black")]
    return board(f"{start.turn.opponent.name[0]}:W{white}:B{black}:+{'+'.join(ends)}", start.rules)


@given(any_board)
def test_swapping_colours_and_turning_the_board_maps_moves_to_moves(start):
    mirror = turned(start)
    ours = sorted(turned(dc.apply(start, move)).fen() for move in dc.legal_moves(start))
    assert ours == sorted(dc.apply(mirror, move).fen() for move in dc.legal_moves(mirror))


@given(any_board, st.data())
def test_apply_changes_nothing_and_takes_only_legal_moves(start, data):
    saved, legal = start.to_dict(), dc.legal_moves(start)
    squares = st.lists(st.sampled_from(start.rules.squares), min_size=2, max_size=3)
    tries = [dc.Move(data.draw(squares)), *dc.legal_moves(data.draw(any_board)), *legal]
    tries += [dc.Move(m.path, m.captured, not m.crowns) for m in legal]
    tries += [dc.Move(m.path, m.captured[1:], m.crowns) for m in legal]
    tries += [dc.Move(m.path[:-1], m.captured[:-1]) for m in legal if len(m.path) > 2]
    for move in tries:
        if move in legal:
            assert dc.apply(start, move).turn is start.turn.opponent
        else:
            with pytest.raises(dc.IllegalMoveError):
                dc.apply(start, move)
    assert start.to_dict() == saved


def test_a_captured_piece_stays_and_blocks():
    # The king comes round to f6. Were d4 lifted at once, it would go on over c3.
    assert moves("W:WKa7:Bd4,g3,g5,c3", dc.BRAZILIAN) == [
        "a7xf2xh4xd8",
        "a7xf2xh4xe7",
        "a7xf2xh4xf6",
    ]


def test_no_piece_is_taken_twice():
    assert moves("W:WKd4:Bc3,f6", dc.RUSSIAN) == ["d4:h8", "d4:g7", "d4:b2", "d4:a1"]
    assert moves("B:W15:BK11") == ["11x18"]


def test_a_king_must_land_where_it_can_go_on():
    assert moves("W:WKa1:Bc3,f4", dc.RUSSIAN) == ["a1:e5:g3", "a1:e5:h2"]


def test_a_landing_square_between_two_victims_makes_no_new_move():
    start = board("W:WKa1:Bb2,g7", dc.RUSSIAN)
    assert [str(move) for move in dc.legal_moves(start)] == ["a1:c3:h8"]
    assert dc.parse_move(start, "a1:e5:h8") == dc.legal_moves(start)[0]
    a1, e5, h8 = map(dc.RUSSIAN.parse_square, ("a1", "E5", "4"))
    assert dc.next_squares(start, [a1, e5]) == {h8}


@pytest.mark.parametrize(
    ("rules", "fen", "result"),
    [
        (dc.RUSSIAN, "W:Wb6:Bc7,f6,h4", "B:WKg5:Bh4"),
        (dc.BRAZILIAN, "W:Wb6:Bc7,f6,h4", "B:WKd8:Bf6,h4"),
        (dc.RUSSIAN, "W:Wb6:Bc7,e7,g5", "B:WKh4:B"),
        (dc.BRAZILIAN, "W:Wb6:Bc7,e7", "B:Wf6:B"),
        (dc.POOL, "W:W9:B6,7", "B:W11:B"),
        (dc.INTERNATIONAL, "W:W11:B7,8", "B:W13:B"),
        (dc.CZECH, "W:Wb6:Bc7,e7", "B:WKd8:Be7"),
        (dc.ENGLISH, "W:W9:B6,7", "B:WK2:B7"),
        (dc.ITALIAN, "W:W9:B5,6", "B:WK2:B6"),
    ],
)
def test_reaching_the_far_row_in_a_capture(rules, fen, result):
    start = board(fen, rules)
    assert [dc.apply(start, move).fen() for move in dc.legal_moves(start)] == [result]


@pytest.mark.parametrize(
    ("fen", "legal", "refused", "reason"),
    [
        ("W:W29,K32:B26,18,28", "29x22x13", "32x23", "LONGER_CAPTURE_REQUIRED"),
        ("W:W29,K32:B26,28", "32x23", "29x22", "STRONGER_CAPTURE_REQUIRED"),
        ("W:WK29,K32:BK26,28", "29x22", "32x23", "STRONGER_CAPTURE_REQUIRED"),
        ("W:WK29,K32:BK26,18,28,K20", "29x22x13", "32x23x16", "STRONGER_CAPTURE_REQUIRED"),
        ("W:W29,32:BK26,28", "32x23", "29x22", "MAN_CANNOT_CAPTURE_KING"),
    ],
    ids=["most pieces", "by a king", "most kings", "kings earliest", "men take no kings"],
)
def test_the_italian_order_of_captures(fen, legal, refused, reason):
    assert moves(fen, dc.ITALIAN) == [legal]
    with pytest.raises(dc.IllegalMoveError) as caught:
        dc.apply(board(fen, dc.ITALIAN), refused)
    assert caught.value.reason is dc.Refusal[reason]


def test_a_czech_king_captures_before_a_man_however_little_it_takes():
    assert moves("W:Wa1,Kh6:Bb2,d4,g7", dc.CZECH) == ["h6xf8"]


def test_an_optional_capture_is_still_played_to_its_end():
    rules = dc.ENGLISH.with_options(forced_capture=False)
    assert moves("B:W8,16:B3", rules) == ["3-7", "3x12x19"]
    assert not dc.must_capture(board("B:W8,16:B3", rules))
    assert dc.must_capture(board("B:W8,16:B3"))


def test_merged_routes_count_once_and_either_may_be_written():
    start = board("B:W15,16,23,24:BK11", dc.ENGLISH.with_options(merge_routes=True))
    (ring,) = dc.legal_moves(start)
    assert dc.parse_move(start, "11x20x27x18x11") == ring == dc.parse_move(start, "11x18x27x20x11")
