"""Replay PDN files, and say what is wrong with them."""

import argparse
import contextlib
import functools
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in
from draughts_core.cli._options import add_reading, whole_number
from draughts_core.cli._report import JsonReport, Report, add_ignore
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, progress
from draughts_core.pdn._io import reviews
from draughts_core.pdn._validate import Remark


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")
    parser.add_argument("--strict", action="store_true", help="check style, and fail on anything")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", action="store_true", help="print only what makes the run fail")
    add_ignore(parser)
    parser.add_argument(
        "--jobs", type=whole_number(1), default=1, metavar="N", help="files at a time"
    )
    add_reading(parser)


class _Checked(NamedTuple):
    """Some of what checking a file tells."""

    label: str
    remarks: Sequence[Remark] = ()
    #: The number of games of each status, once the file has been read to its end.
    totals: Mapping[str, int] | None = None
    error: OSError | None = None


def run(options: argparse.Namespace) -> int:
    """Validate every file, even after one that cannot be read."""
    kind = JsonReport if options.json else Report
    report = kind(sys.stdout, strict=options.strict, quiet=options.quiet, ignored=options.ignore)
    for checked in _check_files(options):
        report.add(checked.label, checked.remarks)
        if checked.error:
            complain(checked.error)
            report.totals["unreadable_files"] += 1
        if checked.totals is not None:
            report.totals["files"] += 1
            for status, games in checked.totals.items():
                report.count(status, games)
    report.finish()
    if report.totals["unreadable_files"]:
        return BAD_CALL
    return FAULTS if report.failed else OK


def _check_files(options: argparse.Namespace) -> Iterator[_Checked]:
    names = [file for name in options.files for file in _listed(name)]
    shared = [name for name in names if name != STANDARD_INPUT and Path(name).is_file()]
    if options.jobs == 1 or len(shared) < 2:
        yield from (checked for name in names for checked in _check_file(options, name))
        return
    from draughts_core._api.workers import on_processes

    needed = {name: getattr(options, name) for name in ("strict", "rules", "encoding")}
    work = functools.partial(_check_whole_file, argparse.Namespace(quiet=True, **needed))
    results = on_processes(min(options.jobs, len(shared)), work, shared)
    with contextlib.closing(results), progress("validate", shown=not options.quiet) as report:
        is_shared = set(shared).__contains__
        for done, name in enumerate(names):
            report(done, len(names))
            yield from next(results) if is_shared(name) else _check_file(options, name)


def _listed(name: str) -> list[str]:
    try:
        return files_in(name)
    except OSError:
        return [name]  # the error comes again in its turn


def _check_whole_file(options: argparse.Namespace, name: str) -> list[_Checked]:
    return list(_check_file(options, name))


def _check_file(options: argparse.Namespace, name: str) -> Iterator[_Checked]:
    try:
        files_in(name)
        for label, games in Input(name, options).parts():
            totals = dict.fromkeys(("valid", "invalid", "not_replayed"), 0)
            for status, remarks in reviews(games, label, strict=options.strict):
                if status:
                    totals[status] += 1
                if remarks:
                    yield _Checked(label, remarks)
            yield _Checked(label, totals=totals)
    except OSError as error:
        yield _Checked(name, error=error)
