"""The functions that read and write whole files."""

import contextlib
import io
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import NoneType
from typing import IO, Any, TypeAlias

from attrs import evolve

from draughts_core._base.errors import require_type
from draughts_core._base.files import keep_original, replacing, write_all
from draughts_core._core.rules import Rules
from draughts_core.pdn._decode import decode, require_encoding
from draughts_core.pdn._detect_rules import settled
from draughts_core.pdn._diagnostics import Code, Diagnostic, Finding, PdnError, no_game
from draughts_core.pdn._files import files_in, kind_by_name, members, packing
from draughts_core.pdn._game import Game, make_game
from draughts_core.pdn._reader import split

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]


def read(
    source: PathOrFile, *, rules: Rules | None = None, encoding: str | None = None
) -> Iterator[Game]:
    """Yield the games of a path, a folder or an open file, one at a time.

    Files may be packed with gzip, bzip2, xz or zip.

    A broken game is yielded too: see :meth:`Game.check`. An empty file has no games, and
    any other file without one raises :class:`PdnError`.

    :param rules: the rules for games with no GameType tag.
    :param encoding: the encoding of text that is not UTF-8, if it is not to be guessed.
    """
    _require_file("source", source, "read")
    require_type("rules", rules, Rules, NoneType)
    if encoding is not None:
        require_encoding(encoding)
    return _read(source, rules, encoding)


def _read(source: PathOrFile, rules: Rules | None, encoding: str | None) -> Iterator[Game]:
    for label, file in _files(source):
        try:
            yield from games_in(file, rules, encoding, label)
        except PdnError as error:
            raise _in_file(error, label) from None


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
    return map(make_game, settled(split(decode(file, encoding), label), rules))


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
        try:
            for game in at_least_one(games_in(file, rules, encoding, label)):
                yield from game.check(strict=strict)
        except PdnError as error:
            if error.diagnostic is None:
                raise
            yield evolve(error.diagnostic, file=label)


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
    once every game is written. If games that were read in a guessed encoding replace such a file,
    the original is kept beside it, with a warning.
    """
    _require_file("target", target, "write")
    if isinstance(target, str | os.PathLike):
        if kept := write_path(target, games):
            warnings.warn(
                f"the encoding was guessed, so the original is kept as {kept}", stacklevel=2
            )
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


def write_path(path: str | os.PathLike[str], games: Game | Iterable[Game]) -> Path | None:
    """Replace a file. If the original had to be kept, return its new name."""
    guessed = False

    def watched() -> Iterator[Game]:
        nonlocal guessed
        for game in each_game(games):
            guessed |= game._excerpt.is_guessed
            yield game

    with replacing(path) as draft:
        with packing(draft, kind_by_name(path)) as file:
            file.writelines(text.encode() for text in texts_of(watched()))
        return keep_original(path) if guessed and _needs_a_guess(path) else None


def _needs_a_guess(path: str | os.PathLike[str]) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file, contextlib.suppress(PdnError):
        pieces = (piece for _, unpacked in members(file) for piece in decode(unpacked, None))
        findings = (piece for piece in pieces if isinstance(piece, Finding))
        return any(finding.code is Code.GUESSED_ENCODING for finding in findings)
    return False


def texts_of(games: Game | Iterable[Game]) -> Iterator[str]:
    """Yield the games as PDN."""
    from draughts_core.pdn._writer import write_games

    return write_games(game._record for game in each_game(games))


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
