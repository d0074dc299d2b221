"""Reading PDN files and writing their games anew, so that no failure loses one."""

import difflib
import hashlib
import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from attrs import Factory, define

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import printable
from draughts_core.pdn._decode import Decoder, Recoding
from draughts_core.pdn._diagnostics import PdnError
from draughts_core.pdn._game import Game, source_of
from draughts_core.pdn._io import texts_of
from draughts_core.pdn._reading import EndOfFile, GameReader
from draughts_core.pdn._save import content_digest, save_games, save_report
from draughts_core.pdn._sources import ZIP, Source, kind_of_file, members
from draughts_core.pdn._validate import DetailedDiagnostic

_CONTEXT = 3  # lines around a change


@define
class Rewriter:
    """Checks the games of files, and writes them somewhere."""

    reader: GameReader
    #: Is told of a file, or a member of a zip, that has failed while the others go on.
    on_error: Callable[[DraughtsError | OSError], None]
    #: Is told in words what was done that nobody asked for, such as keeping a copy.
    on_notice: Callable[[str], None]
    #: Turns the games into text.
    render: Callable[[Iterator[Game]], Iterator[str]] = texts_of
    #: Asks for the suggested repairs to be made, and is told of each.
    on_repair: Callable[[DetailedDiagnostic], None] | None = None
    _recodings: set[Recoding | None] = Factory(set)
    _first_lines: list[int] = Factory(list)  # of the games that were read last
    _has_lost_members: bool = False

    def texts(self, sources: Sequence[Source]) -> Iterator[str]:
        """Yield the new text of some files, one after another."""
        return self.render(self._games(sources))

    def write(self, sources: Sequence[Source], output: str, *, is_report: bool = False) -> None:
        """Write some files to one path. Games that are there, and were not read, are kept."""
        target = Source(output)
        # A folder may hold the output of an earlier run, which is no input.
        files = [file for source in sources for file in source.files()]
        files = [file for file in files if not (file.is_found and file.is_same_file(target))]
        is_input = any(file.path and file.is_same_file(target) for file in files)

        def all_or_none() -> Iterator[str]:
            yield from self.texts(files)
            if self._has_lost_members and Path(output).is_file():
                advice = "name a new file to get the others"
                raise PdnError(f"{output} is left alone, as games could not be read; {advice}")

        if is_report:
            save_report(output, map(str.encode, all_or_none()))
        elif is_input and kind_of_file(output) == ZIP:
            raise DraughtsError(f"{output} is a zip, which is never rewritten; name another file")
        else:
            self._save(output, all_or_none(), may_discard=is_input, in_place=False)

    def replace(self, sources: Sequence[Source]) -> Iterator[str]:
        """Rewrite each file in its place, and yield the names of those that change."""
        if any(source.path is None for source in sources):
            raise DraughtsError("standard input cannot be replaced in place")

        def work(file: Source) -> list[str]:
            assert file.path is not None
            is_changed = self._save(file.path, self.texts([file]), may_discard=True, in_place=True)
            return [file.path] if is_changed else []

        return self._one_by_one(sources, work)

    def check(self, sources: Sequence[Source]) -> Iterator[str]:
        """Yield the names of the files that would change."""

        def work(file: Source) -> list[str]:
            digest = hashlib.sha256()
            for text in self.texts([file]):
                digest.update(text.encode())
            assert file.path is not None
            return [] if digest.digest() == content_digest(file.path) else [file.label or file.path]

        return self._one_by_one(sources, work)

    def diff(self, sources: Sequence[Source]) -> Iterator[str]:
        """Yield the lines of a unified diff for each file that would change."""

        def work(file: Source) -> Iterable[str]:
            texts, label = list(self.texts([file])), printable(file.label or "")
            with file.opened() as opened:
                original = b"".join(_all_bytes(unpacked) for _, unpacked in members(opened))
            if "".join(texts).encode() == original:
                return []
            pieces = Decoder(io.BytesIO(original), self.reader.encoding)
            old = "".join(piece for piece in pieces if isinstance(piece, str))
            if old.encode() != original:
                cause = "its encoding or its line ends would change, which is not shown"
                self.on_notice(f"{label}: {cause}")
            return _unified_diff(label, old, zip(self._first_lines, texts, strict=True))

        return self._one_by_one(sources, work)

    def _one_by_one(
        self, sources: Sequence[Source], work: Callable[[Source], Iterable[str]]
    ) -> Iterator[str]:
        for found in (file for source in sources for file in source.files()):
            try:
                with found.rereadable() as file:
                    if file.path and kind_of_file(file.path) == ZIP:
                        self._leave_zip(file)
                        continue
                    results = work(file)
            except (PdnError, OSError) as error:
                self.on_error(error)
            else:
                yield from results

    def _leave_zip(self, file: Source) -> None:
        """Passing over a zip is a fault only if it was named."""
        message = f"{file.label} is left alone, as a zip is never rewritten; unpack it first"
        if file.is_found:
            self.on_notice(message)
        else:
            self.on_error(DraughtsError(message))

    def _games(self, sources: Sequence[Source]) -> Iterator[Game]:
        def on_end(end: EndOfFile) -> None:
            if end.error and not end.is_member:
                raise end.error
            if end.error:
                self._has_lost_members = True
                self.on_error(end.error)

        self._first_lines.clear()
        for game in self.reader.checked_games(sources, on_end, on_repair=self.on_repair):
            source = source_of(game)
            self._recodings.add(source.recoding)
            self._first_lines.append(source.line)
            yield game

    def _save(self, path: str, texts: Iterator[str], *, may_discard: bool, in_place: bool) -> bool:
        is_changed, notice = save_games(
            path, texts, recodings=self._recodings, may_discard=may_discard, in_place=in_place
        )
        if notice:
            self.on_notice(notice)
        return is_changed


def _all_bytes(file: IO[bytes]) -> bytes:
    return b"".join(iter(lambda: file.read(1 << 20), b""))


def _unified_diff(label: str, old: str, games: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Yield the lines. Each game is its first line in the old text, from 1, and its new text."""
    marked = list(_marked_lines(_lines(old), games))
    hunks: list[list[int]] = []  # the start and the end of each
    for index, line in enumerate(marked):
        if line[0] == " ":
            continue
        if not hunks or index - _CONTEXT > hunks[-1][1]:
            hunks.append([max(index - _CONTEXT, 0), 0])
        hunks[-1][1] = index + 1 + _CONTEXT
    old_before = [0, *itertools.accumulate(line[0] != "+" for line in marked)]
    new_before = [0, *itertools.accumulate(line[0] != "-" for line in marked)]
    yield f"--- {label}\n+++ {label}\n"
    for start, end in hunks:
        yield f"@@ -{_range(old_before, start, end)} +{_range(new_before, start, end)} @@\n"
        for line in marked[start:end]:
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _marked_lines(before: list[str], games: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Compare game by game, since a whole archive at once would take hours."""
    start = 0
    for (_, text), (following, _) in itertools.pairwise([*games, (len(before) + 1, "")]):
        end = max(following - 1, start)
        if start < end < len(before) and not before[end - 1].strip():
            end -= 1  # the blank line between games is written ahead of the next
        old, new = before[start:end], _lines(text)
        for kind, i, j, m, n in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if kind == "equal":
                yield from (f" {line}" for line in old[i:j])
            else:
                yield from (f"-{line}" for line in old[i:j])
                yield from (f"+{line}" for line in new[m:n])
        start = end


def _range(lines_before: list[int], start: int, end: int) -> str:
    first = lines_before[start]
    count = lines_before[min(end, len(lines_before) - 1)] - first
    return f"{first + 1 if count else first},{count}"


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="\n").readlines()
