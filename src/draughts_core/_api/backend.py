"""The one place that picks a back end."""

import os
from typing import TYPE_CHECKING

__all__ = [
    "apply",
    "backend",
    "engine_for",
    "index_in_tables",
    "legal_moves",
    "outcome",
    "packed_reaches",
    "replay_packed",
    "scan_game",
    "spell_moves",
    "unpack_moves",
]


def _choose() -> str:
    wanted = os.environ.get("DRAUGHTS_CORE_BACKEND", "")
    if wanted not in ("", "c", "python"):
        raise ImportError(f"DRAUGHTS_CORE_BACKEND must be 'c' or 'python', not {wanted!r}")
    if wanted == "python":
        return wanted
    try:
        import draughts_core._kernel._native  # noqa: F401
    except ImportError as cause:
        if wanted == "c":
            raise ImportError(
                "DRAUGHTS_CORE_BACKEND=c, but the C kernel is not built; "
                "install the library again with a C compiler at hand"
            ) from cause
        return "python"
    return "c"


_BACKEND = _choose()

if _BACKEND == "c" or TYPE_CHECKING:
    from draughts_core._kernel._native import (
        index_in_tables,
        packed_reaches,
        replay_packed,
        scan_game,
        spell_moves,
        unpack_moves,
    )
    from draughts_core._kernel.native import apply, engine_for, legal_moves, outcome
else:
    from draughts_core._core.reference import apply, legal_moves, outcome

    def _leave_it_to_python(*_arguments: object) -> None:
        """Stand in for a call that may always answer None."""

    engine_for = scan_game = replay_packed = unpack_moves = packed_reaches = _leave_it_to_python
    index_in_tables = spell_moves = _leave_it_to_python


def backend() -> str:
    """Return ``"c"`` if the compiled kernel is in use, and otherwise ``"python"``."""
    return _BACKEND
