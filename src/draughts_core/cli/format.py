"""Rewrite PDN files as PDN 3.0. A game with errors is reported, and kept as it is."""

import argparse
import contextlib
import hashlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from draughts_core import DraughtsError
from draughts_core._base.atomic import keep_original, replacing
from draughts_core._base.wording import printable
from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in, is_output
from draughts_core.cli._options import add_reading
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, print_pdn, say
from draughts_core.pdn import Game, PdnError
from draughts_core.pdn._for_commands import is_guessed, texts_of

_GUESSED = "its encoding was guessed"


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
        status = max([_format_one(Input(name, options), options, report) for name in names])
    else:
        status = OK
        _format_together(names, options, report)
    report.sum_up_repeats()
    return max(status, FAULTS if report.failed else OK)


def _texts(files: list[Input], report: Report) -> Iterator[str]:
    label = ""

    def games() -> Iterator[Game]:
        nonlocal label
        for file in files:
            label = file.label
            for game in file.games():
                report.check(label, game)
                file.is_guessed |= is_guessed(game)
                yield game

    try:
        yield from texts_of(games())
    except PdnError as error:
        raise PdnError(f"{label} was not formatted: {error}") from None


def _format_together(names: list[str], options: argparse.Namespace, report: Report) -> None:
    output = None if options.output == "-" else options.output
    # A folder may hold the output of an earlier run, which is no input.
    left_out = [name for name in names if name not in options.files and is_output(name, output)]
    files = [Input(name, options) for name in names if name not in left_out]
    if output is None:
        print_pdn(_texts(files, report))
        return
    digest = hashlib.sha256()
    with replacing(output) as draft:
        _write(_texts(files, report), draft, digest.update)
        if any(file.is_guessed and is_output(file.name, output) for file in files):
            _keep(output, _GUESSED)
        elif left_out and _digest_of(output) != digest.digest():
            _keep(output, "it lies in the folder, but was not read")


def _format_one(file: Input, options: argparse.Namespace, report: Report) -> int:
    before, after = hashlib.sha256(), hashlib.sha256()
    file.on_bytes = before.update
    try:
        with contextlib.nullcontext() if options.check else replacing(file.name) as draft:
            _write(_texts([file], report), draft, after.update)
            if after.digest() == before.digest():
                raise _UnchangedError
            if draft and file.is_guessed:
                _keep(file.name, _GUESSED)
    except _UnchangedError:
        return OK
    except (PdnError, OSError) as error:
        complain(error)
        return FAULTS if isinstance(error, PdnError) else BAD_CALL
    say(f"{'would reformat' if options.check else 'reformatted'} {printable(file.label)}")
    return FAULTS if options.check else OK


def _write(texts: Iterator[str], draft: IO[bytes] | None, note: Callable[[bytes], None]) -> None:
    for text in texts:
        note(data := text.encode())
        if draft:
            draft.write(data)


def _digest_of(name: str) -> bytes:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _keep(name: str, why: str) -> None:
    complain(f"{name}: {why}, so the original is kept as {keep_original(name)}")
