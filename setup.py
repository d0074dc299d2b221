"""Builds the optional C kernel and the text for PyPI; everything else is in pyproject.toml.

DRAUGHTS_CORE_KERNEL=required makes a failed compile fatal, and builds perft for every width of
vector, as a wheel needs. Otherwise only this machine's is built. =off builds no kernel.

DRAUGHTS_CORE_COMPILER=clang-cl puts clang in the place of MSVC, which has no 128-bit integer and
so leaves the widest boards to Python. MSVC's headers, libraries and linker are still needed.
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
compiler_name = os.environ.get("DRAUGHTS_CORE_COMPILER")
if compiler_name and compiler_name != "clang-cl":
    sys.exit(f"DRAUGHTS_CORE_COMPILER must be clang-cl or empty, not {compiler_name!r}")

CLANG_MACHINES = {"win-amd64": "x86_64", "win-arm64": "aarch64", "win32": "i686"}
GCC_FLAGS = ["-std=c11", "-O2", "-ftree-vectorize", "-g0", "-fvisibility=hidden"]


def widest_vectors(compiler: list[str]) -> int | None:
    """Ask the compiler what this machine has; None if it cannot say."""
    ask = [*compiler, "-march=native", "-dM", "-E", "-x", "c", os.devnull]
    macros = subprocess.run(ask, capture_output=True, text=True, check=False).stdout.split()
    if "__x86_64__" not in macros:
        return None
    if "__AVX512VPOPCNTDQ__" in macros and "__AVX512BW__" in macros:
        return 512
    return 256 if "__AVX2__" in macros else 0


def use_clang_cl(compiler: Any, platform: str) -> None:
    """Make setuptools' driver of MSVC compile with clang."""
    if compiler.compiler_type != "msvc":
        sys.exit("DRAUGHTS_CORE_COMPILER=clang-cl is for Windows; elsewhere, set CC")
    if not (program := shutil.which("clang-cl")):
        sys.exit("DRAUGHTS_CORE_COMPILER is clang-cl, but there is no clang-cl on the PATH")
    if not compiler.initialized:
        compiler.initialize(platform)
    compiler.cc = program
    compiler.compile_options.remove("/GL")  # MSVC's own link-time code generation
    options = [f"--target={CLANG_MACHINES[platform]}-pc-windows-msvc"]
    # Given by -I, MSVC's headers of intrinsics would hide clang's own.
    options += [f"/imsvc{folder}" for folder in type(compiler).include_dirs]
    type(compiler).include_dirs = []
    compiler.compile_options += options
    compiler.compile_options_debug += options


class BuildOnEveryCore(build_ext):
    """Setuptools compiles one extension's files one after another."""

    def build_extension(self, ext: Extension) -> None:
        compile_files = self.compiler.compile

        def compile_apart(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda source: compile_files([source], **options)[0], sources))

        is_msvc = self.compiler.compiler_type == "msvc"
        ext.extra_compile_args = ["/std:c11"] if is_msvc else [*GCC_FLAGS]
        if compiler_name:
            use_clang_cl(self.compiler, self.plat_name)
        if compiler_name or not is_msvc:
            self.compiler.compile = compile_apart
        if self.compiler.compiler_type == "mingw32":
            ext.extra_link_args = ["-static-libgcc"]  # Python would not find its DLL
        if self.compiler.compiler_type == "unix":
            if self.plat_name.startswith("linux"):
                ext.extra_compile_args.append("-fno-plt")  # quicker calls into Python
            if mode == "optional" and shutil.which(self.compiler.compiler[0]):
                bits = widest_vectors(self.compiler.compiler)
                ext.define_macros += [] if bits is None else [("ONLY_VECTOR_BITS", str(bits))]
        super().build_extension(ext)


kernel = Extension(
    "draughts_core._kernel._native",
    sources=sorted(path.as_posix() for path in KERNEL.rglob("*.c")),
    depends=sorted(path.as_posix() for path in KERNEL.rglob("*.h")),
    optional=mode == "optional",
)
# A release has full addresses from tools/fill_addresses.py. In any other build a link into the
# repository would be dead, so it becomes the file's name.
readme = Path("README.md").read_text("utf-8")
setup(
    ext_modules=[] if mode == "off" else [kernel],
    cmdclass={"build_ext": BuildOnEveryCore},
    long_description=re.sub(r"!?\[([^\]]+)\]\((?!https?://)([^)#]+)[^)]*\)", r"\1 (`\2`)", readme),
    long_description_content_type="text/markdown",
)
