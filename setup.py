"""Builds the optional C kernel and the text for PyPI; everything else is in pyproject.toml.

DRAUGHTS_CORE_KERNEL=required makes a failed compile fatal, and builds perft for every width of
vector, as a wheel needs. Otherwise only this machine's is built. =off builds no kernel.
"""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNEL = Path("src/draughts_core/_kernel")
mode = os.environ.get("DRAUGHTS_CORE_KERNEL") or "optional"
if mode not in ("optional", "required", "off"):
    sys.exit(f"DRAUGHTS_CORE_KERNEL must be optional, required or off, not {mode!r}")

flags = ["-std=c11", "-O2", "-ftree-vectorize", "-g0", "-fvisibility=hidden"]
flags += ["-fno-plt"] if sys.platform == "linux" else []  # quicker calls into Python


def widest_vectors(compiler: list[str]) -> int | None:
    """Ask the compiler what this machine has; None if it cannot say."""
    ask = [*compiler, "-march=native", "-dM", "-E", "-x", "c", os.devnull]
    macros = subprocess.run(ask, capture_output=True, text=True, check=False).stdout.split()
    if "__x86_64__" not in macros:
        return None
    if "__AVX512VPOPCNTDQ__" in macros and "__AVX512BW__" in macros:
        return 512
    return 256 if "__AVX2__" in macros else 0


class BuildOnEveryCore(build_ext):
    """Setuptools compiles one extension's files one after another."""

    def build_extension(self, ext: Extension) -> None:
        compile_files = self.compiler.compile

        def compile_apart(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda source: compile_files([source], **options)[0], sources))

        if self.compiler.compiler_type == "unix":
            self.compiler.compile = compile_apart
            if mode == "optional" and shutil.which(self.compiler.compiler[0]):
                bits = widest_vectors(self.compiler.compiler)
                ext.define_macros += [] if bits is None else [("ONLY_VECTOR_BITS", str(bits))]
        super().build_extension(ext)


kernel = Extension(
    "draughts_core._kernel._native",
    sources=sorted(path.as_posix() for path in KERNEL.rglob("*.c")),
    depends=sorted(path.as_posix() for path in KERNEL.rglob("*.h")),
    extra_compile_args=["/std:c11"] if sys.platform == "win32" else flags,
    optional=mode == "optional",
)
# A link into the repository would be dead on PyPI, so there it becomes the file's name.
readme = Path("README.md").read_text("utf-8")
setup(
    ext_modules=[] if mode == "off" else [kernel],
    cmdclass={"build_ext": BuildOnEveryCore},
    long_description=re.sub(r"\[([^\]]+)\]\((?!https://)([^)#]+)[^)]*\)", r"\1 (`\2`)", readme),
    long_description_content_type="text/markdown",
)
