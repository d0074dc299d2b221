"""Comments between their braces. Wrapping one and reading it back gives the same text.

The writer breaks a full line before a blank, so no line ends with one for an editor to strip.
Other programs, and our first release, break after the blank. The reader joins both kinds.
"""

import re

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
