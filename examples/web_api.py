"""A web API that takes and returns our values. Serve it with ``uvicorn web_api:app``.

It keeps no state: the client sends the game with each request. Where players may cheat, keep
``game.to_dict()`` on the server instead.
"""

from typing import Annotated

from fastapi import Body, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel

import draughts_core as dc

app = FastAPI(title="Draughts")


class Turn(BaseModel):
    game: dc.LiveGame
    move: dc.Move | str | list[int]
    clock: float | None = None


class Resignation(BaseModel):
    game: dc.LiveGame
    color: dc.Color


class View(BaseModel):
    game: dc.LiveGame
    board: dc.Board
    pieces: dict[int, dc.Piece]
    legal_moves: list[dc.Move]
    outcome: dc.Outcome | None


def view(game: dc.LiveGame) -> View:
    """Return what a front end draws."""
    return View(
        game=game,
        board=game.board,
        pieces=game.pieces(),
        legal_moves=[] if game.outcome() else list(dc.legal_moves(game.board)),
        outcome=game.outcome(),
    )


@app.exception_handler(dc.DraughtsError)
def refuse(_request: Request, error: dc.DraughtsError) -> JSONResponse:
    """Answer sound data that asks for something impossible, such as an illegal move."""
    return JSONResponse({"detail": str(error)}, status_code=422)


@app.exception_handler(RequestValidationError)
def reject(_request: Request, error: RequestValidationError) -> JSONResponse:
    """Answer bad data. FastAPI's own answer echoes the input, and fails if that holds a NaN."""
    detail = [{"loc": each["loc"], "msg": each["msg"]} for each in error.errors()]
    return JSONResponse({"detail": detail}, status_code=422)


@app.post("/new")
def new(rules: Annotated[dc.Rules, Body()] = dc.ENGLISH) -> View:
    """Start a game."""
    return view(dc.LiveGame(dc.Board(rules)))


@app.post("/play")
def play(turn: Turn) -> View:
    """Make a move, given as one of ``legal_moves``, as text or as a path."""
    return view(turn.game.play(turn.move, clock=turn.clock))


@app.post("/resign")
def resign(resignation: Resignation) -> View:
    """Give a game up."""
    return view(resignation.game.resign(resignation.color))


@app.post("/picture", response_class=Response)
def picture(board: Annotated[dc.Board, Body()]) -> Response:
    """Draw a board."""
    return Response(dc.svg.render(board), media_type="image/svg+xml")
