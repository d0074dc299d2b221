"""Bytes become text with plain line ends. Which encoding they are in is chardet's to say."""

import codecs
import io
import itertools
import math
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
_DETECTION: Any = {"include_encodings": _ENCODINGS, "prefer_superset": True, "compat_names": False}
_GUESSED = "the text is not UTF-8, and is read as {}; if names look wrong, give encoding="
_OVERRULED = "the text {}, and is read as that, not as {}"
_MARKED = ("utf-8-sig", *_WIDE)
_ASCII, _NOT_ASCII = bytes(range(128)), bytes(range(128, 256))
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
        """Pass on text and ASCII. All from the first other byte on is in one encoding."""
        asked = self._asked
        # A few encodings, such as ISO-2022-JP, spell other letters in ASCII.
        narrow = asked if asked and not asked.startswith(_WIDE) else "ascii"
        decode = codecs.getincrementaldecoder(narrow)(_MARK_ERRORS).decode
        for index, chunk in enumerate(chunks):
            if isinstance(chunk, str):
                yield chunk
            elif chunk.isascii() and (index or b"\0" not in chunk[:_HEAD]):
                if len(text := decode(chunk)) != len(chunk):
                    self.recoding = Recoding(asked, as_utf8=False)
                yield text
            else:
                yield from self._decode_rest(itertools.chain([chunk], chunks), is_start=index == 0)

    def _decode_rest(self, chunks: Iterator[bytes], *, is_start: bool) -> Iterator[str | Finding]:
        import tempfile

        import chardet

        with tempfile.SpooledTemporaryFile(2 * _LOOK_AHEAD) as ahead:
            ahead.write(first := next(chunks))
            # UTF-8 overrules the caller only if nothing later in the file speaks against it.
            limit = _LOOK_AHEAD if self._asked in (None, "utf-8") else math.inf
            is_wide = is_start and b"\0" in first[:_HEAD]
            sample = first if is_wide else _lines_with_accents(first, chunks, ahead, limit)
            found = chardet.detect(sample, max_bytes=len(sample), **_DETECTION)["encoding"]
            if found is None and is_start and not _PDN_IN_SINGLE_BYTES.search(first):
                cause = "the file is binary, not text; if it is compressed, unpack it first"
                self.error = no_game(cause)
                return
            encoding, warning = self._choose(found or "utf-8")
            ahead.seek(0)
            if not is_wide:  # the warning stands at the first letter that depends on it
                yield ahead.read(len(first) - len(first.lstrip(_ASCII))).decode()
            if warning:
                yield Finding(Code.GUESSED_ENCODING, warning)
            rest = itertools.chain(iter(lambda: ahead.read(_CHUNK), b""), chunks)
            yield from _decoded(rest, encoding)

    def _choose(self, found: str) -> tuple[str, str | None]:
        """Return the encoding, and any warning. A mark and UTF-8 overrule the caller's word."""
        asked, is_sure = self._asked, found == "utf-8" or found in _MARKED
        is_same = asked is None or asked.startswith(found.removesuffix("-sig"))
        if is_sure and is_same:
            return found, None
        if found not in _MARKED:
            self.recoding = Recoding(asked, as_utf8=is_sure)
        if asked is None:
            return found, _GUESSED.format(found)
        if is_sure:
            cause = f"is marked as {found}" if found in _MARKED else "is valid UTF-8"
            return found, _OVERRULED.format(cause, asked)
        return found if asked in _WIDE and found.startswith(asked) else asked, None


def _lines_with_accents(
    held: bytes, chunks: Iterator[bytes], ahead: IO[bytes], limit: float
) -> bytes:
    """Return the lines that tell an encoding, which moves would drown. Keep all in ``ahead``."""
    context = b" ".join(word for word in held[:_HEAD].split() if word.isascii())[:_CONTEXT]
    lines: dict[bytes, None] = {}
    while held and sum(map(len, lines)) < _LOOK_AHEAD:
        ahead.write(chunk := next(chunks, b"") if ahead.tell() < limit else b"")
        whole = len(held.rstrip(_NOT_ASCII)) or len(held)  # no letter is cut in two
        found = re.findall(rb"[^\r\n]{1,200}+\S*+", held[:whole])
        lines |= dict.fromkeys(line for line in found if not line.isascii())
        held = held[whole:] + chunk
    return b"\n".join([*lines, context, b""])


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
