"""Records with named fields. msgspec makes such a class twenty times as fast as `dataclasses` does."""

from abc import ABCMeta
from typing import TYPE_CHECKING, dataclass_transform

from msgspec import Struct, StructMeta, field
from msgspec.structs import asdict

if TYPE_CHECKING:
    from dataclasses import replace  # which does the same, and whose arguments mypy checks against the fields
else:
    from msgspec.structs import replace

__all__ = ["MutableRecord", "Record", "asdict", "field", "field_names", "replace"]


class _AbstractStructMeta(StructMeta, ABCMeta):
    """Lets a record have abstract methods."""


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record(Struct, frozen=True, dict=True, weakref=True, metaclass=_AbstractStructMeta):
    """Immutable. Equal by its fields or, with `eq=False`, only to itself. It may have cached properties."""


class MutableRecord(Struct):
    """For something that is filled in step by step."""


def field_names(kind: type[Record]) -> tuple[str, ...]:
    return kind.__struct_fields__
