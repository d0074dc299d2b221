"""Reading PDN files and writing their games anew, so that no failure loses one."""

import argparse
import contextlib
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from attrs import frozen

from draughts_core import DraughtsError
from draughts_core._base.files import keep_original, replacing, watch
from draughts_core._base.wording import printable
from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in, is_output
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, print_pdn, say
from draughts_core.pdn import Game, PdnError
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._files import ZIP, kind_by_name, kind_of, members, packing
from draughts_core.pdn._game import data_of, make_game
from draughts_core.pdn._io import keep_if_recoded, texts_of
from draughts_core.pdn._validate import examined, review


class _UnchangedError(Exception):
    """Leaves a file, and its time stamp, alone."""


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
                    file.recodings.add(data.source.recoding)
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
        left_out = [name for name in names if name not in options.files and is_output(name, output)]
        files = [Input(name, options) for name in names if name not in left_out]
        failed: list[str] = []
        texts = self.texts(files, failed_members=failed)
        if output is None:
            print_pdn(texts)
            return FAULTS if failed else OK
        for file in files:
            if is_output(file.name, output) and packing_of(file) == ZIP:
                raise DraughtsError(
                    f"{output} is a zip, which is never rewritten; give another --output"
                )
        digest, require_unchanged = hashlib.sha256(), watch(output)
        with replacing(output, check=require_unchanged) as draft:
            with packing(draft, kind_by_name(output)) as packed:
                _write(texts, packed, digest.update)
            if failed and Path(output).is_file():
                advice = "give a new name as --output to get the others"
                raise PdnError(f"{output} is left alone, as games could not be read; {advice}")
            recodings = {each for file in files for each in file.recodings}
            if notice := keep_if_recoded(output, recodings, require_unchanged):
                complain(notice)
            elif left_out and _digest_of(output) != digest.digest():
                require_unchanged()
                cause = "it lies in the folder, but was not read"
                complain(f"{output}: {cause}, so the original is kept as {keep_original(output)}")
        return FAULTS if failed else OK

    def replace(self, name: str, done: str, *, only_check: bool = False) -> int:
        """Rewrite one file in its place. If it changes, say ``done`` and its name."""
        file = Input(name, self.options)
        try:
            if (kind := packing_of(file)) == ZIP:
                return self.leave_zip(file)
            if only_check:
                self._rewrite(file, None)
            else:
                require_unchanged = watch(file.name)
                with replacing(file.name, check=require_unchanged) as draft:
                    with packing(draft, kind) as packed:
                        self._rewrite(file, packed)
                    if notice := keep_if_recoded(file.name, file.recodings, require_unchanged):
                        complain(notice)
        except _UnchangedError:
            return OK
        except (PdnError, OSError) as error:
            complain(error)
            return FAULTS if isinstance(error, PdnError) else BAD_CALL
        say(f"{done} {printable(file.label)}")
        return FAULTS if only_check else OK

    def leave_zip(self, file: Input) -> int:
        """Say that a zip is passed over, which is a fault only if it was named."""
        advice = "unpack it, or use --output"
        complain(f"{file.label} is left alone, as a zip is never rewritten; {advice}")
        return BAD_CALL if file.name in self.options.files else OK

    def _rewrite(self, file: Input, draft: IO[bytes] | None) -> None:
        before, after = hashlib.sha256(), hashlib.sha256()
        file.on_bytes = before.update
        _write(self.texts([file]), draft, after.update)
        if after.digest() == before.digest():
            raise _UnchangedError


def packing_of(file: Input) -> str | None:
    """Tell from its first bytes how a file is packed."""
    if not Path(file.name).is_file():
        return None
    with Path(file.name).open("rb") as opened:
        return kind_of(opened.read(16))


def _with_code(error: PdnError) -> str:
    is_damage = error.diagnostic and error.diagnostic.code == Code.DAMAGED_ARCHIVE.label
    return f"{error} [{Code.DAMAGED_ARCHIVE.label}]" if is_damage else str(error)


def _write(texts: Iterator[str], draft: IO[bytes] | None, note: Callable[[bytes], None]) -> None:
    for text in texts:
        note(data := text.encode())
        if draft:
            draft.write(data)


def _digest_of(name: str) -> bytes | None:
    """Return the hash of a file's unpacked bytes, or None if it is damaged."""
    digest = hashlib.sha256()
    with Path(name).open("rb") as file, contextlib.suppress(PdnError):
        for _, unpacked in members(file):
            while data := unpacked.read(1 << 20):
                digest.update(data)
        return digest.digest()
    return None
