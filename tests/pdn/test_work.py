"""Reading takes linear work. Valgrind counts instructions, which no other load can change."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from helpers import needs_kernel

#: Each of these invites a scan to the end of the text from every word.
JUNK = ['a" ', "1. 11-15 (abc *", "11- ", "a3- ", "{", "[a ", '[a "', "(a ", "[", "{a} "]
SMALL, LARGE = 1500, 6000  # characters

# Each count is made in a fork, so that Python starts once.
SCRIPT = """
import gc, io, os, sys
from draughts_core import pdn

def read(piece, size):
    games = pdn.loads("1. 11-15 " + piece * (size // len(piece)))
    [game.check() for game in games], pdn.dumps(games)

gc.disable()
for piece in sys.argv[3:]:
    read(piece, 50)
    for size in 0, int(sys.argv[1]), int(sys.argv[2]):
        if not (child := os.fork()):
            read(piece, size)
            os._exit(0)
        print(child, os.waitpid(child, 0)[1])
"""


@needs_kernel
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs Valgrind")
@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="Valgrind cannot run beside a sanitizer")
@pytest.mark.exhaustive
def test_four_times_the_junk_is_about_four_times_the_work():
    valgrind = [
        "valgrind",
        "--tool=cachegrind",
        "--cache-sim=no",
        "--cachegrind-out-file=/dev/null",
    ]
    command = [*valgrind, sys.executable, "-c", SCRIPT, str(SMALL), str(LARGE), *JUNK]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    totals = dict(re.findall(r"==(\d+)== I +refs: +([\d,]+)", ran.stderr))
    children, statuses = zip(*map(str.split, ran.stdout.splitlines()), strict=True)
    counts = iter([int(totals[child].replace(",", "")) for child in children])
    growth = {
        piece: round((large - none) / (small - none), 1)
        for piece, none, small, large in zip(JUNK, counts, counts, counts, strict=True)
    }
    assert set(statuses) == {"0"}
    assert max(growth.values()) < 5.5, growth
