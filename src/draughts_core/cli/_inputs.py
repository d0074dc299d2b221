"""The PDN files that a command line names."""

import argparse
import contextlib
import errno
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, cast

from draughts_core import pdn
from draughts_core.cli._options import given_rules
from draughts_core.cli._terminal import progress
from draughts_core.pdn._for_commands import at_least_one

STANDARD_INPUT = "-"


def files_in(name: str) -> list[str]:
    """Return a file's name, or those of all the PDN files under a folder."""
    if name == STANDARD_INPUT or not (name and Path(name).is_dir()):
        return [name]

    def fail(error: OSError) -> None:
        raise error

    found = sorted(
        str(Path(folder, file))
        for folder, _, files in os.walk(name, onerror=fail)
        for file in files
        if file.lower().endswith(".pdn") and not file.startswith("._")  # macOS's own notes
    )
    if not found:
        raise FileNotFoundError(errno.ENOENT, "no .pdn file in this folder", name)
    return found


def is_output(name: str, output: str | None) -> bool:
    """Tell whether a file is the one being written, which with no name is standard output."""
    try:
        written = Path(output).stat() if output else os.fstat(sys.stdout.fileno())
        return os.path.samestat(Path(name).stat(), written)
    except (OSError, ValueError):
        return False


class Input:
    """One file, read with progress."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name, self._options = name, options
        #: The name for messages.
        self.label = "<stdin>" if name == STANDARD_INPUT else name
        #: Given all the bytes that are read.
        self.on_bytes: Callable[[bytes], object] = len
        #: Whether the encoding had to be guessed.
        self.is_guessed = False
        self._done = 0

    def games(self) -> Iterator[pdn.Game]:
        """Yield the games. A file without one raises :class:`PdnError`."""
        with contextlib.ExitStack() as stack:
            if self.name == STANDARD_INPUT:
                self._file, self._size = sys.stdin.buffer, 0
            else:
                self._file = stack.enter_context(open(self.name, "rb"))  # noqa: PTH123
                self._size = os.fstat(self._file.fileno()).st_size
            shown = not getattr(self._options, "quiet", False)
            self._report = stack.enter_context(progress(self.label, shown=shown))
            rules, encoding = given_rules(self._options), self._options.encoding
            yield from at_least_one(pdn.read(cast(IO[bytes], self), rules=rules, encoding=encoding))

    def read(self, size: int) -> bytes:
        """Hand the reader its next bytes."""
        data = self._file.read(size)
        self._done += len(data)
        self.on_bytes(data)
        self._report(self._done, self._size)
        return data
