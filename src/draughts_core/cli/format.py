"""Rewrite PDN files as PDN 3.0. A game with errors is reported, and kept as it is."""

import argparse
import contextlib
import hashlib
import re
import sys
from collections.abc import Iterator

from draughts_core import DraughtsError
from draughts_core._base.atomic import replacing
from draughts_core._base.wording import printable
from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in
from draughts_core.cli._options import add_reading
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, say
from draughts_core.pdn import Game, PdnError
from draughts_core.pdn._for_commands import texts_of


class _UnchangedError(Exception):
    """Leaves a file, and its time stamp, alone."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--output", metavar="FILE", help="write here, not to standard output")
    target.add_argument("--in-place", action="store_true", help="replace each file")
    target.add_argument(
        "--check", action="store_true", help="only name the files that would change"
    )
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Format the files, together or one by one."""
    names = [file for name in options.files for file in files_in(name)]
    if options.in_place and STANDARD_INPUT in names:
        raise DraughtsError("standard input cannot be replaced in place")
    report = Report(sys.stderr)
    if options.in_place or options.check:
        status = max([_format_one(name, options, report) for name in names])
    else:
        status = OK
        _write(_texts([Input(name, options) for name in names], report), options.output)
    report.sum_up_repeats()
    return max(status, FAULTS if report.failed else OK)


def _texts(files: list[Input], report: Report, *, replaces: bool = False) -> Iterator[str]:
    label = ""

    def games() -> Iterator[Game]:
        nonlocal label
        for file in files:
            label = file.label
            for game in file.games():
                report.check(label, game)
                yield game

    try:
        yield from texts_of(games(), replaces=replaces)
    except PdnError as error:
        raise PdnError(f"{label} was not formatted: {error}") from None


def _write(texts: Iterator[str], output: str | None) -> None:
    if output not in (None, "-"):
        with replacing(output or "") as file:
            file.writelines(text.encode() for text in texts)
    elif sys.stdout.isatty():
        for text in texts:
            say(re.sub(r"[^\n\t]+", lambda line: printable(line[0]), text).removesuffix("\n"))
    else:
        sys.stdout.buffer.writelines(text.encode() for text in texts)


def _format_one(name: str, options: argparse.Namespace, report: Report) -> int:
    file, digest = Input(name, options), hashlib.sha256()
    try:
        with contextlib.nullcontext() if options.check else replacing(name) as draft:
            for text in _texts([file], report, replaces=options.in_place):
                data = text.encode()
                digest.update(data)
                if draft:
                    draft.write(data)
            if digest.digest() == file.digest.digest():
                raise _UnchangedError
    except _UnchangedError:
        return OK
    except (PdnError, OSError) as error:
        complain(error)
        return FAULTS if isinstance(error, PdnError) else BAD_CALL
    say(f"{'would reformat' if options.check else 'reformatted'} {printable(file.label)}")
    return FAULTS if options.check else OK
