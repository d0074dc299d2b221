"""The ideas that are read from lines of play: pieces won, lost, threatened and traded.

A sentence states as fact only what is proved or plain to see on the board. What depends on
the opponent's choices is given as the line that the search expects.
"""

from collections.abc import Callable
from functools import cached_property

from draughts_core import Board, Piece, apply, legal_moves, must_capture, outcome
from draughts_core.coach._analysis import SearchResult
from draughts_core.coach._evaluation import MAN
from draughts_core.coach._exchanges import Exchange, can_jump, first_exchange, lead
from draughts_core.coach._ideas import Idea, Reason, format_line, number, pieces, pieces_on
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
        self.after = apply(board, self.move)
        self.exchange = first_exchange(board, best.line)
        self.results = {result.line[0]: result for result in results}
        self.others = [result for result in results if result.line[0] != self.move]
        self.natural = self.results[shallow[0].line[0]]
        self.is_jumped = must_capture(self.after) or any(m.captured for m in best.line[1:2])
        self._search = search

    def is_worse(self, other: SearchResult, margin: int = CLEAR) -> bool:
        """Whether another move falls clearly short of the best, when both are searched alike."""
        return other.score <= self.results[self.move].score - margin

    @cached_property
    def gain(self) -> int:
        """The pieces that the best move wins, or loses if below zero."""
        return self.exchange.gain if self.exchange else 0

    @cached_property
    def trade(self) -> Exchange | None:
        """The even trade that the move itself begins."""
        exchange = self.exchange
        if not exchange or exchange.gain or not exchange.line[1].captured:
            return None
        reply, square = exchange.line[1], self.move.destination
        takes_part = square in exchange.given or any(
            m.origin == square for m in exchange.line[2::2]
        )
        return exchange if takes_part or reply not in legal_moves(self.board.passed()) else None

    def loss(self, other: SearchResult) -> Exchange | None:
        """Return how another move goes wrong by the goal of the game, if pieces show it."""
        exchange = first_exchange(self.board, other.line) if self.is_worse(other) else None
        sign = -1 if self.board.rules.giveaway else 1
        return exchange if exchange and exchange.gain * sign < min(0, self.gain * sign) else None

    def threat(self, board: Board, score: int) -> Exchange | None:
        """Return what the side that has just moved would win, beyond a score, by moving again."""
        passed = board.passed()
        if outcome(passed):
            return None
        found = self._search(passed)
        exchange = first_exchange(passed, found.line)
        if not exchange or exchange.gain <= 0 or found.score < score + CLEAR:
            return None
        return exchange if exchange.line[0].captured or exchange.is_shot(0) else None


def wins_pieces(context: MoveContext) -> Reason | None:
    """A shot, or a plainer way to take more pieces than are lost."""
    exchange = context.exchange
    if not exchange or exchange.gain <= 0:
        return None
    # Pieces that fall whatever is played are not the point of a quiet move.
    if not context.move.captured and not any(map(context.is_worse, context.others)):
        return None
    if exchange.is_shot(0):
        terms = f"you give {pieces(len(exchange.given))} to take {number(len(exchange.taken))}"
        return Reason(
            Idea.SHOT, f"It is a shot, where {terms}{exchange.evidence()}.", exchange.taken
        )
    if len(exchange.line) > 1:
        text = f"It wins {exchange.balance()}{exchange.evidence()}."
    elif can_jump(context.after):
        text = f"It takes {exchange.balance()}."
    else:
        text = f"It takes {exchange.balance()}, and {context.opponent} cannot jump back."
    if lead(context.board) + exchange.gain == 0:  # most often, the second half of a trade
        text += " That makes the numbers equal."
    return Reason(Idea.WIN_PIECE, text, exchange.taken)


def gives_away(context: MoveContext) -> Reason | None:
    """The counterpart of winning pieces, in giveaway."""
    exchange = context.exchange
    if not exchange or exchange.gain >= 0:
        return None
    text = f"You want to lose your pieces, and it gives away {exchange.balance()}"
    return Reason(Idea.GIVE_AWAY, f"{text}{exchange.evidence()}.", exchange.given)


def loses_pieces(context: MoveContext) -> Reason | None:
    """A sacrifice, or the best of a bad lot."""
    exchange, board = context.exchange, context.board
    if not exchange or exchange.gain >= 0:
        return None
    others = [first_exchange(board, other.line) for other in context.others]
    ending = f"{exchange.balance()}{exchange.evidence()}."
    if all(other and other.gain < 0 for other in others):
        if context.best.score > MAN * lead(board) - CLEAR:  # they are won back, or paid for
            return None
        text = f"No move seems to save all your pieces. This does least harm, and loses {ending}"
        return Reason(Idea.LIMIT_LOSS, text, exchange.given)
    if not exchange.line[1].captured or context.best.score < -CLEAR:
        return None
    if exchange.kings(0) > exchange.kings(1):
        text = f"It takes a king, which is worth giving up {ending}"
    elif any(move.crowns for move in context.best.line[:9:2]):
        plies = next(n for n in range(1, 10, 2) if context.best.line[n - 1].crowns)
        line = format_line(context.best.line[: max(plies, len(exchange.line))])
        text = f"It gives up {exchange.balance()} to get a king, if play goes {line}."
    else:
        return None
    return Reason(Idea.SACRIFICE, text, exchange.given)


def parries(context: MoveContext) -> Reason | None:
    """The answer to a threat that some other move would fall to."""
    if (
        context.gain < 0
        or must_capture(context.board)
        or not any(map(context.loss, context.others))
    ):
        return None
    threat = context.threat(context.board, -context.best.score)
    if not threat:
        return None
    jump = threat.line[0]
    if not jump.captured:
        danger = f"a shot that wins {threat.balance()}: {format_line(threat.line)}"
    elif len(threat.line) == 1:
        danger = f"to take your {pieces_on(context.board, jump.captured)} with {jump}"
    else:
        danger = f"to win {threat.balance()} with {format_line(threat.line)}"
    if trade := context.trade:
        answer = f"This meets it with an even trade{trade.evidence()}"
    elif context.is_jumped or _still_works(context.after, threat):
        return None
    elif context.move.origin in threat.taken and jump.captured:
        answer = "This steps out of the way"
    elif jump.captured and context.move.destination in jump.path[1:]:
        answer = "This blocks the jump"
    else:
        answer = "This stops it"
    return Reason(Idea.PARRY, f"{context.opponent} threatens {danger}. {answer}.", threat.taken)


def threatens(context: MoveContext) -> Reason | None:
    """A new threat, which the opponent has time to meet."""
    if context.gain < 0 or can_jump(context.after):
        return None
    threat = context.threat(context.after, context.best.score)
    if not threat:
        return None
    jump = threat.line[0]
    if jump.captured and jump in context.results:  # it was there already
        return None
    if not jump.captured:
        text = f"It threatens a shot that wins {threat.balance()}: {format_line(threat.line)}."
    elif len(threat.line) == 1:
        victims = pieces_on(context.after, jump.captured)
        text = f"It attacks {context.opponent}'s {victims}: you threaten {jump}."
    else:
        text = f"It threatens to win {threat.balance()} with {format_line(threat.line)}."
    return Reason(Idea.THREAT, text, threat.taken)


def avoids_trap(context: MoveContext) -> Reason | None:
    """What is wrong with the move that looks best at a depth of one ply."""
    loss = context.loss(context.natural)
    if not loss:
        return None
    move, rest = loss.line[0], format_line(loss.line[1:])
    if context.board.rules.giveaway:
        text = f"It avoids {move}, after which you take {loss.balance()} if play goes {rest}."
        return Reason(Idea.AVOID_LOSS, text, move.path)
    if loss.is_shot(1):
        text = (
            f"{move} looks natural, but {context.opponent} then wins {loss.balance()} with {rest}"
        )
        return Reason(Idea.AVOID_SHOT, f"It avoids a shot: {text}.", move.path)
    text = f"{move} looks natural, but loses {loss.balance()} if play goes on with {rest}"
    return Reason(Idea.AVOID_LOSS, f"It avoids a trap: {text}.", move.path)


def keeps_safe(context: MoveContext) -> Reason | None:
    """One of the few moves that lose nothing."""
    losses = [loss for loss in map(context.loss, context.others) if loss]
    if context.is_jumped and not context.exchange:  # nothing shows that the pieces are won back
        return None
    if context.gain < 0 or 3 * len(losses) < 2 * len(context.others):
        return None
    loss = min(losses, key=lambda loss: len(loss.line))
    move, rest = loss.line[0], format_line(loss.line[1:])
    example = f"{move} loses {loss.balance()} to {rest}"
    if len(context.others) == 1:
        kind = "jumps" if must_capture(context.board) else "moves"
        text = f"It is the safer of your two {kind}: {example}."
    else:
        share = (
            "every other move loses" if len(losses) == len(context.others) else "most others lose"
        )
        text = f"It keeps your pieces safe, while {share} one or more. For example, {example}."
    return Reason(Idea.AVOID_LOSS, text, move.path)


def crowns(context: MoveContext) -> Reason | None:
    """A new king that is not taken at once."""
    square = context.move.destination
    if not context.move.crowns or any(square in move.captured for move in context.best.line[1:2]):
        return None
    rules = context.board.rules
    power = "move any distance along a line" if rules.flying_kings else "move backwards too"
    text = f"It makes a king on {rules.square_name(square)}, and a king can {power}."
    return Reason(Idea.CROWN, text, (square,))


def trades_ahead(context: MoveContext) -> Reason | None:
    """An even trade for the side that has more pieces, and the better game."""
    trade = context.trade
    if not trade or lead(context.board) <= 0 or context.best.score < CLEAR:
        return None
    if trade.kings(1) > trade.kings(0):
        return None
    text = (
        f"It trades {trade.balance()}{trade.evidence()}. "
        "You have more pieces, and a lead counts for more as the board empties."
    )
    return Reason(Idea.TRADE_AHEAD, text, trade.taken + trade.given)


def trades(context: MoveContext) -> Reason | None:
    """An even trade, with what it achieves."""
    trade = context.trade
    profit = trade and _profit(context, trade)
    if not trade or not profit:
        return None
    text = f"It trades {trade.balance()}{trade.evidence()}. That {profit}."
    return Reason(Idea.TRADE, text, trade.taken + trade.given)


def _still_works(board: Board, threat: Exchange) -> bool:
    """Whether a threat can be played out as before, with no new jump for the defender."""
    for ply, move in enumerate(threat.line):
        moves = legal_moves(board)
        if move not in moves or (ply % 2 and len(moves) > len(legal_moves(threat.boards[ply]))):
            return False
        board = apply(board, move)
    return not can_jump(board)


def _profit(context: MoveContext, trade: Exchange) -> str | None:
    board, end, rules = context.board, trade.boards[-1], context.board.rules
    last = trade.line[::2][-1]
    if trade.kings(0) > trade.kings(1):
        return f"costs {context.opponent} a king"
    if last.crowns and end.piece_at(last.destination):
        return "gets you a king"
    theirs = [
        square
        for square, piece in board.pieces().items()
        if piece.color is context.opponent and not piece.king and end.piece_at(square) != piece
    ]
    for square in theirs:
        if advance(rules, square, context.opponent) == 0:
            return f"opens a gap on {rules.square_name(square)} in {context.opponent}'s back row"
    for square in theirs:
        if advance(rules, square, context.opponent) >= rules.height // 2:
            return f"rids you of {context.opponent}'s advanced man on {rules.square_name(square)}"
    survivor = end.piece_at(last.destination)
    if survivor and survivor.color is board.turn and is_central(rules, last.destination):
        return f"leaves you a {pieces_on(end, (last.destination,))}, in the centre"
    rows = rules.height - 1 - advance(rules, last.destination, board.turn)
    if survivor == Piece(board.turn) and rows <= 2:
        return f"leaves you a {pieces_on(end, (last.destination,))}, close to becoming a king"
    for square in theirs:
        if is_central(rules, square) and not end.piece_at(square):
            return f"clears {context.opponent}'s man on {rules.square_name(square)} from the centre"
    return None
