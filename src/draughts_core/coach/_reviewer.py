"""Reviewing all the games of some files, as PDN or as data."""

import contextlib
import functools
from collections.abc import Callable, Generator, Iterator
from typing import Any, NamedTuple

from draughts_core import DraughtsError, pdn
from draughts_core._base.wording import counted
from draughts_core.coach._annotation import with_review
from draughts_core.coach._review import (
    WON,
    Contradiction,
    ReviewedMove,
    contradiction,
    review,
)
from draughts_core.endgames._tables import Tables, serves
from draughts_core.pdn._game import data_of, describe, ply_counts_of, source_of
from draughts_core.pdn._io import texts_of
from draughts_core.pdn._numbering import move_number
from draughts_core.pdn._reading import Progress
from draughts_core.pdn._validate import is_broken

_BATCH = 500  # games whose reviews are held at a time


class _Review(NamedTuple):
    moves: tuple[ReviewedMove, ...]
    contradiction: Contradiction | None


def _review_game(game: pdn.Game, nodes: int, tables: Tables | None) -> _Review | str:
    """Return a review, or else why there is none, so that one game never stops the others."""
    try:
        tables = tables if tables and serves(tables, game.rules) else None
        return _Review(review(game, nodes=nodes, tables=tables), contradiction(game, nodes, tables))
    except DraughtsError as error:
        return str(error)


def _is_sound(game: pdn.Game) -> bool:
    return not (is_broken(data_of(game)) or data_of(game).choice.is_disputed)


class Reviewer:
    """Reviews games in their order, and keeps count. One that it cannot is passed on as it is.

    :param on_notice: is told in words of a doubtful result, or of a review that has failed.
    :param tables: are used for the games of their rules.
    """

    def __init__(
        self,
        nodes: int,
        jobs: int,
        on_notice: Callable[[str], None],
        progress: Progress,
        tables: Tables | None = None,
    ) -> None:
        self._nodes, self._jobs, self._tables = nodes, jobs, tables
        self._on_notice, self._progress = on_notice, progress
        self._running = contextlib.ExitStack()
        self.totals = dict.fromkeys(("games", "reviewed", "moves", "marked", "contradictions"), 0)
        self._disputed = self._without_tables = 0
        #: Whether a game with no errors has been left without its review.
        self.has_skipped = False

    def close(self) -> None:
        """End the workers and the progress bar, if writing stopped half-way."""
        self._running.close()

    def texts(self, games: Iterator[pdn.Game]) -> Iterator[str]:
        """Yield the games as PDN, with their reviews in them."""
        every = []
        for game in games:
            if not _is_sound(game):
                pdn.dumps(game)  # what cannot be written should fail before the long work
            every.append(game)
        return texts_of(self._annotated(*each) for each in self._reviews(every))

    def descriptions(self, games: Iterator[pdn.Game]) -> Iterator[dict[str, Any]]:
        """Yield each game with its review, as data that JSON can hold."""
        for game, found in self._reviews(list(games)):
            belied = found.contradiction if found else None
            yield describe(game) | {
                "reviewed": found is not None,
                "contradiction": belied and {"leader": belied.leader.value, "lead": belied.lead},
                "moves": list(_rows(game, found)) if found else [],
            }

    def summary(self) -> str:
        """Say how much has been reviewed and marked."""
        games, reviewed, moves, marked, contradictions = self.totals.values()
        text = f"{reviewed:,} of {counted(games, 'game')} reviewed"
        text += f"; {marked:,} of {counted(moves, 'move')} marked"
        if contradictions:
            text += f"; {counted(contradictions, 'result')} contradicted by the final position"
        if self._disputed:
            text += f"; {counted(self._disputed, 'game')} skipped, as the rules are in doubt"
        if self._without_tables:
            text += f"; the tables are not for the rules of {counted(self._without_tables, 'game')}"
        return text

    def _reviews(self, games: list[pdn.Game]) -> Iterator[tuple[pdn.Game, _Review | None]]:
        """Yield each game with its review, if it can have one."""
        with self._running:
            report = self._running.enter_context(self._progress("review"))
            reviews = self._run(list(filter(_is_sound, games)))
            self._running.callback(reviews.close)
            for done, game in enumerate(games):
                report(done, len(games))
                found = next(reviews) if _is_sound(game) else None
                if isinstance(found, str):
                    self._skip(f"{source_of(game).place}: {found}")
                    found = None
                self._count(game, found)
                yield game, found

    def _run(self, games: list[pdn.Game]) -> Generator[_Review | str, None, None]:
        work = functools.partial(_review_game, nodes=self._nodes, tables=self._tables)
        jobs = min(self._jobs, len(games), _BATCH)
        if jobs < 2:
            yield from map(work, games)
            return
        from draughts_core._api.workers import on_processes

        # Processes serve both back ends, and stop at once in the middle of a long search.
        for start in range(0, len(games), _BATCH):
            yield from on_processes(jobs, work, games[start : start + _BATCH])

    def _skip(self, cause: object) -> None:
        self.has_skipped = True
        self._on_notice(f"{cause}; the game is kept without its review")

    def _count(self, game: pdn.Game, found: _Review | None) -> None:
        self.totals["games"] += 1
        if data_of(game).choice.is_disputed:
            self._disputed += 1
            self.has_skipped = True
        if found is None:
            return
        self._without_tables += bool(self._tables and not serves(self._tables, game.rules))
        self.totals["reviewed"] += 1
        self.totals["moves"] += len(found.moves)
        self.totals["marked"] += sum(bool(judged.mark) for judged in found.moves)
        if found.contradiction:
            self.totals["contradictions"] += 1
            leader, lead, recorded = found.contradiction
            said = f"{game.tags['Result']} says {f'{recorded} won' if recorded else 'a draw'}"
            seen = "has a forced win" if lead >= WON else f"is {lead:.1f} men ahead"
            place = source_of(game).place
            self._on_notice(f"{place}: the Result {said}, but at the end {leader} {seen}")

    def _annotated(self, game: pdn.Game, found: _Review | None) -> pdn.Game:
        if found is None:
            return game
        try:
            new = with_review(game, found.moves)
            pdn.dumps(new)  # some text can be kept only in the game's own words
        except pdn.PdnError as error:
            self._skip(error)
            return game
        return new


def _rows(game: pdn.Game, found: _Review) -> Iterator[dict[str, Any]]:
    plies = zip(game.boards(), ply_counts_of(game), found.moves, strict=False)
    for ply, (board, count, judged) in enumerate(plies, start=1):
        yield {
            "ply": ply,
            "number": move_number(count),
            "side": board.turn.value,
            "move": str(judged.move),
            "best": str(judged.best),
            "score": judged.score,
            "loss": judged.loss,
            "mark": judged.mark,
            "lost_game": judged.lost_game,
            "reason": judged.reason,
            "line": list(map(str, judged.line)),
            "refutation": list(map(str, judged.refutation)),
            "idea": judged.idea and judged.idea.value,
            "squares": list(judged.squares),
        }
