"""The first stage of reading: bytes become text with plain line ends."""

import codecs
import functools
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any, TypeVar

from draughts_core._base.errors import DraughtsError, require_type
from draughts_core._base.wording import quoted
from draughts_core.pdn._diagnostics import Code, Finding, PdnError, no_game, undecodable
from draughts_core.pdn._wide_text import marked, stretches, unmarked_utf16

#: Text, or a finding about the text that comes next.
Piece = str | Finding

_T = TypeVar("_T")
_CHUNK = 1 << 16
_HEAD = 1024
_UNDECODABLE = "\udcff"  # a lone surrogate, which no real text holds
_MARK_ERRORS, _KEEP_ERRORS = "draughts_core.mark", "draughts_core.keep"
_ESCAPED_LINE_END = r'(?m)(?:"\] *|^|[0-9][-x:][a-l]?[0-9]+ *|\s\* *)\\r$'


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _UNDECODABLE, error.end


def _keep(error: UnicodeError) -> tuple[str, int]:
    """Keep the bytes that a guessed code page lacks as they are, so that nothing is lost."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error(_MARK_ERRORS, _mark)
codecs.register_error(_KEEP_ERRORS, _keep)


def require_encoding(encoding: str) -> None:
    """Raise unless Python knows a text encoding by this name."""
    require_type("encoding", encoding, str)
    try:
        b"[]\n\n".decode(encoding, _MARK_ERRORS)
    except (LookupError, ValueError):
        raise DraughtsError(
            f"{quoted(encoding)} is no encoding; try utf-8, cp1252, cp1251 or utf-16"
        ) from None


def decode(file: IO[bytes] | IO[str], encoding: str | None) -> Iterator[Piece]:
    """Yield a file's text piece by piece."""
    try:
        yield from _with_plain_line_ends(_pieces(file, encoding))
    except UnicodeError as cause:
        raise undecodable(cause) from None


def _with_plain_line_ends(pieces: Iterable[Piece]) -> Iterator[Piece]:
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
            if not escaped and (escaped := bool(found := re.search(_ESCAPED_LINE_END, text))):
                assert found is not None
                yield _unescaped(text[: found.end()])
                message = "lines end with a backslash and an r, which are read as the line's end"
                yield Finding(Code.ESCAPED_LINE_ENDS, message)
                text = text[found.end() :]
            text = _unescaped(text) if escaped else text
        yield text


def _unescaped(text: str) -> str:
    return text.replace("\\r\n", "\n").removesuffix("\\r")


def _pieces(file: IO[Any], encoding: str | None) -> Iterator[Piece]:
    head = file.read(_CHUNK)
    if isinstance(head, str):
        return itertools.chain([head], iter(functools.partial(file.read, _CHUNK), ""))
    return _decode_bytes(_full_chunks(head, file), encoding and codecs.lookup(encoding).name)


def _full_chunks(chunk: bytes, file: IO[bytes]) -> Iterator[bytes]:
    """A pipe may hand over a few bytes at a time, and the guesses must not depend on that."""
    while chunk:
        try:
            while len(chunk) < _CHUNK // 2 and (more := file.read(_CHUNK - len(chunk))):
                chunk += more
        except PdnError:
            yield chunk  # all that a damaged archive still gave
            raise
        yield chunk
        chunk = file.read(_CHUNK) if len(chunk) >= _CHUNK // 2 else b""


def _decode_bytes(chunks: Iterator[bytes], asked: str | None) -> Iterator[Piece]:
    first = next(chunks, b"")
    chunks, head = _put_back(first, chunks) if first else chunks, first[:_HEAD]
    del first  # or it would stay in memory for the whole file
    wide = marked(head)
    if asked and asked.startswith(("utf-16", "utf-32")):
        if not wide and b"\0" in head:
            wide = asked if asked.endswith("e") else unmarked_utf16(head) or f"{asked}-le"
        asked = None
    elif not wide and (wide := unmarked_utf16(head)):
        yield _guess(wide)
    if _is_binary(head.decode(wide or "latin-1", _MARK_ERRORS)):
        raise no_game("the file is binary, not text; if it is compressed, unpack it first")
    if asked and not wide and b'[1 "+a-\x1b$B"]'.decode(asked, "replace") != '[1 "+a-\x1b$B"]':
        yield from codecs.iterdecode(chunks, asked, _MARK_ERRORS)  # it changes even ASCII
        return
    narrow = _SingleBytes(asked)
    for encoding, run in itertools.groupby(stretches(chunks, wide), lambda part: part.encoding):
        start = next(run)
        if start.is_guess:
            yield _guess(encoding or "utf-8", "the encoding changes here")
        data = (part.data for part in _put_back(start, run))
        del start
        yield from (
            codecs.iterdecode(data, encoding, _MARK_ERRORS) if encoding else narrow.read(data)
        )


def _put_back(item: _T, rest: Iterator[_T]) -> Iterator[_T]:
    """A chain keeps its arguments to the end, but a spent iterator lets go of its item."""
    return itertools.chain(iter([item]), rest)


def _guess(encoding: str, cause: str = "the text is not UTF-8") -> Finding:
    message = f"{cause}, and is read as {encoding}; if names look wrong, give --encoding"
    return Finding(Code.GUESSED_ENCODING, message)


def _is_binary(head: str) -> bool:
    controls = len(re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1f]", head))
    return controls * 50 > len(head) and not re.search(r'^(?:1\.|\{)|\[[A-Za-z]\w* "', head)


class _SingleBytes:
    """Reads UTF-8 as UTF-8, and the rest in a code page: archives join both kinds."""

    def __init__(self, asked: str | None) -> None:
        self._asked = asked
        self._guessed: str | None = None

    def read(self, chunks: Iterable[bytes]) -> Iterator[Piece]:
        for block in _whole_characters(chunks):
            if (text := _utf8(block)) is not None:
                yield text
            elif self._asked in ("utf-8", "utf-8-sig"):
                yield block.decode(errors=_MARK_ERRORS)
            else:
                yield from self._read_mixed(block)

    def _read_mixed(self, block: bytes) -> Iterator[Piece]:
        from draughts_core.pdn._code_pages import CODE_PAGES, guess_code_page, pieces_of

        parts: list[str | bytes] = []
        # Where a character takes two bytes, as in Shift JIS, a line cannot be taken apart.
        whole = self._asked and len(bytes(range(128, 256)).decode(self._asked, "replace")) < 128
        for line in block.splitlines(keepends=True):
            text = _utf8(line)
            parts += [text] if text is not None else [line] if whole else pieces_of(line)
        odd = [part for part in parts if isinstance(part, bytes) and not part.isascii()]
        page = self._asked or guess_code_page(odd, self._guessed or CODE_PAGES[0])
        errors = _MARK_ERRORS if self._asked else _KEEP_ERRORS
        texts = [part if isinstance(part, str) else part.decode(page, errors) for part in parts]
        if odd and not self._asked and page != self._guessed:
            self._guessed, first = page, parts.index(odd[0])
            plain = len(re.match(rb"[\0-\x7f]*", odd[0])[0])  # type: ignore[index]
            yield "".join([*texts[:first], texts[first][:plain]])
            yield _guess(page)
            texts = [texts[first][plain:], *texts[first + 1 :]]
        yield "".join(texts)


def _utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _whole_characters(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut the chunks anew: at a line, or failing that at a blank or where a character begins."""
    held = b""
    for chunk, following in itertools.pairwise(itertools.chain(chunks, [None])):
        held += chunk or b""
        cut = len(held) if following is None else max(held.rfind(b"\n"), held.rfind(b"\r"))
        if cut <= 0 and len(held) > _CHUNK // 2:
            starts = (at for at in range(len(held) - 4, len(held)) if held[at] & 0xC0 != 0x80)
            cut = blank if (blank := held.rfind(b" ")) > 0 else next(starts, len(held))
        if cut > 0:
            yield held[:cut]
            held = held[cut:]
