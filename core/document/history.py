"""Undo and redo, as a list of named documents."""

from __future__ import annotations

from core.document.block_array import BlockArray
from core.document.column import Column
from core.document.document import Document
from core.records import Record

# Past either limit the oldest steps are forgotten.
MAX_STEPS = 10_000
MAX_BYTES = 200_000_000
_MOST_WEIGHED = 1000  # changed columns, which then stand for all: 20,000 would hold up a click


class _Step(Record):
    name: str
    document: Document
    size: int = 0


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [_Step("", document)]
        self._at = 0

    @property
    def document(self) -> Document:
        return self._steps[self._at].document

    @property
    def undo_name(self) -> str:
        return self._steps[self._at].name if self._at else ""

    @property
    def redo_name(self) -> str:
        return self._steps[self._at + 1].name if self._at + 1 < len(self._steps) else ""

    def push(self, name: str, document: Document, merge: bool = False) -> None:
        """Add a step. With `merge`, it continues the last one if that has the same name."""
        if merge and name == self.undo_name and not self.redo_name:
            self._at -= 1
        self._steps[self._at + 1 :] = [_Step(name, document, _new_bytes(document, self.document))]
        size = sum(step.size for step in self._steps[1:])
        while len(self._steps) > 2 and (len(self._steps) > MAX_STEPS + 1 or size > MAX_BYTES):
            del self._steps[0]
            size -= self._steps[0].size
        self._at = len(self._steps) - 1

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)


def _new_bytes(document: Document, before: Document) -> int:
    """The memory that `document` does not share with `before`."""
    replaced, former = document.columns_replaced_since(before), before.columns_replaced_since(document)
    stride = len(replaced) // _MOST_WEIGHED + 1

    def cells(of: Document, columns: list[Column]) -> set[BlockArray]:
        own = (part for state in of.states.values() for part in (state.status, state.weight, *state.values.values()))
        return {of.status, of.weight, *own, *(part for each in columns for part in (each.values, each.measured))}

    new, old = cells(document, replaced[::stride]), cells(before, former[::stride])
    shared = {id(part) for gone in old - new for part in gone.parts}
    return stride * sum(8 if id(part) in shared else part.nbytes for changed in new - old for part in changed.parts)
