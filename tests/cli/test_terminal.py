"""What only a real process shows: terminals, pipes and signals."""

import contextlib
import os
import select
import signal
import subprocess
import time

import pytest
from helpers import COMMAND, DATA, posix_only, start_alone, windows_only

# Tells whether its console shows the codes for colour, before and after a command.
CONSOLE_MODES = """
import ctypes, msvcrt, pathlib, sys
from draughts_core.cli import main
console, mode = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdout.fileno())), ctypes.c_ulong()
def shows_colour():
    assert ctypes.windll.kernel32.GetConsoleMode(console, ctypes.byref(mode))
    return bool(mode.value & 4)
ctypes.windll.kernel32.SetConsoleMode(console, 3)
before = shows_colour()
main(["perft", "1"])
pathlib.Path(sys.argv[1]).write_text(f"{before} {shows_colour()}")
"""


def on_a_terminal(*arguments, until=None, **environment):
    ours, theirs = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(theirs, (24, 80))
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(
        [*COMMAND, *arguments],
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **streams,
    ) as process:
        os.close(theirs)
        screen, next_press = b"", 0
        with contextlib.suppress(OSError):
            while True:
                # readline misses a signal that comes just after its prompt, so press again.
                if until and until in screen and time.monotonic() > next_press:
                    process.send_signal(signal.SIGINT)
                    next_press = time.monotonic() + 3
                if select.select([ours], [], [], 0.1)[0]:
                    if not (chunk := os.read(ours, 4096)):
                        break
                    screen += chunk
    os.close(ours)
    return process.returncode, screen.decode().replace("\r\n", "\n")


@posix_only
def test_an_illegal_move_is_shown_with_a_caret_and_the_position():
    file = DATA / "pdn" / "illegal_move.pdn"
    status, screen = on_a_terminal("validate", file, NO_COLOR="1")
    # On a slow machine a progress bar is drawn and wiped between the lines.
    _, source, caret, *rest = (line.rpartition("\r")[2] for line in screen.split("\n"))
    assert (status, source[caret.index("^") :][:4]) == (1, "1-32")
    assert "    Black to move" in rest
    assert "\x1b" not in screen
    assert "\x1b[1;31merror" in on_a_terminal("validate", file)[1]


@posix_only
def test_a_long_count_shows_progress_and_ctrl_c_ends_it():
    status, screen = on_a_terminal("perft", "30", "--jobs", "2", until=b"perft 30")
    assert (status, screen.splitlines()[-1]) == (130, "draughts-core: interrupted")
    assert "Traceback" not in screen


@posix_only
def test_ctrl_c_leaves_a_game_cleanly():
    status, screen = on_a_terminal("play", until=b"Black> ")
    assert (status, screen.split()[-1]) == (0, "Goodbye.")


@posix_only
def test_a_comment_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "a.pdn").write_text("1. 11-15 {\x1b[2J} *")
    assert on_a_terminal("format", tmp_path / "a.pdn") == (0, "1. 11-15 {\\x1b[2J} *\n")


def test_a_closed_pipe_is_no_error(tmp_path):
    (tmp_path / "a.pdn").write_text("11-19 *\n" * 3000)
    for command in ("validate", "format"):
        reader, writer = os.pipe()
        os.close(reader)
        words = [*COMMAND, command, tmp_path / "a.pdn"]
        ran = subprocess.run(words, stdout=writer, stderr=subprocess.PIPE, text=True)
        os.close(writer)
        assert (ran.returncode, "Traceback" in ran.stderr, "Broken" in ran.stderr) == (
            141,
            False,
            False,
        )


@windows_only
def test_the_console_is_told_to_show_colour(tmp_path):
    start_alone([COMMAND[0], "-c", CONSOLE_MODES, tmp_path / "modes"]).wait(60)
    assert (tmp_path / "modes").read_text() == "False True"
