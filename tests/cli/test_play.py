import functools
import random
import signal
from pathlib import Path

import pytest

import draughts_core as dc
from draughts_core import coach, pdn


def typed(*lines):
    return "".join(f"{line}\n" for line in lines)


def test_a_whole_game_against_the_computer_is_saved_and_validates(cli, monkeypatch):
    rng, last_moves = random.Random(3), []

    def player(prompt):
        """Reads the legal moves off the screen, as a person does."""
        if prompt != "> ":
            return rng.choice(last_moves[-1].removeprefix("Moves:").split())
        return "quit" if Path("game.pdn").exists() else "save game.pdn"

    monkeypatch.setattr("builtins.input", player)
    monkeypatch.setattr("draughts_core.cli.play.say", last_moves.append)
    assert cli("play", "--level", "easy", "--side", "white", "--seed", 1).status == 0
    assert cli("validate", "--strict", "game.pdn").status == 0
    (game,) = pdn.read("game.pdn")
    assert (game.tags["Black"], game.tags["White"]) == ("Computer (easy)", "Player")
    assert game.outcome() == dc.outcome(game.boards()[-1]) is not None


@pytest.mark.parametrize(
    "hops", [["3x19"], ["3x12x19"], ["3", "12", "19"], ["3x12", "12x19"], ["3 12", "x19"]]
)
def test_a_multi_jump_whole_or_hop_by_hop(cli, hops):
    out = cli("play", "--friend", "--fen", "B:W8,16:B1,3", stdin=typed(*hops)).out
    assert "Black must jump, with the piece on 3." in out
    assert "White has no pieces left. Type review, rematch, save FILE, undo or\nquit.\n> \n" in out


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["22-18"], "the piece on 22 is White's"),
        (["1"], "No move starts on 1."),
        (["fly"], "'fly' is neither a move nor a command"),
        (["undo"], "no move to take back"),
        (["hint"], "Try "),
        (["resign"], "White wins: Black resigned"),
        (["resign", "11-15"], "The game is over"),
        (["draw", "yes"], "Draw by agreement"),
        (["draw", "no"], "declined"),
        (["save no/such/folder.pdn"], "not saved: No such file"),
        (["10-14", "rematch", "yes"], "Abandon this game? (yes/no) \nEnglish draughts"),
    ],
)
def test_commands(cli, lines, words):
    ran = cli(
        "play",
        "--friend",
        "--fen",
        "B:W22:B1,5,6,10" if lines != ["hint"] else "B:W22:B18",
        stdin=typed(*lines),
    )
    assert (ran.status, words in ran.out) == (0, True)


def test_draws_end_the_game_and_are_named(cli):
    shuffle = ["1-5", "32-28", "5-1", "28-32"] * 2
    assert (
        "Draw by repetition"
        in cli("play", "--friend", "--fen", "B:WK32:BK1", stdin=typed(*shuffle)).out
    )
    black = [1, 5, 9, 14, 10, 6] * 7
    white = [32, 28, 24, 20, 16, 19, 23, 27] * 6
    tour = [f"{path[n]}-{path[n + 1]}" for n in range(40) for path in (black, white)]
    assert (
        "Draw by the 40-move rule"
        in cli("play", "--friend", "--fen", "B:WK32:BK1", stdin=typed(*tour)).out
    )


def test_undo_goes_back_to_the_players_turn_and_a_game_resumes(cli):
    cli("play", "--level", "easy", stdin=typed("11-15", "undo", "9-13", "save a.pdn"))
    assert [len(game.moves()) for game in pdn.read("a.pdn")] == [2]
    out = cli(
        "play", "--resume", "a.pdn", stdin=typed("undo", "10-14", "resign", "save", "rematch")
    ).out
    assert "You are Black, against the computer at level easy" in out
    assert "You are White" in out
    (game,) = pdn.read("a.pdn")
    assert (str(game.moves()[0]), game.tags["Termination"]) == ("10-14", "resignation")


def test_saving_asks_before_it_replaces_something_else(cli):
    Path("a.pdn").write_text("11-15 {my notes} *")
    out = cli("play", "--resume", "a.pdn", stdin=typed("save", "no")).out
    assert "Replace it?" in out
    assert Path("a.pdn").read_text() == "11-15 {my notes} *"


def test_a_resumed_game_keeps_its_annotations(cli):
    Path("a.pdn").write_text("{Start} 11-15 {mine} 23-19 (22-18 15x22) 9-13 {gone} *")
    cli("play", "--resume", "a.pdn", stdin=typed("undo", "8-11", "save b.pdn"))
    moves = "{Start} 1. 11-15 {mine} 1... 23-19 (1... 22-18 2. 15x22) 2. 8-11 *\n"
    assert Path("b.pdn").read_text().endswith(moves)


def test_the_computer_declines_a_draw_when_it_is_ahead(cli):
    assert "declined" in cli("play", "--fen", "B:W30,31:B1", stdin="draw\n").out
    assert "Draw by agreement" in cli("play", "--fen", "B:W30:B1,2", stdin="draw\n").out


def test_a_coin_toss_gives_either_side(cli):
    tosses = {
        cli("play", "--side", "random", "--level", "easy", "--seed", n).out.split("\n")[0]
        for n in range(8)
    }
    assert tosses == {"The coin gives you Black.", "The coin gives you White."}


def test_algebraic_games(cli):
    out = cli("play", "--friend", "--rules", "russian", stdin=typed("cd4", "f6", "e5")).out
    assert "White must jump, with the piece on d4." in out


def test_four_in_a_row(cli):
    out = cli("play", "four-in-a-row", stdin=typed(9, 1, 2, 1, 2, 3, "undo", 1, 2, 1, 1)).out
    assert "Black wins" in out
    assert "from 1 to 7" in out


@pytest.mark.parametrize(
    ("answers", "file"),
    [
        ("yes\n\n", "game.pdn"),
        ("y\nmine.pdn\n", "mine.pdn"),
        ("no/such.pdn\nquit\nb.pdn\n", "b.pdn"),
        ("no\n", None),
        ("", "game.pdn"),
        ("\n\n", "game.pdn"),
    ],
)
def test_quit_offers_to_save(cli, tmp_path, answers, file):
    ran = cli("play", "--friend", stdin=f"11-15\nquit\n{answers}")
    assert (ran.status, "Save the game first?" in ran.out) == (0, True)
    assert [path.name for path in tmp_path.iterdir()] == [file] * bool(file)
    if file:
        assert "Save the game" not in cli("play", "--resume", file, stdin="quit\n").out


@pytest.mark.parametrize("columns", [80, 40])
def test_lines_break_between_words(cli, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setattr("draughts_core.coach._hint.NODES", 1_000)
    monkeypatch.setattr("builtins.input", lambda _, lines=["quit", "hint"]: lines.pop())
    fen = "W:W22,23,27,32:B1,2,14,15"
    out = cli("play", "--friend", "--fen", fen).out
    assert max(map(len, out.splitlines())) <= 80
    hint = out[out.index("Try ") :]
    assert max(map(len, hint.splitlines())) <= columns
    assert coach.hint(dc.Board.from_fen(fen)).reason in " ".join(hint.split())


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("english", "diagonally forward. It captures by jumping over an enemy piece"),
        ("english", "but never backwards. You must capture"),
        ("english,forced_capture=false", "You may choose to capture"),
        ("international", "choose one that takes the most pieces."),
        ("italian", "jumping over an enemy man"),
        ("turkish", "forward or sideways"),
        ("antidraughts", "or no move, wins."),
        ("breakthrough", "The first side to crown a man wins."),
    ],
)
def test_the_rules_are_told_at_the_start_and_on_request(cli, rules, words):
    out = cli("play", "--friend", "--rules", rules, stdin="rules\n").out
    assert " ".join(out.split()).count(words) == 2


@pytest.mark.parametrize(
    ("answer", "files"), [("a.pdn", ["a.pdn"]), ("no", []), (None, ["game.pdn"])]
)
def test_a_rematch_offers_to_save_a_finished_game(cli, tmp_path, answer, files):
    out = cli(
        "play", "--friend", stdin=typed("11-15", "resign", "rematch", *filter(None, [answer]))
    ).out
    assert [path.name for path in tmp_path.iterdir()] == files
    assert out.count("for two players") == 1 + bool(answer)


def test_tables_serve_the_computer_and_the_hints(cli):
    small = "english,width=6,height=6"
    cli("endgames", "build", "--pieces", 2, "--rules", small)
    words = "play", "--tables", "endgames", "--level", "easy", "--fen", "B:WK18:BK1"
    out = cli(*words, "--rules", small, stdin=typed("hint", "rematch", "hint")).out
    assert out.count("holds the draw") == 2
    ran = cli(*words)
    assert (ran.status, "are for" in ran.err) == (2, True)


def test_a_review_says_which_move_lost_the_game(cli, monkeypatch):
    monkeypatch.setattr(
        "draughts_core.coach._session.review", functools.partial(coach.review, nodes=200)
    )
    lines = typed("15-19", "23x16", "resign", "review")
    out = cli("play", "--friend", "--fen", "B:W23,32:B10,15", stdin=lines).out
    assert "Black's move 1, 15-19?? This move lost the game. It " in out
    assert "The game was lost by Black's move 1, 15-19.\n" in out
    assert "found no mistake" in cli("play", "--friend", stdin=typed("resign", "review")).out


def test_ctrl_c_in_a_review_goes_back_to_the_game(cli, monkeypatch):
    def stop(_game, tables):
        raise KeyboardInterrupt

    monkeypatch.setattr("draughts_core.coach._session.review", stop)
    out = cli("play", "--friend", stdin=typed("11-15", "review", "save a.pdn")).out
    assert "The review was stopped.\nWhite> Saved to a.pdn" in out


def test_a_strength_is_saved_and_resumed(cli):
    cli("play", "--strength", 2, stdin=typed("11-15", "save a.pdn"))
    assert [game.tags["White"] for game in pdn.read("a.pdn")] == ["Computer (strength 2)"]
    out = cli("play", "--resume", "a.pdn", stdin=typed("rematch", "yes")).out
    assert out.count("against the computer at strength 2.") == 2
    assert "at level easy" in cli("play", "--resume", "a.pdn", "--level", "easy").out


@pytest.mark.parametrize(
    "words", [[0], [21], [3, "--level", "easy"], [3, "--friend"], [3, "four-in-a-row"]]
)
def test_a_wrong_strength(cli, words):
    ran = cli("play", "--strength", *words)
    assert (ran.status, "--strength" in ran.err) == (2, True)


def interrupt(*lines):
    answers = iter(lines)

    def ask(_prompt):
        return next(answers, None) or signal.default_int_handler(signal.SIGINT, None)

    return ask


@pytest.mark.parametrize("way", ["end of input", "Ctrl-C", "Ctrl-C while it thinks"])
def test_a_game_that_is_left_without_a_word_is_saved(cli, monkeypatch, way):
    Path("game.pdn").write_text("9-13 *")
    if way == "Ctrl-C":
        monkeypatch.setattr("builtins.input", interrupt("11-15"))
    elif way != "end of input":
        monkeypatch.setattr("draughts_core.coach._session.choose", lambda *_, **__: interrupt()(""))
    ran = cli("play", "--level", "easy", stdin="11-15\n")
    assert (ran.status, "Saved to game-2.pdn" in ran.out) == (0, True)
    assert [str(game.moves()[0]) for game in pdn.read(".")] == ["11-15", "9-13"]


def test_nothing_is_saved_where_nothing_would_be_lost(cli, tmp_path):
    cli("play", "--side", "white", "--level", "easy")
    cli("play", "--friend", stdin=typed("11-15", "save a.pdn"))
    cli("play", "--resume", "a.pdn")
    assert [file.name for file in tmp_path.iterdir()] == ["a.pdn"]


def test_a_game_that_cannot_be_saved_is_printed(cli, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert "\n1. 11-15 *\n" in cli("play", "--friend", stdin="11-15\n").out


def test_other_games_that_a_save_replaces_are_kept(cli):
    Path("a.pdn").write_text("9-13 *\n\n10-14 *")
    assert "kept as" in cli("play", "--friend", stdin=typed("11-15", "save a.pdn", "yes")).out
    assert Path("a.pdn.orig").read_text() == "9-13 *\n\n10-14 *"
