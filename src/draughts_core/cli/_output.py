"""Where a command's results go."""

import os

from draughts_core.pdn._rewrite import check_report_path, save_report

__all__ = ["check_report_path", "write_report"]


def write_report(path: str | os.PathLike[str], data: bytes) -> None:
    """Save a report, a page or a picture. It never replaces a file of games."""
    save_report(path, [data])
