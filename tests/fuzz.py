"""Coverage-guided fuzzing with atheris: ``python tests/fuzz.py pdn -max_total_time=60``.

With ``--replay`` it runs the inputs found so far once, without atheris.
"""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import sys
import zipfile
from array import array

IS_REPLAY = "--replay" in sys.argv
if not IS_REPLAY:
    import atheris

with contextlib.nullcontext() if IS_REPLAY else atheris.instrument_imports(["draughts_core"]):
    import invariants
    from helpers import DATA, ROOT, RULE_SETS, after, board

    import draughts_core as dc
    from draughts_core import LiveGame
    from draughts_core.coach._analysis import run
    from draughts_core.coach._evaluation import Evaluation, layout_of
    from draughts_core.coach._search import Request
    from draughts_core.coach._weights import read_weights, write_weights
    from draughts_core.endgames._tables import TableFile

WORK = ROOT / "build" / "fuzz"
BOARDS = [
    *map(dc.Board, RULE_SETS),
    board("B:W15,16,23,24:B11,K1"),
    board("W:WKa1,g1:Bb2,f4,g7,f2", dc.RUSSIAN),
    board("W:WK6,K36:B7,8,9,17,18,19,27,28,29", dc.INTERNATIONAL),
    board("W:WK29,32:BK26,18,28,K20", dc.ITALIAN),
    board("W:WK46,40:BK5,6:+105+346", dc.FRISIAN),
    after(board("W:WKc1,e1:BKb8", dc.RUSSIAN.with_options(move_limit=9)), "c1-d2 b8-a7"),
]


def text_and_board(data):
    return data[1:].decode(errors="surrogateescape"), BOARDS[sum(data[:1]) % len(BOARDS)]


def fen(data):
    text, start = text_and_board(data)
    invariants.read_fen_both_ways(text, start.rules)
    with contextlib.suppress(dc.FenError):
        read = board(text, start.rules)
        assert board(read.fen(), start.rules) == read
        assert dc.perft(read, 1) == len(dc.legal_moves(read))
        assert read.flipped().flipped() == read


def move(data):
    text, start = text_and_board(data)
    invariants.play_text_both_ways(start, text)
    with contextlib.suppress(dc.NotationError, dc.IllegalMoveError, dc.AmbiguousMoveError):
        assert dc.parse_move(start, text) in dc.legal_moves(start)


def saved(data):
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return
    invariants.load_any_saved(value if isinstance(value, dict) else {})


def saved_seeds():
    game = LiveGame().play("11-15").play("22-18").resign(dc.Color.BLACK)
    values = [*BOARDS[-8:], game, LiveGame(BOARDS[-1]), game.moves[0], game.outcome()]
    return [json.dumps(value.to_dict()).encode() for value in values]


def packed_seeds():
    text, zipped = b'[Event "a"] 1. 11-15 {b} 22-18 1-0', io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.pdn", text)
        archive.writestr("b.pdn.gz", gzip.compress(text), zipfile.ZIP_STORED)
    return [*(kind.compress(text) for kind in (gzip, bz2, lzma)), zipped.getvalue()]


def table_target():
    dc.endgames.build(WORK / "tables", pieces=2)
    sound = TableFile(WORK / "tables" / "1K0Mv1K0M.endgame")
    path = WORK / sound.path.name
    return lambda data: invariants.read_any_table(data, sound, path), [sound.path.read_bytes()]


def weights_target():
    tiny = dc.ENGLISH.with_options(width=4, height=4)
    sound = write_weights(array("h", bytes(4 * layout_of(tiny).size)), tiny, "")

    def read_and_search(data):
        with contextlib.suppress(dc.DraughtsError):
            request = Request(dc.Board(tiny), (0,), (), 6, 300, 9.0, 0, 0, None)
            assert run(request, Evaluation(tiny, read_weights(data, tiny)))[0]

    return read_and_search, [sound]


def numbered(texts):
    return [bytes([index]) + text.encode() for index, text in enumerate(texts)]


def samples(pattern):
    return [file.read_bytes()[:400] for file in DATA.glob(pattern)]


HUB_LINES = [
    b'info depth=3 score=-0.10 pv="32-28 19-23 28x19x23"',
    b"done move=38x38x22x23x32x33 ponder=1-6",
    b'param name=hash value=4 type=int min=1 max=9 values="1 2"',
]
TARGETS = {
    "pdn": lambda: (invariants.read_any_pdn, samples("pdn/*.pdn")),
    "readers": lambda: (invariants.read_both_ways, samples("pdn*/*.pdn")),
    "packed": lambda: (invariants.read_any_packed, packed_seeds()),
    "fen": lambda: (fen, numbered(start.fen() for start in BOARDS)),
    "move": lambda: (move, numbered(str(dc.legal_moves(start)[0]) for start in BOARDS)),
    "saved": lambda: (saved, saved_seeds()),
    "hub": lambda: (
        lambda data: invariants.hear_any_reply(data.decode(errors="replace")),
        HUB_LINES,
    ),
    "table": table_target,
    "weights": weights_target,
}

if __name__ == "__main__":
    (corpus := WORK / sys.argv[1]).mkdir(parents=True, exist_ok=True)
    target, seeds = TARGETS[sys.argv[1]]()
    for index, seed in enumerate(seeds):
        (corpus / f"seed-{index}").write_bytes(seed)
    if IS_REPLAY:
        print(len([target(file.read_bytes()) for file in corpus.iterdir()]), "inputs replayed")
        sys.exit()
    words = corpus.with_suffix(".dict")
    pieces = [*invariants.PDN_PIECES, "null", "true", "1e999", "-1", '"giveaway": true', "[[]]"]
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in pieces)
    words.write_text("".join(f'"{piece}"\n' for piece in escaped))
    size = max(500, *map(len, seeds))
    options = [f"-dict={words}", f"-artifact_prefix={corpus}-", f"-max_len={size}", "-timeout=20"]
    atheris.Setup([sys.argv[0], str(corpus), *options, *sys.argv[2:]], target)
    atheris.Fuzz()
