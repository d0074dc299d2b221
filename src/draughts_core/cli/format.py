"""Rewrite PDN files as PDN 3.0. A game with errors is reported, and kept as it is."""

import argparse
import difflib
import io
import itertools
import sys
from collections.abc import Iterable, Iterator

from attrs import astuple

from draughts_core._base.wording import printable
from draughts_core.cli._inputs import Input
from draughts_core.cli._options import add_reading
from draughts_core.cli._report import Report, add_ignore
from draughts_core.cli._rewriter import Rewriter
from draughts_core.cli._terminal import BAD_CALL, FAULTS, OK, complain, print_pdn, say
from draughts_core.pdn import Diagnostic, Game, PdnError
from draughts_core.pdn._decode import Decoder
from draughts_core.pdn._edit import with_suggestions
from draughts_core.pdn._files import ZIP, kind_of_file
from draughts_core.pdn._game import data_of, make_game

_CONTEXT = 3  # lines around a change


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
    report = Report(sys.stderr, ignored=options.ignore)
    rewriter = Rewriter(options, report, "formatted", mend=_fixed if options.fix else None)
    names = rewriter.names()
    if options.diff:
        status = max([_show_diff(Input(name, options), rewriter) for name in names])
    elif options.in_place or options.check:
        done = "would reformat" if options.check else "reformatted"
        status = max([rewriter.replace(name, done, only_check=options.check) for name in names])
    else:
        status = rewriter.write_together(names)
    report.sum_up_repeats()
    return max(status, FAULTS if report.failed else OK)


def _fixed(game: Game) -> Game:
    data, changes = with_suggestions(data_of(game))
    for change in changes:
        _say_fixed(change)
    return make_game(data)


def _show_diff(file: Input, rewriter: Rewriter) -> int:
    original, lines = io.BytesIO(), list[int]()
    file.on_bytes = original.write
    try:
        if kind_of_file(file.name) == ZIP:
            return rewriter.leave_zip(file)
        texts = list(rewriter.texts([file], set(), lines=lines))
    except (PdnError, OSError) as error:
        complain(error)
        return FAULTS if isinstance(error, PdnError) else BAD_CALL
    if "".join(texts).encode() == original.getvalue():
        return OK
    pieces = Decoder(io.BytesIO(original.getvalue()), rewriter.options.encoding)
    old = "".join(piece for piece in pieces if isinstance(piece, str))
    if old.encode() != original.getvalue():
        complain(f"{file.label}: its encoding or its line ends would change, which is not shown")
    print_pdn(_unified_diff(printable(file.label), old, zip(lines, texts, strict=True)))
    return FAULTS


def _say_fixed(diagnostic: Diagnostic) -> None:
    assert diagnostic.suggestion is not None
    ply, written, meant = astuple(diagnostic.suggestion)
    place = f"{diagnostic.file}:{diagnostic.line}: game {diagnostic.game}, ply {ply}"
    say(printable(f"{place}: fixed {written} to {meant}"), sys.stderr)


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
