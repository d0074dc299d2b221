"""A table-driven generator for four games, such as a user writes. The tests plant faults in it."""

GAME = "english"
SIZE = 8 if GAME in ("english", "russian") else 10
FLYING = GAME != "english"
CELLS = [(row, column) for row in range(SIZE) for column in range(SIZE) if (row + column) % 2]
NAMES = [
    f"{'abcdefgh'[column]}{8 - row}" if GAME == "russian" else str(number)
    for number, (row, column) in enumerate(CELLS, 1)
]
DIAGONALS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
WAYS = DIAGONALS + [(-2, 0), (2, 0), (0, -2), (0, 2)] * (GAME == "frisian")
AHEAD = {"W": DIAGONALS[:2], "B": DIAGONALS[2:]}
FAR_ROW = {"W": set(NAMES[: SIZE // 2]), "B": set(NAMES[-SIZE // 2 :])}


def ray(cell, way):
    cells = [(cell[0] + n * way[0], cell[1] + n * way[1]) for n in range(1, SIZE)]
    return [NAMES[CELLS.index(each)] for each in cells if each in CELLS]


def table():
    return {
        (name, way): ray(cell, way) for name, cell in zip(NAMES, CELLS, strict=True) for way in WAYS
    }


STEPS = {(side, king): table() for side in "WB" for king in (False, True)}
JUMPS = {(side, king): table() for side in "WB" for king in (False, True)}
# tables are ready


def free(line, board, far):
    squares = []
    for square in line if far else line[:1]:
        if square in board:
            break
        squares.append(square)
    return squares


def jumps(board, kings, side, at, king, taken, barred=None):
    found, far = [], king and FLYING
    for way in WAYS if king or FLYING else AHEAD[side]:
        line = JUMPS[side, king][at, way]
        gap = len(free(line, board, far)) if far else 0
        if (
            way == barred
            or gap + 1 >= len(line)
            or board.get(line[gap], side) == side
            or line[gap] in taken
        ):
            continue
        longer, ending = [], []
        for to in free(line[gap + 1 :], board, far):
            crowned = king or (GAME == "russian" and to in FAR_ROW[side])
            onward = None if to == line[gap + 1] else way
            longer += jumps(board, kings, side, to, crowned, (*taken, line[gap]), onward)
            ending.append((to, (*taken, line[gap]), crowned))
        found += longer or ending
    return found


def rank(kings, origin, taken):
    if GAME == "frisian":
        return sum(
            1.99 if square in kings else 1 for square in sorted(taken, key=kings.__contains__)
        ), origin in kings
    return len(taken) if GAME == "international" else 0


def moves(board, kings, side, runs):
    own, found = [square for square in board if board[square] == side], []
    for origin in own:
        lifted = dict(board)
        del lifted[origin]
        found += [(origin, *end) for end in jumps(lifted, kings, side, origin, origin in kings, ())]
    if found:
        best = max(rank(kings, move[0], move[2]) for move in found)
        found = [move for move in found if rank(kings, move[0], move[2]) == best]
        if SIZE == 10:
            found = list({(a, b, frozenset(c), d): (a, b, c, d) for a, b, c, d in found}.values())
        return found
    has_men = any(square not in kings for square in own)
    for origin in own:
        king = origin in kings
        if GAME == "frisian" and has_men and runs.get(side) == (origin, 3):
            continue
        for way in DIAGONALS if king else AHEAD[side]:
            for to in free(STEPS[side, king][origin, way], board, king and FLYING):
                found.append((origin, to, (), king))
    return found


def count(board, kings, side, runs, depth):
    legal, leaves = moves(board, kings, side, runs), 0
    if depth == 1:
        return len(legal)
    for origin, to, taken, king in legal:
        after = {square: color for square, color in board.items() if square not in (origin, *taken)}
        after[to] = side
        now_kings = kings - {origin} - set(taken)
        if king or to in FAR_ROW[side]:
            now_kings |= {to}
        last, steps = runs.get(side) or (None, 0)
        run = (to, steps + 1 if last == origin else 1) if king and not taken else None
        leaves += count(
            after, now_kings, "W" if side == "B" else "B", runs | {side: run}, depth - 1
        )
    return leaves


def perft(fen, depth):
    side, *lists = fen.split(":")[:3]
    runs = zip("BW", fen.partition(":+")[2].split("+"), strict=False)
    runs = {color: (run[1:].lstrip("0"), int(run[0])) for color, run in runs if run[1:]}
    named = [(each[0], name) for each in lists for name in each[1:].split(",") if name]
    board = {name.lstrip("K"): color for color, name in named}
    kings = {name[1:] for _, name in named if name[0] == "K"}
    return count(board, kings, side, runs, depth)
