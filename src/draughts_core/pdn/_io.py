"""The functions that read and write whole files."""

import io
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import NoneType
from typing import IO, Any, TypeAlias

from attrs import evolve

from draughts_core._base.errors import require_type
from draughts_core._base.files import write_all
from draughts_core._base.wording import listed
from draughts_core._core.rules import Rules
from draughts_core.pdn._decode import Decoder, require_encoding
from draughts_core.pdn._detect_rules import resolve_rules
from draughts_core.pdn._diagnostics import Diagnostic, PdnError, no_game
from draughts_core.pdn._files import files_in, members
from draughts_core.pdn._game import Game, data_of, make_game, source_of
from draughts_core.pdn._reader import split
from draughts_core.pdn._validate import Remark, Review, review

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]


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
    if encoding is not None:
        require_encoding(encoding)
    return _read(source, rules, encoding)


def _read(source: PathOrFile, rules: Rules | None, encoding: str | None) -> Iterator[Game]:
    errors = []
    for label, file in _files(source):
        try:
            yield from games_in(file, rules, encoding, label)
        except PdnError as error:
            errors.append(_in_file(error, label))
    if len(errors) > 1:
        raise PdnError(f"{len(errors):,} files failed: {listed(errors)}", errors[0].diagnostic)
    if errors:
        raise errors[0]


def _files(source: PathOrFile) -> Iterator[tuple[str | None, IO[Any]]]:
    """Yield each file of a source, unpacked, with its name if there may be several."""
    if not isinstance(source, str | os.PathLike):
        yield from members(source)
        return
    for name in files_in(os.fspath(source)):
        label = None if name == os.fspath(source) else name
        with Path(name).open("rb") as file:
            for member, unpacked in members(file):
                yield f"{name}/{member}" if member else label, unpacked


def games_in(
    file: IO[Any], rules: Rules | None, encoding: str | None, label: str | None
) -> Iterator[Game]:
    """Yield the games of one unpacked file."""
    return map(make_game, resolve_rules(split(Decoder(file, encoding), label), rules))


def _in_file(error: PdnError, label: str | None) -> PdnError:
    if label is None:
        return error
    return PdnError(f"{label}: {error}", error.diagnostic and evolve(error.diagnostic, file=label))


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
    return _validate(source, rules, encoding, strict=strict)


def _validate(
    source: PathOrFile, rules: Rules | None, encoding: str | None, *, strict: bool
) -> Iterator[Diagnostic]:
    for label, file in _files(source):
        games = at_least_one(games_in(file, rules, encoding, label))
        for _, remarks in reviews(games, label, strict=strict):
            yield from (remark.diagnostic for remark in remarks)


def reviews(games: Iterator[Game], label: str | None, *, strict: bool) -> Iterator[Review]:
    """Check each game of a file. A fault of the whole file comes last."""
    try:
        for game in games:
            yield review(data_of(game), strict=strict)
    except PdnError as error:
        if error.diagnostic is None:
            raise
        yield Review(None, [Remark(evolve(error.diagnostic, file=label))])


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
    from draughts_core.pdn._rewrite import save_games

    recodings = set()

    def watched() -> Iterator[Game]:
        for game in each_game(games):
            recodings.add(source_of(game).recoding)
            yield game

    saved = save_games(path, texts_of(watched()), recodings=recodings, may_discard=True)
    if saved.notice:
        warnings.warn(saved.notice, stacklevel=3)


def texts_of(games: Game | Iterable[Game]) -> Iterator[str]:
    """Yield the games as PDN."""
    from draughts_core.pdn._writer import write_games

    return write_games(data_of(game).record for game in each_game(games))


def games_from(source: PathOrFile | Iterable[Game], rules: Rules | None = None) -> Iterator[Game]:
    """Read a file, or pass on games that have been read."""
    is_file = isinstance(source, str | os.PathLike) or hasattr(source, "read")
    return read(source, rules=rules) if is_file else each_game(source)  # type: ignore[arg-type]


def each_game(games: Game | Iterable[Game]) -> Iterator[Game]:
    """Check a user's game or games."""
    for game in games if isinstance(games, Iterable) else [games]:
        require_type("a game", game, Game)
        yield game


def _require_file(name: str, value: object, method: str) -> None:
    if not (isinstance(value, str | os.PathLike) or hasattr(value, method)):
        raise TypeError(f"{name} must be a path or an open file, not {type(value).__name__}")
