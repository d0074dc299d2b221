"""Using an engine that speaks Hub, being one, and matches between any two players."""

from draughts_core.engines._hub import EngineError, Hub
from draughts_core.engines._match import match
from draughts_core.engines._result import MatchResult
from draughts_core.engines._server import serve
from draughts_core.pdn._archive._ballots import Ballot, BallotStatus, ballots

__all__ = [
    "Ballot",
    "BallotStatus",
    "EngineError",
    "Hub",
    "MatchResult",
    "ballots",
    "match",
    "serve",
]
