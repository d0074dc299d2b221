"""What Gymnasium knows of our environment before it makes one."""

from collections.abc import Callable
from typing import Any

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}

_ID = "draughts_core/Draughts-v0"


def register(maker: Callable[..., object]) -> None:
    """Give a function our id, if Gymnasium is installed."""
    maker.metadata = METADATA  # type: ignore[attr-defined]  # make() finds the render modes here
    try:
        import gymnasium
    except ImportError:
        return
    if _ID not in gymnasium.registry:
        # By its public name, since data sets store the spec and make the environment from it.
        gymnasium.register(_ID, entry_point=f"{maker.__module__}:{maker.__name__}")
