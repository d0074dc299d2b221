"""UTF-16 and UTF-32, which may have no mark, and may be joined to text of single bytes."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

_MARKS = {  # UTF-32's begins like UTF-16's
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ASCII = rb"[\t\n\r -~]"
_UTF16 = re.compile(rb"\0(?:%s\0){4}" % _ASCII)
_SINGLE_BYTES = re.compile(rb'\[[A-Za-z]{3,30} ?"|1\. ?[0-9a-h][0-9]?[-x][0-9a-h]')
_PRINTABLE = bytes([9, 10, 13, *range(32, 127)])
_SAMPLE = 1024


class Stretch(NamedTuple):
    """Some bytes in one kind of encoding."""

    data: bytes
    #: None for single bytes.
    encoding: str | None
    #: Whether a new kind begins here that no mark announced.
    is_guess: bool


def marked(head: bytes) -> str | None:
    """Return the wide encoding that a byte-order mark names."""
    return next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)


def unmarked_utf16(head: bytes) -> str | None:
    """Tell UTF-16 by its zero bytes, of which even a Russian text has one for each blank."""
    if b"\0" not in head[:64] or ((narrow := _SINGLE_BYTES.search(head)) and narrow.start() < 64):
        return None
    sample = head[: narrow.start() if narrow else _SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) * 40 > len(sample) and min(even, odd) * 10 < max(even, odd) - 2:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def stretches(chunks: Iterator[bytes], encoding: str | None) -> Iterator[Stretch]:
    """Cut a file, which begins in some encoding, wherever the kind changes."""
    held, is_guess, offset = b"", False, 0  # the offset of `held` in its stretch
    while True:
        chunk = next(chunks, b"")
        held += chunk
        sure = len(held) - _SAMPLE * bool(chunk)
        while (change := _change(held, encoding, offset)) and change[0] < sure:
            at, following = change
            yield Stretch(held[:at], encoding, is_guess)
            held, encoding, offset, sure = held[at:], following, 0, sure - at
            is_guess = not (marked(held) or held.startswith(codecs.BOM_UTF8))
        if sure > 0:
            yield Stretch(held[:sure], encoding, is_guess)
            held, is_guess, offset = held[sure:], False, offset + sure
        if not chunk:
            return


def _change(data: bytes, encoding: str | None, offset: int) -> tuple[int, str | None] | None:
    if encoding is not None:
        ends = (_other_order(data, encoding, offset), _single_bytes(data, offset))
        return min(filter(None, ends), key=lambda end: end[0], default=None)
    if not (found := _UTF16.search(data, int(offset == 0))):
        return None
    zero = found.start()
    for mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        if (at := data.rfind(mark, max(zero - _SAMPLE // 2, 0), zero + 1)) >= 0:
            return at, _MARKS[mark]
    # Plain letters read alike either way, one byte apart. The signs beside other letters tell.
    readings = [(zero - 1, "utf-16-le"), (zero, "utf-16-be")][zero == 0 :]
    if data[zero - 1 : zero] in (b"\n", b"\r"):
        readings.reverse()
    return max(readings, key=lambda reading: _punctuation(data, *reading))


def _other_order(data: bytes, encoding: str, offset: int) -> tuple[int, str | None] | None:
    other = {"utf-16-le": codecs.BOM_UTF16_BE, "utf-16-be": codecs.BOM_UTF16_LE}.get(encoding)
    marks = (found.start() for found in re.finditer(other, data)) if other else ()
    return next(((at, marked(data[at : at + 2])) for at in marks if (offset + at) % 2 == 0), None)


def _single_bytes(data: bytes, offset: int) -> tuple[int, str | None] | None:
    least = 2 * (offset == 0)
    if not (found := _SINGLE_BYTES.search(data, least)):
        return None
    at = found.start()
    if (mark := data.rfind(codecs.BOM_UTF8, max(at - _SAMPLE // 2, least), at)) >= 0:
        return mark, None
    # Back to the last wide character, whose second byte may look like text too.
    start = max(len(data[:at].rstrip(_PRINTABLE)), least)
    return start + (offset + start) % 2, None


def _punctuation(data: bytes, at: int, encoding: str) -> int:
    return sum(map(data[at : at + _SAMPLE].decode(encoding, "ignore").count, '"{} '))
