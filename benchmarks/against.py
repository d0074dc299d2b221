"""Times this tree beside an earlier commit, taking turns in one run.

python benchmarks/against.py c5a077d [--only walk perft] [--pdn FILE ...]
"""

import argparse
import compileall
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


class Program:
    """Whole processes on one version, which read the files that were given."""

    def __init__(self, folder: Path, files: list[Path]) -> None:
        self._environment = os.environ | {"PYTHONPATH": str(folder)}
        compileall.compile_dir(folder, quiet=1)  # as pip does
        validate = [sys.executable, "-m", "draughts_core", "validate"]
        replay = "import sys, draughts_core.pdn as p\nfor g in p.read(sys.argv[1]): g.moves()"
        self.jobs = {f"validate {file.name}": [*validate, file] for file in files}
        rewrite = [sys.executable, "-m", "draughts_core", "format"]
        self.jobs |= {f"format {file.name}": [*rewrite, file] for file in files}
        self.jobs |= {
            f"moves() {file.name}": [sys.executable, "-c", replay, file] for file in files
        }

    def seconds(self, job: str) -> float:
        """Time a job once."""
        started = time.perf_counter()
        subprocess.run(self.jobs[job], env=self._environment, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started


def main() -> None:
    """Print each job's best time on both versions."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--only", nargs="*", default=[""], help="parts of the jobs' names")
    parser.add_argument("--seconds", type=float, default=3, help="to spend on each job")
    parser.add_argument(
        "--pdn", nargs="*", type=Path, help="time reading these sound files instead"
    )
    options = parser.parse_args()
    folders = built(options.commit), ROOT / "src"
    versions = [Program(f, options.pdn) if options.pdn else Version(f) for f in folders]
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
