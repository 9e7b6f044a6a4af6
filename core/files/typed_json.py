"""Reading JSON into records, with every value checked against its annotation."""

import types
import typing
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from core.records import Record, field_names

Readers = Mapping[type, Callable[[Any], Any]]  # for the types that read themselves
_NONE: Readers = {}


def typed_fields(kind: type[Record], entry: Mapping[str, Any], readers: Readers = _NONE) -> dict[str, Any]:
    """The values in a JSON object that a record has fields for."""
    return {name: typed(hint, entry[name], readers) for name, hint in _hints(kind).items() if name in entry}


@cache  # evaluating annotations is slow, and a project may have thousands of columns
def _hints(kind: type[Record]) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {name: hints[name] for name in field_names(kind)}


def typed(kind: Any, value: Any, readers: Readers = _NONE) -> Any:
    """A JSON value as the annotated type. Raises TypeError if it is anything else."""
    if type(value) is kind:
        return value
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind in readers:
        return readers[kind](value)
    if isinstance(kind, type) and issubclass(kind, Record):
        return kind(**typed_fields(kind, value, readers))
    if origin in (types.UnionType, typing.Union):
        if type(value) in arguments:
            return value
        for option in arguments:
            try:
                return typed(option, value, readers)
            except TypeError:
                continue
    elif origin is tuple and isinstance(value, list):
        kinds = [arguments[0]] * len(value) if arguments[-1] is Ellipsis else arguments
        return tuple(typed(*pair, readers) for pair in zip(kinds, value, strict=True))
    elif kind is datetime:
        return datetime.fromisoformat(value)
    elif origin is typing.Literal and value in arguments:
        return value
    elif kind is float and type(value) is int:
        return float(value)
    raise TypeError(f"{str(value)[:40]} is out of place")
