"""Errors, argument checks, wording and atomic files. Nothing here knows a game."""
