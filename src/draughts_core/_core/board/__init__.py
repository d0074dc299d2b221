"""A position with its past: playing on, judging, and its written forms."""
