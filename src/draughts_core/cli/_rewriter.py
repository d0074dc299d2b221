"""Reading PDN files and writing their games anew, so that no failure loses one."""

import argparse
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from draughts_core import DraughtsError
from draughts_core._base.wording import printable
from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in, is_output
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, print_pdn, say
from draughts_core.pdn import Game, PdnError
from draughts_core.pdn._decode import Recoding
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._files import ZIP, kind_of_file
from draughts_core.pdn._game import data_of, make_game
from draughts_core.pdn._io import texts_of
from draughts_core.pdn._rewrite import Saved, save_games, save_report
from draughts_core.pdn._validate import examined, review


@frozen
class Rewriter:
    """Serves a command that has files, ``--output`` and ``--in-place``."""

    options: argparse.Namespace
    report: Report
    #: Completes "FILE was not ...".
    participle: str
    #: Changes a game before its faults are reported.
    mend: Callable[[Game], Game] | None = None
    #: Turns the games into text.
    render: Callable[[Iterator[Game]], Iterator[str]] = texts_of

    def names(self) -> list[str]:
        """List the files to read."""
        names = [file for name in self.options.files for file in files_in(name)]
        if self.options.in_place and STANDARD_INPUT in names:
            raise DraughtsError("standard input cannot be replaced in place")
        return names

    def texts(
        self,
        files: list[Input],
        recodings: set[Recoding | None],
        *,
        lines: list[int] | None = None,
        failed_members: list[str] | None = None,
    ) -> Iterator[str]:
        """Yield the new text. A member of a zip that fails is noted, and does not stop the rest."""
        label = ""

        def games_in(file: Input) -> Iterator[Game]:
            nonlocal label
            label = file.label
            for label, games in file.parts():
                try:
                    yield from games
                except PdnError as error:
                    if failed_members is None or label == file.label:
                        raise
                    complain(f"{label}: {_with_code(error)}")
                    failed_members.append(label)

        def games() -> Iterator[Game]:
            nonlocal label
            for file in files:
                for game in games_in(file):
                    data = examined(data_of(game))
                    label = data.source.file or label
                    recodings.add(data.source.recoding)
                    if lines is not None:
                        lines.append(data.source.line)
                    if self.mend:
                        data = examined(data_of(self.mend(make_game(data))))
                    self.report.add(label, review(data, strict=False).remarks)
                    yield make_game(data)

        try:
            yield from self.render(games())
        except PdnError as error:
            raise PdnError(f"{label} was not {self.participle}: {_with_code(error)}") from None

    def write_together(self, names: list[str]) -> int:
        """Write all the files to ``--output``, or to standard output."""
        options = self.options
        output = None if options.output == "-" else options.output
        # A folder may hold the output of an earlier run, which is no input.
        names = [name for name in names if name in options.files or not is_output(name, output)]
        failed: list[str] = []
        recodings: set[Recoding | None] = set()
        texts = self.texts(
            [Input(name, options) for name in names], recodings, failed_members=failed
        )
        if output is None:
            print_pdn(texts)
            return FAULTS if failed else OK
        is_input = any(is_output(name, output) for name in names if name != STANDARD_INPUT)

        def all_or_none() -> Iterator[str]:
            yield from texts
            if failed and Path(output).is_file():
                advice = "give a new name as --output to get the others"
                raise PdnError(f"{output} is left alone, as games could not be read; {advice}")

        if self.render is not texts_of and (options.json or options.csv):
            save_report(output, map(str.encode, all_or_none()))
        elif is_input and kind_of_file(output) == ZIP:
            raise DraughtsError(
                f"{output} is a zip, which is never rewritten; give another --output"
            )
        elif notice := save_games(
            output, all_or_none(), recodings=recodings, may_discard=is_input
        ).notice:
            complain(notice)
        return FAULTS if failed else OK

    def replace(self, name: str, done: str, *, only_check: bool = False) -> int:
        """Rewrite one file in its place. If it changes, say ``done`` and its name."""
        file, recodings = Input(name, self.options), set[Recoding | None]()
        try:
            if kind_of_file(name) == ZIP:
                return self.leave_zip(file)
            texts = self.texts([file], recodings)
            if only_check:
                before, after = hashlib.sha256(), hashlib.sha256()
                file.on_bytes = before.update
                for text in texts:
                    after.update(text.encode())
                saved = Saved(before.digest() != after.digest())
            else:
                saved = save_games(
                    name, texts, recodings=recodings, may_discard=True, in_place=True
                )
        except (PdnError, OSError) as error:
            complain(error)
            return FAULTS if isinstance(error, PdnError) else BAD_CALL
        if saved.notice:
            complain(saved.notice)
        if saved.is_changed:
            say(f"{done} {printable(file.label)}")
        return FAULTS if only_check and saved.is_changed else OK

    def leave_zip(self, file: Input) -> int:
        """Say that a zip is passed over, which is a fault only if it was named."""
        advice = "unpack it, or use --output"
        complain(f"{file.label} is left alone, as a zip is never rewritten; {advice}")
        return BAD_CALL if file.name in self.options.files else OK


def _with_code(error: PdnError) -> str:
    is_damage = error.diagnostic and error.diagnostic.code == Code.DAMAGED_ARCHIVE.label
    return f"{error} [{Code.DAMAGED_ARCHIVE.label}]" if is_damage else str(error)
