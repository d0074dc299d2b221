"""The words of PDN as regular expressions: the standard's, widened to what people type.

They are kept as text, since a file of plain games needs none of them compiled.
"""

import re

from draughts_core._base.wording import CAPTURE_SIGNS, DASHES
from draughts_core._core.geometry import FILE, ROW

MAX_NESTING = 100
MAX_GAME_SIZE = 4 << 20
MAX_ODD_WORDS = 5000

#: The names whose spelling is known, by their lower case.
KNOWN_TAGS = {
    name.lower(): name
    for name in (
        *("Event", "Site", "Date", "Round", "White", "Black", "Result", "Annotator", "ECO"),
        *("FEN", "SetUp", "GameType", "Variant", "HouseRules", "PlyCount", "Termination"),
        *("ResultFormat", "GuessedRules"),
        *("Time", "TimeControl", "UTCDate", "UTCTime", "EventDate"),
        *(side + kind for side in ("White", "Black") for kind in ("Elo", "Rating", "Time")),
    )
}

RULE_TAGS = ("GameType", "Variant", "HouseRules", "GuessedRules")

#: Names that stand for a standard tag which a game lacks: in lower case, and with no accents.
TAG_SYNONYMS = {
    synonym: name
    for name, synonyms in {
        "White": "blanc blancs wit weiss blancas brancas bianco \u0431\u0435\u043b\u044b\u0435",
        "Black": "red noir noirs zwart schwarz negras pretas nero "
        "\u0447\u0435\u0440\u043d\u044b\u0435",
        "Result": "resultat resultaat uitslag ergebnis resultado risultato "
        "\u0440\u0435\u0437\u0443\u043b\u044c\u0442\u0430\u0442",
        "Event": "evenement evento",
        "Date": "datum fecha",
        "Round": "ronde runde ronda",
        "GameType": "type_de_jeu speltype",
    }.items()
    for synonym in synonyms.split()
}

# Byte-order marks and Ctrl-Z turn up wherever files were joined.
_INVISIBLE = r"\ufeff\u200b\x1a"
BLANK = rf"[\s{_INVISIBLE}]"
_GAP = r"[^\S\n]"
_DASH, _CAPTURE, SIGN = f"[{DASHES}]", f"[{CAPTURE_SIGNS}]", f"[{DASHES}{CAPTURE_SIGNS}]"
_HOPS = "{1,50}+"  # more than any move has. With no bound, a failing match is quadratic.
LETTER = r"[^\W\d_]"
_QUOTES = '"\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033'
_QUOTE = f"[{_QUOTES}]"

_VERSUS = rf"{_GAP}{{0,3}}[{DASHES}:]\s{{0,4}}"
_HALF = r"(?:1/2|\u00bd|0[.,]5)"
RESULT = (
    rf"(?:{_HALF}{_VERSUS}{_HALF}|1/2|\u00bd|[012]{_VERSUS}0|0{_VERSUS}[12]|1{_VERSUS}1)"
    # A game that was appended with no line break begins right behind it, as in 2-001.32-28.
    rf"(?:(?![0-9]|{SIGN}[0-9])|(?=0{{0,2}}1\. ?[0-9a-n]{{1,3}}{SIGN}))"
)
TERMINATOR = rf"(?:\*|{RESULT})"
NUMBER = rf"[0-9]{{1,9}}{_GAP}?[.\u2026]++"
FIRST_NUMBER = rf"0{{0,2}}1{_GAP}?[.\u2026]"


def _spaced(square: str) -> str:
    """A move with blanks in it. It keeps to one sign, or `31x 22-18` would be one move."""
    hops = (
        rf"(?:{before}{sign}\s{{0,4}}{square}){_HOPS}"
        for sign in (_DASH, _CAPTURE)
        for before in ("", _GAP + "{1,3}")
    )
    return rf"{square}(?:{'|'.join(hops)})(?!\.)"


_NUMERIC, _ALGEBRAIC = "[0-9]{1,2}", FILE + ROW
_TIGHT = rf"{_NUMERIC}(?:{SIGN}{_NUMERIC}){_HOPS}|{FILE}{ROW}?(?:{SIGN}?{_ALGEBRAIC}){_HOPS}"
# One letter after a move is a slip of the finger; several are prose.
_WHOLE = rf"(?![0-9]|{SIGN}(?!{LETTER}{{2}})|{LETTER}(?!{LETTER}))"
MOVE = rf"(?!{RESULT})(?:{_TIGHT}|{_spaced(_NUMERIC)}|{_spaced(_ALGEBRAIC)}){_WHOLE}"
SET_UP = rf"/{_GAP}*+(?i:FEN){_GAP}*+{_QUOTE}(?P<fen>[^{_QUOTES}\n]*+){_QUOTE}{_GAP}*+/"
STRENGTH = r"[!?]++|\([!?]++\)"

TAG_NAME = r"[A-Za-z][A-Za-z0-9_]{0,254}+"
_SPACE = r"\s{0,80}+"
TAG_START = rf"\[{_SPACE}{TAG_NAME}{_SPACE}{_QUOTE}"
#: A tag as the standard has it.
TAG = rf'\[{_SPACE}(?P<name>{TAG_NAME}){_SPACE}"(?P<value>(?:[^"\\\n]++|\\"?+)*+)"{_SPACE}\]'
#: A tag with curly quotes, with quotes in its value, or with a backslash at the end of it.
LOOSE_TAG = (
    rf"\[{_GAP}*+(?P<name>{TAG_NAME}){_GAP}*+{_QUOTE}"
    rf"(?P<value>(?:(?!{TAG_START})[^\n]){{0,9999}}?){_QUOTE}{_GAP}*+\]"
)
#: A tag that lacks its closing quote, but whose bracket shows where the value ends.
ONE_QUOTE_TAG = rf"\[{_GAP}*+(?P<name>{TAG_NAME}){_GAP}*+{_QUOTE}(?P<value>[^\[\]\n{_QUOTES}]*+)\]"
_BARE = rf"[^\[\]\n{_QUOTES}]"
#: A tag whose name has a blank, an accent or an entity, or whose value runs over several lines.
ODD_TAG = (
    rf"\[{_GAP}*+(?P<name>[&\w](?<!\d)[-\w .'&#;/:()]{{0,60}}?){_GAP}{{0,9}}+{_QUOTE}"
    rf"(?P<value>{_BARE}{{0,300}}+(?:\n{_BARE}{{0,300}}+){{0,3}}+){_QUOTE}{_GAP}*+\]"
)
#: A tag with no quotes, or with single ones.
UNQUOTED_TAG = (
    rf"\[{_GAP}*+(?P<name>{TAG_NAME})(?:(?:{_GAP}|[:=])++(?P<value>{_BARE}{{0,999}}+))?\]"
)
_KNOWN = f"(?i:{'|'.join(KNOWN_TAGS)})"
#: What was meant as a tag: it has a known name or a quote.
DAMAGED_TAG = (
    rf"(?:\[{_GAP}*+(?:{_KNOWN}\b|(?=[^\[\]\n{_QUOTES}]*+{_QUOTE}))"
    rf"|{TAG_NAME}{_GAP}*+(?={_QUOTE}[^\[\]\n]{{0,300}}{_QUOTE}\]))"
    # With no bracket to end it, it must not swallow the moves on its line.
    rf"(?:[^\[\]\n]*+\]|[^\[\n{_QUOTES}]*+{_QUOTE}[^\[\n{_QUOTES}]*+{_QUOTE}"
    rf"|(?:(?!\s{FIRST_NUMBER}\s*+{MOVE})[^\[\n])*+)"
)

#: Matches just ahead of a game: at its tags, or after the end of the one before.
GAME_START = rf"(?={TAG_START})|(?<!\S){TERMINATOR}(?={BLANK}++{FIRST_NUMBER})"

#: Most of a file is plain moves with their numbers, and those are taken in one go.
_PLAIN_MOVE = (
    r"(?:(?![012]-0|1-1\s|0-)[0-9]{1,2}+(?:[-x][0-9]{1,2}+){1,9}+"
    r"|[a-j][1-8]?+(?:[-x:]?[a-j][1-8]){1,9}+)"
)
_NO_DATE = rf"(?![0-9]++-[0-9]++-[0-9]++ ++{LETTER}{{2}})"
_NUMBERED = rf"(?:[0-9]{{1,9}}+\.++[ \n]*+|(?<!\n)|{_NO_DATE}){_PLAIN_MOVE}[ \n]++"
# Another move 1 may begin another game.
_RUN = rf"{_NUMBERED}(?:(?!0{{0,2}}1\.){_NUMBERED}){{0,500}}+"
MOVE_IN_RUN = r"(?:[0-9]++\.++[ \n]*+)?+([^ \n]++)[ \n]++"

TOKEN = (
    rf"(?:[\s{_INVISIBLE},]++|(?<=\S);)*+(?:"
    rf"(?P<pgn_comment>;(?:(?!{TAG_START})[^\n])*+)|"
    rf"(?P<tag>{TAG})|(?P<run>{_RUN})|(?P<terminator>{TERMINATOR})|(?P<move>{MOVE})"
    rf"|(?P<number>{NUMBER}|\.{{2,}}+|\u2026|[0-9]{{1,3}}(?=\)?\s++{MOVE}))"
    rf"|(?P<strength>{STRENGTH})|(?P<nag>\$[0-9]{{1,3}}(?![0-9]))|(?P<set_up>{SET_UP})"
    r"|(?P<line_comment>%[^\n]*+)|(?P<comment>\{)|(?P<open>\()|(?P<close>\))|(?P<stray_brace>\})"
    rf"|(?P<text>\[?[^\s{_INVISIBLE}{{}}()\[*]++|\[)|(?P<end>\Z))"
)
#: A lone surrogate, which marks bytes that could not be decoded and which UTF-8 cannot hold.
NO_TEXT = "[\ud800-\udfff]"
#: That, or what a part in UTF-16 becomes when it is read as single bytes or in the other order.
UNDECODED = rf"{NO_TEXT}|(?:\x00[ -~]){{4}}|\u0a00"

UNKNOWN_MOVE = rf"{_DASH}{{1,2}}"
#: A chess player's verdict on the position.
EVALUATION = (
    rf"[=\u00b1\u2213\u221e\u2a71\u2a72#]|\+/?[{DASHES}=]|[{DASHES}=]/?\+|\+\+?|\+{_DASH}{{2}}"
)
#: How a line in square brackets compares with the move that was played, by a program's account.
LINE_SIGN = "[<>=\u2264\u2265\u2313]{1,2}"
#: An engine's score and depth, as in ``(0.03;-0.20/11)``.
ENGINE_SCORE = r"\( ?[-+]?[0-9]++[.,][0-9]++(?: ?[;/] ?[-+]?[0-9]++(?:[.,][0-9]++)?){0,4} ?\)"
#: A word that is no token, and was meant as a move.
DAMAGED_MOVE = rf"\d|.*(?:\d{SIGN}|{SIGN}{LETTER}?\d\d?$)|{LETTER}{{1,2}}\d$"


# Wrapping a comment and reading it back gives the same text. The writer breaks a full line
# before a blank, so no line ends with one for an editor to strip. Other programs, and our first
# release, break after the blank. The reader joins both kinds.
WIDTH = 80

#: This invisible sign ends a line whose break could otherwise not be told from a wrapped one.
_REAL_BREAK = "\u2060"
_DOUBTFUL_BREAK = rf"(?<=[^\S\n]|{_REAL_BREAK})(?=\n)|(?=\n \S)"
_BREAK = rf"{_REAL_BREAK}\n| \n\n?|\n(?= \S)"
# No break inside a command such as [%clk 0:09:00], nor where a line would look like a tag.
_WORD = r"(?s).(?:(?<=\[)%[^\[\]\n]*+\]|[^ ]|(?<=\s) | (?=[\s\[%]|\Z))*+"


def read_comment(text: str, start: int, end: int) -> str:
    """Return the text of the comment between two offsets, which leave its braces out."""

    def joined(found: re.Match[str]) -> str:
        if found[0] != "\n":
            return "\n" if found[0][0] == _REAL_BREAK else " " + found[0][2:]
        at = start + found.start()
        before = text[max(at - WIDTH, 0) : at].rpartition("\n")[2]
        after = text[at + 1 : at + 1 + WIDTH].partition("\n")[0]
        return "" if len(before + after) > WIDTH else "\n"

    inside = text[start:end]
    inside = re.sub(_BREAK, joined, inside) if "\n" in inside else inside
    return inside[1:-1] if _is_padded(inside) else inside


def comment_words(text: str) -> list[str]:
    """Write a comment, in pieces between which a line may break."""
    inside = f" {text} " if _is_padded(text) else text
    if "\n" in inside:
        inside = re.sub(_DOUBTFUL_BREAK, _REAL_BREAK, inside + "}")[:-1]
    words: list[str] = re.findall(_WORD, inside) or [""]
    words[0] = "{" + words[0]
    words[-1] += "}"
    return words


def _is_padded(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == " "
