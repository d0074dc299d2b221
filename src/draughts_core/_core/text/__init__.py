"""Moves as people write them, and the reasons for refusing one."""
