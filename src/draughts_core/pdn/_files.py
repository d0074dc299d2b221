"""The functions that read and write whole files."""

import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import NoneType
from typing import IO, Any, TypeAlias

from draughts_core._base.atomic import replacing
from draughts_core._base.checks import require_type
from draughts_core._core.rules.rule_set import Rules
from draughts_core.pdn._game import Game, make_game
from draughts_core.pdn._model.diagnostics import Diagnostic, PdnError, no_game
from draughts_core.pdn._model.record import Record
from draughts_core.pdn._read.decode import decode, require_encoding
from draughts_core.pdn._read.parse import parse
from draughts_core.pdn._read.split import split
from draughts_core.pdn._replay.rule_choice import with_rules_recorded
from draughts_core.pdn._write.writer import write_games

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]


def read(
    source: PathOrFile, *, rules: Rules | None = None, encoding: str | None = None
) -> Iterator[Game]:
    """Yield the games of a path or an open file, one at a time.

    A broken game is yielded too: see :meth:`Game.check`. An empty file has no games, and
    any other file without one raises :class:`PdnError`.

    :param rules: the rules for games with no GameType tag.
    :param encoding: the encoding of a file with no byte-order mark, if it is not to be guessed.
    """
    _require_file("source", source, "read")
    require_type("rules", rules, Rules, NoneType)
    if encoding is not None:
        require_encoding(encoding)
    return _read(source, rules, encoding)


def _read(source: PathOrFile, rules: Rules | None, encoding: str | None) -> Iterator[Game]:
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            yield from _read(file, rules, encoding)
    else:
        for scanned in split(decode(source, encoding)):
            record = parse(scanned)
            yield make_game(with_rules_recorded(record, rules) if rules else record)


def loads(text: str, *, rules: Rules | None = None) -> list[Game]:
    """Return the games in a string, as :func:`read` does for a file."""
    require_type("text", text, str)
    return list(read(io.StringIO(text), rules=rules))


def validate(
    source: PathOrFile,
    *,
    rules: Rules | None = None,
    encoding: str | None = None,
    strict: bool = False,
) -> Iterator[Diagnostic]:
    """Yield everything wrong with a file, in its order. With ``strict``, style counts too."""
    return _validate(read(source, rules=rules, encoding=encoding), strict=strict)


def _validate(games: Iterator[Game], *, strict: bool) -> Iterator[Diagnostic]:
    try:
        for game in at_least_one(games):
            yield from game.check(strict=strict)
    except PdnError as error:
        if error.diagnostic is None:
            raise
        yield error.diagnostic


def at_least_one(games: Iterator[Game]) -> Iterator[Game]:
    """Pass games on, and raise if there are none."""
    if (first := next(games, None)) is None:
        raise no_game("the file is empty")
    yield first
    yield from games


def dumps(games: Game | Iterable[Game]) -> str:
    """Return one game or many as PDN 3.0.

    A game that was read with errors is written as it was read. Text that PDN cannot hold,
    and an illegal move in a game that a program built, raise :class:`PdnError`.
    """
    return "".join(write_games(_records(games)))


def write(target: PathOrFile, games: Game | Iterable[Game]) -> None:
    """Write as :func:`dumps` does, to an open file or to a path.

    A path gets UTF-8, and is replaced only once every game is written.
    """
    _require_file("target", target, "write")
    if isinstance(target, str | os.PathLike):
        with replacing(target) as draft:
            write(draft, games)
        return
    file: IO[Any] = target
    try:
        file.write("")  # wrappers such as tempfile's do not say which kind they are
        is_text = True
    except TypeError:
        is_text = False
    for text in write_games(_records(games)):
        file.write(text if is_text else text.encode())


def _records(games: Game | Iterable[Game]) -> Iterator[Record]:
    for game in games if isinstance(games, Iterable) else [games]:
        require_type("a game", game, Game)
        yield game._record


def _require_file(name: str, value: object, method: str) -> None:
    if not (isinstance(value, str | os.PathLike) or hasattr(value, method)):
        raise TypeError(f"{name} must be a path or an open file, not {type(value).__name__}")
