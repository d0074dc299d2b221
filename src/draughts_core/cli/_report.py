"""Printing diagnostics, so that a run over a whole archive stays readable."""

import sys
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable
from typing import TextIO

from draughts_core._base.wording import printable
from draughts_core.cli._terminal import FAULTS, OK, complain, paint, say, status_for, with_flags
from draughts_core.pdn import Diagnostic, Severity
from draughts_core.pdn._validate import DetailedDiagnostic

_SHOWN_OF_EACH_CODE = 3
_ERRORS_SHOWN_IN_A_FILE = 5
_WRONG_MOVES = ("illegal-move", "ambiguous-move", "damaged-move", "unknown-move")
_STYLES = {Severity.ERROR: "1;31", Severity.WARNING: "1;33", Severity.STYLE: "1;36"}


class Report:
    """Prints what is wrong with games and files, and keeps the exit status that this calls for."""

    def __init__(
        self,
        stream: TextIO | None = None,
        *,
        strict: bool = False,
        quiet: bool = False,
        ignored: Collection[str] = (),
    ) -> None:
        self._stream = stream or sys.stderr
        self._strict, self._quiet, self._ignored = strict, quiet, ignored
        self._codes: Counter[tuple[Severity, str]] = Counter()
        self._hidden: Counter[tuple[Severity, str]] = Counter()
        self._file: str | None = None
        self._in_file: Counter[str] = Counter()
        self._guesses: set[tuple[str, str]] = set()  # at the rules of this file
        self.status = OK

    def fail(self, error: Exception) -> None:
        """Report a file that could not be read or written."""
        complain(error)
        self.status = max(self.status, status_for(error))

    def take(self, diagnostic: Diagnostic) -> bool:
        """Count a diagnostic without printing it. Tell whether it is wanted at all."""
        if diagnostic.code in self._ignored:
            return False
        if self._strict or diagnostic.severity is Severity.ERROR:
            self.status = max(self.status, FAULTS)
        self._codes[diagnostic.severity, diagnostic.code] += 1
        return True

    def add(self, diagnostics: Iterable[DetailedDiagnostic]) -> None:
        """Report what a check found."""
        for detail in diagnostics:
            diagnostic = detail.diagnostic
            if diagnostic.file != self._file:
                self._file, self._in_file, self._guesses = diagnostic.file, Counter(), set()
            if self._is_said(detail) or not self.take(diagnostic):
                continue
            self._in_file[diagnostic.code] += 1
            is_error = diagnostic.severity is Severity.ERROR
            is_wanted = is_error or self._strict or not self._quiet
            if is_wanted and self._print(diagnostic) and is_error and self._stream.isatty():
                self._show_place(detail)

    def _is_said(self, detail: DetailedDiagnostic) -> bool:
        """A guess at the rules is said once for a file."""
        if detail.diagnostic.code != "guessed-rules" or detail.rules is None:
            return False
        guess = detail.rules.name, detail.tag
        is_said = guess in self._guesses
        self._guesses.add(guess)
        return is_said

    def _print(self, diagnostic: Diagnostic) -> bool:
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
        place = f"{printable(diagnostic.file or '')}:{diagnostic.line}:{diagnostic.column}"
        say(f"{place}: {level}: {with_flags(diagnostic.message)} [{code}]", self._stream)
        return True

    def _show_place(self, detail: DetailedDiagnostic) -> None:
        before, rest = printable(detail.before), printable(detail.after)
        caret = " " * len(before) + paint("^", _STYLES[Severity.ERROR], self._stream)
        lines = [before + rest, caret] if rest else []
        lines += [str(detail.board)] if detail.board else []
        if lines:
            say(textwrap.indent("\n".join(lines), "    "), self._stream)

    def count(self, severity: Severity) -> int:
        """Return how many diagnostics of a level there have been."""
        return sum(count for (level, _), count in self._codes.items() if level is severity)

    def finish(self) -> int:
        """Say how many diagnostics were not shown, and return the exit status."""
        for (severity, code), hidden in self._hidden.items():
            say(f"{severity.value}: {hidden:,} more of this kind [{code}]", self._stream)
        return self.status
