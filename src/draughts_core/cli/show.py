"""Print or save a position, from a FEN or a PDN game, or save games as a web page."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from draughts_core import Color, DraughtsError, svg
from draughts_core.cli._inputs import one_source, reader_for
from draughts_core.cli._options import add_reading, board_for, whole_number
from draughts_core.cli._output import check_report_path, write_report
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import say
from draughts_core.pdn import Game, to_html
from draughts_core.pdn._game import position_in

_PAGE_SUFFIXES = (".html", ".htm")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "file", nargs="?", metavar="FILE", help="a PDN file, or -; for a page, a folder too"
    )
    source.add_argument("--fen", help="a position (the start)")
    parser.add_argument(
        "--game", type=whole_number(1), metavar="N", help="in the file (1; for a page, all)"
    )
    parser.add_argument(
        "--ply", type=whole_number(0), metavar="N", help="moves played, from 0 (all of them)"
    )
    parser.add_argument("--svg", action="store_true", help="draw a picture instead of text")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="save to a .svg, .txt or .html file"
    )
    parser.add_argument("--numbers", action="store_true", help="name the squares in the picture")
    parser.add_argument(
        "--bottom",
        type=str.lower,
        choices=[color.value for color in Color],
        help="the side at the bottom of the picture (the first player)",
    )
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Show the position, or the games."""
    suffix = options.output.suffix.lower() if options.output else ""
    if suffix not in ("", ".svg", ".txt", *_PAGE_SUFFIXES):
        raise DraughtsError(
            "--output saves a picture as .svg, a diagram as .txt, or a page as .html"
        )
    name = options.file
    if name and name[:2].upper() in ("B:", "W:") and not Path(name).exists():
        options.fen, options.file = name, None
    if options.file is None and (options.game is not None or options.ply is not None):
        raise DraughtsError("--game and --ply need a PDN file")
    output = None if str(options.output) == "-" else options.output
    if output:
        check_report_path(output)
    report, bottom = Report(), Color(options.bottom) if options.bottom else None
    if suffix in _PAGE_SUFFIXES:
        text = _page(options, report, bottom)
    else:
        text = _position(options, report, bottom, is_picture=options.svg or suffix == ".svg") + "\n"
    if output:
        write_report(output, text.encode())
    else:
        say(text.removesuffix("\n"))
    return report.finish()


def _position(
    options: argparse.Namespace, report: Report, bottom: Color | None, *, is_picture: bool
) -> str:
    if bottom and not is_picture:
        raise DraughtsError("--bottom turns a picture; give --svg too")
    if options.file is None:
        board, last_move = board_for(options.fen, options.rules), None
    else:
        board, last_move = position_in(_chosen_game(options, report), options.ply)
    if is_picture:
        return svg.render(board, bottom=bottom, numbers=options.numbers, last_move=last_move)
    return f"{board}{f', after {last_move}' if last_move else ''}\n{board.fen()}"


def _page(options: argparse.Namespace, report: Report, bottom: Color | None) -> str:
    if options.svg:
        raise DraughtsError("--svg draws a picture, which cannot be saved as .html")
    if options.ply is not None and options.game is None:
        raise DraughtsError("--ply opens a page of one game at that move; give --game too")
    reader, title = reader_for(options.rules, options.encoding, report), options.output.stem
    games: Iterable[Game]
    if options.file is None:
        games = [Game.from_moves([], start=board_for(options.fen, options.rules))]
    elif options.game:
        games = [_chosen_game(options, report)]
        if options.ply:
            position_in(games[0], options.ply)  # this raises if there is no such ply
        games = map(reader.checked, games)
    else:
        games = reader.checked_games([one_source(options.file)])
    if options.file not in (None, "-"):
        title = Path(one_source(options.file).label or "").stem
    return to_html(games, title=title, ply=options.ply or 0, bottom=bottom, numbers=options.numbers)


def _chosen_game(options: argparse.Namespace, report: Report) -> Game:
    reader = reader_for(options.rules, options.encoding, report)
    return reader.nth_game(one_source(options.file), options.game or 1)
