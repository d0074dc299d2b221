"""Replay PDN files, and say what is wrong with them."""

import argparse
import contextlib
import functools
import sys
from collections.abc import Iterator
from pathlib import Path

from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in
from draughts_core.cli._options import add_reading, whole_number
from draughts_core.cli._report import JsonReport, Report, add_ignore
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, progress
from draughts_core.pdn import Diagnostic, PdnError
from draughts_core.pdn._for_features import Remark, review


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


#: What checking a file tells: a game's remarks, the file's own fault, its verdicts, or its failure.
_News = tuple[str, list[Remark] | Diagnostic | dict[str, int] | OSError]


def run(options: argparse.Namespace) -> int:
    """Validate every file, even after one that cannot be read."""
    kind = JsonReport if options.json else Report
    report = kind(sys.stdout, strict=options.strict, quiet=options.quiet, ignored=options.ignore)
    for label, news in _all_news(options):
        if isinstance(news, list):
            report.add_remarks(label, news)
        elif isinstance(news, Diagnostic):
            report.add(label, news)
        elif isinstance(news, OSError):
            complain(news)
            report.totals["unreadable_files"] += 1
        else:
            report.totals["files"] += 1
            for verdict, games in news.items():
                report.count(verdict, games)
    report.finish()
    return BAD_CALL if report.totals["unreadable_files"] else FAULTS if report.failed else OK


def _all_news(options: argparse.Namespace) -> Iterator[_News]:
    names = [file for name in options.files for file in _listed(name)]
    shared = [name for name in names if name != STANDARD_INPUT and Path(name).is_file()]
    if options.jobs == 1 or len(shared) < 2:
        yield from (news for name in names for news in _news_of(options, name))
        return
    from draughts_core._api.workers import on_processes

    needed = {name: getattr(options, name) for name in ("strict", "rules", "encoding")}
    work = functools.partial(_all_of, argparse.Namespace(quiet=True, **needed))
    results = on_processes(min(options.jobs, len(shared)), work, shared)
    with contextlib.closing(results), progress("validate", shown=not options.quiet) as report:
        is_shared = set(shared).__contains__
        for done, name in enumerate(names):
            report(done, len(names))
            yield from next(results) if is_shared(name) else _news_of(options, name)


def _listed(name: str) -> list[str]:
    try:
        return files_in(name)
    except OSError:
        return [name]  # the error comes again in its turn


def _all_of(options: argparse.Namespace, name: str) -> list[_News]:
    return list(_news_of(options, name))


def _news_of(options: argparse.Namespace, name: str) -> Iterator[_News]:
    try:
        files_in(name)
        for label, games in Input(name, options).parts():
            verdicts = dict.fromkeys(("valid", "invalid", "not_replayed"), 0)
            try:
                for game in games:
                    verdict, remarks = review(game, strict=options.strict)
                    verdicts[verdict] += 1
                    if remarks:
                        yield label, remarks
            except PdnError as error:
                if error.diagnostic is None:
                    raise
                yield label, error.diagnostic
            yield label, verdicts
    except OSError as error:
        yield name, error
