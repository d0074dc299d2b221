"""From bytes to a tree of moves. No board is consulted."""
