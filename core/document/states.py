"""Exclusions, weights and edits that belong to one y column.

With one y they are the document's own, and those of any earlier y wait in `states`. With several, each has its own in
`states` from its first edit on, and until then the document's apply to it.
"""

import numpy as np

from core.arrays import Rows, union
from core.document import edits
from core.document.block_array import BlockArray
from core.document.document import DELETED, INCLUDED, Document, PointState
from core.document.naming import measured_behind, sources_of
from core.document.settings import Fit
from core.records import replace

_ANY_OTHER = ""  # the key of the state that a y starts from


def owner_of(document: Document, y: str, x: tuple[str, ...]) -> str:
    """The measured column behind y, so that its logarithm has the same points."""
    measured = measured_behind(document, y, x)
    return measured[0] if len(measured) == 1 else y


def state_of(document: Document) -> PointState:
    edited = (c for c in document.columns if c.by_hand or any(map(len, c.values.differences(c.measured))))
    return PointState(document.status, document.weight, {column.name: column.values for column in edited})


def with_state(document: Document, state: PointState) -> Document:
    """Rows that were added since belong to another y, and so count as deleted."""

    def padded(cells: BlockArray, value: float) -> BlockArray:
        return cells if len(cells) == len(document) else cells.extended(np.full(len(document) - len(cells), value))

    columns = []
    for column in document.columns:
        values = padded(state.values[column.name], np.nan) if column.name in state.values else column.measured
        measured = values if column.by_hand else column.measured
        columns.append(column if values is column.values else replace(column, values=values, measured=measured))
    status, weight = padded(state.status, DELETED), padded(state.weight, 1.0)
    document = replace(document, columns=tuple(columns), status=status, weight=weight)
    newer = [column.name for column in columns if column.formula and column.name not in state.values]
    edited = (part for c in columns if newer and c.name in state.values for part in c.values.differences(c.measured))
    return edits.recomputed(document, union(*edited), newer)


def for_new_outputs(document: Document, earlier: Fit, afresh: bool = True) -> Document:
    """After the fit's y columns have changed. A y with no state starts `afresh`, or else from the earlier y's."""
    fit = document.fit
    if not document.imported or (fit.outputs and earlier.outputs) or not fit.differences(earlier) & {"y", "outputs"}:
        return document
    states = dict(document.states)
    new = None if fit.outputs else owner_of(document, fit.y, fit.x)
    if earlier.outputs:
        states[_ANY_OTHER] = state_of(document)
    else:
        old = owner_of(document, earlier.y, earlier.x)
        if new == old or any(old in sources_of(document, name) for name in (*fit.x, *([fit.y] if new else []))):
            return document
        states[old] = state_of(document)
        states.setdefault(_ANY_OTHER, _as_imported(document) if afresh else states[old])
    state = states.pop(new if new in states else _ANY_OTHER) if new in states or not new else states[_ANY_OTHER]
    return replace(with_state(document, state), states=states)


def excluded_throughout(document: Document, rows: Rows) -> Document:
    """In every y that is fitted."""
    states = dict(document.states)
    for name, state in document.states.items() if document.fit.outputs else ():
        own = edits.exclude(replace(document, status=state.status), rows[rows < len(state.status)])
        states[name] = replace(state, status=own.status)
    return replace(edits.exclude(document, rows), states=states)


def _as_imported(document: Document) -> PointState:
    status = np.full(document.imported, INCLUDED, np.uint16)
    rows = edits.excluded_on_import(document)
    rows = rows[rows < document.imported]
    status[rows] = document.status.take(rows)
    return PointState(BlockArray.of(status), BlockArray.filled(len(status), 1.0), {})
