"""The web page that show writes. The slow tests use it in a browser, as a reader would."""

import json
import random
import re
from pathlib import Path

import pytest
from browser import browsing
from helpers import DATA, RULE_SETS, after, crowded, needs_kernel

import draughts_core as dc
from draughts_core import pdn

CLUB = """
[Event "Spring Open"] [Black "M\u00fcller, Ann"] [White "Bo Birch"]
{A quiet one} 1. 11-15 {Old Faithful [%clk 0:09:00]} 23-19
(1... 22-18! {The Single Corner} 2. 15x22 25x18 (2... 26x17)) 2. 8-11 $14 22-17 1-0

[Event "Autumn Cup"] [P1 "Cy Cedar"] [P2 "Bo Birch"] [GameType "20"]
1. 32-28 19-23 2. 28x19 14x23 0-2
"""
FAULTY = """
[Event "slip"] 1. 11-15 23-19 2. 9-20 (2. 9-14) {after the slip} 22-17 1-0

[Event "other game"] [GameType "55"] 1. 11-15 {no board} *

[Event "two parts"] 1. 11-15 /FEN "W:WK5:B20"/ 5-1 *

[Event "open"] 1. 11-15 23-19 (22-18 2. 8-11 *
"""


def saved(cli, text, *options, status=0):
    Path("games.pdn").write_text(text, encoding="utf-8")
    ran = cli("show", "games.pdn", "--output", "games.html", *options)
    assert (ran.status, ran.out) == (status, ""), ran.err
    return Path("games.html")


def games_of(page):
    return json.loads(re.search(r'id="games-data"[^>]*>([^<]*)</script>', page.read_text())[1])


def first_move(cli, notes):
    return games_of(saved(cli, f"11-15 {notes} *"))[0]["line"][0]


def test_it_holds_every_game_or_the_one_asked_for(cli):
    assert [(*game["players"], game["ending"]) for game in games_of(saved(cli, CLUB))] == [
        ("M\u00fcller, Ann", "Bo Birch", "Black won"),
        ("Cy Cedar", "Bo Birch", "Black won"),
    ]
    (game,) = games_of(saved(cli, CLUB, "--game", 2))
    assert (game["tags"]["Event"], len(game["line"])) == ("Autumn Cup", 4)


def test_a_folder_a_pipe_and_a_position(cli):
    Path("club").mkdir()
    for name in "ab":
        Path(f"club/{name}.pdn").write_text(CLUB, encoding="utf-8")
    for source, games in ((["club"], 4), (["-"], 2), (["--fen", "W:WK4:B1"], 1), ([], 1)):
        assert cli("show", *source, "--output", "a.HTML", stdin=CLUB).status == 0
        assert len(games_of(Path("a.HTML"))) == games


def test_errors_are_reported_and_their_games_kept(cli):
    ran = cli("show", "-", "--output", "a.html", stdin=FAULTY)
    assert (ran.status, "<stdin>:2:34: error: game 1, move 2: 9-20" in ran.err) == (1, True)
    assert ["faults" in game for game in games_of(Path("a.html"))] == [True, True, False, True]


@pytest.mark.parametrize(
    ("command", "score"),
    [
        *[("0.00", 0), ("-1.25", -1.25), ("+0.5,18", 0.5), ("#3", 100), ("#-3", -100)],
        *[("nan", None), ("0,35", None), ("9" * 400, None), ("soon", None)],
    ],
)
def test_a_score_is_read_or_else_shown_as_it_stands(cli, command, score):
    entry = first_move(cli, f"{{[%eval {command}]}}")
    assert entry.get("score") == score
    assert entry.get("facts") == ([f"eval {command}"] if score is None else None)


@pytest.mark.parametrize(
    ("notes", "shown"),
    [
        ("$40", {"after": ["White has the attack."]}),
        (
            "$0 $14 $35",
            {"signs": "+=", "after": ["Black has a decisive advantage in development."]},
        ),
        (
            "$129 $139",
            {"after": ["Black played the ending very well.", "Black is very short of time."]},
        ),
        ("$200", {"after": ["Annotation no. 200."]}),
        ("{[%emt 0:00:12] Quick}", {"facts": ["took 0:00:12"], "after": ["Quick"]}),
        ("{[%clk 0:00:03] [%clkms 3097] [%mood calm]}", {"clock": 3.097, "facts": ["mood calm"]}),
        (
            "{One line\nwrapped.\nTwo\r\n \r\n\r\nThree}",
            {"after": ["One line wrapped.\nTwo\n\nThree"]},
        ),
    ],
)
def test_no_glyph_or_command_shows_raw_and_paragraphs_stay_apart(cli, notes, shown):
    assert first_move(cli, notes) == {"move": 0, **shown}


@pytest.mark.parametrize(
    ("text", "options", "status", "words"),
    [
        (CLUB, ["--svg"], 2, "--svg"),
        (CLUB, ["--ply", 1], 2, "give --game"),
        (CLUB, ["--game", 3], 2, "has 2 games"),
        (CLUB, ["--game", 2, "--ply", 5], 2, "plies 0 to 4"),
        ("", [], 1, "<stdin>: "),
    ],
)
def test_a_refusal_leaves_the_old_page(cli, text, options, status, words):
    Path("a.html").write_text("old")
    ran = cli("show", "-", "--output", "a.html", *options, stdin=text)
    assert (ran.status, words in ran.err, Path("a.html").read_text()) == (status, True, "old")


def test_a_bare_game_is_the_same_by_the_short_way(cli):
    bare = games_of(saved(cli, CLUB))[1]
    parsed = games_of(saved(cli, CLUB.replace("1. 32-28", "{Note} 1. 32-28")))[1]
    assert parsed == bare | {"before": ["Note"]}


@pytest.fixture
def browser(tmp_path):
    with browsing(tmp_path / "profile") as tab:
        yield tab


#: The pieces that are drawn, by the square that lies under each.
PIECES = """(() => {
  const squares = [...document.querySelectorAll('#board .square')];
  const holds = (square, body) => ['x', 'y'].every(axis =>
    body[axis] > square[axis] && body[axis] < square[axis] + square.width);
  const boxes = squares.map(square => square.getBoundingClientRect());
  return Object.fromEntries([...document.querySelectorAll('#board .piece')].map(piece => {
    const body = piece.getBoundingClientRect();
    const under = squares[boxes.findIndex(box => holds(box, body))];
    return [under.dataset.square, piece.getAttribute('class')];
  }));
})()"""


def drawn(board):
    return {
        str(square): f"piece {piece.color.value} {'king' if piece.king else 'man'}"
        for square, piece in board.pieces().items()
    }


def shows(browser, moves, rules=dc.ENGLISH):
    return browser.value(PIECES) == drawn(after(dc.Board(rules), moves))


def steps_by_key_and_by_click(cli, browser):
    browser.open(saved(cli, CLUB))
    assert browser.each("#text .move") == [
        *("1.\xa011-15", "1\u2026\xa023-19", "1\u2026\xa022-18!", "2.\xa015x22"),
        *("25x18", "2\u2026\xa026x17", "2.\xa08-11 +=", "22-17"),
    ]
    assert browser.each(".comment") == ["A quiet one", "Old Faithful", "The Single Corner"]
    browser.press("ArrowLeft", "ArrowRight", "ArrowRight")
    assert shows(browser, "11-15 23-19")
    assert browser.each("#bottom > *") == ["M\u00fcller, Ann", "0:09:00"]
    browser.press("ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight")
    assert shows(browser, "11-15 22-18 15x22 25x18")
    browser.click(".variation .variation .move")
    assert shows(browser, "11-15 22-18 15x22 26x17")
    browser.press("End", "ArrowRight")
    browser.click("#board", across=0.1)
    assert shows(browser, "11-15 23-19 8-11")
    for selector in ("#first", "#board", "#forward", "#forward", "#back", "#flip", "#numbers"):
        browser.click(selector)
    assert shows(browser, "11-15 23-19")
    assert browser.box(".piece.white")["y"] > browser.box(".piece.black")["y"]
    assert (browser.each("#bottom bdi"), len(browser.each("#board .names"))) == (["Bo Birch"], 1)
    browser.click("#games a:last-child")
    browser.press("End")
    assert shows(browser, "32-28 19-23 28x19 14x23", dc.INTERNATIONAL)
    browser.click("#search")
    browser.call("Input.insertText", text="muller SPRING")
    assert browser.each("#games a", "e.hash") == ["#1"]


def opens_where_it_is_told(cli, browser):
    browser.open(saved(cli, CLUB), address="#2/3")
    assert shows(browser, "32-28 19-23 28x19", dc.INTERNATIONAL)
    browser.open(saved(cli, CLUB, "--game", 1, "--ply", 2, "--bottom", "white"))
    assert (shows(browser, "11-15 23-19"), browser.each("#bottom bdi")) == (True, ["Bo Birch"])


def address(browser):
    return browser.value("location.hash")


def notice(browser):
    return browser.each("#notice")[0]


def keeps_its_position_in_its_address(cli, browser):
    page = saved(cli, CLUB + '[Event "two parts"] 1. 11-15 /FEN "W:WK5:B20"/ 5-1 *')
    browser.open(page)
    links = browser.each("#text a", "e.hash")
    assert links == [
        f"#1/{at}" for at in ["1", "2", "2.1.1", "2.1.2", "2.1.3", "2.1.3.1.1", "3", "4"]
    ]
    browser.click(".variation .variation .move")
    assert address(browser) == "#1/2.1.3.1.1"
    browser.reload()
    assert shows(browser, "11-15 22-18 15x22 26x17")
    assert (
        browser.value("document.title")
        == "M\u00fcller, Ann \u2013 Bo Birch \xb7 Spring Open \xb7 games"
    )
    browser.click("#next-game")
    browser.press("ArrowRight", "ArrowRight")
    assert (address(browser), "Cy Cedar" in browser.value("document.title")) == ("#2/2", True)
    browser.press("n", "End", "ArrowLeft")
    browser.reload()
    assert browser.value(PIECES) == {"5": "piece white king", "20": "piece black man"}
    browser.back()
    assert shows(browser, "32-28 19-23", dc.INTERNATIONAL)
    browser.back()
    assert (shows(browser, "11-15 22-18 15x22 26x17"), notice(browser)) == (True, "")
    browser.open(page, address="#2/2/")
    assert (shows(browser, "32-28 19-23", dc.INTERNATIONAL), notice(browser)) == (True, "")
    wrongs = {"#9": "#1 to #3", "#game2": "no game at #game2", "#2/7": "#2/4"}
    for wrong, words in (wrongs | {"#2/1.5.1": "no variation"}).items():
        browser.open(page, address=wrong)
        assert words in notice(browser)
        browser.press("ArrowRight")
        assert notice(browser) == ""


def goes_back_to_the_list_on_a_phone(cli, browser):
    browser.open(saved(cli, CLUB), width=360, height=640)
    browser.click("#list-button")
    for row in ("#games a:last-child", "#games a:first-child"):
        browser.click(row)
        browser.click("#forward")
        browser.back()
        assert (browser.box("#list")["width"], browser.box("#board")["width"]) == (360, 0)
    browser.back()
    assert (browser.box("#list")["width"], shows(browser, "")) == (0, True)


def works_by_keyboard(cli, browser):
    browser.open(saved(cli, CLUB * 50))
    stops = []
    for _ in range(4):
        browser.press("Tab")
        stops.append(browser.value("document.activeElement.id || document.activeElement.hash"))
    assert stops == ["next-game", "search", "#1", "flip"]
    browser.press("/", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter")
    browser.press("ArrowRight", "ArrowRight", "ArrowDown", "f")
    assert (address(browser), browser.each("#bottom bdi")) == ("#3/2.1.1", ["Bo Birch"])
    assert browser.box("#keys")["height"] > 0
    browser.press("/", "Enter", "ArrowRight")
    assert address(browser) == "#1/1"


def found(browser, query):
    return browser.value(f"gamesFound(GAMES, {json.dumps(query)})")


def finds_the_players_that_find_does(cli, browser):
    names = (DATA / "names.txt").read_text("utf-8").splitlines()
    games = [pdn.Game(tags={"White": name}, mainline=["11-15"]) for name in names]
    browser.open(saved(cli, pdn.dumps(games)))
    for name in names:
        expected = [each.tags["White"] for each in pdn.find(games, player=name)]
        assert [names[at] for at in found(browser, name)] == expected, name
    browser.open(saved(cli, CLUB + '[Event "Birchwood"] [Date "1985"] [White "Birch, C."] *'))
    queries = {
        "B. Birch": [0, 1],
        "Birch, M.": [],
        "birchw": [2],
        "C. Birch 1985": [2],
        "cedar bo": [1],
    }
    assert {query: found(browser, query) for query in queries} == queries


def plays_every_rule_set(cli, browser):
    own = dc.RUSSIAN.with_options(name="Tall <b>", width=6, height=12, mirrored=True)
    rng, games = random.Random(1), []
    for rules in [*RULE_SETS, own, dc.INTERNATIONAL.with_options(width=14, height=14)]:
        for start in (dc.Board(rules), crowded(rules, rng)):
            board, moves = start, []
            while len(moves) < 150 and (legal := dc.legal_moves(board)):
                moves.append(rng.choice(legal))
                board = dc.apply(board, moves[-1])
            games.append(pdn.Game.from_moves(moves, start=start))
    assert sum(move.crowns for game in games for move in game.moves()) > 20
    browser.open(saved(cli, pdn.dumps(games)))
    for number, game in enumerate(games, start=1):
        boards = game.boards()
        browser.value(f"location.hash = '{number}/{len(boards) // 2}'")
        browser.settle()
        assert browser.value(PIECES) == drawn(boards[len(boards) // 2]), game.rules
        browser.press("End")
        assert browser.value(PIECES) == drawn(boards[-1]), game.rules


def shows_a_review(cli, browser):
    text = "1. 11-15 23-19 2. 12-16 19x12 3. 8-11 22-17 *"
    reviewed = cli("review", "-", "--nodes", 2000, stdin=text).out
    nodes = pdn.loads(reviewed)[0].mainline
    marks = [node.strength for node in nodes if node.strength]
    browser.open(saved(cli, reviewed))
    assert len(browser.each("#graph .dot")) == len(marks) > 0
    assert "%eval" not in browser.each("#text")[0]
    ply, node = next((ply, node) for ply, node in enumerate(nodes, start=1) if node.strength)
    browser.click("#graph", across=ply / (len(nodes) + 1))
    assert browser.each(".badge") == marks[:1]
    assert f"White +{node.commands()['eval']}" in browser.each("#status")[0]
    assert browser.box("#graph .dot")["y"] < browser.box("#graph .level")["y"]


def marks_the_losing_move(cli, browser):
    (game,) = pdn.loads('[FEN "B:W22,23,27,32:B1,2,9,15"] 9-14 23-18 14x23 27x11 0-1')
    browser.open(saved(cli, pdn.dumps(dc.coach.annotate(game, nodes=2000))), address="#1/1")
    assert len(browser.each("#graph .halo")) == 1
    assert "the losing move" in browser.each("#status")[0]


def shows_a_refutation(cli, browser):
    text = "1. 11-15 23-19 2. 15-18?? (2. 8-11 22-17) (2. 15-18 22x15) 22x15 (22x15 7-11) *"
    browser.open(saved(cli, text), address="#1/3")
    assert browser.each(".variation:has(.label) .move") == ["2.\xa015-18", "22x15"]
    assert len(browser.each("#board .refutation")) == 1
    browser.press("ArrowUp", "ArrowRight")
    assert (address(browser), browser.each("#board .refutation")) == ("#1/3.2.2", [])


def shows_faulty_games_as_far_as_they_go(cli, browser):
    browser.open(saved(cli, FAULTY, status=1))
    browser.press("End")
    assert shows(browser, "11-15 23-19")
    assert browser.each(".unplayed") == ["2.\xa09-20", "2\u2026\xa022-17"]
    assert "9-20 is illegal" in browser.each(".fault")[0]
    assert re.match("The replay stops here.*9-20 is illegal", notice(browser))
    browser.click(".variation .move")
    assert shows(browser, "11-15 23-19 9-14")
    browser.click("#next-game")
    assert (browser.box("#board")["width"], browser.each(".comment")) == (0, ["no board"])
    browser.click("#next-game")
    browser.press("End")
    assert browser.value(PIECES) == {"1": "piece white king", "20": "piece black man"}
    browser.click("#next-game")
    assert "(22-18 2. 8-11" in browser.each("pre")[0]
    assert notice(browser) == ""
    browser.press("End")
    assert "no closing )" in notice(browser)


def keeps_text_as_text(cli, browser):
    text = "</script><!-- <i id=stray>a</i> <img src=none.png> &amp; $title \u2028\u05d0"
    tags = dict.fromkeys(("Event", "White", "Black", "Date", "Result"), text)
    game = pdn.Game(tags=tags, mainline=[pdn.Node("11-15", comments=[text])], comments=[text])
    page = saved(cli, pdn.dumps(game) * 2)
    browser.open(page)
    shown = browser.each(".comment, #heading bdi, .player bdi")
    assert [each.split() for each in shown] == [text.split()] * 6
    assert (browser.each("#stray, img"), browser.requests()) == ([], [page.resolve().as_uri()])


def fits_a_phone_with_many_games(cli, browser):
    long_names = CLUB.replace("Bo Birch", "Birch" * 40).replace("Faithful", "x" * 300)
    page = saved(cli, long_names * 600)
    for width, height in ((740, 360), (360, 640)):
        browser.open(page, width=width, height=height)
        for selector in ("header", "#board", "#controls", "#record"):
            box = browser.box(selector)
            assert 0 <= box["left"] < box["right"] <= width, selector
            assert box["bottom"] <= height, selector
        assert browser.each("html, #text", "e.scrollWidth - e.clientWidth") == [0, 0]
    browser.click("#list-button")
    browser.value("document.getElementById('more').scrollIntoView()")
    browser.click("#more")
    assert len(browser.each("#games a")) == 1200
    browser.value("document.querySelector('#games a:last-child').scrollIntoView()")
    browser.click("#games a:last-child")
    browser.click("#forward")
    assert shows(browser, "32-28", dc.INTERNATIONAL)


@pytest.mark.slow
@needs_kernel  # the page is the same on both back ends
def test_in_a_browser(cli, browser):
    """These share one browser, which takes longer to start than most of them to run."""
    for check in (
        steps_by_key_and_by_click,
        opens_where_it_is_told,
        keeps_its_position_in_its_address,
        goes_back_to_the_list_on_a_phone,
        works_by_keyboard,
        finds_the_players_that_find_does,
        plays_every_rule_set,
        shows_a_review,
        marks_the_losing_move,
        shows_a_refutation,
        shows_faulty_games_as_far_as_they_go,
        keeps_text_as_text,
        fits_a_phone_with_many_games,
    ):
        check(cli, browser)
        assert browser.complaints() == [], check.__name__


def test_to_html_gives_the_page_that_show_writes(cli):
    page = saved(cli, CLUB).read_text("utf-8")
    assert (
        pdn.to_html(pdn.loads(CLUB), title="games")
        == pdn.to_html("games.pdn", title="games")
        == page
    )
    with pytest.raises(dc.DraughtsError, match="at least one game"):
        pdn.to_html([])


def test_a_board_is_held_once_however_many_rule_sets_use_it():
    def size(count):
        tags = (f'[GameType "20"] [HouseRules "name=n{n}"]' for n in range(count))
        return len(pdn.to_html(pdn.loads("".join(f"{each} 32-28 *\n" for each in tags))))

    assert size(51) - size(1) < 50 * 300


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ('[FEN "B:W18:B14"] 14x23 0-1', "1-0"),
        ('[Result "1-0"] 11-15 0-1', "*"),
        ("11-15 0-0", "0-0"),
    ],
)
def test_the_list_shows_the_result_as_it_is_judged(cli, text, result):
    assert [game["result"] for game in games_of(saved(cli, text))] == [result]
