"""An opponent at three levels, and a teacher that says why a move is good."""

from draughts_core.coach._hint import Hint, hint
from draughts_core.coach._search import Analysis, Level, analyse, choose

__all__ = ["Analysis", "Hint", "Level", "analyse", "choose", "hint"]
