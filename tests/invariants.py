"""What must hold for any input at all. The property tests and the fuzzer share these."""

import contextlib
import io
import pickle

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
    with contextlib.suppress(pdn.PdnError):
        games = list(pdn.read(io.BytesIO(data)))
    for game in games:
        errors = [d for d in game.check(strict=True) if d.severity is pdn.Severity.ERROR]
        assert pickle.loads(pickle.dumps(game)) == game
        try:
            assert len(game.boards()) == len(game.moves()) + 1
        except pdn.PdnError:
            assert errors
        if not errors:
            sound.append(game)
        elif not any(d.code == "bad-encoding" for d in errors):
            assert pdn.dumps(game).strip() == game._record.source.excerpt.text.strip()
    text = pdn.dumps(sound)
    assert pdn.loads(text) == sound
    assert pdn.dumps(pdn.loads(text)) == text
    with contextlib.suppress(pdn.PdnError):
        together = pdn.loads(pdn.dumps(games))
        assert all(game in together for game in sound)
        if games and data.isascii() and b"\0" not in data:
            assert pdn.dumps(games).lower().count("word") == data.lower().count(b"word")
