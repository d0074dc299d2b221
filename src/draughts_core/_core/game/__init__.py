"""Bare positions, and the moves that the rules allow in them."""
