"""Printing diagnostics, so that a run over a whole archive stays readable."""

import argparse
import json
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable
from typing import TextIO

from attrs import asdict

from draughts_core._base.wording import counted, printable, quoted
from draughts_core.cli._terminal import paint, say
from draughts_core.pdn import Diagnostic, Severity
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._validate import Remark

_CODES = tuple(code.label for code in Code)
_SHOWN_OF_EACH_CODE = 3
_ERRORS_SHOWN_IN_A_FILE = 5
_WRONG_MOVES = ("illegal-move", "ambiguous-move", "damaged-move", "unknown-move")
_STYLES = {Severity.ERROR: "1;31", Severity.WARNING: "1;33", Severity.STYLE: "1;36"}


def add_ignore(parser: argparse.ArgumentParser) -> None:
    """Add ``--ignore``."""
    parser.add_argument(
        "--ignore",
        action="extend",
        type=_codes,
        default=[],
        metavar="CODE",
        help="leave a kind of diagnostic out; repeat it, or join codes with commas",
    )


def _codes(text: str) -> list[str]:
    codes = [code.strip() for code in text.split(",")]
    for code in codes:
        if code not in _CODES:
            message = f"{quoted(code)} is no code; there are {', '.join(_CODES)}"
            raise argparse.ArgumentTypeError(message)
    return codes


class Report:
    """Prints what is wrong with games as lines of text, and keeps count."""

    def __init__(
        self,
        stream: TextIO,
        *,
        strict: bool = False,
        quiet: bool = False,
        ignored: Collection[str] = (),
    ) -> None:
        self._stream, self._strict, self._quiet, self._ignored = stream, strict, quiet, ignored
        self._codes: Counter[tuple[Severity, str]] = Counter()
        self._hidden: Counter[tuple[Severity, str]] = Counter()
        self._file = ""
        self._in_file: Counter[str] = Counter()
        self._guesses: set[tuple[str, str]] = set()  # at the rules of this file
        self.totals = dict.fromkeys(
            ("files", "unreadable_files", "games", "valid", "invalid", "not_replayed"), 0
        )
        #: Whether some diagnostic calls for exit status 1.
        self.failed = False

    def count(self, status: str, games: int) -> None:
        """Count games that have been checked."""
        self.totals["games"] += games
        self.totals[status] += games

    def add(self, file: str, remarks: Iterable[Remark]) -> None:
        """Report what a check found."""
        if file != self._file:
            self._file, self._in_file, self._guesses = file, Counter(), set()
        for remark in remarks:
            diagnostic = remark.diagnostic
            if diagnostic.code in self._ignored:
                continue
            is_error = diagnostic.severity is Severity.ERROR
            fails = self._strict or is_error
            self.failed |= fails
            if self._is_said(remark):
                continue
            self._codes[diagnostic.severity, diagnostic.code] += 1
            self._in_file[diagnostic.code] += 1
            is_printed = (fails or not self._quiet) and self._print(file, diagnostic)
            if is_printed and is_error and self._stream.isatty():
                self._show_place(remark)

    def _is_said(self, remark: Remark) -> bool:
        """A guess at the rules is said once for a file."""
        if remark.diagnostic.code != "guessed-rules" or remark.rules is None:
            return False
        guess = remark.rules.name, remark.tag
        is_said = guess in self._guesses
        self._guesses.add(guess)
        return is_said

    def _print(self, file: str, diagnostic: Diagnostic) -> bool:
        severity, code = diagnostic.severity, diagnostic.code
        if severity is Severity.ERROR:
            is_flood = code not in _WRONG_MOVES and self._in_file[code] > _ERRORS_SHOWN_IN_A_FILE
        else:
            is_once_a_file = (
                code in ("guessed-rules", "guessed-encoding") and self._in_file[code] == 1
            )
            is_flood = self._codes[severity, code] > _SHOWN_OF_EACH_CODE and not is_once_a_file
        if is_flood:
            self._hidden[severity, code] += 1
            return False
        level = paint(severity.value, _STYLES[severity], self._stream)
        place = f"{printable(file)}:{diagnostic.line}:{diagnostic.column}"
        say(f"{place}: {level}: {diagnostic.message} [{code}]", self._stream)
        return True

    def _show_place(self, remark: Remark) -> None:
        before, rest = printable(remark.before), printable(remark.after)
        caret = " " * len(before) + paint("^", _STYLES[Severity.ERROR], self._stream)
        lines = [before + rest, caret] if rest else []
        lines += [str(remark.board)] if remark.board else []
        if lines:
            say(textwrap.indent("\n".join(lines), "    "), self._stream)

    def _count(self, severity: Severity) -> int:
        return sum(count for (level, _), count in self._codes.items() if level is severity)

    def sum_up_repeats(self) -> None:
        """Say how many diagnostics were not shown."""
        for (severity, code), hidden in self._hidden.items():
            say(f"{severity.value}: {hidden:,} more of this kind [{code}]", self._stream)

    def finish(self) -> None:
        """End the run with a summary."""
        self.sum_up_repeats()
        if self._quiet:
            return
        totals = self.totals
        statuses = [f"{totals['valid']:,} valid"] + [
            f"{totals[key]:,} {key.replace('_', ' ')}"
            for key in ("invalid", "not_replayed")
            if totals[key]
        ]
        counts = [
            counted(self._count(Severity.ERROR), "error"),
            counted(self._count(Severity.WARNING), "warning"),
        ]
        counts += [counted(self._count(Severity.STYLE), "style note")] if self._strict else []
        if totals["unreadable_files"]:
            counts.append(counted(totals["unreadable_files"], "unreadable file"))
        games, files = counted(totals["games"], "game"), counted(totals["files"], "file")
        say(f"{games} in {files}: {', '.join(statuses)}; {', '.join(counts)}", self._stream)


class JsonReport(Report):
    """Prints every diagnostic, and the summary, as one JSON object that streams."""

    _OPENING = '{"diagnostics": ['
    _started = False

    def _is_said(self, remark: Remark) -> bool:
        return False

    def _print(self, file: str, diagnostic: Diagnostic) -> bool:
        fields = {"file": file} | asdict(diagnostic)
        fields |= {"file": file, "severity": diagnostic.severity.value}
        self._stream.write(f"{',' if self._started else self._OPENING}\n  {json.dumps(fields)}")
        self._started = True
        return False

    def finish(self) -> None:
        """Close the object."""
        levels = zip(("errors", "warnings", "style"), map(self._count, Severity), strict=True)
        summary = json.dumps(self.totals | dict(levels))
        say(f'{"" if self._started else self._OPENING}\n], "summary": {summary}}}', self._stream)
