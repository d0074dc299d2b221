"""Time ``import draughts_core`` beside ``import attrs``, each in a new interpreter."""

import statistics
import subprocess
import sys

ROUNDS = 100


def seconds(module: str) -> float:
    """Return the time that one import takes."""
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


if __name__ == "__main__":
    pairs = [(seconds("attrs"), seconds("draughts_core")) for _ in range(ROUNDS)]
    theirs, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"attrs {theirs * 1000:.1f} ms, draughts_core {ours * 1000:.1f} ms: {ours / theirs:.2f}x")
