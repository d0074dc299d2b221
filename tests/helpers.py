import ctypes
import importlib.util
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import strategies as st

import draughts_core as dc
from draughts_core import pdn, strategies
from draughts_core._core.compiled import compiled

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
RULE_SETS = list(dc.RULE_SETS.values())
COMMAND = [sys.executable, "-m", "draughts_core"]

each_rule_set = pytest.mark.parametrize("rules", RULE_SETS, ids=lambda rules: rules.name)
needs_kernel = pytest.mark.skipif(
    importlib.util.find_spec("draughts_core._kernel._native") is None or dc.backend() != "c",
    reason="runs on the C back end",
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")
windows_only = pytest.mark.skipif(os.name != "nt", reason="is about Windows")

_PRESS_ON_WINDOWS = """
import ctypes, sys, time
kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
kernel32.FreeConsole()
assert kernel32.AttachConsole(int(sys.argv[1]))
ignore = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(lambda event: 1)
kernel32.SetConsoleCtrlHandler(ignore, True)
if not kernel32.GenerateConsoleCtrlEvent(int(sys.argv[2]), 0):
    sys.exit(ctypes.get_last_error())
time.sleep(0.5)  # the event comes here too, and Python must still be there to ignore it
"""


def kernel_bits():
    """Return the widest board that runs in C: 128 bits, 64 if MSVC built it, or 0 in Python."""
    if dc.backend() != "c":
        return 0
    return importlib.import_module("draughts_core._kernel._native").BITBOARD_BITS


def fits_kernel(rules):
    return compiled(rules).geometry.all_squares.bit_length() <= kernel_bits()


def skip_if_too_wide(rules):
    if not fits_kernel(rules):
        pytest.skip("the compiler had no 128-bit integer")


def start_alone(words, **options):
    """Start a program as if in a terminal of its own, for :func:`send_signal`."""
    if os.name == "nt":
        # A process inherits the deafness to Ctrl-C that a test runner may have.
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        return subprocess.Popen(words, creationflags=subprocess.CREATE_NO_WINDOW, **options)

    def hear_signals():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    return subprocess.Popen(words, start_new_session=True, preexec_fn=hear_signals, **options)


def send_signal(process, number):
    """Signal every process in the terminal, as Ctrl-C does."""
    if os.name == "nt":
        event = {signal.SIGINT: "0", signal.SIGBREAK: "1"}[number]
        ran = subprocess.run([sys.executable, "-c", _PRESS_ON_WINDOWS, str(process.pid), event])
        is_wine = hasattr(ctypes.windll.ntdll, "wine_get_version")
        if ran.returncode and is_wine and number == signal.SIGBREAK:
            pytest.skip("this Wine has no Ctrl-Break")
        ran.check_returncode()
    else:
        os.killpg(process.pid, number)


@st.composite
def house_rules(draw, bases=RULE_SETS):
    rules = draw(st.sampled_from(bases))
    if draw(st.booleans()):
        return rules
    may_decline = rules in (dc.ENGLISH, dc.RUSSIAN, dc.POOL, dc.THAI, dc.SPANTSIRETTI)
    return rules.with_options(
        forced_capture=draw(st.booleans()) or not may_decline,
        first_player=draw(st.sampled_from(dc.Color)),
        move_limit=draw(st.none() | st.integers(1, 50)),
        progress=draw(st.sampled_from(dc.Progress)),
        repetition_limit=draw(st.none() | st.integers(2, 4)),
        merge_routes=draw(st.booleans()),
        giveaway=draw(st.booleans()),
        flying_kings=draw(st.booleans()) or rules is dc.BREAKTHROUGH,
        men_capture_backwards=draw(st.booleans()),
    )


any_board = strategies.boards(rules=house_rules())


def board(fen, rules=dc.ENGLISH):
    return dc.Board.from_fen(fen, rules=rules)


def moves(fen, rules=dc.ENGLISH):
    return [str(move) for move in dc.legal_moves(board(fen, rules))]


def after(start, texts):
    for text in texts.split():
        start = dc.apply(start, text)
    return start


def game(text, **options):
    (only,) = pdn.loads(text, **options)
    return only


def played(game):
    return " ".join(map(str, game.moves()))


def codes(source, **options):
    data = source.encode() if isinstance(source, str) else source
    return [diagnostic.code for diagnostic in pdn.validate(io.BytesIO(data), **options)]


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


def crowded(rules, rng):
    """A set-up in which a few pieces, mostly kings, face many."""
    squares = rng.sample(rules.squares, rng.randint(2, len(rules.squares) * 2 // 5))
    inner = [s for s in squares if 0 < rules.locate(s)[0] < rules.height - 1]
    names = [str(s) if s in inner and rng.random() < 0.4 else f"K{s}" for s in squares]
    mover, other = rng.sample("BW", 2)
    few = min(3, len(names) - 1)
    return board(f"{mover}:{mover}{','.join(names[:few])}:{other}{','.join(names[few:])}", rules)


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (dc.DraughtsError, TypeError) as error:
        return type(error), str(error), getattr(error, "reason", None)
