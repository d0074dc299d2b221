"""The one place that picks a back end."""

import os
from typing import TYPE_CHECKING

__all__ = ["LeafCounter", "apply", "backend", "legal_moves"]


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
                "install draughts-core again with a C compiler at hand"
            ) from cause
        return "python"
    return "c"


_BACKEND = _choose()

if _BACKEND == "python" or TYPE_CHECKING:
    from draughts_core._core.reference import LeafCounter, apply, legal_moves
else:
    from draughts_core._kernel.native import LeafCounter, apply, legal_moves


def backend() -> str:
    """Return ``"c"`` if the compiled kernel is in use, and otherwise ``"python"``."""
    return _BACKEND
