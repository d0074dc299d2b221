"""Rewrite PDN files as PDN 3.0. A game with errors is reported, and kept as it is."""

import argparse
import contextlib
import difflib
import hashlib
import io
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from attrs import astuple

from draughts_core import DraughtsError
from draughts_core._base.files import keep_original, replacing, watch
from draughts_core._base.wording import printable
from draughts_core.cli._inputs import STANDARD_INPUT, Input, files_in, is_output
from draughts_core.cli._options import add_reading
from draughts_core.cli._report import Report, add_ignore
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, print_pdn, say
from draughts_core.pdn import Diagnostic, Game, PdnError
from draughts_core.pdn._decode import Decoder
from draughts_core.pdn._diagnostics import Code
from draughts_core.pdn._edit import with_suggestions
from draughts_core.pdn._files import ZIP, kind_by_name, kind_of, members, packing
from draughts_core.pdn._game import data_of, make_game
from draughts_core.pdn._io import keep_if_recoded, texts_of
from draughts_core.pdn._validate import examined, review

_CONTEXT = 3  # lines around a change


class _UnchangedError(Exception):
    """Leaves a file, and its time stamp, alone."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")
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
    names = [file for name in options.files for file in files_in(name)]
    if options.in_place and STANDARD_INPUT in names:
        raise DraughtsError("standard input cannot be replaced in place")
    report = Report(sys.stderr, ignored=options.ignore)
    if options.diff:
        status = max([_show_diff(Input(name, options), options, report) for name in names])
    elif options.in_place or options.check:
        status = max([_format_one(Input(name, options), options, report) for name in names])
    else:
        status = _format_together(names, options, report)
    report.sum_up_repeats()
    return max(status, FAULTS if report.failed else OK)


def _texts(
    files: list[Input],
    report: Report,
    *,
    fix: bool,
    lines: list[int] | None = None,
    failed_members: list[str] | None = None,
) -> Iterator[str]:
    """Yield each game's text. A member of a zip that fails is noted, and does not stop the rest."""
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
                if fix:
                    data, changes = with_suggestions(data)
                    for change in changes:
                        _say_fixed(change)
                    data = examined(data)
                report.add(label, review(data, strict=False).remarks)
                yield make_game(data)

    try:
        yield from texts_of(games())
    except PdnError as error:
        raise PdnError(f"{label} was not formatted: {_with_code(error)}") from None


def _with_code(error: PdnError) -> str:
    is_damage = error.diagnostic and error.diagnostic.code == Code.DAMAGED_ARCHIVE.label
    return f"{error} [{Code.DAMAGED_ARCHIVE.label}]" if is_damage else str(error)


def _format_together(names: list[str], options: argparse.Namespace, report: Report) -> int:
    output = None if options.output == "-" else options.output
    # A folder may hold the output of an earlier run, which is no input.
    left_out = [name for name in names if name not in options.files and is_output(name, output)]
    files = [Input(name, options) for name in names if name not in left_out]
    failed: list[str] = []
    texts = _texts(files, report, fix=options.fix, failed_members=failed)
    if output is None:
        print_pdn(texts)
        return FAULTS if failed else OK
    for file in files:
        if is_output(file.name, output) and _kind_of(file) == ZIP:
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


def _format_one(file: Input, options: argparse.Namespace, report: Report) -> int:
    try:
        if (kind := _kind_of(file)) == ZIP:
            return _leave_zip(file, options)
        if options.check:
            _rewrite(file, None, report, fix=options.fix)
        else:
            require_unchanged = watch(file.name)
            with replacing(file.name, check=require_unchanged) as draft:
                with packing(draft, kind) as packed:
                    _rewrite(file, packed, report, fix=options.fix)
                if notice := keep_if_recoded(file.name, file.recodings, require_unchanged):
                    complain(notice)
    except _UnchangedError:
        return OK
    except (PdnError, OSError) as error:
        complain(error)
        return FAULTS if isinstance(error, PdnError) else BAD_CALL
    say(f"{'would reformat' if options.check else 'reformatted'} {printable(file.label)}")
    return FAULTS if options.check else OK


def _rewrite(file: Input, draft: IO[bytes] | None, report: Report, *, fix: bool) -> None:
    before, after = hashlib.sha256(), hashlib.sha256()
    file.on_bytes = before.update
    _write(_texts([file], report, fix=fix), draft, after.update)
    if after.digest() == before.digest():
        raise _UnchangedError


def _show_diff(file: Input, options: argparse.Namespace, report: Report) -> int:
    original, lines = io.BytesIO(), list[int]()
    file.on_bytes = original.write
    try:
        if _kind_of(file) == ZIP:
            return _leave_zip(file, options)
        texts = list(_texts([file], report, fix=options.fix, lines=lines))
    except (PdnError, OSError) as error:
        complain(error)
        return FAULTS if isinstance(error, PdnError) else BAD_CALL
    if "".join(texts).encode() == original.getvalue():
        return OK
    pieces = Decoder(io.BytesIO(original.getvalue()), options.encoding)
    old = "".join(piece for piece in pieces if isinstance(piece, str))
    if old.encode() != original.getvalue():
        complain(f"{file.label}: its encoding or its line ends would change, which is not shown")
    print_pdn(_unified_diff(printable(file.label), old, zip(lines, texts, strict=True)))
    return FAULTS


def _kind_of(file: Input) -> str | None:
    if not Path(file.name).is_file():
        return None
    with Path(file.name).open("rb") as opened:
        return kind_of(opened.read(16))


def _leave_zip(file: Input, options: argparse.Namespace) -> int:
    complain(f"{file.label} is left alone, as a zip is never rewritten; unpack it, or use --output")
    return BAD_CALL if file.name in options.files else OK


def _say_fixed(diagnostic: Diagnostic) -> None:
    assert diagnostic.suggestion is not None
    ply, written, meant = astuple(diagnostic.suggestion)
    place = f"{diagnostic.file}:{diagnostic.line}: game {diagnostic.game}, ply {ply}"
    say(printable(f"{place}: fixed {written} to {meant}"), sys.stderr)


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
