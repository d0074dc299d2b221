"""A unified diff of a file, made game by game, since a whole archive would take hours."""

import difflib
import itertools
from collections.abc import Iterable, Iterator

_CONTEXT = 3


def unified_diff(label: str, old: str, games: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Yield the lines. Each game is its first line in the old text, from 1, and its new text."""
    before, after = _lines(old), list[str]()
    codes: list[tuple[str, int, int, int, int]] = []
    start = 0
    for (_, text), (following, _) in itertools.pairwise([*games, (len(before) + 1, "")]):
        new, base = _lines(text), len(after)
        end = max(following - 1, start)
        # The blank line between games is written ahead of the next.
        end -= start < end < len(before) and not before[end - 1].strip()
        for kind, i, j, m, n in difflib.SequenceMatcher(None, before[start:end], new).get_opcodes():
            span = start + i, start + j, base + m, base + n
            if codes and codes[-1][0] == kind == "equal":
                _, i, _, m, _ = codes.pop()
                span = i, span[1], m, span[3]
            codes.append((kind, *span))
        after += new
        start = end
    whole = difflib.SequenceMatcher()
    whole.opcodes = codes  # type: ignore[attr-defined]
    yield f"--- {label}\n+++ {label}\n"
    for group in whole.get_grouped_opcodes(_CONTEXT):
        (_, i, _, m, _), (_, _, j, _, n) = group[0], group[-1]
        yield f"@@ -{i + (j > i)},{j - i} +{m + (n > m)},{n - m} @@\n"
        for tag, i, j, m, n in group:
            yield from _marked(" " if tag == "equal" else "-", before[i:j])
            yield from _marked("+", [] if tag == "equal" else after[m:n])


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _marked(sign: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield sign + (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
