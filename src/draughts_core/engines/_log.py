"""Adding a match's games to a file as they end, and describing them."""

import contextlib
import math
import os
import re
import stat
import warnings
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Self

from draughts_core import DraughtsError, Termination, pdn
from draughts_core._base import signals
from draughts_core._base.files import append_whole, write_all
from draughts_core._base.wording import quoted
from draughts_core.engines._match import REPEATS
from draughts_core.engines._result import MatchResult, repeats_in
from draughts_core.pdn._game import data_of
from draughts_core.pdn._results import read_termination
from draughts_core.pdn._sources import kind_by_name


class MatchLog:
    """The file, pipe or device that a match's games go to, for the time of a ``with`` block.

    :param on_warning: is told of repeated games at once, in place of the warning at the end.
    """

    def __init__(self, path: Path, on_warning: Callable[[str], None]) -> None:
        _require_text(path)
        self._path, self._on_warning = path, on_warning
        self._stream: IO[bytes] | None = None
        self._open = contextlib.ExitStack()
        #: How the match stands, by just the games that have been saved.
        self.result: MatchResult | None = None

    def __enter__(self) -> Self:
        is_new = not os.path.lexists(self._path)
        stream = self._open.enter_context(self._path.open("ab", buffering=0))
        if stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            stream.close()  # a file is only tried, as Windows cannot replace one that is open
        else:
            self._stream = stream
        if is_new:
            self._open.callback(self._remove_if_empty)
        self._open.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", re.escape(REPEATS))
        return self

    def __exit__(self, *_error: object) -> None:
        self._open.close()

    def _remove_if_empty(self) -> None:
        with contextlib.suppress(OSError):  # this must not hide why the match has ended
            if not self._path.stat().st_size:
                self._path.unlink()

    def add(self, result: MatchResult) -> str:
        """Save the latest game, and say in a line how it ended."""
        game, had_repeats = result.games[-1], self.result and repeats_in(self.result)
        # A pipe may block for ever, so only a file makes Ctrl-C wait.
        with contextlib.nullcontext() if self._stream else signals.deferred():
            self._save(game)
            self.result = result
        if repeats_in(result) and not had_repeats:
            self._on_warning(REPEATS)
        tags, remarks = game.tags, game.mainline[-1].comments if game.mainline else game.comments
        remarks = tuple(each for each in remarks if not each.startswith("[%clk"))
        players = f"Game {tags['Round']}: White {tags['White']}, Black {tags['Black']}."
        return f"{players} {remarks[-1] if remarks else game.outcome()}."

    def _save(self, game: pdn.Game) -> None:
        """A file is opened anew for each game, as an editor may have put another in its place."""
        data = pdn.dumps(game).encode()
        try:
            if self._stream:
                write_all(self._stream, data)
            else:
                gap = b"\n*\n\n" if self.result is None and _is_open_ended(self._path) else b"\n"
                append_whole(self._path, data, gap=gap)
        except OSError as error:
            cause = f"{error.strerror}, so game {game.tags['Round']} was not saved"
            raise OSError(error.errno, cause, str(self._path)) from None

    def description(self) -> dict[str, Any]:
        """Return the players and the score, as data that JSON can hold."""
        result = self.result
        assert result is not None
        game = result.games[0]
        assert game.rules is not None
        colors = [game.rules.first_player, game.rules.first_player.opponent]
        if int(game.tags["Round"]) % 2 == 0:  # the match was cut short before its first game ended
            colors.reverse()
        first, second = (game.tags[str(color)] for color in colors)
        # JSON has no infinity.
        elo, *interval = (
            x if math.isfinite(x) else None for x in (result.elo(), *result.elo_interval())
        )
        return {
            "first": first,
            "second": second,
            "rules": game.rules.name,
            "games": len(result.games),
            "wins": result.wins,
            "draws": result.draws,
            "losses": result.losses,
            "score": result.score,
            "pairs": result.pairs,
            "elo": elo,
            "elo_interval": interval,
            "repeated_games": repeats_in(result),
            "forfeits": _losses_by(Termination.FORFEIT, result, first),
            "time_forfeits": _losses_by(Termination.TIME_OUT, result, first),
        }


def _require_text(path: Path) -> None:
    """Games that are added to a file in another form would spoil it."""
    if str(path) == "-" or kind_by_name(path):
        raise DraughtsError(f"games can be added only to a plain file, not {quoted(str(path))}")
    with contextlib.suppress(UnicodeDecodeError):
        if not path.is_file() or "\0" not in path.read_text("utf-8"):
            return
    raise DraughtsError(f"{path} is not UTF-8 text, so no games are added to it; name another file")


def _is_open_ended(path: Path) -> bool:
    """Tell whether a file's last game lacks its terminator, and so might take in the next."""
    with contextlib.suppress(pdn.PdnError, FileNotFoundError):
        return any(data_of(game).terminator is None for game in deque(pdn.read(path), maxlen=1))
    return False


def _losses_by(ending: Termination, result: MatchResult, first: str) -> dict[str, int]:
    losses = {"first": 0, "second": 0}
    for game in result.games:
        # The tag spares a replay of every game.
        if read_termination(game.tags.get("Termination", "")) is ending and (end := game.outcome()):
            losses["second" if game.tags[str(end.winner)] == first else "first"] += 1
    return losses
