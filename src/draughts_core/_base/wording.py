"""Reading text as people type it, and putting their text into messages safely."""

from collections.abc import Iterable, Sequence

#: The hyphen, and what word processors turn it into.
DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2212"
#: Ends with the multiplication sign and the Cyrillic look-alikes of x.
CAPTURE_SIGNS = "xX:\u00d7\u0445\u0425"

_LONGEST_QUOTE = 40
_WIDEST_COLUMN = 40  # a longer cell does not push the other rows apart


def printable(text: str) -> str:
    """Escape whatever a terminal would obey instead of showing."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shortened(text: str, most: int = _LONGEST_QUOTE) -> str:
    """Cut a user's text to a length and a form that suit a one-line message."""
    return printable(text[:most]) + ("..." if len(text) > most else "")


def quoted(value: object) -> str:
    """Show a user's value in a message."""
    if isinstance(value, str):
        return f"'{shortened(value)}'"
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"  # repr() raises past a few thousand digits
    try:
        return shortened(repr(value))
    except (ValueError, RecursionError):  # it holds such a number, or is nested without end
        return f"a huge {type(value).__name__}"


def listed(items: Iterable[object], *, most: int = 16) -> str:
    """Join items with commas, and count those that do not fit."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(number: int, noun: str) -> str:
    """Write ``1 game`` or ``2,400 games``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_bytes(size: float) -> str:
    """Write ``8.5 MB`` or ``210 GB``."""
    for unit in ("kB", "MB", "GB", "TB"):  # noqa: B007  # the last is used below
        size /= 1000
        if size < 1000:
            break
    decimals = 1 if size < 10 else 0
    return f"{size:,.{decimals}f} {unit}"


def format_table(rows: Sequence[Sequence[str]], *, text_columns: int = 1) -> list[str]:
    """Align cells in columns: the first ``text_columns`` to the left, and the rest to the right."""
    widths = [min(max(map(_width, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - _width(cell))
            cells.append(cell + padding if index < text_columns else padding + cell)
        lines.append("  ".join(cells).rstrip())
    return lines


def _width(text: str) -> int:
    """Count the cells of a terminal that some text fills."""
    if text.isascii():
        return len(text)
    import unicodedata  # the core does not need it

    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
