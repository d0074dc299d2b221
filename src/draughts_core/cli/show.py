"""Print or save a position: a FEN, or any ply of a PDN game."""

import argparse
from pathlib import Path

from draughts_core import Board, Color, DraughtsError, Move, svg
from draughts_core._base.files import replacing
from draughts_core._base.wording import counted
from draughts_core.cli._inputs import Input, is_output
from draughts_core.cli._options import add_reading, given_board, whole_number
from draughts_core.cli._terminal import OK, say
from draughts_core.pdn import Game, PdnError
from draughts_core.pdn._game import data_of, replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's options."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument("file", nargs="?", metavar="FILE", help="a PDN file, or -")
    source.add_argument("--fen", help="a position (the start)")
    parser.add_argument("--game", type=whole_number(1), metavar="N", help="in the file (1)")
    parser.add_argument(
        "--ply", type=whole_number(0), metavar="N", help="moves played, from 0 (all of them)"
    )
    parser.add_argument("--svg", action="store_true", help="draw a picture instead of text")
    parser.add_argument("--output", type=Path, metavar="FILE", help="save to a .svg or .txt file")
    parser.add_argument("--numbers", action="store_true", help="name the squares in the picture")
    parser.add_argument(
        "--bottom",
        type=str.lower,
        choices=[color.value for color in Color],
        help="the side at the bottom of the picture (the first player)",
    )
    add_reading(parser)


def run(options: argparse.Namespace) -> int:
    """Show the position."""
    suffix = options.output.suffix.lower() if options.output else ""
    if suffix not in ("", ".svg", ".txt"):
        raise DraughtsError("--output saves a picture as .svg, or a diagram as .txt")
    picture = options.svg or suffix == ".svg"
    if options.bottom and not picture:
        raise DraughtsError("--bottom turns a picture; give --svg too")
    if options.file and options.output and is_output(options.file, str(options.output)):
        raise DraughtsError(f"{options.output} holds the games; give another --output")
    board, last_move = _position(options)
    if picture:
        bottom = Color(options.bottom) if options.bottom else None
        text = svg.render(board, bottom=bottom, numbers=options.numbers, last_move=last_move)
    else:
        text = f"{board}{f', after {last_move}' if last_move else ''}\n{board.fen()}"
    if options.output and str(options.output) != "-":
        with replacing(options.output) as file:
            file.write(f"{text}\n".encode())
    else:
        say(text)
    return OK


def _position(options: argparse.Namespace) -> tuple[Board, Move | None]:
    name = options.file
    if name and name[:2].upper() in ("B:", "W:") and not Path(name).exists():
        options.fen, name = name, None
    if name is None:
        if options.game is not None or options.ply is not None:
            raise DraughtsError("--game and --ply need a PDN file")
        return given_board(options), None
    file, number = Input(name, options), options.game or 1
    try:
        game = _nth_game(file, number)
        plies, last_move, board = _replay_to(game, options.ply)
    except PdnError as error:
        if error.diagnostic and error.diagnostic.file:
            raise
        raise PdnError(f"{file.label}: {error}") from None
    if options.ply not in (None, plies):
        raise DraughtsError(f"game {number} has plies 0 to {plies}, and no ply {options.ply}")
    return board, last_move


def _nth_game(file: Input, wanted: int) -> Game:
    number = 0
    for number, game in enumerate(file.games(), start=1):
        if number == wanted:
            return game
    raise DraughtsError(f"{file.label} has {counted(number, 'game')}, and no game {wanted}")


def _replay_to(game: Game, wanted: int | None) -> tuple[int, Move | None, Board]:
    """Go some plies into a game, even if it goes wrong later: their number, last move and board."""
    steps = replay(data_of(game))
    plies = 0
    last, board = next(steps)
    while plies != wanted and (step := next(steps, None)):
        move, board = step
        if move:
            plies, last = plies + 1, move
    return plies, last, board
