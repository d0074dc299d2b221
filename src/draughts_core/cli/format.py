"""Rewrite PDN files as PDN 3.0. A game with errors is reported, and kept as it is."""

import argparse
import contextlib
import hashlib
import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from attrs import astuple

from draughts_core import DraughtsError
from draughts_core._base.files import keep_original, replacing
from draughts_core._base.wording import printable
from draughts_core.cli._diff import unified_diff
from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in, is_output
from draughts_core.cli._options import add_reading
from draughts_core.cli._report import Report, add_ignore
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, print_pdn, say
from draughts_core.pdn import Diagnostic, Game, PdnError
from draughts_core.pdn._files import ZIP, kind_by_name, kind_of, members, packing
from draughts_core.pdn._for_features import examined, fixed, is_guessed, place_of, text_in
from draughts_core.pdn._io import texts_of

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
    target.add_argument("--diff", action="store_true", help="only show what would change")
    parser.add_argument("--fix", action="store_true", help="apply the suggestions for wrong moves")
    add_ignore(parser)
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Format the files, together or one by one."""
    names = [file for name in options.files for file in files_in(name)]
    if options.in_place and STANDARD_INPUT in names:
        raise DraughtsError("standard input cannot be replaced in place")
    report = Report(sys.stderr, ignored=options.ignore)
    if options.diff:
        status = max([_show_diff(Input(name, options), options, report) for name in names])
    elif options.in_place or options.check:
        status = max([_format_one(Input(name, options), options, report) for name in names])
    else:
        status = OK
        _format_together(names, options, report)
    report.sum_up_repeats()
    return max(status, FAULTS if report.failed else OK)


def _texts(
    files: list[Input], report: Report, *, fix: bool, lines: list[int] | None = None
) -> Iterator[str]:
    label = ""

    def games() -> Iterator[Game]:
        nonlocal label
        for file in files:
            label = file.label
            for game in file.games():
                label, _, line = place_of(game)
                if lines is not None:
                    lines.append(line)
                game, changes = fixed(examined(game)) if fix else (game, [])
                for change in changes:
                    _say_fixed(change)
                report.check(label, game := examined(game))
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
        print_pdn(_texts(files, report, fix=options.fix))
        return
    digest = hashlib.sha256()
    with replacing(output) as draft:
        with packing(draft, kind_by_name(output)) as packed:
            _write(_texts(files, report, fix=options.fix), packed, digest.update)
        if any(file.is_guessed and is_output(file.name, output) for file in files):
            _keep(output, _GUESSED)
        elif left_out and _digest_of(output) != digest.digest():
            _keep(output, "it lies in the folder, but was not read")


def _format_one(file: Input, options: argparse.Namespace, report: Report) -> int:
    before, after = hashlib.sha256(), hashlib.sha256()
    file.on_bytes = before.update
    try:
        if (kind := _kind_of(file)) == ZIP:
            return _leave_zip(file, options)
        with contextlib.nullcontext() if options.check else replacing(file.name) as draft:
            with packing(draft, kind) if draft else contextlib.nullcontext() as packed:
                _write(_texts([file], report, fix=options.fix), packed, after.update)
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


def _show_diff(file: Input, options: argparse.Namespace, report: Report) -> int:
    original, lines = io.BytesIO(), list[int]()
    file.on_bytes = original.write
    try:
        if _kind_of(file) == ZIP:
            return _leave_zip(file, options)
        texts = list(_texts([file], report, fix=options.fix, lines=lines))
    except (PdnError, OSError) as error:
        complain(error)
        return FAULTS if isinstance(error, PdnError) else BAD_CALL
    if "".join(texts).encode() == original.getvalue():
        return OK
    old = text_in(io.BytesIO(original.getvalue()), options.encoding)
    if old.encode() != original.getvalue():
        complain(f"{file.label}: its encoding or its line ends would change, which is not shown")
    print_pdn(unified_diff(printable(file.label), old, zip(lines, texts, strict=True)))
    return FAULTS


def _kind_of(file: Input) -> str | None:
    if not Path(file.name).is_file():
        return None
    with Path(file.name).open("rb") as opened:
        return kind_of(opened.read(16))


def _leave_zip(file: Input, options: argparse.Namespace) -> int:
    complain(f"{file.label} is left alone, as a zip is never rewritten; unpack it, or use --output")
    return BAD_CALL if file.name in options.files else OK


def _say_fixed(diagnostic: Diagnostic) -> None:
    assert diagnostic.suggestion is not None
    ply, written, meant = astuple(diagnostic.suggestion)
    place = f"{diagnostic.file}:{diagnostic.line}: game {diagnostic.game}, ply {ply}"
    say(printable(f"{place}: fixed {written} to {meant}"), sys.stderr)


def _write(texts: Iterator[str], draft: IO[bytes] | None, note: Callable[[bytes], None]) -> None:
    for text in texts:
        note(data := text.encode())
        if draft:
            draft.write(data)


def _digest_of(name: str) -> bytes:
    digest = hashlib.sha256()
    with Path(name).open("rb") as file, contextlib.suppress(PdnError):
        for _, unpacked in members(file):
            while data := unpacked.read(1 << 20):
                digest.update(data)
    return digest.digest()


def _keep(name: str, why: str) -> None:
    complain(f"{name}: {why}, so the original is kept as {keep_original(name)}")
