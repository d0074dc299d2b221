"""The PDN files that a command line names."""

import argparse
import errno
import glob
import os
import sys
from collections.abc import Iterable

from draughts_core import DraughtsError, Rules
from draughts_core._base.wording import listed
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import progress
from draughts_core.pdn._reading import GameReader
from draughts_core.pdn._sources import Source


def add_files(parser: argparse.ArgumentParser) -> None:
    """Declare the files to read."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")


def sources_of(names: Iterable[str]) -> list[Source]:
    """Return what some words name: standard input, files, folders, or the matches of ``*.pdn``."""
    sources = []
    for name in names:
        if name == "-":
            sources.append(Source(sys.stdin.buffer, "<stdin>"))
        elif not _is_pattern(name):
            sources.append(Source(name, name))
        # Windows' shells leave this to a program. There a bracket is an ordinary character.
        elif matches := glob.glob(name.replace("[", "[[]")):  # noqa: PTH207
            sources += [Source(match, match) for match in sorted(matches)]
        else:
            error = FileNotFoundError(errno.ENOENT, "no file matches", name)
            sources.append(Source(name, name, error=error))
    return sources


def one_source(name: str) -> Source:
    """Return the one file or folder that a word names."""
    first, *others = sources = sources_of([name])
    if others or first.error:
        found = listed(each.label for each in sources) if others else "none"
        raise DraughtsError(f"one file is needed, but {name} matches {found}")
    return first


def _is_pattern(name: str) -> bool:
    name_proper = os.path.splitdrive(name)[1]  # a long path starts with \\?\
    return ("*" in name_proper or "?" in name_proper) and not os.path.lexists(name)


def without_output(sources: Iterable[Source], report: Report) -> list[Source]:
    """Leave out the file that standard output goes to, which would grow as it is read."""
    output, files = Source(sys.stdout), []
    for file in (file for source in sources for file in source.files()):
        if not file.is_same_file(output):
            files.append(file)
        elif not file.is_found:  # in a folder it is just the new file
            report.fail(DraughtsError(f"{file.label} is not read, as it is the output too"))
    return files


def reader_for(rules: Rules | None, encoding: str | None, report: Report) -> GameReader:
    """Return a reader that shows its progress, and reports what it finds."""
    return GameReader(rules, encoding, report.add, progress)
