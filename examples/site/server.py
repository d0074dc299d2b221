"""A draughts site to copy. Install FastAPI and uvicorn, and run ``python server.py``.

The server holds each game and its clock. The page only sends clicks, and draws what comes back.
"""

import argparse
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import uvicorn
from fastapi import BackgroundTasks, Body, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

import draughts_core as dc

MOST_TABLES = 1000  # they are kept in memory, and the one that was idle longest goes first
PAUSE = 0.4  # seconds before the computer replies, so that a player sees one move at a time
THINKING = 1.0  # the most seconds for a reply or a hint


class Settings(BaseModel):
    rules: Literal[*dc.RULE_SETS] = "english"
    level: dc.coach.Level | None = None  # None is a friend at the same screen
    moves_first: bool = True
    minutes: int | None = Field(None, ge=1, le=180)


class Table:
    """A game, its clock, and the clicks of the move that is being made."""

    def __init__(self, settings: Settings) -> None:
        rules = dc.RULE_SETS[settings.rules]
        self.settings, self.lock = settings, threading.Lock()
        self.bottom = rules.first_player if settings.moves_first else rules.first_player.opponent
        self.computer = self.bottom.opponent if settings.level else None
        self.set_game(dc.LiveGame(dc.Board(rules)))

    def set_game(self, game: dc.LiveGame) -> None:
        """Begin a turn."""
        self.game, self.clicks, self.is_draw_offered = game, [], False
        self.turn_began = self.now = time.monotonic()

    def time_left(self, color: dc.Color) -> float | None:
        if self.settings.minutes is None:
            return None
        left = self.game.time_left(color)
        left = 60 * self.settings.minutes if left is None else left
        is_running = color is self.game.board.turn and self.game.moves
        return max(0, left - (self.now - self.turn_began)) if is_running else left

    def run_clock(self) -> None:
        if not self.game.outcome():
            self.now, turn = time.monotonic(), self.game.board.turn
            if self.time_left(turn) == 0:
                self.game = self.game.time_out(turn)

    def play(self, move: dc.Move | list[int]) -> None:
        self.set_game(self.game.play(move, clock=self.time_left(self.game.board.turn)))

    def is_computers_turn(self) -> bool:
        return self.game.board.turn is self.computer and not self.game.outcome()

    def reply(self) -> None:
        """Make the computer's move, if it is to move."""
        time.sleep(PAUSE)
        with self.lock:
            if self.is_computers_turn():
                self.turn_began = time.monotonic()  # the pause is on nobody's clock
                move = dc.coach.choose(self.game.board, level=self.settings.level, seconds=THINKING)
                self.run_clock()
                if not self.game.outcome():
                    self.play(move)

    def click(self, square: int) -> str:
        """Pick a piece up, or take it a step further. Return the reason if that is refused."""
        if self.clicks[-1:] == [square]:
            return ""
        piece = self.game.pieces(self.clicks).get(square)
        if piece and piece.color is self.game.board.turn:
            self.clicks = []  # another piece is picked up instead
        if refusal := self.game.refusal([*self.clicks, square]):
            return str(refusal)
        self.clicks.append(square)
        if not self.game.next_squares(self.clicks):
            self.play(self.clicks)
        return ""

    def undo(self) -> None:
        """Take back half a capture, or else the last move with the computer's reply."""
        if len(self.clicks) > 1:
            self.clicks = []
            return
        game = self.game.undo()
        self.set_game(game.undo() if game.board.turn is self.computer else game)

    def offer_draw(self) -> str:
        """A friend accepts by offering too. The computer does when it has little to play for."""
        board = self.game.board
        if self.computer:
            least_lead = -0.2 if len(self.game.moves) >= 40 else 0.5  # the player's, in men
            if dc.coach.analyse(board, nodes=50_000, seconds=THINKING).score < least_lead:
                return "The computer declines the draw, and plays on."
        elif not self.is_draw_offered:
            self.is_draw_offered = True
            return f"{board.turn} offers a draw. {board.turn.opponent} may accept, or play goes on."
        self.game = self.game.agree_draw()
        return ""

    def player(self, color: dc.Color) -> str:
        if color is self.computer:
            return f"Computer ({self.settings.level.value})"
        return "Player" if self.computer else str(color)

    def record(self) -> dc.pdn.Game:
        tags = {str(color): self.player(color) for color in dc.Color}
        if self.settings.minutes:
            tags["TimeControl"] = str(60 * self.settings.minutes)
        return self.game.to_pdn(tags=tags)

    def view(self, message: str = "", **marks: Any) -> dict[str, Any]:
        """Return all that the page shows. Any marks go into the picture."""
        game, board, ending = self.game, self.game.board, self.game.outcome()
        picture = dc.svg.render(
            board,
            bottom=self.bottom,
            numbers=True,
            last_move=game.moves[-1] if game.moves else None,
            selected=[] if ending else self.clicks,
            mark_captures=not ending,
            **marks,
        )
        players = [
            {"color": color, "name": self.player(color), "seconds": self.time_left(color)}
            for color in (self.bottom.opponent, self.bottom)
        ]
        task = "must jump" if dc.must_capture(board) else "to move"
        return {
            "settings": self.settings,
            "picture": picture,
            "players": players,
            "status": str(ending or f"{board.turn} {task}"),
            "message": message,
            "moves": [str(move) for move in game.moves],
            "turn": None if ending else board.turn,
            "held": self.clicks[-1] if self.clicks and not ending else None,
            "is_thinking": self.is_computers_turn(),
            "is_draw_offered": self.is_draw_offered and not ending,
        }


app = FastAPI(title="Draughts")
tables: dict[str, Table] = {}
tables_lock = threading.Lock()


@contextmanager
def open_table(key: str, *, to_act: bool = False) -> Iterator[Table]:
    """Give one request a table to itself, with its clock up to date."""
    with tables_lock:
        if key not in tables:
            raise HTTPException(404, "That game is no longer here. Start a new one.")
        table = tables[key] = tables.pop(key)
    with table.lock:
        table.run_clock()
        if to_act and table.game.outcome():
            raise HTTPException(409, "The game is over.")
        if to_act and table.is_computers_turn():
            raise HTTPException(409, "It is the computer's turn.")
        yield table


@app.exception_handler(dc.DraughtsError)
def refuse(_request: Request, error: dc.DraughtsError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 409)


@app.exception_handler(RequestValidationError)
def reject(_request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer echoes the input, and fails if that holds a NaN."""
    faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
    return JSONResponse({"detail": "; ".join(faults)}, 422)


@app.get("/rules")
def rule_sets() -> list[str]:
    return list(dc.RULE_SETS)


@app.post("/games")
def new_game(settings: Settings, later: BackgroundTasks) -> dict[str, str]:
    key, table = secrets.token_urlsafe(16), Table(settings)
    with tables_lock:
        tables[key] = table
        if len(tables) > MOST_TABLES:
            del tables[next(iter(tables))]
    if table.is_computers_turn():
        later.add_task(table.reply)
    return {"key": key}


@app.post("/games/{key}/rematch")
def rematch(key: str, later: BackgroundTasks) -> dict[str, str]:
    with open_table(key) as table:
        swapped = table.settings.model_copy(update={"moves_first": not table.settings.moves_first})
    return new_game(swapped, later)


@app.get("/games/{key}")
def look(key: str) -> dict[str, Any]:
    with open_table(key) as table:
        return table.view()


@app.post("/games/{key}/click")
def click(key: str, later: BackgroundTasks, square: int = Body(embed=True)) -> dict[str, Any]:
    with open_table(key, to_act=True) as table:
        refusal = table.click(square)
        if table.is_computers_turn():
            later.add_task(table.reply)
        return table.view(refusal)


@app.post("/games/{key}/{action}")
def act(key: str, action: Literal["hint", "undo", "draw", "resign"]) -> dict[str, Any]:
    with open_table(key, to_act=True) as table:
        match action:
            case "hint":
                hint = dc.coach.hint(table.game.board, seconds=THINKING)
                table.clicks = []
                table.run_clock()
                fill = dict.fromkeys(hint.squares, "#7fd48a")
                return table.view(f"Try {hint.move}. {hint.reason}", arrows=[hint.move], fill=fill)
            case "draw":
                return table.view(table.offer_draw())
            case "undo":
                table.undo()
            case "resign":
                table.game = table.game.resign(table.game.board.turn)
        return table.view()


@app.get("/games/{key}/game.pdn", response_class=PlainTextResponse)
def pdn(key: str) -> str:
    with open_table(key) as table:
        return dc.pdn.dumps(table.record())


@app.get("/games/{key}/review", response_class=HTMLResponse)
def review(key: str) -> str:
    with open_table(key) as table:
        record, bottom = table.record(), table.bottom
    return dc.pdn.to_html(dc.coach.annotate(record), title="Review", bottom=bottom, numbers=True)


app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve a draughts site on this machine.")
    parser.add_argument("--port", type=int, default=8000)
    uvicorn.run(app, host="127.0.0.1", port=parser.parse_args().port, access_log=False)
