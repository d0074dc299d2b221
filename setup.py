"""Builds the optional C kernel; everything else is in pyproject.toml.

DRAUGHTS_CORE_KERNEL=required makes a failed compile fatal, and =off builds a pure wheel.
"""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup

KERNEL = Path("src/draughts_core/_kernel")
mode = os.environ.get("DRAUGHTS_CORE_KERNEL") or "optional"
if mode not in ("optional", "required", "off"):
    sys.exit(f"DRAUGHTS_CORE_KERNEL must be optional, required or off, not {mode!r}")

flags = ["/std:c11"] if sys.platform == "win32" else ["-std=c11", "-O3", "-fvisibility=hidden"]
flags += ["-fno-plt"] if sys.platform == "linux" else []  # quicker calls into Python

kernel = Extension(
    "draughts_core._kernel._native",
    sources=sorted(path.as_posix() for path in KERNEL.rglob("*.c")),
    depends=sorted(path.as_posix() for path in KERNEL.rglob("*.h")),
    extra_compile_args=flags,
    optional=mode == "optional",
)
setup(ext_modules=[] if mode == "off" else [kernel])
