"""Find the mistakes in the games of PDN files, and the move that lost each."""

import argparse
import contextlib
import csv
import functools
import io
import json
import sys
from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

from draughts_core import DraughtsError, pdn
from draughts_core._base.errors import as_int
from draughts_core._base.wording import counted, printable
from draughts_core.cli._options import add_reading, whole_number
from draughts_core.cli._report import Report, add_ignore
from draughts_core.cli._rewriter import Rewriter
from draughts_core.cli._terminal import FAULTS, OK, complain, csv_cell, progress, say
from draughts_core.coach import ReviewedMove, review
from draughts_core.coach._analysis import MAX_NODES
from draughts_core.coach._annotation import annotated
from draughts_core.coach._review import DEFAULT_NODES, WON, Contradiction, contradiction
from draughts_core.pdn._game import data_of, source_of
from draughts_core.pdn._io import texts_of
from draughts_core.pdn._validate import is_broken, move_number

_JSON_VERSION = 1
_BATCH = 500  # games whose reviews are held at a time
_CSV_TAGS = ("White", "Black", "Result")
_CSV_FIELDS = (
    *("ply", "number", "side", "move", "best", "score", "loss"),
    *("mark", "lost_game", "reason", "line"),
)
_TOTALS = ("games", "reviewed", "moves", "marked", "contradictions")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder, or -")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--output", metavar="FILE", help="write here, not to standard output")
    target.add_argument("--in-place", action="store_true", help="replace each file")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON, not PDN")
    form.add_argument("--csv", action="store_true", help="write a row for each move, not PDN")
    parser.add_argument(
        "--nodes",
        type=whole_number(1),
        default=DEFAULT_NODES,
        metavar="N",
        help=f"the effort: positions to search for each move ({DEFAULT_NODES})",
    )
    parser.add_argument("--jobs", type=whole_number(1), default=1, metavar="N", help="cores to use")
    add_ignore(parser)
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Write the reviews, and on standard error the doubtful results and a summary."""
    as_int("--nodes", options.nodes, 1, MAX_NODES)
    report, reviewer = Report(sys.stderr, ignored=options.ignore), _Reviewer(options)
    render = reviewer.as_pdn
    if options.json:
        render = reviewer.as_json
    elif options.csv:
        render = reviewer.as_csv
    rewriter = Rewriter(options, report, "reviewed", render=render)
    names = rewriter.names()
    if options.in_place and (options.json or options.csv):
        flag = "--json" if options.json else "--csv"
        raise DraughtsError(f"{flag} would replace the games with a report; give a new --output")
    with contextlib.closing(reviewer):
        if options.in_place:
            status = max([rewriter.replace(name, "reviewed") for name in names])
        else:
            status = rewriter.write_together(names)
    sys.stdout.flush()
    report.sum_up_repeats()
    say(reviewer.summary(), sys.stderr)
    return max(status, FAULTS if report.failed else OK)


class _Findings(NamedTuple):
    moves: tuple[ReviewedMove, ...]
    contradiction: Contradiction | None


def _examine(game: pdn.Game, nodes: int) -> _Findings:
    return _Findings(review(game, nodes=nodes), contradiction(game, nodes=nodes))


def _is_sound(game: pdn.Game) -> bool:
    return not (is_broken(data_of(game)) or data_of(game).choice.is_disputed)


class _Reviewer:
    """Reviews games in their order, writes them in some form, and keeps count."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._totals = dict.fromkeys(_TOTALS, 0)
        self._running = contextlib.ExitStack()

    def close(self) -> None:
        """End the workers and the progress bar, if writing stopped half-way."""
        self._running.close()

    def as_pdn(self, games: Iterator[pdn.Game]) -> Iterator[str]:
        def writable() -> Iterator[pdn.Game]:
            for game in games:
                if not _is_sound(game):
                    pdn.dumps(game)  # what cannot be written should fail before the long work
                yield game

        return texts_of(_annotated(*each) for each in self._reviews(list(writable())))

    def as_csv(self, games: Iterator[pdn.Game]) -> Iterator[str]:
        reviews = self._reviews(list(games))
        is_shown = sys.stdout.isatty() and self._options.output in (None, "-")
        # Without the mark, Excel assumes a code page.
        yield ("" if is_shown else "\ufeff") + _csv([["file", "game", *_CSV_TAGS, *_CSV_FIELDS]])
        for game, found in reviews:
            source = source_of(game)
            head = [source.file, source.number, *map(game.tags.get, _CSV_TAGS)]
            if found and found.moves:
                rows = (row | {"line": " ".join(row["line"])} for row in _rows(game, found))
                yield _csv([*head, *(row[name] for name in _CSV_FIELDS)] for row in rows)

    def as_json(self, games: Iterator[pdn.Game]) -> Iterator[str]:
        every = list(games)
        yield f'{{"version": {_JSON_VERSION}, "games": [\n'
        for number, (game, found) in enumerate(self._reviews(every), start=1):
            yield f"  {json.dumps(_facts(game, found))}{',' if number < len(every) else ''}\n"
        yield f'], "summary": {json.dumps(self._totals)}}}\n'

    def summary(self) -> str:
        games, reviewed, moves, marked, contradictions = self._totals.values()
        text = f"{reviewed:,} of {counted(games, 'game')} reviewed"
        text += f"; {marked:,} of {counted(moves, 'move')} marked"
        if contradictions:
            text += f"; {counted(contradictions, 'result')} contradicted by the final position"
        return text

    def _reviews(self, games: list[pdn.Game]) -> Iterator[tuple[pdn.Game, _Findings | None]]:
        """Yield each game with its review, or with none if it has errors."""
        with self._running:
            report = self._running.enter_context(progress("review"))
            findings = self._findings(list(filter(_is_sound, games)))
            self._running.callback(findings.close)
            for done, game in enumerate(games):
                report(done, len(games))
                found = next(findings) if _is_sound(game) else None
                self._count(game, found)
                yield game, found

    def _findings(self, games: list[pdn.Game]) -> Generator[_Findings, None, None]:
        work = functools.partial(_examine, nodes=self._options.nodes)
        jobs = min(self._options.jobs, len(games), _BATCH)
        if jobs < 2:
            yield from map(work, games)
            return
        from draughts_core._api.workers import on_processes

        # Processes serve both back ends, and stop at once in the middle of a long search.
        for start in range(0, len(games), _BATCH):
            yield from on_processes(jobs, work, games[start : start + _BATCH])

    def _count(self, game: pdn.Game, found: _Findings | None) -> None:
        self._totals["games"] += 1
        if found is None:
            return
        self._totals["reviewed"] += 1
        self._totals["moves"] += len(found.moves)
        self._totals["marked"] += sum(bool(judged.mark) for judged in found.moves)
        if found.contradiction:
            self._totals["contradictions"] += 1
            leader, lead, recorded = found.contradiction
            said = f"{game.tags['Result']} says {f'{recorded} won' if recorded else 'a draw'}"
            seen = "has a forced win" if lead >= WON else f"is {lead:.1f} men ahead"
            text = f"the Result {said}, but at the end {leader} {seen}"
            say(printable(f"{source_of(game).place}: {text}"), sys.stderr)


def _annotated(game: pdn.Game, found: _Findings | None) -> pdn.Game:
    if found is None:
        return game
    try:
        new = annotated(game, found.moves)
        pdn.dumps(new)  # some text can be kept only in the game's own words
    except pdn.PdnError as error:
        complain(f"{source_of(game).place} is kept without its review: {error}")
        return game
    return new


def _rows(game: pdn.Game, found: _Findings) -> Iterator[dict[str, Any]]:
    for index, (board, judged) in enumerate(zip(game.boards(), found.moves, strict=False)):
        yield {
            "ply": index + 1,
            "number": move_number(board, index),
            "side": board.turn.value,
            "move": str(judged.move),
            "best": str(judged.best),
            "score": judged.score,
            "loss": judged.loss,
            "mark": judged.mark,
            "lost_game": judged.lost_game,
            "reason": judged.reason,
            "line": list(map(str, judged.line)),
        }


def _facts(game: pdn.Game, found: _Findings | None) -> dict[str, Any]:
    source, belied = source_of(game), found.contradiction if found else None
    return {
        "file": source.file,
        "game": source.number,
        "line": source.line,
        "rules": game.rules and game.rules.name,
        "tags": dict(game.tags),
        "reviewed": found is not None,
        "contradiction": belied and {"leader": belied.leader.value, "lead": belied.lead},
        "moves": list(_rows(game, found)) if found else [],
    }


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(csv_cell, row) for row in rows)
    return text.getvalue()
