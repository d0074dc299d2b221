import pickle
import re
from xml.etree import ElementTree

import pytest

import draughts_core as dc
from draughts_core import svg
from draughts_core.svg import palette

COLORS = palette(None)

RULE_SETS = [dc.ENGLISH, dc.INTERNATIONAL, dc.BRAZILIAN, dc.RUSSIAN, dc.POOL, dc.ITALIAN, dc.CZECH]
every_rule_set = pytest.mark.parametrize("rules", RULE_SETS, ids=repr)

# Black must play 9x18x25 or 15x24x31.
JUMPS = dc.Board.from_fen("B:W14,19,22,27,K30:BK1,9,15")


class Picture:
    """A rendered board, read back as a viewer would: by where things are and their colour."""

    def __init__(self, board, **options):
        self.root = ElementTree.fromstring(svg.render(board, **options))
        self.title = self.root.findtext("{*}title")
        self.description = self.root.findtext("{*}desc")

    def find(self, tag, **paint):
        return [
            shape
            for shape in self.root.iterfind(f".//{{*}}{tag}")
            if paint.items() <= shape.attrib.items()
        ]

    def cells(self, tag, **paint):
        """Return the row and column of each matching shape."""
        x, y = ("cx", "cy") if tag == "circle" else ("x", "y")
        return {cell_at(shape.get(x), shape.get(y)) for shape in self.find(tag, **paint)}


def cell_at(x, y):
    return int(y) // svg.SQUARE, int(x) // svg.SQUARE


def seen_by_white(*squares, rules=dc.ENGLISH):
    return {rules.locate(square) for square in squares}


def test_public_names():
    assert svg.__all__ == ["render"]


@every_rule_set
def test_every_piece_stands_on_its_square(rules):
    board = dc.Board(rules)
    picture = Picture(board, bottom=dc.Color.WHITE)
    for color in dc.Color:
        squares = [square for square, piece in board.pieces().items() if piece.color is color]
        drawn = picture.cells("circle", fill=COLORS[color])
        assert drawn == seen_by_white(*squares, rules=rules)


@every_rule_set
@pytest.mark.parametrize("bottom", dc.Color)
def test_the_lower_left_square_is_dark_except_in_italian(rules, bottom):
    (dark,) = Picture(dc.Board(rules), bottom=bottom).find("g", fill=COLORS["dark"])
    cells = {cell_at(tile.get("x"), tile.get("y")) for tile in dark}
    assert len(cells) == rules.width * rules.height // 2
    assert ((rules.height - 1, 0) in cells) == (rules != dc.ITALIAN)


@pytest.mark.parametrize(
    "rules", [*RULE_SETS, dc.ENGLISH.with_options(first_player=dc.Color.WHITE)], ids=repr
)
def test_the_first_player_is_at_the_bottom(rules):
    cells = Picture(dc.Board(rules)).cells("circle", fill=COLORS[rules.first_player])
    assert min(row for row, _ in cells) > rules.height // 2


def test_the_other_side_sees_the_board_turned_and_not_mirrored():
    white, black = (
        Picture(JUMPS, bottom=color).cells("circle") for color in (dc.Color.WHITE, dc.Color.BLACK)
    )
    assert black == {(7 - row, 7 - column) for row, column in white}


def test_only_kings_wear_a_crown():
    picture = Picture(JUMPS, bottom=dc.Color.WHITE)
    for color, square in [(dc.Color.BLACK, 1), (dc.Color.WHITE, 30)]:
        (crown,) = picture.find("path", fill=svg._CROWN_OF[color])
        start = crown.get("d").removeprefix("M").partition("m")[0]
        assert cell_at(*start.split()) == dc.ENGLISH.locate(square)


@every_rule_set
def test_numbers_are_the_names_that_the_rule_set_uses(rules):
    labels = Picture(dc.Board(rules), bottom=dc.Color.WHITE, numbers=True).find("text")
    assert {label.text: cell_at(label.get("x"), label.get("y")) for label in labels} == {
        rules.square_name(square): rules.locate(square) for square in rules.squares
    }
    assert Picture(dc.Board(rules)).find("text") == []


def test_the_last_move_shows_its_path_and_its_captures():
    move = dc.parse_move(JUMPS, "9x25")
    picture = Picture(dc.apply(JUMPS, move), bottom=dc.Color.WHITE, last_move=move)
    (line,) = picture.find("polyline")
    cells = [cell_at(*point.split(",")) for point in line.get("points").split()]
    assert cells == [dc.ENGLISH.locate(square) for square in (9, 18, 25)]
    assert len(picture.find("path", stroke=svg._INK)) == 2
    assert "Last move: 9x18x25." in picture.description


@pytest.mark.parametrize(
    ("selected", "landings"),
    [((), ()), ((9,), (18,)), ((9, 18), (25,)), ((9, 18, 25), ()), ((1,), ())],
)
def test_a_selection_shows_where_the_piece_may_land(selected, landings):
    picture = Picture(JUMPS, bottom=dc.Color.WHITE, selected=iter(selected))
    assert picture.cells("rect", fill=COLORS["selected"]) == seen_by_white(*selected)
    assert picture.cells("circle", fill=COLORS["selected"]) == seen_by_white(*landings)


def test_pieces_are_ringed_only_when_they_must_jump():
    def rings(board, **options):
        return Picture(board, bottom=dc.Color.WHITE, **options).cells(
            "circle", stroke=COLORS["must_jump"]
        )

    optional = dc.ENGLISH.with_options(forced_capture=False)
    assert rings(JUMPS) == seen_by_white(9, 15)
    assert rings(JUMPS, mark_captures=False) == set()
    assert rings(dc.Board.from_fen(JUMPS.fen(), rules=optional)) == set()
    assert rings(dc.Board()) == set()


def test_the_text_says_what_the_picture_shows():
    picture = Picture(JUMPS, selected=[9])
    assert picture.title == "English draughts. Black to move."
    assert picture.description == (
        "Black is at the bottom. Black men: 9, 15. Black kings: 1. White men: 14, 19, 22, 27. "
        "White kings: 30. Must jump: 9, 15. Selected: 9. May land on: 18."
    )


def test_the_title_of_a_finished_game_is_its_outcome():
    picture = Picture(dc.Board.from_fen("B:Wc3:B", rules=dc.RUSSIAN))
    assert picture.title == "Russian draughts. White wins: Black has no pieces left."
    assert picture.description.endswith("White men: c3.")


def test_nothing_in_a_picture_can_clash_with_its_page():
    picture = Picture(JUMPS, numbers=True, selected=[9], last_move=dc.Move([26, 22]))
    for element in picture.root.iter():
        assert not element.tag.endswith(("style", "script", "defs", "use", "image"))
        assert not {"id", "style", "href"} & element.attrib.keys()


def test_the_size_scales_the_same_drawing():
    small, large = Picture(JUMPS, size=120).root, Picture(JUMPS).root
    assert (small.get("width"), small.get("height"), large.get("width")) == ("120", "120", "400")
    assert small.get("viewBox") == large.get("viewBox")


def test_a_board_shows_itself_in_a_notebook():
    assert JUMPS._repr_svg_() == svg.render(JUMPS)


@pytest.mark.parametrize(
    "options",
    [
        {"board": "B:W21:B1"},
        {"size": "400"},
        {"bottom": 1},
        {"numbers": 1},
        {"last_move": "11-15"},
        {"selected": 9},
        {"selected": "9"},
        {"mark_captures": None},
    ],
    ids=str,
)
def test_a_wrong_type(options):
    with pytest.raises(TypeError, match="must be"):
        svg.render(**{"board": JUMPS, **options})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size must be from 1"),
        ({"selected": [33]}, "square must be from 1 to 32"),
        ({"last_move": dc.Move([46, 41])}, "square must be from 1 to 32"),
    ],
)
def test_a_bad_value(options, message):
    with pytest.raises(dc.DraughtsError, match=message):
        svg.render(JUMPS, **options)


def test_arrows_fills_and_colours():
    move = dc.parse_move(dc.Board(), "11-15")
    picture = svg.render(
        dc.Board(),
        arrows={move: "red", "9-14": "#00f8", (22, 15, 8): "rgb(1, 2, 3)"},
        fill={15: "gold"},
        colors={"dark": "teal", "black": "maroon"},
    )
    heads = re.findall(r'<polygon points="\S+ (\S+) \S+" fill="([^"]+)"', picture)
    assert heads == [("350,450", "red"), ("550,450", "#00f8"), ("150,650", "rgb(1, 2, 3)")]
    assert '<rect x="300" y="400" width="100" height="100" class="fill" fill="gold"/>' in picture
    assert (picture.count('"maroon"'), picture.count('"teal"')) == (12, 1)
    assert "Arrows: 11 to 15, 9 to 14, 22 to 15 to 8. Coloured: 15." in picture


@pytest.mark.parametrize("color", ['red"/><script>', "url(http://example.org)", "", "red\n", "#12"])
def test_a_colour_cannot_be_anything_else(color):
    for options in ({"fill": {1: color}}, {"colors": {"dark": color}}, {"arrows": {"1-5": color}}):
        with pytest.raises(dc.DraughtsError, match="must be a colour"):
            svg.render(dc.Board(), **options)


@pytest.mark.parametrize(
    "options",
    [{"arrows": [(1, 1)]}, {"arrows": [(1,)]}, {"fill": {33: "red"}}, {"colors": {"sky": "red"}}],
)
def test_marks_that_cannot_be_drawn_are_refused(options):
    with pytest.raises(dc.DraughtsError):
        svg.render(dc.Board(), **options)


def test_the_picture_is_text_that_shows_itself():
    picture = svg.render(dc.Board(), numbers=True)
    assert isinstance(picture, str) and picture._repr_svg_() == picture
    assert pickle.loads(pickle.dumps(picture)) == picture
    assert "paint-order" not in picture


def under_the_pointer(element):
    """Yield the shapes that can be a click's target."""
    if element.get("pointer-events") != "none":
        if not element.tag.endswith(("svg", "}g", "title", "desc")):
            yield element
        for child in element:
            yield from under_the_pointer(child)


def test_whatever_is_clicked_on_a_square_has_its_number():
    marks = {
        "selected": [9],
        "last_move": dc.Move([26, 22]),
        "arrows": ["9x25"],
        "fill": {2: "red"},
    }
    picture = Picture(JUMPS, bottom="white", numbers=True, **marks)
    frame, ground, *targets = under_the_pointer(picture.root)
    assert (frame.get("class"), ground.get("class")) == ("frame", "ground")
    assert [int(shape.get("data-square")) for shape in targets] == [*range(1, 33), *JUMPS.pieces()]
    for shape in targets:
        cell = cell_at(shape.get("x") or shape.get("cx"), shape.get("y") or shape.get("cy"))
        assert cell == dc.ENGLISH.locate(int(shape.get("data-square")))


def test_a_piece_is_one_group_with_its_classes_and_its_square():
    picture = Picture(dc.Board.from_fen("B:W8,16,K30:B3,K1"), selected=[3, 12])
    groups = [group for group in picture.find("g") if group.get("data-square")]
    assert {int(group.get("data-square")): group.get("class") for group in groups} == {
        1: "piece black king",
        12: "piece black man",
        16: "piece white man",
        30: "piece white king",
    }
    assert len(picture.find("rect", **{"class": "square"})) == 32


def test_a_capture_under_way_is_drawn_as_it_stands():
    picture = svg.render(dc.Board.from_fen("B:W8,16:B3"), selected=[3, 12])
    assert "Black men: 12. White men: 16. Must jump: 12." in picture


@pytest.mark.parametrize("name", ["Tom & Jerry", '</title><b x="', "&amp; ]]>", "Шашки"])
def test_a_games_own_name_stays_text(name):
    picture = Picture(dc.Board(dc.ENGLISH.with_options(name=name)))
    assert picture.title.startswith(name) and picture.title.endswith(". Black to move.")


@pytest.mark.parametrize(
    "options",
    [
        {"width": 6, "height": 6},
        {"width": 14, "height": 14},
        {"width": 4, "height": 12, "mirrored": True},
        {"width": 14, "height": 4},
        {"width": 6, "height": 10, "steps": "both", "captures": "both"},
    ],
    ids=str,
)
@pytest.mark.parametrize("bottom", dc.Color)
def test_a_board_of_any_shape(options, bottom):
    rules = dc.RUSSIAN.with_options(**options)
    picture = Picture(dc.Board(rules), bottom=bottom, size=1)
    cells = picture.cells("rect", **{"class": "square"})
    assert len(cells) == rules.width * rules.height // (1 if "steps" in options else 2)
    assert all(0 <= row < rules.height and 0 <= column < rules.width for row, column in cells)
    ours = picture.cells("circle", fill=COLORS[bottom])
    assert ours < cells and min(row for row, _ in ours) >= rules.height // 2
    assert int(picture.root.get("height")) > 0
