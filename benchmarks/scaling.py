"""Validate a PDN file, and ten copies of it in one file: the time and the peak memory. Linux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3


def validate(file: Path) -> tuple[float, float]:
    """Return the seconds and the megabytes of one run of the command."""
    started = time.perf_counter()
    words = [sys.executable, "-m", "draughts_core", "validate", file]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL) as process:
        *_, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    once = Path(sys.argv[1])
    with tempfile.NamedTemporaryFile() as tenfold:
        for _ in range(10):
            with once.open("rb") as lines:  # a child's peak would count what we hold
                tenfold.writelines(lines)
            tenfold.write(b"\n")
        tenfold.flush()
        pairs = [(validate(once), validate(Path(tenfold.name))) for _ in range(ROUNDS)]
    for name, runs in zip(("once", "ten times"), zip(*pairs, strict=True), strict=True):
        times, sizes = zip(*runs, strict=True)
        print(f"{name}: {min(times):.1f} s, {max(sizes):.0f} MB")
