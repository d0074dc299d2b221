"""Replacing a file, with PDN or with a report, so that no game is lost."""

import mmap
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple, TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.files import keep_original, replacing, watch
from draughts_core.pdn._decode import Decoder, Recoding
from draughts_core.pdn._diagnostics import Code, PdnError
from draughts_core.pdn._reader import split
from draughts_core.pdn._sources import kind_by_name, kind_of_file, members, packing

if TYPE_CHECKING:
    from _hashlib import HASH

_AnyPath: TypeAlias = str | os.PathLike[str]

#: Our own reports, from their first byte to their last. They quote moves and tags, and so would
#: read as broken games.
_REPORT = rb"""(?sx) (?:
      <svg\ xmlns= .* </svg>
    | <\?xml[^>]*+> \s*+ <testsuite .* </testsuites?>
    | <!doctype\ html> [^\[]*? content="default-src\ 'none';\ style-src\ 'sha256- .* </html>
    | \{"version":\ [0-9]++,\ "games":\ \[ .* \],\ "summary":\ \{ [^{}]*+ \}\}
    | (?:\xef\xbb\xbf)? file,game,White, [^\n]*+ (?: \n (?:[^,\n]*+,){15} [^\n]*+ )*+
    | \+-++\+\n (?:\|[^\n]*+\n)++ \+-++\+\n [^\n]*+\n [BW]:\S*+
) \s*+"""


class Saved(NamedTuple):
    """What became of the file at a path."""

    is_changed: bool
    #: If the old file was kept beside the new one, the words that say so.
    notice: str | None = None


class _UnchangedError(Exception):
    """Leaves a file, and its time stamp, alone."""


def save_games(
    path: _AnyPath,
    texts: Iterable[str],
    *,
    recodings: Collection[Recoding | None] = (),
    may_discard: bool = False,
    in_place: bool = False,
) -> Saved:
    """Write PDN to a path, and keep a copy of any other games that were there.

    :param recodings: how the games were decoded, which need be known only once they are written.
    :param may_discard: whether the games at the path may go, as when they are among those written.
        The file is still kept if it may have been read in the wrong encoding.
    :param in_place: whether the file is packed as it was, and left alone if nothing changes.
    """
    require_unchanged, digest, notice = watch(path), _new_digest(), None
    kind = kind_of_file(path) if in_place else kind_by_name(path)
    try:
        with replacing(path, check=require_unchanged) as draft:
            with packing(draft, kind) as packed:
                for text in texts:
                    digest.update(data := text.encode())
                    packed.write(data)
            if not Path(path).is_file():
                return Saved(True)
            require_unchanged()
            is_changed = content_digest(path) != digest.digest()
            if in_place and not is_changed:
                raise _UnchangedError
            if is_changed and (cause := _reason_to_keep(path, recodings, may_discard=may_discard)):
                kept = keep_original(path)
                notice = f"{os.fspath(path)}: {cause}, so the original is kept as {kept}"
    except _UnchangedError:
        return Saved(False)
    return Saved(is_changed, notice)


def _reason_to_keep(
    path: _AnyPath, recodings: Iterable[Recoding | None], *, may_discard: bool
) -> str | None:
    if not may_discard:
        return "it holds games that could be lost" if holds_games(path) else None
    for recoding in filter(None, recodings):
        if recoding in _recodings_of(path, recoding.asked):
            given = f"{recoding.asked} was given as its encoding"
            return given if recoding.asked else "its encoding was guessed"
    return None


def _recodings_of(path: _AnyPath, encoding: str | None) -> Iterator[Recoding | None]:
    for file in _unpacked(path):
        decoder = Decoder(file, encoding)
        yield from (decoder.recoding for _ in decoder)


def content_digest(path: _AnyPath) -> bytes | None:
    """Return the hash of a file's unpacked bytes, or None if it is damaged."""
    digest = _new_digest()
    try:
        for file in _unpacked(path):
            while data := file.read(1 << 20):
                digest.update(data)
    except PdnError:
        return None
    return digest.digest()


def _new_digest() -> "HASH":
    import hashlib  # slow to load, and most runs replace nothing

    return hashlib.sha256()


def _unpacked(path: _AnyPath) -> Iterator[IO[bytes]]:
    with Path(path).open("rb") as file:
        yield from (unpacked for _, unpacked in members(file))


def holds_games(path: _AnyPath) -> bool:
    """Tell whether a file has a game in it, even a broken one. A damaged archive may have."""
    if not (Path(path).is_file() and Path(path).stat().st_size):
        return False
    with (
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if re.fullmatch(_REPORT, data):
            return False
    for unpacked in _unpacked(path):
        try:
            if next(split(Decoder(unpacked, None), None), None):
                return True
        except PdnError as error:
            if not (error.diagnostic and error.diagnostic.code == Code.NO_GAME.label):
                return True
    return False


def check_report_path(path: _AnyPath) -> None:
    """Raise if a report, a page or a picture at a path would replace a file of games."""
    if holds_games(path):
        raise DraughtsError(
            f"{os.fspath(path)} is left alone, as a report would replace the games in it; "
            "name another file"
        )


def save_report(path: _AnyPath, parts: Iterable[bytes]) -> None:
    """Write something that is not PDN to a path, unless there are games there."""
    check_report_path(path)
    with replacing(path, check=lambda: check_report_path(path)) as file:
        file.writelines(parts)
