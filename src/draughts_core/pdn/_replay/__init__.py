"""Choosing the rules, playing the moves, and finding what is wrong."""
