"""The root of every error that bad input raises."""

from draughts_core._base.public import exported


@exported
class DraughtsError(ValueError):
    """The base of every error about bad input."""
