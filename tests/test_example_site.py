"""The site in examples/site. The slow test plays on it in a browser."""

import json
import random
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from browser import browsing
from fastapi.testclient import TestClient
from helpers import ROOT, board, needs_kernel

import draughts_core as dc

SITE = ROOT / "examples" / "site"


@pytest.fixture
def site(monkeypatch):
    """The server, with a clock that moves only when a test says so."""
    monkeypatch.syspath_prepend(SITE)
    import server

    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds, sleep=lambda _: None)
    monkeypatch.setattr(server, "time", clock)
    monkeypatch.setattr(server, "THINKING", 0.02)
    return SimpleNamespace(server=server, clock=clock, client=TestClient(server.app))


class Seat:
    """One game, as the page talks to it."""

    def __init__(self, site, start=None, **settings):
        self.client = site.client
        key = self.client.post("/games", json=settings).json()["key"]
        self.url, self.table = f"/games/{key}", site.server.tables[key]
        if start:
            self.table.set_game(dc.LiveGame(board(start)))

    def look(self):
        return self.client.get(self.url).json()

    def act(self, action, **body):
        return self.client.post(f"{self.url}/{action}", json=body).json()

    def click(self, *squares):
        return [self.act("click", square=square) for square in squares][-1]

    def seconds(self):
        return {player["color"]: player["seconds"] for player in self.look()["players"]}


def test_it_is_small():
    files = [SITE / "server.py", *(SITE / "page").iterdir()]
    assert sum(len(file.read_text("utf-8").splitlines()) for file in files) < 500


def test_a_capture_click_by_click(site):
    seat = Seat(site, "B:W8,16,32:B1,3")
    view = seat.click(1)
    assert ("compulsory" in view["message"], view["status"]) == (True, "Black must jump")
    assert view["picture"].count('class="must-jump"') == 1
    assert "May land on: 12." in seat.click(3)["picture"]
    assert (seat.click(12, 12)["held"], seat.act("undo")["held"]) == (12, None)
    assert seat.click(3, 12, 19)["moves"] == ["3x12x19"]
    assert seat.act("undo")["moves"] == []
    assert seat.click(3, 19)["moves"] == ["3x12x19"]  # as a drag gives it


def test_the_computer_replies_and_undo_takes_both_moves_back(site):
    seat = Seat(site, level="easy", moves_first=False)
    assert seat.act("undo") == {"detail": "there is no move to take back"}
    assert seat.click(22, 21, 17)["is_thinking"]
    assert len(seat.look()["moves"]) == 3
    assert len(seat.act("undo")["moves"]) == 1
    hint = seat.act("hint")
    assert ('class="arrow"' in hint["picture"], hint["message"][:4]) == (True, "Try ")


def test_the_page_cannot_act_for_the_computer_or_after_the_end(site):
    seat = Seat(site, level="easy")
    seat.table.play([11, 15])
    for ending, words in ((None, "It is the computer's turn."), ("white", "The game is over.")):
        if ending:
            seat.table.game = seat.table.game.resign(ending)
        for action in ("click", "hint", "undo", "draw", "resign"):
            assert seat.act(action, square=22) == {"detail": words}


def test_the_clock(site):
    seat = Seat(site, minutes=1)
    site.clock.seconds += 100  # it starts with the first move
    seat.click(11, 15)
    site.clock.seconds += 20.5
    seat.click(22, 18)
    site.clock.seconds += 59
    assert seat.seconds() == {"black": 1, "white": 39.5}
    site.clock.seconds += 1
    assert seat.click(15) == {"detail": "The game is over."}
    site.clock.seconds += 100
    assert seat.seconds() == {"black": 0, "white": 39.5}
    (game,) = dc.pdn.loads(site.client.get(f"{seat.url}/game.pdn").text)
    assert dc.LiveGame.from_pdn(game).clocks == (60, 39.5)
    assert str(game.outcome()) == seat.look()["status"] == "White wins: Black ran out of time"


def test_draw_offers(site):
    friends = Seat(site)
    assert friends.act("draw")["is_draw_offered"]
    assert not friends.click(11, 15)["is_draw_offered"]
    assert [friends.act("draw")["status"] for _ in "ab"] == ["White to move", "Draw by agreement"]
    assert "declines" in Seat(site, level="easy").act("draw")["message"]
    assert Seat(site, "B:W32:B1,2,3", level="easy").act("draw")["status"] == "Draw by agreement"


@pytest.mark.parametrize("rules", dc.RULE_SETS)
def test_every_rule_set_starts_with_the_computer(site, rules):
    view = Seat(site, rules=rules, level="easy", moves_first=False).look()
    assert (len(view["moves"]), view["turn"]) == (1, dc.RULE_SETS[rules].first_player.opponent)


def test_bad_requests_are_refused_in_words(site):
    seat, headers = Seat(site), {"content-type": "application/json"}
    assert "not a square" in seat.click(10**30)["message"]
    for url, name in (("/games", "rules"), ("/games", "minutes"), (f"{seat.url}/click", "square")):
        for value in (float("nan"), "\ud800", [], 0.5):
            sent = site.client.post(url, content=json.dumps({name: value}), headers=headers)
            assert (sent.status_code, name in sent.json()["detail"]) == (422, True)


def test_the_idlest_game_makes_room(site, monkeypatch):
    monkeypatch.setattr(site.server, "tables", {})
    monkeypatch.setattr(site.server, "MOST_TABLES", 2)
    first, second = Seat(site), Seat(site)
    first.look()
    Seat(site)
    assert ("moves" in first.look(), "no longer" in second.look()["detail"]) == (True, True)


@pytest.fixture
def url():
    command = [sys.executable, SITE / "server.py", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stderr)
            yield next(filter(None, said))[0]
        finally:
            process.kill()


def square(number):
    return f'.square[data-square="{number}"]'


def wait_for_text(browser, selector, text):
    browser.wait_for(f"document.querySelector('{selector}').textContent.includes('{text}')")


def wait_for_plies(browser, plies):
    browser.wait_for(f"(moves.textContent.match(/\\w[-x:]\\S+/g) ?? []).length == {plies}")


@pytest.mark.slow
@needs_kernel  # the site is the same on both back ends
def test_a_whole_game_on_a_phone(url, tmp_path):
    with browsing(tmp_path) as browser:
        browser.open(url, width=360, height=740)
        wait_for_text(browser, "#status", "Black to move")
        assert browser.box("#resign")["bottom"] < 740
        assert browser.each("html", "e.scrollWidth") == [360]
        with browser.dragging(square(11), square(15)):
            browser.wait_for("document.querySelectorAll('.landing').length == 2")
        wait_for_plies(browser, 2)  # the computer has replied
        browser.click("#undo")
        wait_for_plies(browser, 0)
        browser.click(square(1))
        browser.wait_for("message.textContent")

        browser.value("settings.level.value = ''; settings.minutes.value = 5")
        browser.value("settings.requestSubmit()")
        wait_for_text(browser, "time", "5:00")
        game, rng = dc.LiveGame(), random.Random(4)
        while not game.outcome():
            move = dc.coach.choose(game.board, strength=1 + 9 * (len(game.moves) % 2), rng=rng)
            if len(game.moves) % 3 or len(move.path) > 2:
                for each in move.path:
                    browser.click(square(each))
            else:
                with browser.dragging(square(move.origin), square(move.destination), touch=True):
                    browser.wait_for("document.querySelector('.selected')")
            game = game.play(move)
            wait_for_plies(browser, len(game.moves))
        browser.reload()
        wait_for_text(browser, "#status", game.outcome())
        assert browser.value("settings.level.value") == ""  # still a friend
        record = browser.value("fetch(pdn.href).then(response => response.text())")
        assert dc.pdn.loads(record)[0].moves() == game.moves
        review = browser.value("review.href")
        browser.click("#rematch")
        wait_for_text(browser, ".player", "Black")  # at the top now
        browser.value("confirm = () => true")
        browser.click("#resign")
        wait_for_text(browser, "#status", "Black resigned")
        assert browser.complaints() == []

        browser.open(review, width=360, height=740)
        assert len(browser.each("#text > .move")) == len(game.moves)
        assert browser.each("#graph .dot")
        assert "Refutation: " in browser.each(".label")
