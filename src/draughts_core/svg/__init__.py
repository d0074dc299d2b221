"""Pictures of a board, as SVG.

A picture has no ids, style sheets, scripts or links, so any number of them can share a page.
"""

from draughts_core.svg._render import render

__all__ = ["render"]
