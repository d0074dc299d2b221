"""Replay PDN files, and say what is wrong with them."""

import argparse
import sys

from draughts_core._base.wording import quoted
from draughts_core.cli._inputs import Input, files_in
from draughts_core.cli._options import add_reading
from draughts_core.cli._report import JsonReport, Report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain
from draughts_core.pdn import PdnError
from draughts_core.pdn._for_commands import CODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")
    parser.add_argument("--strict", action="store_true", help="check style, and fail on anything")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", action="store_true", help="print only what makes the run fail")
    parser.add_argument(
        "--ignore",
        action="extend",
        type=_codes,
        default=[],
        metavar="CODE",
        help="leave a kind of diagnostic out; repeat it, or join codes with commas",
    )
    add_reading(parser)


def _codes(text: str) -> list[str]:
    codes = [code.strip() for code in text.split(",")]
    for code in codes:
        if code not in CODES:
            message = f"{quoted(code)} is no code; there are {', '.join(CODES)}"
            raise argparse.ArgumentTypeError(message)
    return codes


def run(options: argparse.Namespace) -> int:
    """Validate every file, even after one that cannot be read."""
    kind = JsonReport if options.json else Report
    report = kind(sys.stdout, strict=options.strict, quiet=options.quiet, ignored=options.ignore)
    pending = list(reversed(options.files))
    while pending:
        try:
            name, *others = files_in(pending.pop())
            pending += reversed(others)
            _validate(Input(name, options), report)
        except BrokenPipeError:
            raise
        except OSError as error:
            complain(error)
            report.totals["unreadable_files"] += 1
    report.finish()
    return BAD_CALL if report.totals["unreadable_files"] else FAULTS if report.failed else OK


def _validate(file: Input, report: Report) -> None:
    try:
        for game in file.games():
            report.check(file.label, game)
    except PdnError as error:
        if error.diagnostic is None:
            raise
        report.add(file.label, error.diagnostic)
    report.totals["files"] += 1
