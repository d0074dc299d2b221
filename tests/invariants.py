"""What must hold for any input at all. The property tests and the fuzzer share these."""

import io
import pickle
from unittest import mock

from draughts_core import pdn

PDN_PIECES = [
    *'[]{}()"%*.!?-x/\\ \n',
    *("\n\n", "1. ", "2... ", "11-15 ", "22-18 ", "15x22", "c3-d4 ", "1-0", "1/2-1/2 ", "$1"),
    *('[Event "a"]', '[GameType "25"]', '[FEN "B:W15,16,23,24:B11"]', '/FEN "W:W30:B1"/'),
    *("11x27 ", "word ", "\u201c", "\ufeff", "\0", "7"),
]


def read_any_pdn(data):
    """Reading raises only our errors, and what is written back says the same."""
    games, sound = [], []
    try:
        games = list(pdn.read(io.BytesIO(data)))
    except pdn.PdnError as error:
        assert error.diagnostic.code == "no-game"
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
            assert pdn.dumps(game).strip() == game._record.source.excerpt.text.strip()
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
                *(game.rules, list(game.tags.items()), game.check(), game._excerpt[:4]),
                *map(answer, (game.moves, game.boards, game.outcome)),
                *(game.check(strict=True), game.comments, game.mainline, game._record.tags),
            )
            for game in pdn.read(io.BytesIO(data), rules=rules)
        ]

    with_kernel = answer(facts)
    with mock.patch("draughts_core.pdn._read.plain.outline_game", return_value=None):
        assert with_kernel == answer(facts)
