"""Other programs are started and ended alike on every system."""

import shlex
import subprocess
import sys
import time

import psutil
import pytest
from helpers import ROOT

import draughts_core as dc
from draughts_core._base.processes import ChildError, ChildProcess, split_for_windows


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\Users\O'Brien\scan.exe hub", [r"C:\Users\O'Brien\scan.exe", "hub"]),
        (r"C:\O'Brien\a.exe C:\O'Neil\b", [r"C:\O'Brien\a.exe", r"C:\O'Neil\b"]),
        (
            r'"C:\Program Files\O' + "'" + r"Brien\" {fen}",
            ["C:\\Program Files\\O'Brien\\", "{fen}"],
        ),
        (r'\\club\share\scan --book="my book" ""', [r"\\club\share\scan", "--book=my book", ""]),
        (r"C:\Users\James'\scan #1", [r"C:\Users\James'\scan", "#1"]),
        ("python -c 'print(7)'", ["python", "-c", "print(7)"]),
    ],
)
def test_a_windows_command_keeps_its_backslashes_and_apostrophes(command, words):
    assert split_for_windows(command) == words
    assert split_for_windows(shlex.join(words)) == words


@pytest.mark.parametrize("command", ['"C:\\scan hub', "scan 'hub"])
def test_an_open_quotation_is_refused(command):
    with pytest.raises(ValueError, match="No closing quotation"):
        split_for_windows(command)


def test_a_program_that_is_ended_takes_its_children_along():
    nap = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    code = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {nap!r}], stdout=1)"
    program = ChildProcess([sys.executable, "-c", code])
    child = psutil.Process(int(program.receive(time.monotonic() + 60)))
    program.kill()
    for _ in range(1000):  # the system takes a moment
        if has_ended(child):
            break
        time.sleep(0.01)
    assert has_ended(child)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_program_that_reads_nothing_cannot_hold_us_up():
    program = ChildProcess([sys.executable, "-c", "import time; time.sleep(600)"])
    with pytest.raises(ChildError, match="does not read its input"):
        for _ in range(1000):
            program.send("x" * 10_000)
    program.kill()


@pytest.mark.slow
def test_one_job_starts_no_thread():
    script = ROOT / "tests" / "without_threads.py"
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert ran.stdout == f"All is well on the {dc.backend()} back end.\n", ran.stderr
