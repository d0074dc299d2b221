"""An opponent at three levels, and a teacher that says why a move is good."""

from typing import TYPE_CHECKING

from draughts_core._base.public import load_on_demand
from draughts_core.coach._analysis import Analysis, analyse, rank_moves
from draughts_core.coach._hint import Hint, hint
from draughts_core.coach._ideas import Idea
from draughts_core.coach._opponent import Level, choose
from draughts_core.coach._review import ReviewedMove, review

__all__ = [
    "Analysis",
    "Hint",
    "Idea",
    "Level",
    "ReviewedMove",
    "analyse",
    "annotate",
    "choose",
    "hint",
    "rank_moves",
    "review",
]

if TYPE_CHECKING:
    from draughts_core.coach._annotation import annotate
else:
    __getattr__, __dir__ = load_on_demand(globals(), {"_annotation": ["annotate"]})  # it needs pdn
