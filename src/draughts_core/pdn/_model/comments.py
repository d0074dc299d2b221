"""Comments between their braces. Wrapping one and reading it back gives the same text.

A line that the writer breaks keeps its blank, so a blank before a line break is just a blank.
"""

import re

# No break inside a command such as [%clk 0:09:00], nor where a line would look like a tag.
_WORD = re.compile(r"(?:\[%[^\[\]\n]*+\]|[^ ]| (?=[\s\[%]|\Z))*+ ?")


def read_comment(inside: str) -> str:
    """Return the text of a comment."""
    text = re.sub(r" \n(\n?)", r" \1", inside)
    return text[1:-1] if _is_padded(text) else text


def comment_words(text: str) -> list[str]:
    """Write a comment, in pieces between which a line may break."""
    inside = f" {text} " if _is_padded(text) else text
    words = [word for word in _WORD.findall(inside.replace(" \n", " \n\n")) if word] or [""]
    words[0] = "{" + words[0]
    words[-1] += "}"
    return words


def _is_padded(text: str) -> bool:
    return len(text) > 1 and text[0] == text[-1] == " "
