"""The rules of all seven games on rows and columns, sharing no code with the library."""

from typing import NamedTuple


class Game(NamedTuple):
    size: int = 8
    mirrored: bool = False
    men_jump_back: bool = False
    men_jump_kings: bool = True
    kings_fly: bool = False
    crowned_at_once: bool = False
    order: tuple = ()


GAMES = {
    "english": Game(),
    "international": Game(size=10, men_jump_back=True, kings_fly=True, order=("most",)),
    "brazilian": Game(men_jump_back=True, kings_fly=True, order=("most",)),
    "russian": Game(men_jump_back=True, kings_fly=True, crowned_at_once=True),
    "pool": Game(men_jump_back=True, kings_fly=True),
    "italian": Game(mirrored=True, men_jump_kings=False, order=("most", "king", "kings", "early")),
    "czech": Game(kings_fly=True, order=("king",)),
}
DIAGONALS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]


def results(board):
    """List each move as its origin, its victims in order, its end, and the pieces after it."""
    rules, game, side = board.rules, GAMES[board.rules.name], board.turn.value
    cells = [
        (row, column)
        for row in range(game.size)
        for column in range(game.size)
        if (row + column) % 2 != game.mirrored
    ]
    number = {cell: index for index, cell in enumerate(cells, start=1)}
    grid = {cells[n - 1]: (piece.color.value, piece.king) for n, piece in board.pieces().items()}
    down, far_row = (1, game.size - 1) if side == "black" else (-1, 0)

    def line(cell, way, origin):
        """The free cells one way, and the first cell that is not free."""
        free = []
        while True:
            cell = (cell[0] + way[0], cell[1] + way[1])
            if cell not in number or (cell in grid and cell != origin):
                return free, cell
            free.append(cell)

    def jumps(origin, at, king, victims):
        found = set()
        flies = king and game.kings_fly
        for way in DIAGONALS:
            run_up, victim = line(at, way, origin)
            color, is_king = grid.get(victim, (side, False))
            if color == side or victim in victims or (run_up and not flies):
                continue
            if not king and way[0] != down and not game.men_jump_back:
                continue
            if not king and is_king and not game.men_jump_kings:
                continue
            landings = line(victim, way, origin)[0][: None if flies else 1]
            taken, longer, ending = (*victims, victim), set(), set()
            for landing in landings:
                crowned = king or (game.crowned_at_once and landing[0] == far_row)
                longer |= jumps(origin, landing, crowned, taken)
                ending.add((origin, taken, landing, crowned or landing[0] == far_row))
            found |= longer or ending
        return found

    captures, steps = set(), set()
    for origin, (color, king) in grid.items():
        if color == side:
            captures |= jumps(origin, origin, king, ())
            for way in DIAGONALS:
                if king or way[0] == down:
                    for to in line(origin, way, origin)[0][
                        : None if king and game.kings_fly else 1
                    ]:
                        steps.add((origin, (), to, king or to[0] == far_row))

    def rank(capture):
        kings = [grid[victim][1] for victim in capture[1]]
        scores = {"most": len(kings), "king": grid[capture[0]][1], "kings": sum(kings)}
        return [scores.get(step, kings) for step in game.order]

    best = max(map(rank, captures), default=None)
    captures = {capture for capture in captures if rank(capture) == best}
    listed = []
    for origin, victims, to, king in (
        captures if captures and rules.forced_capture else captures | steps
    ):
        left = {number[c]: piece for c, piece in grid.items() if c != origin and c not in victims}
        left[number[to]] = (side, king)
        taken = tuple(number[victim] for victim in victims)
        taken = tuple(sorted(taken)) if rules.merge_routes else taken
        listed.append((number[origin], taken, number[to], tuple(sorted(left.items()))))
    return sorted(set(listed) if rules.merge_routes else listed)
