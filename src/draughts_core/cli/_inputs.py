"""The PDN files that a command line names."""

import argparse
import contextlib
import errno
import glob
import io
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, cast

from draughts_core import DraughtsError, pdn
from draughts_core._base.wording import listed
from draughts_core.cli._options import given_rules
from draughts_core.cli._terminal import progress
from draughts_core.pdn import _files
from draughts_core.pdn._io import at_least_one, games_in

STANDARD_INPUT = "-"


def files_in(name: str) -> list[str]:
    """Return a file's name, or those of all the PDN files under a folder."""
    if _is_pattern(name):
        raise FileNotFoundError(errno.ENOENT, "no file matches", name)
    return [name] if name == STANDARD_INPUT else _files.files_in(name)


def expand_wildcards(options: argparse.Namespace) -> None:
    """Replace ``*.pdn`` by the files that it matches, which Windows' shells leave to a program."""
    if hasattr(options, "files"):
        options.files = [each for name in options.files for each in _matches(name) or [name]]
    if _is_pattern(getattr(options, "file", None) or ""):
        names = _matches(options.file)
        if len(names) != 1:
            found = listed(names) or "none"
            raise DraughtsError(f"one file is needed, but {options.file} matches {found}")
        options.file = names[0]


def _is_pattern(name: str) -> bool:
    name_proper = os.path.splitdrive(name)[1]  # a long path starts with \\?\
    return ("*" in name_proper or "?" in name_proper) and not os.path.lexists(name)


def _matches(name: str) -> list[str]:
    # A bracket is an ordinary character of a name, as it is to cmd.
    return sorted(glob.glob(name.replace("[", "[[]"))) if _is_pattern(name) else []  # noqa: PTH207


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
        #: Given all the bytes that are read, unpacked.
        self.on_bytes: Callable[[bytes], object] = len

    def parts(self) -> Iterator[tuple[str, Iterator[pdn.Game]]]:
        """Yield the name and the games of the file, or of each file in a zip.

        Going through the games raises :class:`PdnError` if there are none.
        """
        rules, encoding = given_rules(self._options), self._options.encoding
        pdn.read(io.BytesIO(), encoding=encoding)  # this checks the encoding's name
        with contextlib.ExitStack() as stack:
            is_piped = self.name == STANDARD_INPUT
            file = sys.stdin.buffer if is_piped else stack.enter_context(open(self.name, "rb"))  # noqa: PTH123
            size = 0 if is_piped or not file.seekable() else os.fstat(file.fileno()).st_size
            shown = not getattr(self._options, "quiet", False)
            report = stack.enter_context(progress(self.label, shown=shown))
            for member, unpacked in _files.members(file):
                label = f"{self.label}/{member}" if member else self.label
                watched = self._watched(unpacked, lambda: report(file.tell() if size else 0, size))
                games = games_in(watched, rules, encoding, label)
                yield label, at_least_one(games)

    def games(self) -> Iterator[pdn.Game]:
        """Yield all the games."""
        for label, games in self.parts():
            try:
                yield from games
            except pdn.PdnError as error:
                if label == self.label:
                    raise
                member = label.removeprefix(f"{self.label}/")
                raise pdn.PdnError(f"{member}: {error}", error.diagnostic) from None

    def _watched(self, file: IO[bytes], on_read: Callable[[], None]) -> IO[bytes]:
        def read(size: int) -> bytes:
            self.on_bytes(data := file.read(size))
            on_read()
            return data

        return cast(IO[bytes], SimpleNamespace(read=read))
