"""What the numeric annotation glyphs mean. PDN takes them from PGN, less those about chess."""

from draughts_core.pdn._node import NAG_OF_STRENGTH

#: Those that players know by a sign.
SIGNS = {nag: mark for mark, nag in NAG_OF_STRENGTH.items()} | {
    7: "\u25a1",
    10: "=",
    13: "\u221e",
    14: "+=",
    15: "=+",
    16: "\u00b1",
    17: "\u2213",
    18: "+-",
    19: "-+",
}

_DEGREES = ("slight", "moderate", "decisive")
_GRADES = ("very poorly", "poorly", "well", "very well")
#: From each of these numbers on, every phrase is said of White and then of Black.
_OF_A_SIDE = {
    20: ["has a crushing advantage", "is in zugzwang"],
    24: [f"has a {d} advantage in {what}" for what in ("space", "development") for d in _DEGREES],
    36: ["has the initiative", "has a lasting initiative", "has the attack"],
    42: [f"has {how} compensation" for how in ("too little", "enough", "more than enough")],
    48: [f"has a {degree} advantage in the centre" for degree in _DEGREES],
    66: ["has a weak back row", "has a well guarded back row"],
    70: [f"has a {how} {what} king" for what in ("guarded", "placed") for how in _GRADES[1:3]],
    102: [f"has {how} coordinated pieces" for how in _GRADES[1:3]],
    106: [f"played the {p} {how}" for p in ("opening", "middle game", "ending") for how in _GRADES],
    130: [f"has {degree} counterplay" for degree in _DEGREES],
    136: ["is short of time", "is very short of time"],
}
_WORDS = {
    0: "",
    8: "The only good move",
    9: "The worst move",
    11: "Equal chances in a quiet position",
    12: "Equal chances in an active position",
    146: "A new move",
} | {
    first + 2 * index + offset: f"{side} {phrase}"
    for first, phrases in _OF_A_SIDE.items()
    for index, phrase in enumerate(phrases)
    for offset, side in enumerate(("White", "Black"))
}


def in_words(nag: int) -> str:
    """Say what a glyph means that has no sign."""
    return _WORDS.get(nag, f"Annotation no. {nag}")
