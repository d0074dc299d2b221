"""Our values as pydantic fields, and in a web API."""

import json
from typing import Annotated

import jsonschema
import pytest
from fastapi import Body, FastAPI
from fastapi.testclient import TestClient
from helpers import DATA, after, board, python
from pydantic import BaseModel, TypeAdapter, ValidationError

import draughts_core as dc

OWN = dc.ITALIAN.with_options(
    name="Tom & Jerry",
    width=6,
    height=6,
    start_rows=[0],
    move_limit=None,
    capture_priority=["by-king"],
    flying_kings=True,
)
GAME = dc.LiveGame().play("11-15", clock=59.5).play("22-18").resign("black")
VALUES = [
    dc.Board(),
    dc.Board(OWN),
    after(board("W:WK47,32:BK4,6", dc.FRISIAN), "47-42 4-9"),
    after(board("W:WK47:BK4", dc.INTERNATIONAL), "47-42 4-9"),
    dc.parse_move(GAME.board, "15x22"),
    dc.legal_moves(dc.Board(OWN))[0],
    dc.Piece("white", king=True),
    dc.Outcome("agreement"),
    GAME.outcome(),
    dc.RUSSIAN,
    OWN,
    dc.LiveGame(dc.Board(OWN)),
    GAME,
]
JUNK = [
    None,
    True,
    -1,
    10**30,
    1.5,
    float("nan"),
    "",
    "\ud800",
    [],
    [[]],
    [None],
    {},
    {"\ud800": 1},
]
each_value = pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)


def spoiled(data):
    """Yield some data with each of its parts in turn replaced, dropped or joined by another."""
    yield from JUNK
    if isinstance(data, dict):
        yield data | {"more": 1}
        for key, part in data.items():
            yield {name: other for name, other in data.items() if name != key}
            yield from (data | {key: bad} for bad in spoiled(part))
    elif isinstance(data, list) and data:
        yield from ([bad, *data[1:]] for bad in spoiled(data[0]))


@each_value
@pytest.mark.parametrize("strict", [False, True])
def test_a_value_goes_in_and_out_in_both_modes(value, strict):
    adapter = TypeAdapter(type(value))
    data = adapter.dump_python(value, warnings="error")
    assert data == adapter.dump_python(value, mode="json") == json.loads(adapter.dump_json(value))
    assert adapter.validate_python(value, strict=strict) is value
    assert adapter.validate_python(data, strict=strict) == value
    assert repr(adapter.validate_json(json.dumps(data), strict=strict)) == repr(value)


def test_the_forms_are_those_of_to_dict_and_two_more():
    assert TypeAdapter(dc.LiveGame).dump_python(GAME) == GAME.to_dict()
    assert TypeAdapter(dc.Piece).dump_json(dc.Piece("black")) == b'{"color":"black","king":false}'
    rules = TypeAdapter(dc.Rules).dump_json(dc.POOL.with_options(move_limit=None, name="Ours"))
    options = {"name": "Ours", "move_limit": None}
    assert json.loads(rules) == {"version": 1, "rules": "pool", "options": options}


@each_value
@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_the_schema_fits_what_is_taken_and_all_else_is_a_validation_error(value, mode):
    adapter = TypeAdapter(type(value))
    schema = adapter.json_schema(mode=mode)
    jsonschema.Draft202012Validator.check_schema(schema)
    checker, good = jsonschema.Draft202012Validator(schema), adapter.dump_python(value)
    assert checker.is_valid(good) and not checker.is_valid(good | {"more": 1})
    assert not any(map(checker.is_valid, JUNK))
    for data in spoiled(good):
        try:
            adapter.validate_python(data)
        except ValidationError as error:
            json.dumps(error.errors(), allow_nan=False, ensure_ascii=False).encode()
        else:
            checker.validate(data)


def test_unions_defaults_and_the_place_of_an_error():
    class Note(BaseModel):
        about: list[dc.Board | dc.Move | dc.Piece | dc.Outcome | dc.Rules | dc.LiveGame | str]
        start: dc.Board = dc.Board()

    note = Note(about=[*VALUES, "words"])
    assert Note.model_validate_json(note.model_dump_json(warnings="error")) == note
    assert note.model_copy(deep=True) == note
    assert Note.model_json_schema()["properties"]["start"]["default"] == dc.Board().to_dict()
    with pytest.raises(ValidationError, match=r"start\n  the saved board is damaged"):
        Note(about=[], start=dc.Board().to_dict() | {"fen": "B:W99:B1"})


def test_version_1_of_rules_and_pieces():
    text = (DATA / "stored" / "pydantic-v1.json").read_bytes()
    values = TypeAdapter(tuple[dc.Rules, dc.Rules, dc.Piece]).validate_json(text)
    assert values == (dc.RUSSIAN, OWN, dc.Piece("white", king=True))


def test_nothing_else_loads_pydantic():
    code = "import sys, draughts_core as dc; dc.LiveGame().to_dict(); print(*sys.modules)"
    loaded = python(code).stdout
    assert "_live_game" in loaded and "pydantic" not in loaded and "schemas" not in loaded


@pytest.fixture(scope="module")
def client():
    app = FastAPI()

    class View(BaseModel):
        game: dc.LiveGame
        pieces: dict[int, dc.Piece]
        moves: list[dc.Move]
        outcome: dc.Outcome | None

    def view(game):
        moves = dc.legal_moves(game.board)
        return View(game=game, pieces=game.pieces(), moves=moves, outcome=game.outcome())

    @app.post("/new")
    def new(rules: Annotated[dc.Rules, Body()]) -> View:
        return view(dc.LiveGame(dc.Board(rules)))

    @app.post("/play")
    def play(game: Annotated[dc.LiveGame, Body()], move: Annotated[dc.Move | str, Body()]) -> View:
        return view(game.play(move))

    return TestClient(app)


def test_a_whole_game_over_the_web(client):
    rules = {"rules": "english", "options": {"width": 6, "height": 6}}
    view = client.post("/new", json=rules).json()
    assert (len(view["pieces"]), view["pieces"]["1"]) == (12, {"color": "black", "king": False})
    while not view["outcome"]:
        view = client.post("/play", json={"game": view["game"], "move": view["moves"][0]}).json()
    assert dc.LiveGame.from_dict(view["game"]).outcome().to_dict() == view["outcome"]


def test_bad_data_is_never_a_server_error(client):
    statuses = set()
    for game in spoiled(GAME.undo().to_dict()):
        body = json.dumps({"game": game, "move": "15x22"})
        sent = client.post("/play", content=body, headers={"content-type": "application/json"})
        statuses.add(sent.status_code)
    assert statuses == {200, 422}  # a few changes are harmless, such as another clock


def test_openapi_names_each_value_once(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert {"Board", "Move", "Piece", "Outcome", "Rules", "LiveGame"} <= schemas.keys()
    assert schemas["LiveGame"]["properties"]["start"]["$ref"] == "#/components/schemas/Board"
