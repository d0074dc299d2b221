"""What must hold for any input at all. The property tests and the fuzzer share these."""

import contextlib
import functools
import io
import json
import pickle
import re
import zlib
from unittest import mock

import draughts_core as dc
from draughts_core import pdn
from draughts_core._core import fen, reference
from draughts_core._core.board import make_board
from draughts_core._core.rules import rules_from_text, rules_to_text
from draughts_core.bench._check_moves import fault_of
from draughts_core.bench._classify import group_faults
from draughts_core.bench._move_lists import observe, read_answer
from draughts_core.bench._reports import TableResult, fault_data
from draughts_core.bench._saved_runs import read_run
from draughts_core.endgames._files import TableFile
from draughts_core.engines import _protocol as hub
from draughts_core.engines._clock import as_clock
from draughts_core.pdn._archive._names import names_agree
from draughts_core.pdn._dates import span_in
from draughts_core.pdn._replay import spell_line
from draughts_core.pdn._sources import kind_of

PDN_PIECES = [
    *'[]{}()"%*.!?-x/\\ \n',
    *("\n\n", "1. ", "2... ", "11-15 ", "22-18 ", "15x22", "c3-d4 ", "1-0", "1/2-1/2 ", "$1"),
    *('[Event "a"]', '[GameType "25"]', '[FEN "B:W15,16,23,24:B11"]', '/FEN "W:W30:B1"/'),
    *("11x27 ", "word ", "\u201c", "\ufeff", "\0", "7"),
]
_ADDED_TAG = r'\[(?:GameType|GuessedRules) "\w+"\]\n'


def read_any_pdn(data):
    """Reading raises only our errors, and what is written back says the same."""
    games, sound = [], []
    try:
        games = list(pdn.read(io.BytesIO(data)))
    except pdn.PdnError as error:
        assert error.diagnostic.code == "no-game" or (
            error.diagnostic.code == "damaged-archive" and kind_of(data)
        )
    for game in games:
        errors = [d for d in game.check(strict=True) if d.severity is pdn.Severity.ERROR]
        assert pickle.loads(pickle.dumps(game)) == game
        try:
            boards = game.boards()
        except pdn.PdnError as error:
            assert error.diagnostic in errors
        else:
            assert len(boards) == len(game.moves()) + 1
        if not errors:
            sound.append(game)
        elif not any(d.code == "bad-encoding" for d in errors):
            text = game._data.source.text.strip()
            written = pdn.dumps(game).strip()
            assert text in (written, re.sub(_ADDED_TAG, "", written, count=1))
    text = pdn.dumps(sound)
    assert pdn.loads(text) == sound
    assert pdn.dumps(pdn.loads(text)) == text
    try:
        text = pdn.dumps(games)
    except pdn.PdnError as error:
        assert "would run into" in str(error) or error.diagnostic.code == "bad-encoding"
        return
    together = pdn.loads(text)
    assert all(game in together for game in sound)
    if games and data.isascii() and b"\0" not in data:
        assert text.lower().count("word") == data.lower().count(b"word")


def read_both_ways(data, rules=None):
    """The kernel's reader and the Python one say the same of every game."""

    def answer(call):
        try:
            return call()
        except pdn.PdnError as error:
            return str(error)

    def facts():
        return [
            (
                *(game.rules, list(game.tags.items()), game.check(), game._data.source[:4]),
                *map(answer, (game.moves, game.boards, game.outcome)),
                *(game.check(strict=True), game.comments, game.mainline, game._data.record.tags),
                str(game),
            )
            for game in pdn.read(io.BytesIO(data), rules=rules)
        ]

    with_kernel = answer(facts)
    with mock.patch("draughts_core.pdn._reader.scan_game", return_value=None):
        assert with_kernel == answer(facts)


def write_both_ways(start, choices):
    """A played game is written alike by the kernel, by Python, and by way of its whole tree."""
    live = dc.LiveGame(start)
    for choice in choices:
        if live.outcome():
            break
        legal = dc.legal_moves(live.board)
        clock = (None, choice, choice * 17.003)[choice % 3] if choices[0] % 2 else None
        live = live.play(legal[choice % len(legal)], clock=clock)
    arguments = start, live.moves, start.rules._notation
    game, spelled = live.to_pdn(), spell_line(*arguments)
    with mock.patch("draughts_core.pdn._replay.spell_moves", return_value=None):
        assert spelled == spell_line(*arguments)
        text = pdn.dumps(live.to_pdn())
    assert pdn.dumps(game) == pdn.dumps(game.with_tags({})) == text
    assert pdn.dumps(pdn.loads(text)) == text
    assert dc.LiveGame.from_pdn(pdn.loads(text)[0]).clocks == live.clocks


def _answer(call, *arguments, **options):
    try:
        return call(*arguments, **options)
    except dc.DraughtsError as error:
        return type(error), str(error), getattr(error, "reason", None)


def read_fen_both_ways(text, rules):
    """The kernel's FEN reader and both of Python's give one board, or one error."""
    expected = _answer(lambda: make_board(rules, fen.read_fen(rules, text)))
    assert _answer(dc.Board.from_fen, text, rules=rules) == expected, text
    with mock.patch.object(fen, "_read_as_written", return_value=None):
        assert _answer(lambda: make_board(rules, fen.read_fen(rules, text))) == expected, text


def play_text_both_ways(board, text):
    """Either back end gives one board for a move's text, or one error."""
    assert _answer(dc.apply, board, text) == _answer(reference.apply, board, text), (board, text)


def read_any_packed(data):
    """Packed bytes that are damaged or cut short give our error, or some games."""
    try:
        list(pdn.read(io.BytesIO(data)))
    except pdn.PdnError as error:
        assert error.diagnostic.code in ("no-game", "damaged-archive", "not-pdn")
    list(pdn.validate(io.BytesIO(data)))


def load_any_saved(value):
    """Stored data is refused with our error, or comes back whole."""
    for kind in (dc.Board, dc.LiveGame, dc.Move, dc.Outcome):
        try:
            read = kind.from_dict(value)
        except dc.DraughtsError:
            continue
        assert kind.from_dict(json.loads(json.dumps(read.to_dict()))) == read
        assert str(read)
        for move in dc.legal_moves(read) if kind is dc.Board else ():
            dc.outcome(dc.apply(read, move))


def hear_any_reply(text):
    """Whatever an engine says, its analysis is a legal line."""
    start = dc.Board.from_fen("W:W38,46,K50:B32,33,22,23,1", rules=dc.INTERNATIONAL)
    _, pairs = hub.read_line(text)
    hub.fault_in({"name": pairs}, "name", pairs.get("value", ""))
    for board in (start, dc.Board(dc.INTERNATIONAL)):
        move = hub.read_move(board, pairs.get("move", "")) or dc.legal_moves(board)[0]
        analysis = hub.read_analysis(board, move, pairs)
        assert analysis.line[0] == move and analysis.depth >= 0
        functools.reduce(dc.apply, analysis.line, board)


def read_any_table(data, sound, path):
    """A table file is refused, or gives the values of the sound one."""
    magic, _, rest = data.partition(b"\n")
    line, _, rest = rest.partition(b"\n")
    header = magic + b"\n" + line + b"\n"
    # With a true checksum, a changed header gets further.
    for content in (data, header + zlib.crc32(header).to_bytes(4, "little") + rest[4:]):
        path.write_bytes(content)
        with contextlib.suppress(dc.endgames.TableError):
            file = TableFile(path)
            assert (file.values(file.balance), file.rules) == (
                sound.values(sound.balance),
                sound.rules,
            )


def load_any_field(value):
    """A pydantic field refuses a value in its own way, or gives back what it dumps."""
    from pydantic import ValidationError

    for adapter in _adapters():
        with contextlib.suppress(ValidationError):
            read = adapter.validate_python(value)
            assert adapter.validate_json(adapter.dump_json(read)) == read


@functools.cache
def _adapters():
    from pydantic import TypeAdapter

    return list(map(TypeAdapter, (dc.Rules, dc.Piece, dc.Board, dc.Move, dc.Outcome, dc.LiveGame)))


def read_any_rules(text):
    """Rules as text are refused, or can be played and come back from each stored form."""
    try:
        rules = rules_from_text(text)
    except dc.DraughtsError:
        return
    assert rules_from_text(rules_to_text(rules)) is rules is pickle.loads(pickle.dumps(rules))
    live = dc.LiveGame(dc.Board(rules))
    assert dc.legal_moves(live.board) == reference.legal_moves(live.board)
    while len(live.moves) < 4 and not live.outcome():
        live = live.play(dc.legal_moves(live.board)[-1])
    assert dc.LiveGame.from_dict(json.loads(json.dumps(live.to_dict()))) == live
    assert dc.LiveGame.from_pdn(*pdn.loads(str(live.to_pdn()))) == live


def read_any_clock(text):
    """A match's clock is refused or has time, and a time in a comment survives a new record."""
    with contextlib.suppress(dc.DraughtsError):
        clock = as_clock(text)
        assert 0 < clock.share() < clock.limit
    node = pdn.Node("11-15", comments=[text])
    live = dc.LiveGame.from_pdn(pdn.Game(mainline=[node]))
    assert dc.LiveGame.from_pdn(*pdn.loads(str(live.to_pdn()))) == live


def use_any_games(data):
    """Whatever was read can be printed, taken up, summed up and put on a page."""
    try:
        games = list(pdn.read(io.BytesIO(data)))
    except pdn.PdnError:
        return
    for game in games:
        assert str(game)
        with contextlib.suppress(pdn.PdnError):
            live = dc.LiveGame.from_pdn(game)
            assert dc.LiveGame.from_dict(live.to_dict()) == live
    assert sum(row.games for row in pdn.players(games)) <= 2 * len(games)
    assert not games or pdn.to_html(games)
    assert sum(row.games for row in pdn.next_moves(games, dc.Board())) <= len(games)
    fewest = len(pdn.unique(games, same_moves=True))
    assert fewest <= min(len(pdn.unique(games)), len(pdn.unique(games, same_players=True)))


_CONDITIONS = ("player", "date", "result", "moves", "fen", "material", "ballot")


def search_for_anything(text):
    """The first line is any condition, and the second is any name or date in a file."""
    wanted, _, written = text.partition("\n")
    tags = dict.fromkeys(("White", "Date", "Result", "Event"), written)
    games = [pdn.Game(tags=tags, mainline=["11-15", "23-19", "8-11"])]
    for name in _CONDITIONS:
        with contextlib.suppress(dc.DraughtsError):
            assert list(pdn.find(games, **{name: wanted})) in ([], games)
    assert list(pdn.find(games, tags={"Event": written})) == games
    assert names_agree(written, written)
    span = span_in(games[0].tags)
    assert span is None or span[0] <= span[1]


def read_any_run(data, path):
    """A saved bench run is refused, or gives ratios that JSON can hold."""
    path.write_bytes(data)
    try:
        ours, theirs = read_run(path, hashed=False)
    except dc.DraughtsError:
        return
    row = TableResult("english", "start", False, "reference", 3, 3, 302, 0.001, 302, 0.5)
    for speeds in (ours, *theirs.values()):
        json.dumps(speeds.ratio([row]), allow_nan=False)


def judge_any_answer(board, text):
    """Whatever a program lists as its moves, it is right or has a fault that can be reported."""
    seen = observe(board, (), read_answer(board, text))
    groups = group_faults([seen], from_start=False)
    assert bool(groups) == seen.difference.is_fault
    for group in groups:
        fault = fault_of(group, seen)
        assert str(fault) and json.dumps(fault_data(fault))
