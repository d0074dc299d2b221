"""A game as plain data for pickles, which must not name a private class."""

from typing import Any

from draughts_core.pdn._diagnostics import Code, Finding
from draughts_core.pdn._record import BUILT, Choice, Doubt, Excerpt, Layout, Record, Source
from draughts_core.pdn._tags import Tags

_CODES = {code.label: code for code in Code}


def save(record: Record) -> dict[str, Any]:
    """Take a record apart."""
    choice = record.choice
    return {
        "tags": tuple(record.tags.items()),
        "comments": record.comments,
        "mainline": record.mainline,
        "asides": record.asides,
        "retagged": record.retagged,
        "source": None if record.source is BUILT else _save_source(record.source),
        "choice": (choice.rules, [(d.code.label, *d[1:]) for d in choice.doubts], *choice[2:]),
    }


def load(data: dict[str, Any]) -> Record:
    """Put a record together again. Its choice of rules is left out where none was stored."""
    source = BUILT if data["source"] is None else _load_source(data["source"])
    parts = data["comments"], data["mainline"], data["asides"]
    rules, doubts, *rest = data.get("choice", (None, ()))
    choice = Choice(rules, tuple(Doubt(_CODES[label], *parts) for label, *parts in doubts), *rest)
    return Record(Tags(data["tags"]), *parts, source, data["retagged"], choice)


def _save_source(source: Source) -> dict[str, Any]:
    return {
        "text": source.excerpt.text,
        "place": (source.excerpt.number, source.excerpt.line, source.excerpt.column),
        "file": (source.excerpt.is_guessed, source.excerpt.file),
        "findings": [(f.code.label, f.message, f.offset) for f in source.findings],
        "fatal": source.findings.index(source.fatal) if source.fatal else None,
        "layout": _save_layout(source.layout),
        "tag_offsets": source.tag_offsets,
        "terminator": (source.terminator, source.terminator_offset),
    }


def _load_source(data: dict[str, Any]) -> Source:
    findings = [Finding(_CODES[label], text, offset) for label, text, offset in data["findings"]]
    is_guessed, file = data.get("file", (False, None))
    return Source(
        Excerpt(data["text"], *data["place"])._replace(is_guessed=is_guessed, file=file),
        findings,
        None if data["fatal"] is None else findings[data["fatal"]],
        _load_layout(data["layout"]),
        data["tag_offsets"],
        *data["terminator"],
    )


def _save_layout(layout: Layout) -> tuple[Any, ...]:
    inner = {index: list(map(_save_layout, lines)) for index, lines in layout.variations.items()}
    return layout.offsets, inner


def _load_layout(data: tuple[Any, ...]) -> Layout:
    offsets, inner = data
    return Layout(
        offsets, {index: list(map(_load_layout, lines)) for index, lines in inner.items()}
    )
