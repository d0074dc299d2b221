"""Rewrite PDN files as PDN 3.0. A game with errors is reported, and kept as it is."""

import argparse

from attrs import astuple

from draughts_core._base.wording import printable
from draughts_core.cli._inputs import add_files, reader_for, sources_of, without_output
from draughts_core.cli._options import add_ignore, add_reading
from draughts_core.cli._output import print_parts
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import FAULTS, complain, note, say
from draughts_core.pdn._rewrite import Rewriter
from draughts_core.pdn._validate import DetailedDiagnostic


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add_files(parser)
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
    report, sources = Report(ignored=options.ignore), sources_of(options.files)
    reader = reader_for(options.rules, options.encoding, report)
    rewriter = Rewriter(
        reader, report.fail, complain, on_repair=_say_fixed if options.fix else None
    )
    would_change = False
    if options.diff:
        for line in rewriter.diff(sources):
            would_change = True
            print_parts([line])
    elif options.check:
        for name in rewriter.check(sources):
            would_change = True
            say(f"would reformat {printable(name)}")
    elif options.in_place:
        for name in rewriter.replace(sources):
            say(f"reformatted {printable(name)}")
    elif options.output not in (None, "-"):
        rewriter.write(sources, options.output)
    else:
        print_parts(rewriter.texts(without_output(sources, report)))
    status = report.finish()
    return max(status, FAULTS) if would_change else status


def _say_fixed(detail: DetailedDiagnostic) -> None:
    diagnostic = detail.diagnostic
    assert diagnostic.suggestion is not None
    ply, written, meant = astuple(diagnostic.suggestion)
    place = f"{diagnostic.file}:{diagnostic.line}: game {diagnostic.game}, ply {ply}"
    note(f"{place}: fixed {written} to {meant}")
