"""Coverage-guided fuzzing with atheris: ``python tests/fuzz.py pdn -max_total_time=60``.

With ``--replay`` it runs the inputs found so far once, without atheris.
"""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import re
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
    from draughts_core._core.rules import rules_to_text
    from draughts_core.coach._analysis import run
    from draughts_core.coach._evaluation import Evaluation, layout_of
    from draughts_core.coach._search import Request
    from draughts_core.coach._weights import read_weights, write_weights
    from draughts_core.endgames._files import TableFile
    from draughts_core.engines._players import Limits, make_player
    from draughts_core.engines._server import Server

WORK, STORED = ROOT / "build" / "fuzz", DATA / "stored"
OWN_RULES = [
    dc.ENGLISH.with_options(name="Tiny, 100%", width=4, height=4, mirrored=True),
    dc.RUSSIAN.with_options(width=14, height=14, start_rows=(0, 2), longest_king_run=2),
    dc.TURKISH.with_options(width=10, height=10, steps="both", turns_back=True),
    dc.ITALIAN.with_options(
        capture_priority=("by-king", "most-value"), flying_kings=True, king_landing="behind-victim"
    ),
]
BOARDS = [
    *map(dc.Board, (*RULE_SETS, *OWN_RULES)),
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


def export(data):
    invariants.write_both_ways(BOARDS[sum(data[:1]) % len(BOARDS)], data[1:])


def as_json(data):
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def saved(data):
    value = as_json(data)
    invariants.load_any_saved(value if isinstance(value, dict) else {})


def saved_seeds():
    game = LiveGame().play("11-15").play("22-18").resign(dc.Color.BLACK)
    values = [*BOARDS[-12:], game, LiveGame(BOARDS[-1]), game.moves[0], game.outcome()]
    own = LiveGame(dc.Board(OWN_RULES[0]))
    own = own.play(dc.legal_moves(own.board)[0], clock=59.5)
    return [json.dumps(value.to_dict()).encode() for value in (*values, own, *own.moves)]


def field_seeds():
    rules = b'{"version": 1, "rules": "english", "options": {"width": 6, "start_rows": [0]}}'
    return [*saved_seeds(), rules, b'{"color": "white", "king": true}']


def answer(data):
    text, start = text_and_board(data)
    invariants.judge_any_answer(start, text)


def answer_seeds():
    seeds = []
    for index, start in enumerate(BOARDS):
        after_each = {str(move): dc.apply(start, move).fen() for move in dc.legal_moves(start)}
        first = dc.legal_moves(start)[0]
        forms = [
            " ".join(after_each),
            f"{first}={after_each[str(first)]}",
            json.dumps([move.path for move in dc.legal_moves(start)]),
            json.dumps({str(first): {"1": "b", "18": "W"}}),
        ]
        seeds += [bytes([index]) + form.encode() for form in forms]
    return seeds


def run_target():
    seeds = [json.dumps(as_json(file.read_bytes())).encode() for file in STORED.glob("bench*")]
    return lambda data: invariants.read_any_run(data, WORK / "run.json"), seeds


def on_text(check, seeds):
    def target(data):
        check(data.decode(errors="surrogateescape"))

    return target, [seed.encode() for seed in seeds]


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


def engine(data):
    """Whatever a client sends, the answers are Hub, no search fails, and the engine plays on."""
    heard = []
    with contextlib.closing(Server(make_player(8, Limits({}, 1)), heard.append)) as server:
        for line in (*data.decode(errors="replace").split("\n"), "stop", *A_SEARCH):
            server.answer(line)
    for line in heard:
        assert re.fullmatch(r'[a-z]+( [a-z]+=([^\s"=]+|"[^"]*"))*', line) and line.isprintable()
        assert not line.startswith('error message="Coach')
    assert heard[-1].startswith("done move=28x19x23")


A_SEARCH = ["set-param name=variant value=bt", f"pos pos=Wb{'e' * 21}beeeew{'e' * 22}", "go think"]
ENGINE_INPUTS = [
    "\n".join(["hub", "set-param name=strength value=3", "init", *A_SEARCH, "ping"]),
    f'set-param name=variant value=russian\npos pos=W{"b" * 12}{"e" * 8}{"w" * 12} moves="10-14"\n'
    "level moves=9 time=1 inc=0.1 depth=2 nodes=9 move-time=1 infinite\ngo ponder\nponder-hit",
]


def numbered(texts):
    return [bytes([index]) + text.encode() for index, text in enumerate(texts)]


def samples(pattern):
    return [file.read_bytes()[:400] for file in DATA.glob(pattern)]


HUB_LINES = [
    b'info depth=3 score=-0.10 pv="32-28 19-23 28x19x23"',
    b"done move=38x38x22x23x32x33 ponder=1-6",
    b'param name=hash value=4 type=int min=1 max=9 values="1 2"',
]
CLOCKS = ["10+0.1", " .5 ", "[%clk 1:02:03.5]", "[%clock w0:09:57 B0:10:00]"]
SEARCHES = [
    *("1980..1989\n1985.03.??", "1985.03.17\n17 March 1985", "1990..\n1950-51", "1985\n17/3/1985"),
    *("Tinsley M\nM.F. O'Tinsley", "draw\n1/2-1/2", "11-15 23-19", "W:W21:BK1", "1K2Mv3M", "skunk"),
]
TARGETS = {
    "pdn": lambda: (invariants.read_any_pdn, samples("pdn/*.pdn")),
    "readers": lambda: (invariants.read_both_ways, samples("pdn*/*.pdn")),
    "packed": lambda: (invariants.read_any_packed, packed_seeds()),
    "fen": lambda: (fen, numbered(start.fen() for start in BOARDS)),
    "move": lambda: (move, numbered(str(dc.legal_moves(start)[0]) for start in BOARDS)),
    "export": lambda: (export, numbered("a game of some moves " * 4 for _ in BOARDS)),
    "saved": lambda: (saved, saved_seeds()),
    "hub": lambda: (
        lambda data: invariants.hear_any_reply(data.decode(errors="replace")),
        HUB_LINES,
    ),
    "engine": lambda: (engine, [text.encode() for text in ENGINE_INPUTS]),
    "table": table_target,
    "weights": weights_target,
    "rules": lambda: on_text(invariants.read_any_rules, map(rules_to_text, OWN_RULES)),
    "clock": lambda: on_text(invariants.read_any_clock, CLOCKS),
    "search": lambda: on_text(invariants.search_for_anything, SEARCHES),
    "games": lambda: (invariants.use_any_games, samples("pdn/*.pdn") + samples("stored/*.pdn")),
    "fields": lambda: (lambda data: invariants.load_any_field(as_json(data)), field_seeds()),
    "run": run_target,
    "answer": lambda: (answer, answer_seeds()),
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
