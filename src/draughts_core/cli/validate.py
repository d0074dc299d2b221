"""Replay PDN files, and say what is wrong with them."""

import argparse
import functools
import sys
from collections.abc import Iterator
from typing import Any

from attrs import asdict

from draughts_core._base.wording import counted
from draughts_core.cli._inputs import add_files, sources_of
from draughts_core.cli._options import add_ignore, add_reading, whole_number
from draughts_core.cli._output import json_parts, print_parts
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import progress, say, with_flags
from draughts_core.pdn import Diagnostic, Severity
from draughts_core.pdn._reading import GameReader
from draughts_core.pdn._validate import DetailedDiagnostic

_TOTALS = ("files", "unreadable_files", "games", "valid", "invalid", "not_replayed")
_LEVELS = {"errors": Severity.ERROR, "warnings": Severity.WARNING, "style": Severity.STYLE}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    add_files(parser)
    parser.add_argument("--strict", action="store_true", help="check style, and fail on anything")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--quiet", action="store_true", help="print only what makes the run fail")
    add_ignore(parser)
    parser.add_argument(
        "--jobs", type=whole_number(1), default=1, metavar="N", help="files at a time"
    )
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Validate every file, even after one that cannot be read."""
    report = Report(sys.stdout, strict=options.strict, quiet=options.quiet, ignored=options.ignore)
    shown = functools.partial(progress, shown=not options.quiet)
    reader = GameReader(options.rules, options.encoding, progress=shown)
    parts = reader.validate(sources_of(options.files), strict=options.strict, jobs=options.jobs)
    totals = dict.fromkeys(_TOTALS, 0)

    def diagnostics() -> Iterator[DetailedDiagnostic]:
        for part in parts:
            yield from part.diagnostics
            if part.error:
                report.fail(part.error)
            for name, count in part.counts.items():
                totals[name] += count

    def summary() -> dict[str, int]:
        return totals | {name: report.count(level) for name, level in _LEVELS.items()}

    if options.json:
        rows = (_as_data(each.diagnostic) for each in diagnostics() if report.take(each.diagnostic))
        print_parts(json_parts("diagnostics", rows, lambda: {"summary": summary()}))
        return report.status
    report.add(diagnostics())
    report.finish()
    if not options.quiet:
        say(_in_words(summary(), strict=options.strict))
    return report.status


def _as_data(diagnostic: Diagnostic) -> dict[str, Any]:
    shown = {"severity": diagnostic.severity.value, "message": with_flags(diagnostic.message)}
    return {"file": diagnostic.file} | asdict(diagnostic) | shown


def _in_words(summary: dict[str, int], *, strict: bool) -> str:
    statuses = [f"{summary['valid']:,} valid"]
    for key in ("invalid", "not_replayed"):
        if summary[key]:
            statuses.append(f"{summary[key]:,} {key.replace('_', ' ')}")
    counts = [counted(summary["errors"], "error"), counted(summary["warnings"], "warning")]
    if strict:
        counts.append(counted(summary["style"], "style note"))
    if summary["unreadable_files"]:
        counts.append(counted(summary["unreadable_files"], "unreadable file"))
    games, files = counted(summary["games"], "game"), counted(summary["files"], "file")
    return f"{games} in {files}: {', '.join(statuses)}; {', '.join(counts)}"
