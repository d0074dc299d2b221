"""Builds the optional C kernel and the text for PyPI; everything else is in pyproject.toml.

DRAUGHTS_CORE_KERNEL=required makes a failed compile fatal, and =off builds no kernel.
"""

import os
import re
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

flags = ["-std=c11", "-O3", "-g0", "-fvisibility=hidden"]
flags += ["-fno-plt"] if sys.platform == "linux" else []  # quicker calls into Python


class BuildOnEveryCore(build_ext):
    """Setuptools compiles one extension's files one after another."""

    def build_extension(self, ext: Extension) -> None:
        compile_files = self.compiler.compile

        def compile_apart(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda source: compile_files([source], **options)[0], sources))

        if self.compiler.compiler_type == "unix":
            self.compiler.compile = compile_apart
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
