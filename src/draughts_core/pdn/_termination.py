"""The words of the Termination tag: PGN's, and ours where PGN has only ``normal``."""

from draughts_core._core.outcome import Outcome, Termination

_OTHER_GAMES = (Termination.FOUR_IN_A_ROW, Termination.GRID_FULL)
_WRITTEN = {Termination.TIME_OUT: "time forfeit", Termination.FORFEIT: "rules infraction"}
_READ = {
    **{ending.value: ending for ending in Termination if ending not in _OTHER_GAMES},
    **{word: ending for ending, word in _WRITTEN.items()},
    "abandoned": Termination.FORFEIT,
    **dict.fromkeys(("adjudication", "death", "emergency"), Termination.UNKNOWN),
}


def read_termination(text: str) -> Termination | None:
    """Return the end that a value names. ``normal`` names none, and leaves it to the board."""
    return _READ.get(_folded(text))


def write_termination(ending: Termination) -> str:
    """Return the value that is read back as an end."""
    return _WRITTEN.get(ending, ending.value)


def describes(text: str, outcome: Outcome | None) -> bool:
    """Tell whether a value is true of how a game stands."""
    if outcome is None:
        return _folded(text) == "unterminated"
    if _folded(text) == "normal":
        return outcome.termination not in _WRITTEN
    return read_termination(text) is outcome.termination


def _folded(text: str) -> str:
    return " ".join(text.lower().split())
