"""Times this tree beside an earlier commit, taking turns in one run.

python benchmarks/against.py c5a077d [--only walk perft]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def built(commit: str) -> Path:
    """Install a commit under build/, once, and return the folder to import it from."""
    name = subprocess.check_output(["git", "rev-parse", commit], cwd=ROOT, text=True).strip()
    target = ROOT / "build" / "against" / name
    if not target.exists():
        source = f"git+{ROOT.as_uri()}@{name}"
        install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
        subprocess.run([*install, str(target), source], check=True)
    return target


class Version:
    """calls.py, running on one version of the library."""

    def __init__(self, folder: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, str(ROOT / "benchmarks" / "calls.py")],
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.jobs: list[str] = json.loads(self._process.stdout.readline())

    def seconds(self, job: str) -> float:
        """Time a job once."""
        print(job, file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


def main() -> None:
    """Print each job's best time on both versions."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of the jobs' names")
    parser.add_argument("--seconds", type=float, default=3, help="to spend on each job")
    options = parser.parse_args()
    versions = Version(built(options.commit)), Version(ROOT / "src")
    print(f"| job | {options.commit}, µs | now, µs | times as fast |\n|---|--:|--:|--:|")
    for job in versions[0].jobs:
        if any(part in job for part in options.only):
            rounds, end = [], time.monotonic() + options.seconds
            while len(rounds) < 3 or time.monotonic() < end:
                rounds.append([version.seconds(job) for version in versions])
            then, now = map(min, zip(*rounds, strict=True))
            print(
                f"| {job} | {then * 1e6:,.2f} | {now * 1e6:,.2f} | {then / now:.2f} |", flush=True
            )


if __name__ == "__main__":
    main()
