"""Players' names: which are one player's, and which a search finds."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeAlias

from draughts_core._base.errors import DraughtsError
from draughts_core._base.wording import quoted
from draughts_core._core.pieces import Color
from draughts_core.pdn._tags import Names

PlayerKey: TypeAlias = tuple[str, ...]

# Unicode does not take these apart into a letter and its accent.
_PLAIN_LETTERS = str.maketrans(
    {"\u0142": "l", "\u00f8": "o", "\u0111": "d", "\u0131": "i", "\u00e6": "ae", "\u0153": "oe"}
)
# From Devanagari on, a combining mark is part of the spelling, and no accent.
_END_OF_ACCENTS = "\u0900"
_APOSTROPHE = re.compile("['`\u00b4\u02bc\u2018\u2019]")
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul need no blank between the parts of a name.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\U00020000-\U0003ffff]+"
)
# A minus counts where it joins no words, as in Pine-- or Level -1.
_SIGNS = re.compile(r"[#*!@%]|(?<=[^\s-])-++(?![\w\s])|(?<!\S)-(?=[0-9])")
_MOST_INITIALS = 3
_LONGEST_UNSPACED = 64


def folded(text: str) -> str:
    """Return text in lower case, and without accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    bare = (char for char in parts if char >= _END_OF_ACCENTS or not unicodedata.combining(char))
    return unicodedata.normalize("NFC", "".join(bare))


def players_in(names: Names) -> tuple[str, str]:
    """Return the names in White and Black, or in P1 and P2. One that is not known is empty."""
    white, black, first, second = names
    return (white, black) if white or black else (first, second)


def players_in_turn(names: Names, first_player: Color) -> tuple[str, str]:
    """Return the players in the order of a result: that of the side that moves first, first."""
    white, black, first, second = names
    if not (white or black):
        return first, second
    return (white, black) if first_player is Color.WHITE else (black, white)


@functools.lru_cache(maxsize=4096)
def player_key(name: str) -> PlayerKey:
    """Return what names share that differ only in case, accents, word order or punctuation.

    Initials make one word, so ``M.F.`` is ``MF``, but is neither ``F.M.`` nor ``M.`` Signs and
    the order of numbers count, since programs are named so.
    """
    text = " ".join(_words(name))
    words = _UNSPACED.sub(" ", text).split()
    initials = "".join(word for word in words if len(word) == 1)
    unspaced = "".join(_UNSPACED.findall(text))
    if len(unspaced) <= _LONGEST_UNSPACED:
        # The family name may stand first or last, and nothing shows where it ends.
        turns = (unspaced[at:] + unspaced[:at] for at in range(len(unspaced)))
        unspaced = min(turns, default="")
    parts = [word for word in words if len(word) > 1] + [initials, unspaced]
    signs, numbers = _version(name)
    return (*sorted(filter(None, parts)), *filter(None, [" ".join([signs, *numbers]).strip()]))


def _version(name: str) -> tuple[str, list[str]]:
    """Return a name's signs, and its numbers in their order."""
    text = unicodedata.normalize("NFKC", _APOSTROPHE.sub("", name))
    symbols = [char for char in text if unicodedata.category(char) in ("Sm", "Sc", "So")]
    return "".join([*symbols, *_SIGNS.findall(text)]), re.findall("[0-9]+", text)


@functools.lru_cache(maxsize=4096)
def names_agree(one: str, other: str) -> bool:
    """Tell whether two names may be one player's, as ``M Tinsley`` and ``Tinsley, M.F.`` may.

    This is not transitive: ``Jordan`` agrees with both ``Jordan, A.`` and ``Jordan, R.``
    """
    if player_key(one) == player_key(other):
        return True
    if _version(one) != _version(other):
        return False
    return any(_words_agree(a, b) for a in _readings(one) for b in _readings(other))


def index_keys(name: str) -> PlayerKey:
    """Return some words, of which any name that agrees with this one has at least one."""
    key = player_key(name)
    return key[-1:] if any(_version(name)) else key


def same_players(one: tuple[str, str], other: tuple[str, str]) -> bool:
    """Tell whether two games' names agree on each side. A return game has them swapped."""
    return all(map(names_agree, one, other))


def group_spellings(names: Iterable[str], opponents: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Sort names into one list for each player. Two that met in a game are never one player's."""
    met: defaultdict[object, list[tuple[str, str]]] = defaultdict(list)
    for one, other in opponents:
        if one != other and player_key(one) == player_key(other):
            met[player_key(one)].append((one, other))
    groups: defaultdict[object, list[str]] = defaultdict(list)
    for name in names:
        key = player_key(name)
        # The loosest comparison that tells the opponents apart.
        spelling = next(
            spell
            for spell in (player_key, _folded_words, str)
            if all(spell(one) != spell(other) for one, other in met.get(key, ()))
        )
        groups[key or name, spelling(name)].append(name)  # a name may be all punctuation
    return list(groups.values())


def _folded_words(name: str) -> str:
    return " ".join(folded(name).split())


def name_test(wanted: str) -> Callable[[str], bool]:
    """Return a test of whether each wanted word begins a different word of a name."""
    if not _words(wanted):
        raise DraughtsError(f"the player {quoted(wanted)} has no name to look for")
    key, searches, (signs, numbers) = player_key(wanted), _readings(wanted), _version(wanted)
    letters = set("".join(_words(wanted)))

    @functools.lru_cache(maxsize=4096)
    def test(name: str) -> bool:
        if name.isascii() and not letters.issubset(name.lower()):
            return False  # most names end here, before they are split
        if player_key(name) == key:
            return True
        has_signs, has_numbers = _version(name)
        left = iter(has_numbers)
        in_order = all(any(each.startswith(number) for each in left) for number in numbers)
        if not in_order or signs not in ("", has_signs):
            return False
        readings = _readings(name) | _readings(_APOSTROPHE.sub(" ", name))  # Grady finds O'Grady
        return any(_begin(search, words) for search in searches for words in readings)

    return test


def _written_words(name: str) -> list[str]:
    """Split at blanks and punctuation, but not at an apostrophe or an invisible sign."""
    letters = []
    for char in unicodedata.normalize("NFKC", _APOSTROPHE.sub("", name)):
        category = unicodedata.category(char)
        if category != "Cf":
            letters.append(char if category[0] in "LMN" else " ")
    return _UNSPACED.sub(r" \g<0> ", "".join(letters)).split()


def _words(name: str) -> list[str]:
    return folded(" ".join(_written_words(name))).split()


def _readings(name: str) -> set[tuple[str, ...]]:
    """A few capitals may be a word, as in ``Jan KOS``, or initials, as in ``MF Tinsley``."""
    spelled_out: list[str] = []
    has_lower_case = not name.isupper()
    for word in _written_words(name):
        is_initials = has_lower_case and word.isupper() and len(word) <= _MOST_INITIALS
        spelled_out += list(word) if is_initials else [word]
    return {tuple(_words(name)), tuple(_words(" ".join(spelled_out)))}


def _words_agree(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """They share a word, and the rest of the shorter stands in order in the rest of the longer."""
    shared = {word for word in one if len(word) > 1 and word in other}
    rests = ([word for word in words if word not in shared] for words in (one, other))
    shorter, longer = sorted(rests, key=len)
    if all(any(len(word) > 1 for word in rest) for rest in (shorter, longer)):
        return False  # what they share may be only a first name, or a particle
    remaining = iter(longer)
    return bool(shared) and all(
        any(word in (full, full[0]) or full == word[0] for full in remaining) for word in shorter
    )


def _begin(search: tuple[str, ...], words: tuple[str, ...]) -> bool:
    unspaced = "".join(word for word in words if _UNSPACED.match(word))
    unused = list(words)
    # The longest goes first, so that an initial cannot take the word that a surname needs.
    for start in sorted(search, key=len, reverse=True):
        if _UNSPACED.match(start):
            if start not in unspaced:
                return False
            unspaced = unspaced.replace(start, " ", 1)
        else:
            begun = [word for word in unused if word.startswith(start)]
            if not begun:
                return False
            unused.remove(begun[0])
    return True
