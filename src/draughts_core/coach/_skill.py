"""How well the computer plays, as a level or a strength, and how people write that."""

import re
from typing import TypeAlias

from draughts_core import DraughtsError
from draughts_core._base.errors import as_int, unboxed
from draughts_core._base.wording import quoted
from draughts_core.coach._opponent import STRENGTH_OF, STRENGTHS, Level

Skill: TypeAlias = Level | int


def read_skill(given: object) -> Skill | None:
    """Read ``"hard"``, ``12``, ``"12"`` or ``"strength 12"``. None if it is nothing of the kind."""
    if isinstance(given := unboxed(given), int):
        return as_int("a strength", given, 1, len(STRENGTHS))
    if not isinstance(given, str):
        return None
    if (text := given.strip().lower()) in list(Level):
        return Level(text)
    if not (number := re.fullmatch(r"(?:strength[: ] *)?([-+]?[0-9][0-9.]*)", text)):
        return None
    if number[1] not in map(str, STRENGTHS):
        raise DraughtsError(f"a strength must be from 1 to {len(STRENGTHS)}, not {quoted(given)}")
    return int(number[1])


def skill_name(skill: Skill) -> str:
    """Write ``hard`` or ``strength 12``."""
    return skill.value if isinstance(skill, Level) else f"strength {skill}"


def strength_of(skill: Skill) -> int:
    """Return a level or a strength as a number."""
    return STRENGTH_OF[skill] if isinstance(skill, Level) else skill
