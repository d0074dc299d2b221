"""The rules of every game on rows and columns, sharing no code with the library."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

DIAGONALS = ((-1, -1), (-1, 1), (1, -1), (1, 1))
STRAIGHT = ((-1, 0), (0, -1), (0, 1), (1, 0))
STRAIGHT_OVER_DARK = ((-2, 0), (0, -2), (0, 2), (2, 0))


class Game(NamedTuple):
    width: int = 8
    height: int = 8
    colour: tuple = (1,)  # of the playing squares, as the parity of row plus column
    on_top: str = "black"  # the side that starts at square 1
    steps: tuple = DIAGONALS
    jumps: tuple = DIAGONALS
    men_jump_back: bool = False
    men_jump_kings: bool = True
    kings_fly: bool = True
    crowned_at_once: bool = False
    lands_close: bool = False
    lifts: bool = False
    turns_back: bool = False
    longest_run: int | None = None
    stops_behind_king: bool = False
    king_wins: bool = False
    giveaway: bool = False
    order: tuple = ()


POLISH = Game(10, 10, men_jump_back=True, order=("most",))
RUSSIAN = Game(men_jump_back=True, crowned_at_once=True)
FRISIAN = POLISH._replace(
    jumps=DIAGONALS + STRAIGHT_OVER_DARK, longest_run=3, order=("value", "king")
)
SPANISH = Game(colour=(0,), on_top="white", order=("most", "kings"))
GAMES = {
    "english": Game(kings_fly=False),
    "international": POLISH,
    "brazilian": POLISH._replace(width=8, height=8),
    "russian": RUSSIAN,
    "pool": Game(men_jump_back=True),
    "italian": Game(
        colour=(0,), kings_fly=False, men_jump_kings=False, order=("most", "king", "kings", "early")
    ),
    "czech": Game(order=("king",)),
    "frisian": FRISIAN,
    "frysk": FRISIAN,
    "antidraughts": POLISH._replace(giveaway=True),
    "breakthrough": POLISH._replace(king_wins=True),
    "canadian": POLISH._replace(width=12, height=12),
    "spanish": SPANISH,
    "portuguese": SPANISH,
    "turkish": Game(colour=(0, 1), steps=STRAIGHT, jumps=STRAIGHT, lifts=True, order=("most",)),
    "thai": Game(on_top="white", lands_close=True, lifts=True, turns_back=True),
    "spantsiretti": RUSSIAN._replace(width=10),
}
PRIORITIES = {
    "most-pieces": "most",
    "most-value": "value",
    "by-king": "king",
    "most-kings": "kings",
    "kings-earliest": "early",
}


def game_of(board):
    """Follow the public attributes of the rules. A test holds those of the 17 to the table."""
    rules = board.rules
    dark = rules.steps == "diagonal"
    straight = STRAIGHT_OVER_DARK if dark else STRAIGHT
    ways = {"diagonal": DIAGONALS, "orthogonal": straight, "both": DIAGONALS + straight}
    return Game(
        width=rules.width,
        height=rules.height,
        colour=((0,) if rules.mirrored else (1,)) if dark else (0, 1),
        on_top=GAMES[base_of(rules)].on_top,
        steps=ways[rules.steps.value],
        jumps=ways[rules.captures.value],
        men_jump_back=rules.men_capture_backwards,
        men_jump_kings=rules.men_capture_kings,
        kings_fly=rules.flying_kings,
        crowned_at_once=rules.crowns_in_passing,
        lands_close=rules.king_landing == "behind-victim",
        stops_behind_king=rules.king_landing == "behind-last-king",
        lifts=rules.victims_leave_at_once,
        turns_back=rules.turns_back,
        longest_run=rules.longest_king_run,
        king_wins=rules.first_king_wins,
        giveaway=rules.giveaway,
        order=tuple(PRIORITIES[priority.value] for priority in rules.capture_priority),
    )


def base_of(rules):
    return repr(rules).partition(".")[0].lower()


def cells_of(game):
    return [
        (row, column)
        for row in range(game.height)
        for column in range(game.width)
        if (row + column) % 2 in game.colour
    ]


def runs_of(board):
    """Map a colour to its king's square and count."""
    runs = zip(("black", "white"), re.findall(r"\+(\d)(\d*)", board.fen()), strict=False)
    return {color: (int(square), int(count)) for color, (count, square) in runs if square}


def winner(board):
    """Say who has won a position with no move."""
    game, mover, other = game_of(board), board.turn, board.turn.opponent
    crowned = {piece.color for piece in board.pieces().values() if piece.king}
    usual = mover if game.king_wins and mover in crowned else other
    return usual.opponent if game.giveaway else usual


def results(board):
    """List each move as its origin, its victims in order, its end, and all that is left."""
    rules, game, side, runs = board.rules, game_of(board), board.turn.value, runs_of(board)
    cells = cells_of(game)
    number = {cell: index for index, cell in enumerate(cells, start=1)}
    grid = {cells[n - 1]: (piece.color.value, piece.king) for n, piece in board.pieces().items()}
    down, far_row = (1, game.height - 1) if side == game.on_top else (-1, 0)
    if game.king_wins and any(king for _, king in grid.values()):
        return []

    def line(cell, way, gone):
        """The free cells one way, and the first cell that is not free."""
        free = []
        while True:
            cell = (cell[0] + way[0], cell[1] + way[1])
            if cell not in number or (cell in grid and cell not in gone):
                return free, cell
            free.append(cell)

    def jumps(origin, at, king, victims, ways):
        """Two captures are one if they take the same victims from the same directions."""
        found = set()
        flies, gone = king and game.kings_fly, (origin, *victims * game.lifts)
        for way in game.jumps:
            run_up, victim = line(at, way, gone)
            color, is_king = grid.get(victim, (side, False))
            if color == side or victim in victims or (run_up and not flies):
                continue
            if not king and way[0] * down < 0 and not game.men_jump_back:
                continue
            if not king and is_king and not game.men_jump_kings:
                continue
            if ways[-1:] == ((-way[0], -way[1]),) and not game.turns_back:
                continue
            landings = line(victim, way, gone)[0][: None if flies and not game.lands_close else 1]
            taken, route, longer, ending = (*victims, victim), (*ways, way), set(), set()
            for landing in landings:
                crowned = king or (game.crowned_at_once and landing[0] == far_row)
                longer |= jumps(origin, landing, crowned, taken, route)
                if landing == landings[0] or not (is_king and game.stops_behind_king):
                    ending.add((origin, taken, landing, crowned or landing[0] == far_row, route))
            found |= longer or ending
        return found

    captures, steps = set(), set()
    for origin, (color, king) in grid.items():
        if color == side:
            captures |= jumps(origin, origin, king, (), ())
            for way in game.steps if runs.get(side) != (number[origin], game.longest_run) else ():
                reach = None if king and game.kings_fly else 1
                for to in line(origin, way, ())[0][:reach] if king or way[0] * down >= 0 else ():
                    steps.add((origin, (), to, king or to[0] == far_row, ()))

    def rank(capture):
        kings = [grid[victim][1] for victim in capture[1]]
        scores = {"most": len(kings), "king": grid[capture[0]][1], "kings": sum(kings)}
        scores["value"] = sum(199 if king else 100 for king in kings)
        scores["early"] = kings + [False] * (len(cells) - len(kings))
        return [scores[step] for step in game.order]

    best = max(map(rank, captures), default=None)
    captures = {capture for capture in captures if rank(capture) == best}
    listed = []
    for origin, victims, to, king, _ in (
        captures if captures and rules.forced_capture else captures | steps
    ):
        left = {number[c]: piece for c, piece in grid.items() if c != origin and c not in victims}
        left[number[to]] = (side, king)
        taken = tuple(number[victim] for victim in victims)
        later = {c: run for c, run in runs.items() if c != side and run[0] not in taken}
        if game.longest_run and grid[origin][1] and not victims:
            square, count = runs.get(side, (0, 0))
            later[side] = number[to], count + 1 if square == number[origin] else 1
        later = {color: run for color, run in later.items() if (color, False) in left.values()}
        taken = tuple(sorted(taken)) if rules.merge_routes else taken
        after = tuple(sorted(left.items())), tuple(sorted(later.items()))
        listed.append((number[origin], taken, number[to], *after))
    return sorted(set(listed) if rules.merge_routes else listed)


class Side(NamedTuple):
    pieces: int
    kings: int
    holds_diagonal: bool
    touches_diagonal: bool


class Ending(NamedTuple):
    """It stands while each side has a king, and its test holds for the sides in either order."""

    moves: int
    test: Callable[[Side, Side], bool]
    restarts: bool = False
    replaces_limit: bool = False
    needs_kings: bool = True


def against_one(moves, test, **options):
    return Ending(moves, lambda many, lone: lone.pieces == 1 and test(many, lone), **options)


UP_TO_TWO = against_one(5, lambda many, _: many.pieces <= 2)
ALONE_ON_DIAGONAL = against_one(
    5, lambda many, lone: many.pieces == 3 and lone.holds_diagonal and not many.touches_diagonal
)
FMJD = [against_one(16, lambda many, _: many.pieces <= 3), ALONE_ON_DIAGONAL, UP_TO_TWO]
FMJD_64 = [
    against_one(15, lambda many, _: many.kings >= 3),
    ALONE_ON_DIAGONAL,
    UP_TO_TWO,
    Ending(30, lambda one, other: one.pieces + other.pieces in (4, 5), restarts=True),
    Ending(60, lambda one, other: one.pieces + other.pieces in (6, 7), restarts=True),
]
FRISIAN_ENDINGS = [
    against_one(7, lambda many, _: many.kings == many.pieces == 2),
    against_one(2, lambda many, _: many.pieces == 1),
]
FORCED = against_one(12, lambda many, _: many == (3, 3, True, True), replaces_limit=True)
ENDINGS = {
    "international": FMJD,
    "canadian": FMJD,
    "brazilian": FMJD_64,
    "russian": FMJD_64,
    "pool": [against_one(13, lambda many, _: many.kings == many.pieces == 3)],
    "czech": [
        against_one(15, lambda many, _: many.kings == many.pieces <= 3),
        against_one(5, lambda many, lone: many.kings == many.pieces <= 3 and lone.holds_diagonal),
        UP_TO_TWO,
    ],
    "frisian": FRISIAN_ENDINGS,
    "frysk": FRISIAN_ENDINGS,
    "spanish": [FORCED],
    "portuguese": [FORCED],
    "turkish": [against_one(0, lambda many, _: many.pieces == 1, needs_kings=False)],
}


class Record:
    """Every position of a game, with nothing carried from one to the next."""

    def __init__(self, start):
        self.rules, self.game = start.rules, game_of(start)
        base = base_of(start.rules)
        usual, game = GAMES[base], self.game
        same_board = (game.width, game.height, game.steps) == (
            usual.width,
            usual.height,
            usual.steps,
        )
        self.endings = [each for each in ENDINGS.get(base, []) if same_board or not each.moves]
        self.cells = cells_of(self.game)
        self.positions = []
        self.add(start)

    def add(self, board):
        grid = {self.cells[n - 1]: (p.color.value, p.king) for n, p in board.pieces().items()}
        self.positions.append((grid, board.turn.value, runs_of(board)))

    def repetitions(self):
        return self.positions.count(self.positions[-1])

    def quiet_plies(self):
        def is_quiet(before, after):
            if self.rules.progress.value == "capture-or-crowning":
                return same_material(before, after)
            return same_material(before, after) and men_of(before) == men_of(after)

        return self._latest_plies(is_quiet)

    def draw(self):
        """Name the rule that draws the last position, if it has a move."""
        rules, now = self.rules, self.positions[-1][0]
        standing = [ending for ending in self.endings if self._stands(ending, now)]
        if any(self._plies_in(ending) >= 2 * ending.moves for ending in standing):
            return "endgame-limit"
        has_limit = rules.move_limit and not any(ending.replaces_limit for ending in standing)
        if has_limit and self.quiet_plies() >= 2 * rules.move_limit:
            return "move-limit"
        if rules.repetition_limit and self.repetitions() >= rules.repetition_limit:
            return "repetition"
        return None

    def _latest_plies(self, test):
        """Count back from the last ply for as long as a test holds."""
        grids = [grid for grid, _, _ in reversed(self.positions)]
        return sum(takewhile(bool, map(test, grids[1:], grids)))

    def _plies_in(self, ending):
        def counts(before, after):
            restarted = ending.restarts and not same_material(before, after)
            return self._stands(ending, before) and not restarted

        return self._latest_plies(counts)

    def _stands(self, ending, grid):
        black, white = self._side(grid, "black"), self._side(grid, "white")
        if ending.needs_kings and not (black.kings and white.kings):
            return False
        return ending.test(black, white) or ending.test(white, black)

    def _side(self, grid, color):
        cells = {cell for cell, (owner, _) in grid.items() if owner == color}
        kings = cells - men_of(grid)
        mirrored, last_row = self.game.colour == (0,), self.game.height - 1
        diagonal = {(row, row if mirrored else last_row - row) for row in range(last_row + 1)}
        return Side(len(cells), len(kings), bool(kings & diagonal), bool(cells & diagonal))


def men_of(grid):
    return {cell for cell, (_, king) in grid.items() if not king}


def same_material(before, after):
    return sorted(before.values()) == sorted(after.values())
