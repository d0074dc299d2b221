"""Saying which extra a missing package belongs to."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def from_extra(extra: str, feature: str) -> Iterator[None]:
    """Wrap the imports of packages that an extra installs."""
    try:
        yield
    except ModuleNotFoundError as cause:
        if (cause.name or "draughts_core").startswith("draughts_core"):
            raise
        raise ModuleNotFoundError(
            f"{feature} needs the package {cause.name}: install draughts-core[{extra}]",
            name=cause.name,
        ) from cause
