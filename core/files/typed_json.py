"""Reading JSON into dataclasses, with every value checked against its annotation."""

import types
import typing
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any


def typed(kind: Any, value: Any) -> Any:
    """A JSON value as the annotated type. Raises TypeError if it is anything else."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        hints = typing.get_type_hints(kind)
        return kind(**{f.name: typed(hints[f.name], value[f.name]) for f in fields(kind) if f.name in value})
    if origin in (types.UnionType, typing.Union):
        for option in arguments:
            try:
                return typed(option, value)
            except TypeError:
                continue
    elif origin is tuple and isinstance(value, list):
        kinds = [arguments[0]] * len(value) if arguments[-1] is Ellipsis else arguments
        return tuple(typed(*pair) for pair in zip(kinds, value, strict=True))
    elif kind is datetime:
        return datetime.fromisoformat(value)
    elif type(value) is kind or (origin is typing.Literal and value in arguments):
        return value
    elif kind is float and type(value) is int:
        return float(value)
    raise TypeError(f"{str(value)[:40]} is out of place")
