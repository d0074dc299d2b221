"""Starting and ending other people's programs. No shell sees their arguments."""

import contextlib
import os
import pkgutil
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted

FUNCTION_NAME = r"[\w.]+:[\w.]+"


def split_command(command: str) -> list[str]:
    """Split a command line into its words."""
    try:
        # On Windows a backslash is part of a path, and no escape.
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as cause:
        raise DraughtsError(f"the command {quoted(command)} cannot be split: {cause}") from None


def launch(
    words: list[str], stdin: int, errors: IO[bytes] | int | None, folder: Path | None = None
) -> "subprocess.Popen[bytes]":
    """Start a program in a group of its own, which Ctrl-C does not reach."""
    pipe = subprocess.PIPE
    return subprocess.Popen(
        words, stdin=stdin, stdout=pipe, stderr=errors, cwd=folder, start_new_session=True
    )


def kill(process: "subprocess.Popen[bytes]") -> None:
    """End a program, and whatever it has started."""
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def how_it_ended(status: int) -> str:
    """Put an exit status into words."""
    return f"by signal {-status}" if status < 0 else f"with exit status {status}"


def require_function_name(name: str) -> None:
    """Raise unless a text can name a function."""
    if not re.fullmatch(FUNCTION_NAME, name):
        raise DraughtsError(f"{quoted(name)} is not of the form module:function")


def load_function(name: str) -> Callable[..., Any] | str:
    """Return ``module:function``, or why it cannot be loaded. This is for a process of its own."""
    os.dup2(2, 1)  # what it prints must stay out of our results
    sys.path.insert(0, str(Path.cwd()))
    try:
        function = pkgutil.resolve_name(name)
    except Exception as cause:
        return f"{type(cause).__name__}: {cause}"
    return function if callable(function) else "it is no function"
