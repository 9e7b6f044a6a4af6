"""Another file's points, added to a table as one more series."""

from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.document import edits
from core.document.block_array import BlockArray
from core.document.column import Column
from core.document.document import EXCLUDED, INCLUDED, Document, PointState
from core.document.naming import sources_of
from core.errors import Refusal
from core.records import replace
from core.series.groups import groups_of

_TEXT = np.dtypes.StringDType()


def with_series_added(table: Document, new: Document) -> Document:
    """Its rows follow the imported ones, and a text column names the series. Columns that match none are kept too."""
    at, count = table.imported, len(new)
    matches = _matches(table, new)

    def inserted(cells: BlockArray, values: Any) -> BlockArray:
        return BlockArray.of(np.insert(cells.array, at, np.broadcast_to(values, count)))

    def joined(column: Column, other: Column | None) -> Column:
        values = np.nan if other is None else _in_terms_of(column, other)
        if column.by_hand and other is None:
            values = np.nanmedian(column.values.array)
        measured = inserted(column.measured, values)
        cells = measured if column.values is column.measured else inserted(column.values, values)
        labels = None if column.labels is None else np.insert(_labels(column, len(table)), at, _labels(other, count))
        return replace(column, values=cells, measured=measured, labels=labels)

    columns, blank = [joined(column, matches.get(column.name)) for column in table.columns], _blank(len(table))
    for other in new.columns:
        if other not in matches.values():
            name = edits.unused_name(replace(table, columns=tuple(columns)), other.name)
            labels = None if other.labels is None else np.empty(0, _TEXT)
            columns.append(joined(replace(other, name=name, values=blank, measured=blank, labels=labels), other))
    groups = _group_column(table, new, columns)
    reasons = tuple(dict.fromkeys([*table.reasons, *new.reasons]))
    codes = np.array([*range(EXCLUDED + 1), *(EXCLUDED + 1 + reasons.index(each) for each in new.reasons)], np.uint16)
    status = codes[new.status.array] if new.reasons else INCLUDED
    source = table.source
    combined = replace(
        table,
        columns=tuple(({column.name: column for column in columns} | {groups.name: groups}).values()),
        status=inserted(table.status, status),
        weight=inserted(table.weight, 1.0),
        imported=at + count,
        fit=table.fit.with_changes(group=groups.name),
        reasons=reasons,
        source=replace(
            source,
            notes=(*source.notes, *(f"{new.source.name}: {note}" for note in new.source.notes)),
            summary=f"{source.summary} · with {new.source.name}".removeprefix(" · "),
            exclusions=tuple(dict.fromkeys([*source.exclusions, *new.source.exclusions])),
            added=(*source.added, new.source.path) if new.source.path else source.added,
        ),
    )
    combined = _with_formulas(combined, np.arange(at, at + count))
    states = {
        y: PointState(
            inserted(state.status, status),
            inserted(state.weight, 1.0),
            {
                name: inserted(c, combined.column(name).values.array[at : at + count])
                for name, c in state.values.items()
            },
        )
        for y, state in table.states.items()
    }
    return replace(combined, states=states)


def _blank(count: int) -> BlockArray:
    return BlockArray.filled(count, np.nan)


def _labels(column: Column | None, count: int) -> NDArray[Any]:
    labels = np.full(count, "", _TEXT)
    if column is not None and column.labels is not None:
        labels[: len(column.labels)] = column.labels
    return labels


def _matches(table: Document, new: Document) -> dict[str, Column]:
    """By name. Where that finds no x or no y, the new table's own choice of them stands in."""
    known = {column.name.casefold(): column for column in table.columns if not column.formula}
    known |= {column.first_heading.name.casefold(): column for column in known.values() if column.imported_as}
    pairs = ((known.get(other.name.casefold()), other) for other in new.columns)
    matches = {own.name: other for own, other in pairs if own and (own.labels is None) == (other.labels is None)}
    inputs = _measured(table, table.fit.own_x or table.fit.x)
    outputs = [name for name in _measured(table, table.fit.outputs or (table.fit.y,)) if name not in inputs]
    for mine, theirs in (inputs, new.fit.own_x or new.fit.x), (outputs, new.fit.outputs or (new.fit.y,)):
        if matches.keys().isdisjoint(mine):
            spare = (column for column in map(new.column, dict.fromkeys(theirs)) if column not in matches.values())
            matches |= zip(mine, spare, strict=False)
        if matches.keys().isdisjoint(mine) and mine:
            raise Refusal(f"“{new.source.name}” has no column that could be “{mine[0]}”, so it was not added.")
    return matches


def _measured(table: Document, names: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(source for name in names for source in sources_of(table, name)))


def _in_terms_of(column: Column, other: Column) -> Floats:
    if column.clock and other.clock:
        return np.asarray(other.counted_in(column.clock.unit).values.array + column.clock.elapsed(other.clock.origin))
    if column.unit and other.unit and other.unit not in (column.unit, column.first_heading.unit):
        raise Refusal(f"“{other.name}” is in {other.unit}, and “{column.name}” in {column.unit}, so it was not added.")
    return other.values.array


def _group_column(table: Document, new: Document, columns: list[Column]) -> Column:
    """Each file's name, or the names of its own groups."""
    old, added = _series_names(table, ""), _series_names(new, f"{_title(new)}: ")
    taken, suffix, number = set(old.tolist()), "", 1
    while not taken.isdisjoint(np.strings.add(added, suffix).tolist()):
        suffix = f" {(number := number + 1)}"
    labels = np.insert(old, table.imported, np.strings.add(added, suffix))
    reused = table.fit.group if table.fit.group and table.column(table.fit.group).labels is not None else ""
    name = reused or edits.unused_name(replace(table, columns=tuple(columns)), "series")
    return Column(name, _blank(len(labels)), _blank(len(labels)), labels=labels)


def _series_names(document: Document, prefix: str) -> NDArray[Any]:
    names = np.full(len(document), _title(document), _TEXT)
    for label, rows in groups_of(document.column(document.fit.group)).items() if document.fit.group else ():
        names[rows] = prefix + label
    return names


def _title(document: Document) -> str:
    return PurePath(document.source.name).stem or "Drawn"


def _with_formulas(document: Document, rows: NDArray[np.intp]) -> Document:
    document = edits.recomputed(document, rows, [column.name for column in document.columns if column.formula])
    columns = (
        replace(c, measured=c.measured.put(rows, c.values.take(rows))) if c.formula else c for c in document.columns
    )
    return replace(document, columns=tuple(columns))
