"""Print or save a position, from a FEN or a PDN game, or save games as a web page."""

import argparse
import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from draughts_core import Board, Color, DraughtsError, Move, svg
from draughts_core._base.wording import counted
from draughts_core.cli._inputs import Input, files_in
from draughts_core.cli._options import add_reading, given_board, whole_number
from draughts_core.cli._output import check_report_path, write_report
from draughts_core.cli._report import Report
from draughts_core.cli._terminal import FAULTS, OK, say
from draughts_core.pdn import Game, PdnError
from draughts_core.pdn._game import data_of, replay, source_of
from draughts_core.pdn._page import Page
from draughts_core.pdn._validate import review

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
    if options.output and str(options.output) != "-":
        check_report_path(options.output)
    if suffix in _PAGE_SUFFIXES:
        return _save_page(options)
    picture = options.svg or suffix == ".svg"
    if options.bottom and not picture:
        raise DraughtsError("--bottom turns a picture; give --svg too")
    board, last_move = _position(options)
    if picture:
        bottom = Color(options.bottom) if options.bottom else None
        text = svg.render(board, bottom=bottom, numbers=options.numbers, last_move=last_move)
    else:
        text = f"{board}{f', after {last_move}' if last_move else ''}\n{board.fen()}"
    if options.output and str(options.output) != "-":
        write_report(options.output, f"{text}\n".encode())
    else:
        say(text)
    return OK


def _save_page(options: argparse.Namespace) -> int:
    if options.svg:
        raise DraughtsError("--svg draws a picture, which cannot be saved as .html")
    if options.ply is not None and options.game is None:
        raise DraughtsError("--ply opens a page of one game at that move; give --game too")
    page, report = Page(), Report(sys.stderr)
    for label, game in _games_for_page(options):
        _, remarks = review(data_of(game), strict=False)
        report.add(source_of(game).file or label, remarks)
        page.add(game, [remark.diagnostic for remark in remarks])
    report.sum_up_repeats()
    text = page.html(
        Path(options.file).stem if options.file not in (None, "-") else options.output.stem,
        ply=options.ply or 0,
        bottom=Color(options.bottom) if options.bottom else None,
        numbers=options.numbers,
    )
    write_report(options.output, text.encode())
    return FAULTS if report.failed else OK


def _games_for_page(options: argparse.Namespace) -> Iterator[tuple[str, Game]]:
    if options.file is None:
        yield "", Game.from_moves([], start=given_board(options))
    elif options.game:
        file = Input(options.file, options)
        with _naming(file):
            game = _nth_game(file, options.game)
            if options.ply:
                _replay_to(game, options)  # this raises if there is no such ply
        yield file.label, game
    else:
        for name in files_in(options.file):
            file = Input(name, options)
            with _naming(file):
                yield from ((file.label, game) for game in file.games())


@contextlib.contextmanager
def _naming(file: Input) -> Iterator[None]:
    """Put the file's name on an error that lacks it."""
    try:
        yield
    except PdnError as error:
        if error.diagnostic and error.diagnostic.file:
            raise
        raise PdnError(f"{file.label}: {error}") from None


def _position(options: argparse.Namespace) -> tuple[Board, Move | None]:
    if options.file is None:
        return given_board(options), None
    file = Input(options.file, options)
    with _naming(file):
        return _replay_to(_nth_game(file, options.game or 1), options)


def _nth_game(file: Input, wanted: int) -> Game:
    number = 0
    for number, game in enumerate(file.games(), start=1):
        if number == wanted:
            return game
    raise DraughtsError(f"{file.label} has {counted(number, 'game')}, and no game {wanted}")


def _replay_to(game: Game, options: argparse.Namespace) -> tuple[Board, Move | None]:
    """Go to ``--ply`` in a game, even if it goes wrong later: the board, and the last move."""
    steps = replay(data_of(game))
    plies = 0
    last, board = next(steps)
    while plies != options.ply and (step := next(steps, None)):
        move, board = step
        if move:
            plies, last = plies + 1, move
    if options.ply not in (None, plies):
        number = options.game or 1
        raise DraughtsError(f"game {number} has plies 0 to {plies}, and no ply {options.ply}")
    return board, last
