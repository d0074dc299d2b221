"""Every hint is held to the board, by code that shares nothing with the coach's own."""

import contextlib
import itertools
import random
import re
from collections import Counter

import pytest
from attrs import evolve
from helpers import RULE_SETS, board, needs_kernel

import draughts_core as dc
from draughts_core import coach, pdn
from draughts_core.coach import Idea, _hint

SQUARE = r"[a-n]?\d+"
MOVE = rf"{SQUARE}(?:[-x:]{SQUARE})+"
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
NUMBER = f"(?:{'|'.join(NUMBERS[1:])})"
KIND = f"(?:a (?:king|man)|{NUMBER} (?:pieces?|kings|men))"
FORCE = rf"{KIND}(?: and {KIND})?\b"
CHECKS = {}


def checks(*ideas):
    def register(function):
        CHECKS.update(dict.fromkeys(ideas, function))

    return register


def quoted(hint):
    """Return each run of moves in the words of a hint."""
    return [run.split() for run in re.findall(rf"{MOVE}(?: {MOVE})*", hint.reason)]


def replay(start, moves):
    """Return the last board, and the squares where each side took pieces, the first mover first."""
    victims = [], []
    for ply, text in enumerate(moves):
        move = dc.parse_move(start, str(text))
        victims[ply % 2].extend(move.captured)
        start = dc.apply(start, move)
    return start, *victims


def says_balance(hint, more, fewer):
    return (len(more), len(fewer)) in [(one, other) for _, one, other in balances(hint.reason)]


def balances(text):
    """Return each statement of pieces for pieces, with the word before it and the two counts."""
    found = re.findall(rf"(\w+) ({FORCE})(?: (?:for|to take) ({FORCE}|{NUMBER}))?", text)
    counts = dict(zip(NUMBERS, itertools.count()), a=1)
    return [
        (verb, *(sum(counts.get(word, 0) for word in force.split()) for force in forces))
        for verb, *forces in found
    ]


def losses(now, line):
    """Follow each piece. Yield the ply at which one is taken, its first square and its kind."""
    pieces = {square: (square, piece) for square, piece in now.pieces().items()}
    for ply, move in enumerate(line):
        for square in move.captured:
            yield ply, *pieces.pop(square)
        pieces[move.destination] = pieces.pop(move.origin)


def tally(now, line):
    """Return how many more pieces the mover takes than it loses, and how many more kings."""
    signs = [(1 if ply % 2 == 0 else -1, piece.king) for ply, _, piece in losses(now, line)]
    return sum(sign for sign, _ in signs), sum(sign for sign, is_king in signs if is_king)


def check_against_line(now, hint):
    """What holds for every reason, whatever its idea."""
    line, text, opponent = hint.line, hint.reason, now.turn.opponent
    if len(line) == 1 and dc.outcome(dc.apply(now, hint.move)):
        return
    told = []
    for sentence in text.split(". "):
        if re.match("It |For now|This (meets|does)", sentence) and balances(sentence):
            runs = quoted(evolve(hint, reason=sentence)) or [[str(hint.move)]]
            is_own = not re.match(
                "It (threatens|avoids|is safe|is the safer|keeps|makes|runs)", sentence
            )
            told = runs[0] if is_own and runs[0] == list(map(str, line[: len(runs[0])])) else told
    # Pieces that go at once are named, by their kind.
    if any(move.captured for move in line[:2]):
        end = next((n for n in range(2, len(line)) if not line[n].captured), len(line))
        end = end if line[1:] and line[1].captured else 1
        if tally(now, line[:end]) != (0, 0):
            assert len(told) >= end
    if tally(now, line[: len(told)])[1]:
        assert re.search(r"(a|two|three) kings?\b(?! later)", text)
    # What is told and what is expected add up to the whole line.
    if abs(hint.score) < 1000:
        later = 0
        if expected := re.search(r"Expect (\w+ )?to (.*) later", text):
            ((verb, one, other),) = balances(expected[2])
            later = one - other if expected[1] or verb in ("win", "take") else other - one
        assert tally(now, line[: len(told)])[0] + later == tally(now, line)[0]
    taken = {home: ply for ply, home, _ in losses(now, line)}
    if "It runs for" in text and abs(hint.score) < 1000:
        assert hint.move.origin not in taken
    if re.search("It (takes the centre|brings|backs up|holds back|makes a king)|Your king", text):
        assert taken.get(hint.move.origin, 4) >= 4
    if re.search(f"hard for {opponent}", text):
        assert not any(move.crowns for move in line[1:12:2])
    if f"{opponent} to get a king" in text.partition("Expect")[2]:
        assert any(move.crowns for move in line[1::2])
    if re.search("It is safe|safer|This (stops|blocks|steps|meets)", text) and hint.score < 1000:
        assert max(tally(now, line)) >= 0


def lead(now, color):
    return sum(1 if piece.color is color else -1 for piece in now.pieces().values())


def can_keep(now, color, least, steps):
    """Try every line of some steps, and all the jumps, for a lead in pieces."""
    moves = dc.legal_moves(now)
    if not moves:
        return now.turn is not color
    is_jump = dc.must_capture(now)
    if not steps and not is_jump:
        return lead(now, color) >= least
    enough = any if now.turn is color else all
    left = steps if is_jump else steps - 1
    return enough(can_keep(dc.apply(now, move), color, least, left) for move in moves)


def rank(now, square):
    row = now.rules.locate(square)[0]
    return row if now.turn is dc.Color.BLACK else now.rules.height - 1 - row


def apart(now, one, other):
    (a, b), (c, d) = now.rules.locate(one), now.rules.locate(other)
    return abs(a - c) + abs(b - d) if now.rules is dc.TURKISH else max(abs(a - c), abs(b - d))


def nears(now, hint):
    move = hint.move
    before, after = (
        min(apart(now, s, t) for t in hint.squares) for s in (move.origin, move.destination)
    )
    return after < before or not after


def is_king(now, hint):
    return now.piece_at(hint.move.origin).king


@checks(Idea.FORCED)
def _(now, hint):
    assert dc.legal_moves(now) == (hint.move,)
    assert ("must jump" in hint.reason) == dc.must_capture(now)


@checks(Idea.WIN, Idea.RESIST)
def _(now, hint):
    ending = dc.outcome(replay(now, hint.line)[0])
    assert (hint.score > 1000) if hint.idea is Idea.WIN else (hint.score < -1000)
    assert not ending or (ending.winner is now.turn) == (hint.idea is Idea.WIN)
    if count := re.search(r"in (\d+) moves?", hint.reason):
        winners_moves = hint.line[hint.idea is Idea.RESIST :: 2]
        assert len(winners_moves) <= int(count[1]) + now.rules.giveaway


@checks(Idea.DRAW)
def _(now, hint):
    ending = dc.outcome(replay(now, hint.line)[0])
    assert hint.score == 0 and not (ending and ending.winner)


@checks(Idea.SHOT, Idea.WIN_PIECE)
def _(now, hint):
    (line,) = quoted(hint) or [[str(hint.move)]]
    end, taken, given = replay(now, line)
    assert len(taken) > len(given) and {*hint.squares} == {*taken}
    assert line == list(map(str, hint.line[: len(line)])) and not dc.must_capture(end)
    if hint.idea is Idea.SHOT:
        assert hint.line[1].captured
    assert says_balance(hint, *((given, taken) if hint.idea is Idea.SHOT else (taken, given)))
    if "if play goes" not in hint.reason:
        assert all(
            len(dc.legal_moves(replay(now, line[:n])[0])) == 1 for n in range(1, len(line), 2)
        )


@checks(Idea.SACRIFICE, Idea.LIMIT_LOSS, Idea.GIVE_AWAY)
def _(now, hint):
    (line,) = quoted(hint)
    assert line == list(map(str, hint.line[: len(line)]))
    _, taken, given = replay(now, line)
    assert hint.squares and {*hint.squares} <= {*given}
    if re.search("to get a king,|gets a new king", hint.reason.partition("Expect")[0]):
        assert any(move.crowns for move in hint.line[: len(line) : 2])
    assert min(tally(now, hint.line[: len(line)])) < 0 and says_balance(hint, given, taken)


@checks(Idea.AVOID_SHOT, Idea.AVOID_LOSS)
def _(now, hint):
    (bad,), rest = quoted(hint)
    assert dc.parse_move(now, bad) != hint.move
    assert {*dc.parse_move(now, bad).path} == {*hint.squares}
    _, taken, given = replay(now, [bad, *rest])
    more, fewer = (taken, given) if now.rules.giveaway else (given, taken)
    assert len(more) > len(fewer) or "king" in hint.reason
    assert says_balance(hint, more, fewer)
    if hint.idea is Idea.AVOID_SHOT:
        offered = replay(now, [bad, rest[0]])
        assert not offered[2] and dc.parse_move(offered[0], rest[1]).captured


@checks(Idea.THREAT, Idea.PARRY)
def _(now, hint):
    after = dc.apply(now, hint.move)
    line = quoted(hint)[0]
    _, taken, given = replay((after if hint.idea is Idea.THREAT else now).passed(), line)
    assert len(taken) > len(given) and {*hint.squares} == {*taken}
    if hint.idea is Idea.THREAT:
        assert not dc.must_capture(after)
    elif "with a trade" in hint.reason:
        _, taken, given = replay(now, quoted(hint)[1])
        assert len(taken) == len(given) > 0
    elif now.rules.forced_capture:
        assert can_keep(after, now.turn, lead(now, now.turn), steps=0)


@checks(Idea.CROWN)
def _(now, hint):
    assert not is_king(now, hint) and dc.apply(now, hint.move).piece_at(*hint.squares).king
    assert ("any distance" in hint.reason) == now.rules.flying_kings


@checks(Idea.RUN_FOR_KING)
def _(now, hint):
    def arrives(after, square, steps):
        if any(square in reply.captured for reply in dc.legal_moves(after)):
            return False
        if not steps:
            return square == goal and after.piece_at(goal).king
        again = after.passed()
        moves = [move for move in dc.legal_moves(again) if move.origin == square]
        return any(arrives(dc.apply(again, move), move.destination, steps - 1) for move in moves)

    start, goal = hint.squares
    steps = NUMBERS.index(re.search(r"(\w+) more step", hint.reason)[1])
    assert not is_king(now, hint) and arrives(dc.apply(now, hint.move), start, steps)


@checks(Idea.TRADE, Idea.TRADE_AHEAD)
def _(now, hint):
    (line,) = quoted(hint)
    end, taken, given = replay(now, line)
    assert len(taken) == len(given) > 0 and says_balance(hint, taken, given)
    assert hint.idea is Idea.TRADE or (lead(now, now.turn) > 0 and hint.score > 0)
    if gone := re.search(rf"(?:gap|'s man|advanced man) on ({SQUARE})", hint.reason):
        square, man = now.rules.parse_square(gone[1]), dc.Piece(now.turn.opponent)
        assert now.piece_at(square) == man != end.piece_at(square)
        assert "gap" not in gone[0] or rank(now, square) == now.rules.height - 1
        assert "advanced" not in gone[0] or rank(now, square) < now.rules.height / 2


@checks(Idea.DOUBLE_CORNER, Idea.SHELTER)
def _(now, hint):
    assert is_king(now, hint) and not now.rules.flying_kings and nears(now, hint)
    assert hint.squares in [(1, 5), (28, 32), (4, 8), (25, 29)] and apart(now, *hint.squares) == 1
    assert all({0, 7} & {*now.rules.locate(square)} for square in hint.squares)
    if hint.idea is Idea.SHELTER:
        assert lead(now, now.turn) < 0
    else:
        assert lead(now, now.turn) > 0
        assert dc.Piece(now.turn.opponent, king=True) in map(now.piece_at, hint.squares)


@checks(Idea.CHASE)
def _(now, hint):
    assert is_king(now, hint) and nears(now, hint)
    assert now.piece_at(*hint.squares).color is now.turn.opponent


@checks(Idea.LONG_DIAGONAL)
def _(now, hint):
    assert is_king(now, hint) and now.rules.flying_kings and hint.move.destination in hint.squares
    assert [apart(now, hint.squares[0], s) for s in hint.squares] == list(range(now.rules.width))


@checks(Idea.CENTRE)
def _(now, hint):
    (row, column), (new_row, new_column) = map(now.rules.locate, (hint.move.origin, *hint.squares))
    across, down = (now.rules.width - 1) / 2, (now.rules.height - 1) / 2
    assert abs(new_column - across) < abs(column - across) or abs(new_row - down) < abs(row - down)
    if "takes the centre" in hint.reason and now.rules is dc.ENGLISH:
        assert hint.move.destination in (14, 15, 18, 19)


@checks(Idea.BACK_ROW)
def _(now, hint):
    after = dc.apply(now, hint.move)
    assert all(after.piece_at(s) == dc.Piece(now.turn) and not rank(now, s) for s in hint.squares)
    assert any(move.origin in hint.squares for move in dc.legal_moves(now))
    assert dc.Piece(now.turn.opponent) in now.pieces().values()


@checks(Idea.SUPPORT)
def _(now, hint):
    front = now.rules.parse_square(re.search(f"jump it from ({SQUARE})", hint.reason)[1])
    jumper = dc.Piece(now.turn.opponent, king=not now.rules.first_king_wins)
    pair = {hint.squares[0]: dc.Piece(now.turn), front: jumper}
    alone = dc.Board.from_pieces(pair, turn=now.turn.opponent, rules=now.rules)
    assert (front, hint.move.destination) in [move.path for move in dc.legal_moves(alone)]
    assert dc.apply(now, hint.move).piece_at(hint.squares[0]) == dc.Piece(now.turn)


@checks(Idea.RESTRAIN)
def _(now, hint):
    after = dc.apply(now, hint.move)
    steps = [move for move in dc.legal_moves(after) if move.origin in hint.squares]
    assert {step.origin for step in steps} == {*hint.squares}
    for step in steps:
        assert any(step.destination in m.captured for m in dc.legal_moves(dc.apply(after, step)))


@checks(Idea.DEVELOP)
def _(now, hint):
    assert not is_king(now, hint)
    assert rank(now, hint.move.origin) < rank(now, *hint.squares) < now.rules.height / 2


@checks(None)
def _(now, hint):
    assert hint.squares == ()
    replay(now, *quoted(hint) or [[]])


def checked_idea(now):
    hint = coach.hint(now)
    try:
        assert hint.line[0] == hint.move and replay(now, hint.line)
        CHECKS[hint.idea](now, hint)
        check_against_line(now, hint)
        if now.rules.giveaway:
            ends = {Idea.FORCED, Idea.WIN, Idea.DRAW, Idea.RESIST}
            assert hint.idea in {*ends, Idea.GIVE_AWAY, Idea.AVOID_LOSS, None}
        if abs(hint.score) < 1000 and hint.idea is not Idea.DRAW and "Neither" not in hint.reason:
            standing = "You stand" if hint.score > 0 else f"{now.turn.opponent} stands"
            assert ("about even" if abs(hint.score) < 0.3 else standing) in hint.reason
    except AssertionError as failure:
        failure.add_note(f"{now!r}: {hint}")
        raise
    return hint.idea


def test_every_idea_has_a_check():
    assert {*CHECKS} == {*Idea, None}


#: Each file's share of the positions, in twentieths.
SAMPLES = {
    "english/tinsley": 6,
    "english/tricks_traps_and_shots": 2,
    "international/dutch_1996": 8,
    "russian/ussr": 4,
}


@needs_kernel
@pytest.mark.parametrize("count", [100, pytest.param(2_000, marks=pytest.mark.exhaustive)])
def test_hints_in_real_games_are_true_and_most_have_an_idea(archive, count):
    ideas = Counter()
    for name, share in SAMPLES.items():
        boards = []
        for game in itertools.islice(pdn.read(archive / f"{name}.pdn"), count // 10):
            with contextlib.suppress(dc.DraughtsError):  # real files have slips
                boards += [now for now in game.boards() if not dc.outcome(now)]
        found = Counter(map(checked_idea, random.Random(1).sample(boards, share * count // 20)))
        assert found[None] <= found.total() / (7 if count > 100 else 3), name
        ideas += found
    assert len(ideas) >= 12


@pytest.mark.parametrize(
    "fen",
    [
        "B:WK6,23,29,30,31:B13,20,21,22,K32",
        "B:WK18,20,24,28:BK9,22,23,26",
        "W:WK7,18,31,32:B1,20,22,23",
        "B:W16,19,21,27:B3,8,10,13",
    ],
)
def test_positions_whose_lines_belie_the_first_idea(fen, monkeypatch):
    monkeypatch.setattr(_hint, "NODES", _hint.NODES if dc.backend() == "c" else 2_000)
    checked_idea(board(fen))


@pytest.mark.parametrize(
    ("fen", "idea"),
    [
        ("B:W6,13,24:B2", Idea.FORCED),
        ("W:WK4,K5,K11:BK14", Idea.WIN),
        ("W:W22,23,27,32:B1,2,14,15", Idea.SHOT),
        ("B:W17,18,21,23,25:B4,9,11,13,K26", Idea.WIN_PIECE),
        ("W:WK2,25,32:B4,12,K30", Idea.PARRY),
        ("B:WK1,K5:BK30,K31,K32", Idea.DOUBLE_CORNER),
    ],
)
def test_set_positions(fen, idea, monkeypatch):
    monkeypatch.setattr(_hint, "NODES", 4_000)
    assert checked_idea(board(fen)) is idea


HOUSE_RULES = [
    dc.ENGLISH.with_options(giveaway=True),
    dc.ENGLISH.with_options(forced_capture=False),
    dc.ENGLISH.with_options(width=6, height=4),
]


@pytest.mark.parametrize("rules", [*RULE_SETS, *HOUSE_RULES], ids=repr)
def test_hints_are_true_in_any_rule_set(rules, monkeypatch):
    monkeypatch.setattr(_hint, "NODES", 4_000 if dc.backend() == "c" else 400)
    rng, now, boards = random.Random(2), dc.Board(rules), []
    while not dc.outcome(now) and len(boards) < 160:
        boards.append(now)
        now = dc.apply(now, rng.choice(dc.legal_moves(now)))
    count = min(len(boards), 16 if dc.backend() == "c" else 4)
    ideas = {checked_idea(now) for now in rng.sample(boards, count)}
    assert ideas - {None}
