"""Bytes become text with plain line ends. Which encoding they are in is chardet's to say."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, NamedTuple

from draughts_core._base.errors import DraughtsError, require_type
from draughts_core._base.wording import quoted
from draughts_core.pdn._diagnostics import Code, Finding, PdnError, no_game, undecodable

_CHUNK = 1 << 16
_HEAD, _CONTEXT = 1024, 40
_LOOK_AHEAD = 1 << 19
_WIDE = ("utf-16", "utf-32")
#: What draughts programs and editors save. Among all that chardet knows, short names go wrong more.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp866", "koi8-r", "mac-roman", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
_GUESSED = "the text is not UTF-8, and is read as {}; if names look wrong, give encoding="
_OVERRULED = "the text {}, and is read as that, not as {}"
_MARKED = ("utf-8-sig", *_WIDE)
_NOT_ASCII = bytes(range(128, 256))
_ASCII_PROBE = '[1 "+a-\x1b$B"]'
_UNDECODABLE = "\udcff"  # a lone surrogate, which no real text holds
_MARK_ERRORS = "draughts_core.mark"
_PDN_IN_SINGLE_BYTES = re.compile(rb'\[[A-Za-z]{3,30} ?"|1\. ?[0-9a-h][0-9]?[-x][0-9a-h]')
_ESCAPED_LINE_END = r'(?m)(?:"\] *|^|[0-9][-x:][a-l]?[0-9]+ *|\s\* *)\\r$'


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _UNDECODABLE, error.end


codecs.register_error(_MARK_ERRORS, _mark)


def require_encoding(encoding: str) -> None:
    """Raise unless Python knows a text encoding by this name."""
    require_type("encoding", encoding, str)
    try:
        b"[]\n\n".decode(encoding, _MARK_ERRORS)
    except (LookupError, ValueError):
        raise DraughtsError(
            f"{quoted(encoding)} is not an encoding; try utf-8, cp1252, cp1251 or utf-16"
        ) from None


class Recoding(NamedTuple):
    """How a file was read whose encoding rests on a guess, or on the caller's word."""

    asked: str | None
    #: Whether it was read as UTF-8 after all. A few short names can be that by chance.
    as_utf8: bool


class Decoder:
    """Yields a file's text piece by piece, and any finding ahead of the text that it is about."""

    def __init__(self, file: IO[Any], encoding: str | None) -> None:
        self._file = file
        self._asked = encoding and codecs.lookup(encoding).name
        #: None while the text so far is certain.
        self.recoding: Recoding | None = None
        #: What cut a packed file short.
        self.error: PdnError | None = None

    def __iter__(self) -> Iterator[str | Finding]:
        try:
            yield from _with_plain_line_ends(self._decode(self._chunks()))
        except UnicodeError as cause:
            self.error = undecodable(cause)

    def _chunks(self) -> Iterator[Any]:
        """A pipe may hand over a few bytes at a time, and the guess must not depend on that."""
        chunk: Any = None
        try:
            while data := self._file.read(_CHUNK):
                chunk = chunk + data if chunk else data
                if len(chunk) >= _CHUNK // 2:
                    yield chunk
                    chunk = None
        except PdnError as error:
            self.error = error
        if chunk:
            yield chunk

    def _decode(self, chunks: Iterator[Any]) -> Iterator[str | Finding]:
        asked = self._asked
        for index, chunk in enumerate(chunks):
            if isinstance(chunk, str):
                yield chunk
            elif asked and _changes_ascii(asked):
                self.recoding = Recoding(asked, as_utf8=False)
                yield from codecs.iterdecode(itertools.chain([chunk], chunks), asked, _MARK_ERRORS)
            elif chunk.isascii() and (index or b"\0" not in chunk[:_HEAD]):
                yield chunk.decode()
            else:
                yield from self._decode_rest(chunk, chunks, is_start=index == 0)

    def _decode_rest(
        self, first: bytes, chunks: Iterator[bytes], *, is_start: bool
    ) -> Iterator[str | Finding]:
        """Take the file from its first chunk that is not ASCII."""
        import tempfile

        with tempfile.SpooledTemporaryFile(2 * _LOOK_AHEAD) as ahead:
            for sample in _samples(first, chunks, ahead, is_start=is_start):
                found = "utf-8" if sample.isascii() and b"\0" not in sample else _detect(sample)
                # The caller's word holds unless the file is UTF-8 to its very end.
                if found != "utf-8" or self._asked in (None, "utf-8"):
                    break
            if found is None and is_start and not _PDN_IN_SINGLE_BYTES.search(first):
                cause = "the file is binary, not text; if it is compressed, unpack it first"
                self.error = no_game(cause)
                return
            encoding = self._choose(found or "utf-8")
            ahead.seek(0)
            if self.recoding and not self._asked:
                if not encoding.startswith(_WIDE):
                    yield ahead.read(len(re.split(rb"[\x80-\xff]", first, maxsplit=1)[0])).decode()
                yield Finding(Code.GUESSED_ENCODING, _GUESSED.format(encoding))
            elif self._asked and not self._asked.startswith(encoding[:6].rstrip("-")):
                cause = "is valid UTF-8" if found == "utf-8" else f"is marked as {found}"
                yield Finding(Code.GUESSED_ENCODING, _OVERRULED.format(cause, self._asked))
            rest = itertools.chain(iter(lambda: ahead.read(_CHUNK), b""), chunks)
            yield from _decoded(rest, encoding)

    def _choose(self, found: str) -> str:
        """A mark and UTF-8 come before the caller's word, and that before a guess."""
        asked = self._asked
        if found in _MARKED or (found == "utf-8" and asked in (None, "utf-8", "utf-8-sig")):
            return found
        self.recoding = Recoding(asked, as_utf8=found == "utf-8")
        only_lacks_byte_order = asked in _WIDE and found.startswith(_WIDE)
        return found if asked is None or found == "utf-8" or only_lacks_byte_order else asked


def _changes_ascii(encoding: str) -> bool:
    """Tell whether ASCII bytes may mean other text, as in ISO-2022-JP."""
    is_same = _ASCII_PROBE.encode().decode(encoding, "replace") == _ASCII_PROBE
    return not (is_same or encoding.startswith(_WIDE))


def _detect(sample: bytes) -> str | None:
    import chardet

    return chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def _samples(
    first: bytes, chunks: Iterator[bytes], ahead: IO[bytes], *, is_start: bool
) -> Iterator[bytes]:
    """Yield the telling part of each stretch of a file, and keep all that is read in ``ahead``."""
    ahead.write(first)
    if is_start and b"\0" in first[:_HEAD]:
        yield first
    held = first
    for chunk in chunks:
        ahead.write(chunk)
        held += chunk
        if len(held) >= _LOOK_AHEAD:
            whole = len(held.rstrip(_NOT_ASCII)) or len(held)
            yield _lines_with_accents(held[:whole], is_start=is_start)
            held, is_start = held[whole:], False
    yield _lines_with_accents(held, is_start=is_start)


def _lines_with_accents(data: bytes, *, is_start: bool) -> bytes:
    """Moves would drown the few names that tell an encoding. Some context helps a lone accent."""
    lines = dict.fromkeys(re.findall(rb"[^\r\n]{1,200}+\S*+", data))
    accented = b"\n".join(line for line in lines if not line.isascii())
    context = b"\n".join(line for line in lines if line.isascii())[:_CONTEXT]
    # Only at the start of a file does a mark speak for all that follows.
    is_head = is_start and not data[:1].isascii()
    return b"\n".join([accented, context] if is_head else [b"", accented, context, b""])


def _decoded(chunks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decode = codecs.getincrementaldecoder(encoding)(_MARK_ERRORS).decode
    for chunk in chunks:
        # Games that were appended in single bytes would otherwise pass for Chinese prose.
        if encoding.startswith(_WIDE) and (joined := _PDN_IN_SINGLE_BYTES.search(chunk)):
            yield decode(chunk[: joined.start()]) + _UNDECODABLE
            chunk = chunk[joined.start() :]
        yield decode(chunk)
    yield decode(b"", True)


def _with_plain_line_ends(pieces: Iterable[str | Finding]) -> Iterator[str | Finding]:
    """Some programs end each line with a backslash and an r, as well as with a line end."""
    newlines, held, escaped = io.IncrementalNewlineDecoder(None, translate=True), "", False
    for piece in itertools.chain(pieces, [None]):
        if isinstance(piece, Finding):
            yield piece
            continue
        text, held = held + newlines.decode(piece or "", final=piece is None), ""
        if "\\" in text:
            if piece is not None and text.endswith(("\\", "\\r")):
                cut = max(text.rfind("\n") + 1, len(text) - _HEAD)
                text, held = text[:cut], text[cut:]
            if not escaped and (found := re.search(_ESCAPED_LINE_END, text)):
                escaped = True
                yield _unescaped(text[: found.end()])
                message = "lines end with a backslash and an r, which are read as the line's end"
                yield Finding(Code.ESCAPED_LINE_ENDS, message)
                text = text[found.end() :]
            text = _unescaped(text) if escaped else text
        yield text


def _unescaped(text: str) -> str:
    return text.replace("\\r\n", "\n").removesuffix("\\r")
