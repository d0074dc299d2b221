"""Coverage-guided fuzzing with atheris: ``python tests/fuzz.py pdn -max_total_time=60``."""

import contextlib
import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["draughts_core"]):
    from helpers import DATA, ROOT, RULE_SETS, after, board
    from invariants import PDN_PIECES, read_any_pdn, read_both_ways

    import draughts_core as dc

BOARDS = [
    *map(dc.Board, RULE_SETS),
    board("B:W15,16,23,24:B11,K1"),
    board("W:WKa1,g1:Bb2,f4,g7,f2", dc.RUSSIAN),
    board("W:WK6,K36:B7,8,9,17,18,19,27,28,29", dc.INTERNATIONAL),
    board("W:WK29,32:BK26,18,28,K20", dc.ITALIAN),
    after(board("W:WKc1,e1:BKb8", dc.RUSSIAN.with_options(move_limit=9)), "c1-d2 b8-a7"),
]


def text_and_board(data):
    return data[1:].decode(errors="surrogateescape"), BOARDS[sum(data[:1]) % len(BOARDS)]


def fen(data):
    text, start = text_and_board(data)
    with contextlib.suppress(dc.FenError):
        read = board(text, start.rules)
        assert board(read.fen(), start.rules) == read
        assert dc.perft(read, 1) == len(dc.legal_moves(read))


def move(data):
    text, start = text_and_board(data)
    with contextlib.suppress(dc.NotationError, dc.IllegalMoveError, dc.AmbiguousMoveError):
        assert dc.parse_move(start, text) in dc.legal_moves(start)


def saved(data):
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return
    with contextlib.suppress(dc.DraughtsError):
        read = dc.Board.from_dict(value if isinstance(value, dict) else {})
        assert dc.Board.from_dict(read.to_dict()) == read
        for legal in dc.legal_moves(read):
            dc.outcome(dc.apply(read, legal))


def numbered(texts):
    return [bytes([index]) + text.encode() for index, text in enumerate(texts)]


TARGETS = {
    "pdn": (read_any_pdn, [file.read_bytes()[:300] for file in (DATA / "pdn").glob("*.pdn")]),
    "readers": (read_both_ways, [file.read_bytes()[:400] for file in DATA.glob("pdn*/*.pdn")]),
    "fen": (fen, numbered(start.fen() for start in BOARDS)),
    "move": (move, numbered(str(dc.legal_moves(start)[0]) for start in BOARDS)),
    "saved": (saved, [json.dumps(start.to_dict()).encode() for start in BOARDS]),
}

if __name__ == "__main__":
    target, seeds = TARGETS[sys.argv[1]]
    corpus = Path(ROOT, "build", "fuzz", sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (corpus / f"seed-{index}").write_bytes(seed)
    words = corpus.with_suffix(".dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in PDN_PIECES)
    words.write_text("".join(f'"{piece}"\n' for piece in escaped))
    options = [f"-dict={words}", f"-artifact_prefix={corpus}-", "-max_len=500", "-timeout=20"]
    atheris.Setup([sys.argv[0], str(corpus), *options, *sys.argv[2:]], target)
    atheris.Fuzz()
