"""The ideas that are read from lines of play: pieces won, lost, threatened and traded.

A sentence states as fact only what is proved or plain to see on the board. What depends on
the opponent's choices is given as the line that the search expects.
"""

from collections.abc import Callable
from functools import cached_property

from draughts_core import Board, Piece, apply, legal_moves, must_capture, outcome
from draughts_core.coach._analysis import SearchResult
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._exchanges import SHORT, Exchange, Story, can_jump, lead, material
from draughts_core.coach._ideas import Idea, Reason, format_line, number, pieces_on
from draughts_core.coach._plans import advance, is_central

#: A difference in score that bears out a piece won or lost, in hundredths of a man.
CLEAR = 50


class MoveContext:
    """A best move, and what is known of the other moves."""

    def __init__(
        self,
        board: Board,
        best: SearchResult,
        results: list[SearchResult],
        shallow: list[SearchResult],
        search: Callable[[Board], SearchResult],
    ) -> None:
        """``results`` and ``shallow`` rank every move, the latter at a depth of one ply."""
        self.board, self.best, self.move = board, best, best.line[0]
        self.opponent = board.turn.opponent
        self.story = Story(board, best.line)
        self.after = self.story.boards[1]
        self.results = {result.line[0]: result for result in results}
        self.others = [result for result in results if result.line[0] != self.move]
        self.natural = self.results[shallow[0].line[0]]
        self.search = search

    @cached_property
    def trade(self) -> Exchange | None:
        """The even trade that the move itself begins, or in which its piece soon takes part."""
        story = self.story
        trade = story.point or next(iter(story.exchanges), None)
        if not trade or trade.gain or trade.worth < 0 or len(trade.line) > SHORT - 2:
            return None
        origin, plies = self.move.origin, len(trade.line)
        jumpers = [
            home for home, move in zip(story.homes, trade.line, strict=False) if move.captured
        ]
        if origin in jumpers or story.is_taken(origin, plies):
            return trade
        return trade if trade.line[1].captured and not can_jump(self.board.passed()) else None

    @cached_property
    def losses(self) -> dict[SearchResult, Exchange]:
        """How the moves that fall clearly short go wrong, where pieces show it."""
        sign = -1 if self.board.rules.giveaway else 1
        least = min(0, self.story.whole.worth * sign)
        exchanges = {
            other: Story(self.board, other.line).exchange
            for other in self.others
            if other.score <= self.results[self.move].score - CLEAR
        }
        return {other: e for other, e in exchanges.items() if e and e.worth * sign < least}


def threat_after(
    board: Board, score: int, search: Callable[[Board], SearchResult]
) -> Exchange | None:
    """Return what the side that has just moved would win, beyond a score, by moving again."""
    passed = board.passed()
    if outcome(passed):
        return None
    found = search(passed)
    exchange = Story(passed, found.line).exchange
    if not exchange or exchange.gain <= 0 or found.score < score + CLEAR:
        return None
    return exchange if exchange.line[0].captured or exchange.is_shot(0) else None


def danger(threat: Exchange, whose: str) -> str:
    """Write what is threatened, to follow the word "threatens"."""
    jump = threat.line[0]
    if not jump.captured:
        return f"a shot that wins {threat.gained()}: {format_line(threat.line)}"
    if len(threat.line) == 1:
        return f"to take {whose} {pieces_on(threat.boards[0], jump.captured)} with {jump}"
    return f"to win {threat.gained()} with {format_line(threat.line)}"


def recount(exchange: Exchange, *, lasts: bool = True) -> Reason:
    """Tell an exchange as it is, with no word on whether it is good."""
    is_giveaway, squares = exchange.boards[0].rules.giveaway, exchange.taken
    if exchange.gain > 0 and exchange.is_shot(0) and lasts and not is_giveaway:
        idea, deed = Idea.SHOT, f"is a shot, where you give {exchange.lost('to take')}"
    elif exchange.gain > 0:
        is_won = lasts and exchange.worth > 0 and len(exchange.line) > 1 and not is_giveaway
        idea, deed = Idea.WIN_PIECE, f"{'wins' if is_won else 'takes'} {exchange.gained()}"
    elif exchange.gain < 0 or exchange.worth < 0:
        verb = "gives away" if is_giveaway else "loses"
        idea, deed, squares = Idea.SACRIFICE, f"{verb} {exchange.lost()}", exchange.given
    else:
        verb = "trades" if any(m.captured for m in exchange.line[:2]) else "leads to a trade of"
        idea, deed, squares = Idea.TRADE, f"{verb} {exchange.lost()}", squares + exchange.given
    text, told = f"It {deed}{exchange.evidence()}.", len(exchange.line)
    if not is_giveaway:
        return Reason(idea, text, squares, told)
    if exchange.gain < 0:
        return Reason(Idea.GIVE_AWAY, f"{text} You want to lose your pieces.", squares, told)
    return Reason(None, text, (), told)


def wins_pieces(context: MoveContext) -> Reason | None:
    """A shot, or a plainer way to take more pieces than are lost."""
    point, story = context.story.point, context.story
    if not point or point.gain <= 0:
        return None
    reason = recount(point, lasts=point is story.exchange)
    text = reason.text
    if len(point.line) == 1 and not can_jump(context.after):
        text = f"{text.removesuffix('.')}, and {context.opponent} cannot jump back."
    if lead(context.board) + point.gain == 0:  # most often, the second half of a trade
        text += " That makes the numbers equal."
    return reason._replace(text=text)


def loses_pieces(context: MoveContext) -> Reason | None:
    """A sacrifice, or the best of a bad lot."""
    point, story, board = context.story.point, context.story, context.board
    if not point or (point.gain or point.worth) >= 0:
        return None
    reason, terms = recount(point), f"{point.lost()}{point.evidence()}"
    others = (Story(board, other.line).whole.worth for other in context.others)
    is_paid_for = context.best.score > MAN * material(board, board.turn) - CLEAR
    is_level = context.best.score > -CLEAR
    plies = story.crowning(board.turn, SHORT)
    whole = story.part(max(plies, len(point.line)))
    if context.best.verdict or context.best.wins or context.best.loses:  # which the hint says first
        text = f"It gives up {terms}."
    elif point.worth > 0:
        text = f"It gives up {terms}. A king is worth it."
    elif story.whole.worth >= 0:
        text = f"For now it gives up {terms}."
    elif not (is_paid_for and is_level) and all(worth < 0 for worth in others):
        text = f"No move seems to save all your pieces. This does least harm, and loses {terms}."
        reason = reason._replace(idea=Idea.LIMIT_LOSS)
    elif plies and whole.gain <= 0 and whole.worth < 0:
        aim = ", and gets a new king" if whole.kings_given else " to get a king,"
        text = f"It gives up {whole.lost()}{aim} if play goes {format_line(whole.line)}."
        reason = recount(whole)
    elif is_paid_for and is_level:
        text = f"It gives up {terms}. The position that you get looks worth it."
    else:
        text = f"It gives up {terms}. Other moves look no better."
    return reason._replace(text=text)


def parries(context: MoveContext) -> Reason | None:
    """The answer to a threat that some other move would fall to."""
    if must_capture(context.board) or not context.losses:
        return None
    threat = threat_after(context.board, -context.best.score, context.search)
    if not threat:
        return None
    jump, told = threat.line[0], 0
    if (trade := context.trade) and trade.line[1].captured:
        answer = f"This meets it with a trade of {trade.lost()}{trade.evidence()}"
        told = len(trade.line)
    elif can_jump(context.after) or _still_works(context.after, threat):
        return None
    elif context.move.origin in jump.captured[:1]:
        answer = "This steps out of the way"
    elif jump.captured and context.move.destination in jump.path[1:]:
        answer = "This blocks the jump"
    else:
        answer = "This stops it"
    text = f"{context.opponent} threatens {danger(threat, 'your')}. {answer}."
    return Reason(Idea.PARRY, text, threat.taken, told, saves=True)


def threatens(context: MoveContext) -> Reason | None:
    """A new threat, which the opponent has time to meet."""
    if can_jump(context.after):
        return None
    threat = threat_after(context.after, context.best.score, context.search)
    if not threat or (threat.line[0].captured and threat.line[0] in context.results):
        return None  # or it was there already
    whose = f"{context.opponent}'s"
    return Reason(Idea.THREAT, f"It threatens {danger(threat, whose)}.", threat.taken)


def avoids_trap(context: MoveContext) -> Reason | None:
    """What is wrong with the move that looks best at a depth of one ply."""
    loss = context.losses.get(context.natural)
    if not loss or len(loss.line) == 1:
        return None
    move, rest = loss.line[0], format_line(loss.line[1:])
    if context.board.rules.giveaway:
        text = f"It avoids {move}, after which you take {loss.gained()} if play goes {rest}."
        return Reason(Idea.AVOID_LOSS, text, move.path)
    if loss.is_shot(1):
        text = f"{move} looks natural, but {context.opponent} then wins {loss.lost()} with {rest}"
        return Reason(Idea.AVOID_SHOT, f"It avoids a shot: {text}.", move.path)
    text = f"{move} looks natural, but loses {loss.lost()} if play goes on with {rest}"
    return Reason(Idea.AVOID_LOSS, f"It avoids a trap: {text}.", move.path)


def keeps_safe(context: MoveContext, share: float = 2 / 3) -> Reason | None:
    """A move that loses nothing, where some share of the others do."""
    losses, others = context.losses.values(), context.others
    if not losses or len(losses) < share * len(others):
        return None
    loss = min(losses, key=lambda loss: len(loss.line))
    move, rest = loss.line[0], format_line(loss.line[1:])
    example = f"{move} loses {loss.lost()} to {rest}"
    if len(others) == 1:
        kind = "jumps" if must_capture(context.board) else "moves"
        text = f"It is the safer of your two {kind}: {example}."
    else:
        many = "most" if 2 * len(losses) > len(others) else f"{number(len(losses))} of the"
        rivals = "every other move loses" if len(losses) == len(others) else f"{many} others lose"
        text = f"It is safe, while {rivals} a piece or more. For example, {example}."
    return Reason(Idea.AVOID_LOSS, text, move.path, saves=True)


def trades_ahead(context: MoveContext) -> Reason | None:
    """An even trade for the side that has more pieces, and the better game."""
    trade = context.trade
    if not trade or lead(context.board) <= 0 or context.best.score < CLEAR:
        return None
    reason = recount(trade)
    text = f"{reason.text} You have more pieces, and a lead counts for more as the board empties."
    return reason._replace(idea=Idea.TRADE_AHEAD, text=text, saves=True)


def trades(context: MoveContext) -> Reason | None:
    """An even trade, with what it achieves."""
    trade = context.trade
    if not trade or not (gain := profit(trade, "you")):
        return None
    reason = recount(trade)
    return reason._replace(text=f"{reason.text} That {gain}.")


def _still_works(board: Board, threat: Exchange) -> bool:
    """Whether a threat can be played out as before, with no new jump for the defender."""
    for ply, move in enumerate(threat.line):
        moves = legal_moves(board)
        if move not in moves or (ply % 2 and len(moves) > len(legal_moves(threat.boards[ply]))):
            return False
        board = apply(board, move)
    return not can_jump(board)


def profit(trade: Exchange, who: str) -> str | None:
    """Write what an even trade achieves for the side that starts it, which has some name."""
    board, end, last = trade.boards[0], trade.boards[-1], trade.line[::2][-1]
    rules, opponent = board.rules, board.turn.opponent
    if trade.kings_taken > trade.kings_given:
        return f"costs {opponent} a king"
    if last.crowns and end.piece_at(last.destination):
        return f"gets {who} a king"
    jumpers = [move.origin for move in trade.line[1::2] if move.captured]
    theirs = [
        square
        for square in (*trade.taken, *jumpers)
        if board.piece_at(square) == Piece(opponent) != end.piece_at(square)
    ]
    for square in theirs:
        if advance(rules, square, opponent) == 0:
            return f"opens a gap on {rules.square_name(square)} in {opponent}'s back row"
    for square in theirs:
        if advance(rules, square, opponent) >= rules.height // 2:
            return f"removes {opponent}'s advanced man on {rules.square_name(square)}"
    survivor = end.piece_at(last.destination)
    if survivor and survivor.color is board.turn and is_central(rules, last.destination):
        return f"leaves {who} a {pieces_on(end, (last.destination,))}, in the centre"
    rows = rules.height - 1 - advance(rules, last.destination, board.turn)
    if survivor == Piece(board.turn) and rows <= 2:
        return f"leaves {who} a {pieces_on(end, (last.destination,))}, close to becoming a king"
    for square in theirs:
        if is_central(rules, square) and not end.piece_at(square):
            return f"clears {opponent}'s man on {rules.square_name(square)} from the centre"
    return None
