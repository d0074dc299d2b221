"""Writing results as PDN, CSV or JSON, piece by piece."""

import csv
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from draughts_core._base.wording import printable
from draughts_core.cli._terminal import say
from draughts_core.pdn._save import check_report_path, save_report

__all__ = ["check_report_path", "csv_parts", "json_parts", "print_parts", "write_report"]


def write_report(path: str | os.PathLike[str], data: bytes) -> None:
    """Save a report, a page or a picture. It never replaces a file of games."""
    save_report(path, [data])


def print_parts(parts: Iterable[str]) -> None:
    """Print whole lines as UTF-8, or on a terminal as text that it cannot obey."""
    is_terminal = sys.stdout.isatty()
    for text in parts:
        if is_terminal:
            say(re.sub(r"[^\n\t]+", lambda line: printable(line[0]), text).removesuffix("\n"))
        else:
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def csv_parts(
    columns: Sequence[str], rows: Iterable[Mapping[str, object]], *, is_saved: bool = False
) -> Iterator[str]:
    """Yield the lines of a table. Off a terminal it has the mark that tells Excel of UTF-8."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    buffer.write("\ufeff" if is_saved or not sys.stdout.isatty() else "")
    writer.writerow(columns)
    for row in rows:
        writer.writerow(_cell(row.get(name)) for name in columns)
        yield buffer.getvalue()
        buffer.seek(buffer.truncate(0))
    if header := buffer.getvalue():
        yield header


def _cell(cell: object) -> object:
    """Keep a spreadsheet from running a name as a formula, and a terminal from obeying it."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and cell != "-"
    text = printable(re.sub("[\u00a0\u2000-\u200a\u202f\u3000]", " ", cell))
    return f"'{text}" if is_formula else text


def json_parts(
    key: str,
    rows: Iterable[object],
    ending: Callable[[], Mapping[str, object]],
    *,
    version: int | None = None,
) -> Iterator[str]:
    """Yield the lines of an object that holds one long list, and then what is known at its end."""
    line = json.dumps({key: []} if version is None else {"version": version, key: []})[:-2]
    comma = ""
    for row in rows:
        yield f"{line}{comma}\n"
        line, comma = f"  {json.dumps(row)}", ","
    yield f"{line}\n], {json.dumps(ending())[1:]}\n"
