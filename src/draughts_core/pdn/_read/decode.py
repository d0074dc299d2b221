"""The first stage of reading: bytes become text with plain line ends."""

import codecs
import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from draughts_core._base.checks import require_type
from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core.pdn._model.diagnostics import PdnError, no_game

_CHUNK = 1 << 16
_HEAD = 1024
_UNDECODABLE = "\udcff"  # a lone surrogate, which no real text holds
_MARK_ERRORS = "draughts_core.mark"
_BYTE_ORDER_MARKS = (  # UTF-32's begins like UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, None),
)
# The five bytes that cp1252 lacks stay as they are, so that a wrong guess loses nothing.
_LATIN_1_TO_CP1252 = {b: bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(128, 160)}


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _UNDECODABLE, error.end


codecs.register_error(_MARK_ERRORS, _mark)


class Guess(str):
    """Yielded ahead of the first text whose encoding was guessed. It names that encoding."""

    __slots__ = ()


def require_encoding(encoding: str) -> None:
    """Raise unless Python knows a text encoding by this name."""
    require_type("encoding", encoding, str)
    try:
        b"[]\n\n".decode(encoding, _MARK_ERRORS)
    except (LookupError, ValueError):
        raise DraughtsError(
            f"{quoted(encoding)} is no encoding; try utf-8, cp1252, cp1251 or utf-16"
        ) from None


def decode(file: IO[bytes] | IO[str], encoding: str | None) -> Iterator[str]:
    """Yield a file's text piece by piece."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for text in _texts(file, encoding):
            yield text if isinstance(text, Guess) else newlines.decode(text)
    except UnicodeError as cause:
        raise PdnError(
            f"the file cannot be decoded ({cause}); give its path, or open it in binary mode"
        ) from None
    yield newlines.decode("", final=True)


def _texts(file: IO[Any], encoding: str | None) -> Iterator[str]:
    head = file.read(_CHUNK)
    if isinstance(head, str):
        return itertools.chain([head], iter(functools.partial(file.read, _CHUNK), ""))
    rest: Iterator[bytes] = iter(functools.partial(file.read, _CHUNK), b"")
    while 0 < len(head) < _HEAD and (more := next(rest, b"")):
        head += more  # a pipe may hand over a few bytes at a time
    return _decode_bytes(head[:_HEAD], itertools.chain([head], rest), encoding)


def _decode_bytes(head: bytes, chunks: Iterable[bytes], encoding: str | None) -> Iterator[str]:
    for mark, marked_encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            encoding = marked_encoding
            break
    else:
        if encoding is None and (encoding := _unmarked_utf16(head)):
            yield Guess(encoding)
        elif encoding and codecs.lookup(encoding).name == "utf-16":
            encoding = _unmarked_utf16(head) or "utf-16-le"
    if _is_binary(head.decode(encoding or "latin-1", _MARK_ERRORS)):
        raise no_game("the file is binary, not text; if it is compressed, unpack it first")
    yield from codecs.iterdecode(chunks, encoding, _MARK_ERRORS) if encoding else _mixed(chunks)


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 > len(head) and min(even, odd) * 40 < len(head):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _is_binary(head: str) -> bool:
    controls = len(re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1f]", head))
    return controls * 50 > len(head) and not re.search(r'^(?:1\.|\{)|\[[A-Za-z]\w* "', head)


def _mixed(chunks: Iterable[bytes]) -> Iterator[str]:
    """Read UTF-8, and cp1252 for each line or tag that is not: archives join both kinds."""
    guessed = False
    for block in _whole_characters(chunks):
        if (text := _utf8(block)) is not None:
            yield text
            continue
        for segment in re.split(rb"(?=[\r\n\[])", block):
            if (text := _utf8(segment)) is None:
                text = segment.decode("latin-1").translate(_LATIN_1_TO_CP1252)
                if not guessed:
                    guessed = True
                    yield Guess("cp1252")
            yield text


def _utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _whole_characters(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut the chunks anew: at a line or a tag, or failing that where a character begins."""
    held = b""
    for chunk in chunks:
        held += chunk
        cut = max(map(held.rfind, b"\r\n["))
        if cut <= 0 and len(held) > _CHUNK:
            starts = (at for at in range(len(held) - 4, len(held)) if held[at] & 0xC0 != 0x80)
            cut = next(starts, len(held))
        if cut > 0:
            yield held[:cut]
            held = held[cut:]
    yield held
