"""The engine, perft and the search, built with no Python header and run under the sanitizers."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, needs_kernel

CLEAN = {"PATH": os.environ.get("PATH", "")}  # `make sanitize` preloads another sanitizer
KERNEL = ROOT / "src" / "draughts_core" / "_kernel"
BUILDS = list(KERNEL.glob("perft/builds/*.c"))
SOURCES = [
    *KERNEL.glob("engine/*.c"),
    *KERNEL.glob("perft/*.c"),
    *KERNEL.glob("search/*.c"),
    KERNEL / "endgames" / "prover.c",
    *(build for build in BUILDS if "english" in build.stem),
    # The other builds are the same code, and slow to compile.
    *(f"-D{build.stem}_method=english_method" for build in BUILDS if "english" not in build.stem),
    Path(__file__).parent / "harness.c",
]


@needs_kernel
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="needs GCC on Linux")
@pytest.mark.parametrize("sanitizer", ["leak", "thread"])
@pytest.mark.slow
def test_no_leak_and_no_race(sanitizer, tmp_path):
    program = tmp_path / "harness"
    gcc = ["gcc", "-std=c11", "-O1", "-pthread", f"-fsanitize={sanitizer}", "-o", program]
    if subprocess.run([*gcc, "-xc", "-"], input=b"int main(void) {}", env=CLEAN).returncode:
        pytest.skip(f"GCC has no {sanitizer} sanitizer here")
    subprocess.run([*gcc, f"-I{KERNEL}", *SOURCES], check=True, env=CLEAN)
    # Older sanitizers cannot start under the address randomisation of newer kernels.
    fixed = ["setarch", platform.machine(), "-R"]
    launcher = fixed if subprocess.run([*fixed, "true"]).returncode == 0 else []
    ran = subprocess.run([*launcher, program], capture_output=True, text=True, env=CLEAN)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.splitlines() == ["7361", *(["0 845931"] * 4 + ["1"]) * 3, "1"]
