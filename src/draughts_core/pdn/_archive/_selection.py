"""A search over files: the games that meet some conditions, with counts of all the rest."""

import contextlib
import errno
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from attrs import evolve

from draughts_core._base.wording import counted
from draughts_core.pdn._archive._duplicates import Likeness, Summaries
from draughts_core.pdn._archive._games import result_text
from draughts_core.pdn._archive._names import same_players
from draughts_core.pdn._archive._search import Need, criteria_for, matching
from draughts_core.pdn._diagnostics import PdnError
from draughts_core.pdn._game import Game, data_of, describe, source_of
from draughts_core.pdn._io import texts_of
from draughts_core.pdn._reading import EndOfFile, GameReader
from draughts_core.pdn._record import GameData
from draughts_core.pdn._replay import judge, main_line
from draughts_core.pdn._results import same_result
from draughts_core.pdn._sources import Source
from draughts_core.pdn._validate import is_broken

_Watcher: TypeAlias = Callable[[GameData], None]


class Selection:
    """Reads files, picks games, and keeps count.

    :param conditions: the values of each condition, by its name.
    :param repeats: which repeats to drop: ``"true_copy"``, ``"same_players"`` or ``"same_moves"``.
    :param on_error: is told why a file could not be read. The others still are.
    :param on_repeat: is told in words of each game that is dropped.
    """

    def __init__(
        self,
        reader: GameReader,
        conditions: Mapping[str, Sequence[object]],
        repeats: str | None,
        on_error: Callable[[PdnError | OSError], None],
        on_repeat: Callable[[str], None],
    ) -> None:
        self._reader, self._on_error, self._on_repeat = reader, on_error, on_repeat
        self._criteria = criteria_for(conditions, reader.rules)
        self._likeness = None if repeats is None else Likeness[repeats.upper()]
        self._lacks: defaultdict[Need, list[Callable[[GameData], bool]]] = defaultdict(list)
        for criterion in self._criteria:
            for need, test in criterion.lacks.items():
                self._lacks[need].append(test)
        self.totals = dict.fromkeys(("files", "games", "found", "broken", "repeats"), 0)
        if repeats:
            self.totals |= {"other_players": 0, "result_conflicts": 0}
        #: How many games lack the data for a condition.
        self.lacking = {need.key: 0 for need in self._lacks}

    def games(
        self, sources: Sequence[Source], *watchers: _Watcher, count_broken: bool = True
    ) -> Iterator[Game]:
        """Yield the games that are found.

        :param watchers: are shown every game that is read, found or not.
        :param count_broken: False spares a replay to a caller that checks the games itself.
        """
        if count_broken:
            watchers += (self._count_if_broken,)
        if self._likeness:
            found = self._without_repeats(sources, self._likeness, watchers)
        else:
            found = matching(self._counted(sources, watchers), self._criteria)
        for game in found:
            self.totals["found"] += 1
            yield game

    def texts(self, sources: Sequence[Source], *, label_ballots: bool) -> Iterator[str]:
        """Yield those games as they were read, or as PDN 3.0 with a Ballot tag."""
        games = self.games(sources)
        if not label_ballots:
            # The text of a game that is too large was not kept, as the reader has reported.
            return texts_of((g for g in games if source_of(g).text is not None), as_read=True)
        from draughts_core.pdn._archive._ballots import with_ballot_tag

        return texts_of(map(with_ballot_tag, games))

    def descriptions(self, sources: Sequence[Source]) -> Iterator[dict[str, Any]]:
        """Yield those games as data that JSON can hold."""
        from draughts_core.pdn._archive._ballots import ballot_of

        for game in self.games(sources):
            data = data_of(game)
            ballot, result = ballot_of(data), judge(data)
            winner = game.rules and result.winner(game.rules)
            yield describe(game) | {
                "result": result_text(data, result),
                "winner": winner and winner.value,
                "moves": list(map(str, main_line(data).moves)),
                "broken": is_broken(data),
                "ballot": ballot and ballot.number,
            }

    def summary(self) -> str:
        """Say how many games were found, and what the conditions could not judge."""
        totals = self.totals
        text = f"{totals['found']:,} of {counted(totals['games'], 'game')}"
        text += f" in {counted(totals['files'], 'file')}"
        if self._likeness:
            text += f"; {counted(totals['repeats'], 'repeat')} dropped"
        if others := totals.get("other_players"):
            text += f", {others:,} of them between other players"
        if conflicts := totals.get("result_conflicts"):
            text += f"; {conflicts:,} with a different result"
        if totals["broken"]:
            text += f"; {totals['broken']:,} broken, and searched as far as legal"
        for key, words in self._lacks:
            if number := self.lacking[key]:
                text += f"; {counted(number, 'game')} {'lacks' if number == 1 else 'lack'} {words}"
        return text

    def _count_if_broken(self, game: GameData) -> None:
        self.totals["broken"] += is_broken(game)

    def _counted(self, sources: Iterable[Source], watchers: Sequence[_Watcher]) -> Iterator[Game]:
        totals, needs = self.totals, list(self._lacks.items())

        def on_end(end: EndOfFile) -> None:
            totals["files"] += not isinstance(end.error, OSError)
            if end.error:
                self._on_error(end.error)

        for game in self._reader.games(sources, on_end):
            totals["games"] += 1
            for watcher in watchers:
                watcher(data_of(game))
            for need, tests in needs:
                self.lacking[need.key] += any(lacks(data_of(game)) for lacks in tests)
            yield game

    def _without_repeats(
        self, sources: Sequence[Source], likeness: Likeness, watchers: Sequence[_Watcher]
    ) -> Iterator[Game]:
        """Read the files twice, so that only a summary of each game is held."""
        import tempfile

        with contextlib.ExitStack() as stack:
            files = [stack.enter_context(f.rereadable()) for each in sources for f in each.files()]
            summaries = Summaries(stack.enter_context(tempfile.TemporaryFile()))
            numbers, hashes = array("q"), array("q")  # of the games that were found
            counted_games = self._counted(files, [*watchers, summaries.note_meeting])
            for game in matching(counted_games, self._criteria):
                summaries.add(data_of(game))
                numbers.append(self.totals["games"])
                hashes.append(hash(source_of(game).text))
            kept_for = summaries.repeats(likeness)
            self._report_repeats(kept_for, summaries, likeness)
            silent = evolve(self._reader, on_diagnostics=lambda _: None)
            # It is left half read, and Windows deletes no copy that is open.
            reread = stack.enter_context(contextlib.closing(silent.games(files, lambda _: None)))
            again = enumerate(reread, start=1)
            for index, (wanted, text_hash) in enumerate(zip(numbers, hashes, strict=True)):
                found = next((game for number, game in again if number == wanted), None)
                if found is None or hash(source_of(found).text) != text_hash:
                    raise OSError(errno.EBUSY, "a file changed while it was searched; try again")
                if index not in kept_for:
                    yield found

    def _report_repeats(
        self, kept_for: Mapping[int, int], summaries: Summaries, likeness: Likeness
    ) -> None:
        first_finished: dict[int, int] = {}  # where the copy that is kept has no result
        for index, kept in kept_for.items():
            game, other = summaries[index], summaries[kept]
            self.totals["repeats"] += 1
            text = f"{game.place} is dropped, as it repeats {other.place}"
            may_differ = likeness is Likeness.SAME_MOVES
            if may_differ and not same_players(game.facts.players, other.facts.players):
                self.totals["other_players"] += 1
                text += ", between other players"
            if game.result and not other.result:
                text += f", which lacks its result, {game.result}"
                other = summaries[first_finished.setdefault(kept, index)]
            self._on_repeat(text)
            if game.result and not same_result(game.result, other.result):
                self.totals["result_conflicts"] += 1
                self._on_repeat(
                    f"copies disagree on the result: {game.place} has {game.result}, "
                    f"but {other.place} has {other.result}"
                )
