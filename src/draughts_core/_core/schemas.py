"""Our values as pydantic fields. Only pydantic's own calls load this module.

A value goes in as itself or as its stored form, and comes out as that form. The shapes here only
describe the forms, for JSON schemas: the checks are those of ``from_dict``. Each class passes
itself in, so that imports keep pointing one way.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from pydantic_core import (
    CoreSchema,
    PydanticCustomError,
    PydanticSerializationUnexpectedValue,
    ValidationError,
)
from pydantic_core import core_schema as core

from draughts_core._base.errors import (
    DraughtsError,
    ValueEnum,
    require_saved,
    require_type,
    stored,
)
from draughts_core._base.wording import printable, quoted

_RULES_VERSION = 1


def for_board(cls: Any) -> CoreSchema:
    """Return the schema of ``Board``."""
    return _field(cls, _board(), cls.from_dict, cls.to_dict)


def for_move(cls: Any) -> CoreSchema:
    """Return the schema of ``Move``."""
    shape = _object(
        "Move",
        optional=["options"],
        version=core.literal_schema([1]),
        rules=core.str_schema(),
        path=_path(),
        captured=core.list_schema(core.int_schema(ge=1)),
        crowns=core.bool_schema(),
        options=_options(),
    )
    return _field(cls, shape, cls.from_dict, cls.to_dict)


def for_outcome(cls: Any, terminations: Iterable[ValueEnum]) -> CoreSchema:
    """Return the schema of ``Outcome``."""
    return _field(cls, _outcome(terminations), cls.from_dict, cls.to_dict)


def for_live_game(cls: Any, terminations: Iterable[ValueEnum]) -> CoreSchema:
    """Return the schema of ``LiveGame``."""
    shape = _object(
        "LiveGame",
        optional=["clocks"],
        version=core.literal_schema([1, 2, 3]),
        start=_board(),
        moves=core.list_schema(_path()),
        declared=core.nullable_schema(_outcome(terminations)),
        unclaimed_draws=core.bool_schema(),
        clocks=core.list_schema(core.nullable_schema(core.float_schema(ge=0))),
    )
    return _field(cls, shape, cls.from_dict, cls.to_dict)


def for_piece(cls: Any) -> CoreSchema:
    """Return the schema of ``Piece``, whose form is its two attributes."""

    def load(data: Mapping[str, Any]) -> Any:
        if not {"color"} <= data.keys() <= {"color", "king"}:
            raise DraughtsError("a piece has 'color', and may have 'king'")
        return cls(data["color"], stored("king", data.get("king", False), bool))

    def dump(piece: Any) -> dict[str, Any]:
        return {"color": piece.color.value, "king": bool(piece.king)}

    shape = _object("Piece", optional=["king"], color=_color(), king=core.bool_schema())
    return _field(cls, shape, load, dump)


def for_rules(
    cls: type,
    restore: Callable[[object, dict[str, Any]], Any],
    parts_of: Callable[[Any], tuple[str, dict[str, object]]],
) -> CoreSchema:
    """Return the schema of ``Rules``, whose form is a standard rule set's name and options."""

    def load(data: Mapping[str, Any]) -> Any:
        data = {"version": _RULES_VERSION, "options": {}, **data}  # people type these by hand
        require_saved("saved rule set", data, _RULES_VERSION, ("version", "rules", "options"))
        return restore(data["rules"], stored("options", data["options"], dict))

    def dump(rules: Any) -> dict[str, Any]:
        base, options = parts_of(rules)
        return {"version": _RULES_VERSION, "rules": base, "options": options}

    shape = _object(
        "Rules",
        optional=["version", "options"],
        version=core.literal_schema([_RULES_VERSION]),
        rules=core.str_schema(),
        options=_options(),
    )
    return _field(cls, shape, load, dump)


def _field(
    cls: type, shape: CoreSchema, load: Callable[[Any], Any], dump: Callable[[Any], Any]
) -> CoreSchema:
    def validate(value: object, _shape: object) -> Any:
        if isinstance(value, cls):
            return value
        try:
            require_type("the value", value, cls, Mapping)
            return load(value)
        except (DraughtsError, TypeError) as cause:
            raise _invalid(cls, value, cause) from None

    def serialize(value: object) -> Any:
        if not isinstance(value, cls):  # a union then tries its next member
            raise PydanticSerializationUnexpectedValue(f"Expected {cls.__name__}")
        return dump(value)

    serialization = core.plain_serializer_function_ser_schema(serialize)
    return core.no_info_wrap_validator_function(validate, shape, serialization=serialization)


def _invalid(cls: type, value: object, cause: Exception) -> ValidationError:
    """Build an error that only quotes the input.

    A server echoes it as JSON, which would fail at a NaN or a lone surrogate.
    """
    error = PydanticCustomError("value_error", "{error}", {"error": printable(str(cause))})
    return ValidationError.from_exception_data(
        cls.__name__, [{"type": error, "input": quoted(value)}]
    )


def _board() -> CoreSchema:
    return _object(
        "Board",
        version=core.literal_schema([1]),
        rules=core.str_schema(),
        options=_options(),
        fen=core.str_schema(),
        history=core.list_schema(core.str_schema()),
        quiet_plies=core.int_schema(ge=0),
        endgame_plies=core.dict_schema(core.str_schema(), core.int_schema(ge=0)),
    )


def _outcome(terminations: Iterable[ValueEnum]) -> CoreSchema:
    return _object(
        "Outcome",
        version=core.literal_schema([1]),
        termination=core.literal_schema([each.value for each in terminations]),
        winner=core.nullable_schema(_color()),
    )


def _color() -> CoreSchema:
    return core.literal_schema(["black", "white"])


def _path() -> CoreSchema:
    return core.list_schema(core.int_schema(ge=1), min_length=2)


def _options() -> CoreSchema:
    several = core.list_schema(core.union_schema([core.int_schema(), core.str_schema()]))
    value = core.union_schema([core.bool_schema(), core.int_schema(), core.str_schema(), several])
    return core.dict_schema(core.str_schema(), core.nullable_schema(value))


def _object(name: str, *, optional: Collection[str] = (), **parts: CoreSchema) -> CoreSchema:
    """Describe an object with just these keys. Its name becomes an OpenAPI component's."""
    fields = {
        key: core.typed_dict_field(part, required=key not in optional)
        for key, part in parts.items()
    }
    return core.typed_dict_schema(fields, extra_behavior="forbid", ref=f"draughts_core.{name}")
