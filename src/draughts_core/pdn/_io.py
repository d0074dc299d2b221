"""The functions that read and write whole files."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import IO, Any, TypeAlias, TypeGuard, cast

from draughts_core._base.errors import require_type
from draughts_core._base.files import write_all
from draughts_core._base.wording import listed
from draughts_core._core.rules import Rules
from draughts_core.pdn._diagnostics import Diagnostic, PdnError
from draughts_core.pdn._game import Game, data_of, source_of
from draughts_core.pdn._reading import EndOfFile, GameReader
from draughts_core.pdn._sources import PathOrFile, Source

GamesOrFile: TypeAlias = PathOrFile | Game | Iterable[Game]


def read(
    source: PathOrFile, *, rules: Rules | None = None, encoding: str | None = None
) -> Iterator[Game]:
    """Yield the games of a path, a folder or an open file, one at a time.

    Files may be packed with gzip, bzip2, xz or zip.

    A broken game is yielded too: see :meth:`Game.check`. An empty file has no games, and
    any other file without one raises :class:`PdnError`, as a damaged one does. In a folder or
    a zip that error comes last, after the games of all the other files.

    :param rules: the rules for games with no GameType tag.
    :param encoding: the encoding of text that is not UTF-8, if it is not to be guessed.
    """
    _require_file("source", source, "read")
    require_type("rules", rules, Rules, NoneType)
    return _read(GameReader(rules, encoding), Source(source))


def _read(reader: GameReader, source: Source) -> Iterator[Game]:
    errors = []
    for event in reader.events([source], may_be_empty=True):
        if not isinstance(event, EndOfFile):
            yield event
        elif isinstance(event.error, OSError):
            raise event.error
        elif event.error:
            errors.append(event.error)
    if len(errors) > 1:
        raise PdnError(f"{len(errors):,} files failed: {listed(errors)}", errors[0].diagnostic)
    if errors:
        raise errors[0]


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
    read(source, rules=rules, encoding=encoding)  # this checks the arguments at once
    return _validate(GameReader(rules, encoding), Source(source), strict=strict)


def _validate(reader: GameReader, source: Source, *, strict: bool) -> Iterator[Diagnostic]:
    for report in reader.validate([source], strict=strict):
        if report.error:
            raise report.error
        yield from (detail.diagnostic for detail in report.diagnostics)


def dumps(games: Game | Iterable[Game]) -> str:
    """Return one game or many as PDN 3.0.

    A game that was read with errors is written as it was read. Text that PDN cannot hold,
    and an illegal move in a game that a program built, raise :class:`PdnError`.
    """
    return "".join(texts_of(games))


def write(target: PathOrFile, games: Game | Iterable[Game]) -> None:
    """Write as :func:`dumps` does, to an open file or to a path.

    A path gets UTF-8, packed if it ends with ``.gz``, ``.bz2`` or ``.xz``. It is replaced only
    once every game is written. If games that were read in a guessed or a given encoding replace
    such a file, the original is kept beside it, with a warning. If something else changes the
    file during the call, it is left alone, and :class:`OSError` is raised.
    """
    _require_file("target", target, "write")
    if isinstance(target, str | os.PathLike):
        _write_path(target, games)
        return
    file: IO[Any] = target
    try:
        file.write("")  # wrappers such as tempfile's do not say which kind they are
    except TypeError:
        for text in texts_of(games):
            write_all(file, text.encode())
        return
    # Text straight onto an unbuffered file would lose whatever a short write leaves over.
    if isinstance(file, io.TextIOWrapper) and isinstance(file.buffer, io.RawIOBase):
        file.flush()
        for text in texts_of(games):
            write_all(file.buffer, text.encode(file.encoding, file.errors or "strict"))
        return
    for text in texts_of(games):
        file.write(text)


def _write_path(path: str | os.PathLike[str], games: Game | Iterable[Game]) -> None:
    from draughts_core.pdn._save import save_games

    recodings = set()

    def watched() -> Iterator[Game]:
        for game in each_game(games):
            recodings.add(source_of(game).recoding)
            yield game

    saved = save_games(path, texts_of(watched()), recodings=recodings, may_discard=True)
    if saved.notice:
        warnings.warn(saved.notice, stacklevel=3)


def texts_of(games: Game | Iterable[Game], *, as_read: bool = False) -> Iterator[str]:
    """Yield the games as PDN 3.0, or as they were read."""
    from draughts_core.pdn._writer import write_games

    return write_games(map(data_of, each_game(games)), as_read=as_read)


def is_file(source: object) -> TypeGuard[PathOrFile]:
    """Tell a path or an open file from games."""
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


def games_from(source: GamesOrFile, rules: Rules | None = None) -> Iterator[Game]:
    """Read a file, or pass on games that have been read."""
    return read(source, rules=rules) if is_file(source) else each_game(cast(Iterable[Game], source))


def each_game(games: Game | Iterable[Game]) -> Iterator[Game]:
    """Check a user's game or games."""
    for game in (games,) if type(games) is Game or not isinstance(games, Iterable) else games:
        if type(game) is not Game:
            require_type("a game", game, Game)
        yield game


def _require_file(name: str, value: object, method: str) -> None:
    if not (isinstance(value, str | os.PathLike) or hasattr(value, method)):
        raise TypeError(f"{name} must be a path or an open file, not {type(value).__name__}")
