"""The one loop over folders, files, the members of zips, and their games."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, NamedTuple, TypeAlias, cast

from attrs import evolve, frozen

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import counted
from draughts_core._core.rules import Rules
from draughts_core.pdn._decode import Decoder, require_encoding
from draughts_core.pdn._detect_rules import resolve_rules
from draughts_core.pdn._diagnostics import Code, PdnError, Severity, no_game
from draughts_core.pdn._edit import with_suggestions
from draughts_core.pdn._game import Game, data_of, make_game
from draughts_core.pdn._reader import split
from draughts_core.pdn._record import GameData
from draughts_core.pdn._sources import Source, members
from draughts_core.pdn._validate import DetailedDiagnostic, check_game, detailed, with_cached_check

#: Takes a label, and gives a function that takes the work done and the work in all, or 0.
Progress: TypeAlias = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]

_NO_RULES = (Code.UNSUPPORTED_RULES, Code.RULES_NEEDED)
#: With these a game's text may not be what its file meant, whatever is then done with it.
_OF_THE_TEXT = (Code.GUESSED_ENCODING, Code.BAD_ENCODING, Code.TOO_LARGE)


class EndOfFile(NamedTuple):
    """Follows the games of a file, or of a member of a zip."""

    #: What cut it short. It names the file.
    error: PdnError | OSError | None = None
    is_member: bool = False


class FileReport(NamedTuple):
    """A part of what validating a file tells."""

    diagnostics: Sequence[DetailedDiagnostic] = ()
    #: At its end: the files, unreadable_files and games, and the valid, invalid and not_replayed.
    counts: Mapping[str, int] = {}
    #: Why it could not be read, where no diagnostic says so.
    error: PdnError | OSError | None = None


def _ignore(*_arguments: object) -> None:
    pass


def _no_progress(_label: str) -> AbstractContextManager[Callable[[int, int], None]]:
    return contextlib.nullcontext(_ignore)


def stop(end: EndOfFile) -> None:
    """Raise the error that cut a file short, if there is one."""
    if end.error:
        raise end.error


@frozen
class GameReader:
    """How to read files, and whom to tell of what is found."""

    #: The rules for games with no GameType, and the encoding of text that is not UTF-8.
    rules: Rules | None = None
    encoding: str | None = None
    on_diagnostics: Callable[[Sequence[DetailedDiagnostic]], None] = _ignore
    progress: Progress = _no_progress

    def __attrs_post_init__(self) -> None:
        if self.encoding is not None:
            require_encoding(self.encoding)

    def events(
        self, sources: Iterable[Source], *, may_be_empty: bool = False
    ) -> Iterator[Game | EndOfFile]:
        """Yield the games of each file, and then its end. One that fails hides no other."""
        for source in (file for each in sources for file in each.files()):
            try:
                with source.opened() as file, self.progress(source.label or "") as report:
                    for member, unpacked in members(file):
                        label = source.label
                        if member:
                            label = "/".join(filter(None, [label or source.path, member]))
                        watched = _watched(source, file, unpacked, report)
                        yield from self._events_in(watched, label, bool(member), may_be_empty)
            except OSError as error:
                yield EndOfFile(error)

    def _events_in(
        self, file: IO[Any], label: str | None, is_member: bool, may_be_empty: bool
    ) -> Iterator[Game | EndOfFile]:
        data, failure = None, None
        try:
            for data in resolve_rules(split(Decoder(file, self.encoding), label), self.rules):
                yield make_game(data)
            if data is None and not may_be_empty:
                raise no_game("the file is empty")
        except PdnError as error:
            failure = error
            if label is not None:
                diagnostic = error.diagnostic and evolve(error.diagnostic, file=label)
                failure = PdnError(f"{label}: {error}", diagnostic)
        yield EndOfFile(failure, is_member)

    def games(
        self, sources: Iterable[Source], on_end: Callable[[EndOfFile], None] = stop
    ) -> Generator[Game, None, None]:
        """Yield the games, and report each guess that reading them took."""
        reported: object = None
        for event in self.events(sources):
            if isinstance(event, EndOfFile):
                reported = None
                on_end(event)
                continue
            data = data_of(event)
            if data.syntax.findings or (data.choice.findings and data.choice != reported):
                reported = data.choice
                self.on_diagnostics(_guesses_in(data))
            yield event

    def checked_games(
        self,
        sources: Iterable[Source],
        on_end: Callable[[EndOfFile], None] = stop,
        *,
        on_repair: Callable[[DetailedDiagnostic], None] | None = None,
    ) -> Iterator[Game]:
        """Yield the games, and report all that is wrong with them.

        :param on_repair: asks for each suggested repair to be made first, and is told of it.
        """
        for event in self.events(sources):
            if isinstance(event, EndOfFile):
                on_end(event)
            else:
                yield self.checked(event, on_repair)

    def checked(
        self, game: Game, on_repair: Callable[[DetailedDiagnostic], None] | None = None
    ) -> Game:
        """Do for one game what :meth:`checked_games` does."""
        data, check = with_cached_check(data_of(game))
        if on_repair and check.findings:
            repaired, applied = with_suggestions(data)
            for detail in detailed(data, applied):
                on_repair(detail)
            data, check = with_cached_check(repaired)
        if check.findings:
            self.on_diagnostics(detailed(data, check.findings))
        return game if data is data_of(game) else make_game(data)

    def nth_game(self, source: Source, wanted: int) -> Game:
        """Return a game by its number, from 1, and report each guess that reading it took."""
        number = 0
        for event in self.events([source]):
            if isinstance(event, EndOfFile):
                stop(event)
                continue
            number += 1
            guesses = _guesses_in(data_of(event))
            if number == wanted:
                self.on_diagnostics(
                    [each for each in guesses if each.diagnostic.severity is not Severity.ERROR]
                )
                return event
            self.on_diagnostics(
                [e for e in guesses if e.diagnostic.code == Code.GUESSED_ENCODING.label]
            )
        raise DraughtsError(f"{source.label} has {counted(number, 'game')}, and no game {wanted}")

    def validate(
        self, sources: Iterable[Source], *, strict: bool = False, jobs: int = 1
    ) -> Iterator[FileReport]:
        """Check every game of some files. The reports come in order, however many the jobs."""
        files = [file for source in sources for file in source.files()]
        shared = [file for file in files if file.path and Path(file.path).is_file()]
        if jobs == 1 or len(shared) < 2:
            yield from self._reports(files, strict)
            return
        from draughts_core._api.workers import on_processes

        work = functools.partial(_all_reports, GameReader(self.rules, self.encoding), strict)
        results = on_processes(min(jobs, len(shared)), work, shared)
        with contextlib.closing(results), self.progress("validate") as report:
            is_shared = set(shared).__contains__
            for done, file in enumerate(files):
                report(done, len(files))
                yield from next(results) if is_shared(file) else self._reports([file], strict)

    def _reports(self, files: Iterable[Source], strict: bool) -> Iterator[FileReport]:
        totals: Counter[str] = Counter()
        for event in self.events(files):
            if isinstance(event, EndOfFile):
                yield _report_of_end(event, totals)
                totals = Counter()
                continue
            data = data_of(event)
            if not (findings := check_game(data, strict=strict).findings):
                totals["valid"] += 1
                continue
            errors = [finding.code for finding in findings if finding.is_error]
            if any(code not in _NO_RULES for code in errors):
                totals["invalid"] += 1
            else:
                totals["not_replayed" if errors else "valid"] += 1
            yield FileReport(detailed(data, findings))


def _all_reports(reader: GameReader, strict: bool, file: Source) -> list[FileReport]:
    return list(reader.validate([file], strict=strict))


def _report_of_end(end: EndOfFile, totals: Counter[str]) -> FileReport:
    counts = {"files": 1, "games": totals.total(), **totals}
    if end.error is None:
        return FileReport(counts=counts)
    if isinstance(end.error, PdnError) and end.error.diagnostic:
        return FileReport([DetailedDiagnostic(end.error.diagnostic)], counts)
    return FileReport(counts={"unreadable_files": 1}, error=end.error)


def _guesses_in(game: GameData) -> list[DetailedDiagnostic]:
    findings = [finding for finding in game.syntax.findings if finding.code in _OF_THE_TEXT]
    findings += game.placed(finding for finding in game.choice.findings if not finding.is_error)
    return detailed(game, sorted(findings, key=lambda finding: finding.offset))


def _watched(
    source: Source, file: IO[Any], unpacked: IO[Any], report: Callable[[int, int], None]
) -> IO[Any]:
    """Report how much of a file has been read, as its unpacked bytes are."""
    if report is _ignore:
        return unpacked
    size = Path(source.path).stat().st_size if source.path and file.seekable() else 0

    def read(count: int) -> Any:
        data = unpacked.read(count)
        report(file.tell() if size else 0, size)
        return data

    return cast(IO[Any], SimpleNamespace(read=read))
