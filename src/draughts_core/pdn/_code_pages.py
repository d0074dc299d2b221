"""Text that is not UTF-8, or only in part: which bytes are which, and in what code page.

A file may have nothing to go by but one short name, which is too little for statistics. So each
word is asked whether some one language could spell it.
"""

import functools
import re
from collections.abc import Iterable, Iterator

#: The first wins a tie.
CODE_PAGES = ("cp1252", "cp1251", "cp1250", "cp866", "mac_roman", "koi8_r", "cp1254", "cp1257")

_ALPHABETS = (
    *(
        "àâçéèêëîïôœùûü",
        "äöüß",
        "áéíóúñü",
        "áàâãçéêíóôõú",
        "àèéìòù",
        "åæøé",
        "åäöé",
        "âêéëèïôöûúü",
    ),
    *("áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "ąćęłńóśźż", "áéíóöőúüű", "čćđšž", "ăâîşţ"),
    *("çğıöşü\u0307", "ąčęėįšųūž", "āčēģīķļņšūž", "äöõüšž"),
)
_CYRILLIC = re.compile("[\u0430-\u044f\u0451\u0454\u0456\u0457\u045e\u0491]+")
_CYRILLIC_VOWEL = re.compile(
    "[\u0430\u0435\u0438\u043e\u0443\u044b\u044d\u044e\u044f\u0451\u0454\u0456\u0457]"
)
_PUNCTUATION = "\u00a0\u00ab\u00b0\u00b1\u00bb\u00bd\u00d7"
_PUNCTUATION += "\u2013\u2014\u2018\u2019\u201c\u201d\u201e\u2026\u2116\u20ac"
_WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]{0,20}+[\x80-\xff][A-Za-z\x80-\xff]{0,30}")
_SAMPLE, _MOST_WORDS = 8192, 300

_HIGH_BYTES = re.compile(rb"([\x80-\xff]++)")
# Old code pages make valid UTF-8 by chance, but seldom of these scripts and signs.
_LIKELY = re.compile(
    "[\u00a0-\u024f\u0386-\u03ce\u0400-\u0491\u0e00-\u0e7f\u1e00-\u27bf\U0001f000-\U0001ffff]"
    "|(?<=[\u3000-\ud7ff])[\u3000-\ud7ff]|[\u3000-\ud7ff](?=[\u3000-\ud7ff])"
)
_BAD_BYTES = re.compile("([\udc80-\udcff]+)")


def pieces_of(line: bytes) -> Iterator[str | bytes]:
    """Cut a line that is not all UTF-8 into the text that is, and the bytes that are not."""
    text = line.decode(errors="surrogateescape")
    gained = len(line) - len(text)  # one or more for each character that is UTF-8
    if not gained or gained < min(4, len("".join(_BAD_BYTES.findall(text))) / 2):
        yield line
        return
    held = b""
    for part in _HIGH_BYTES.split(line):
        text = part.decode(errors="surrogateescape")
        likely = "".join(_LIKELY.findall(text))
        is_cut = len(likely) > 1 and 3 * len(likely.encode()) >= 2 * len(part)
        if not (likely and (likely == text or is_cut)):
            held += part
            continue
        yield held
        held = b""
        for index, piece in enumerate(_BAD_BYTES.split(text)):
            yield piece.encode(errors="surrogateescape") if index % 2 else piece
    yield held


def guess_code_page(samples: Iterable[bytes], first: str) -> str:
    """Return the code page in which the most words make sense. ``first`` wins a tie."""
    words = list(dict.fromkeys(_WORD.findall(b" ".join(samples), 0, _SAMPLE)))[:_MOST_WORDS]
    return max(
        (first, *CODE_PAGES),
        key=lambda page: sum(_sense(word.decode(page, "replace")) for word in words),
    )


@functools.lru_cache(maxsize=4096)
def _sense(text: str) -> int:
    return min(map(_sense_of_word, re.split(f"[{_PUNCTUATION}]", text.strip(_PUNCTUATION))))


def _sense_of_word(word: str) -> int:
    if word.isascii():
        return 2
    lower = word.lower()
    if not (word.isalpha() and (word.isupper() or word[1:] == word[1:].lower())):
        return 0
    if _CYRILLIC.fullmatch(lower):
        return 2 if len(word) == 1 or _CYRILLIC_VOWEL.search(lower) else 1
    accented = {letter for letter in lower if not letter.isascii()}
    is_all_accents = len(word) > 1 and not re.search("[a-z]", lower)
    return 2 * (not is_all_accents and any(accented <= set(letters) for letters in _ALPHABETS))
