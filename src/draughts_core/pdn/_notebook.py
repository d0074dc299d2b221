"""A game as a notebook shows it."""

import html

from draughts_core import svg
from draughts_core._core.board import Board
from draughts_core.pdn._record import Record
from draughts_core.pdn._validate import move_number
from draughts_core.pdn._walking import first_board, walk


def as_html(record: Record) -> str:
    """Show the last position that the main line reaches, beside the players and the moves."""
    steps = [step for step in walk(record) if len(step.path) == 1]
    final: Board | None = steps[-1].after if steps else first_board(record)
    picture = (
        svg.render(final, size=300, last_move=steps[-1].move if steps else None) if final else ""
    )
    words = []
    for ply, step in enumerate(steps):
        opens = step.before.turn is step.before.rules.first_player
        number = f"{move_number(step.before, ply)}{'.' if opens else '...'} " * (opens or not ply)
        words.append(f"{number}{step.move}")
    if len(steps) < len(record.mainline) or record.source.fatal:
        words.append("(the rest cannot be replayed)")
    names = ("Event", "Date", "White", "Black", "Result")
    facts = [f"{name}: {record.tags.given(name)}" for name in names if record.tags.given(name)]
    text = "".join(f"<p>{html.escape(part)}</p>" for part in (", ".join(facts), " ".join(words)))
    return f'<div style="display:flex;gap:1em"><div>{picture}</div><div>{text}</div></div>'
