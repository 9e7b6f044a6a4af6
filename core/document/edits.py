"""Every change to a document. Each takes a document and returns a new one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import NO_ROWS, Floats, Rows
from core.document.block_array import BlockArray
from core.document.column import Column, is_unnamed
from core.document.document import DELETED, EXCLUDED, INCLUDED, Document
from core.document.inverse import solve_source
from core.document.naming import find_column, formula_of, sources_of
from core.document.renaming import with_columns_renamed, with_names_of
from core.document.settings import SERIES_SETTINGS, Fit
from core.errors import Refusal
from core.formula.tree import evaluate, variables_in
from core.records import replace

LIGHTEST, HEAVIEST = 1e-4, 1e4


def set_values(document: Document, rows: Rows, values: Mapping[str, ArrayLike]) -> Document:
    """Put new values in some rows of some columns. A formula column and its source follow each other."""
    given = dict(values)
    for name in values:
        if document.column(name).formula:
            given |= _worked_back(document, rows, name, given)
    return put_values(document, rows, given)


def _worked_back(document: Document, rows: Rows, name: str, given: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    """The source's values behind new ones in a formula column, if it is clear which source that is."""
    column = document.column(name)
    tree = formula_of(document, column)
    sources = variables_in(tree)
    inputs = {source for x in document.fit.x if x != name for source in sources_of(document, x)}
    free = [source for source in sources if source not in given and source not in inputs]
    if len(free) != 1:
        return {}
    now = {s: np.broadcast_to(given.get(s, document.column(s).values.take(rows)), rows.shape) for s in sources}
    known = document.column(free[0]).values.parts[0]
    known = known[np.isfinite(known) & np.isfinite(column.values.parts[0])]
    now[free[0]] = np.nan_to_num(now[free[0]], nan=np.sort(known)[len(known) // 2] if len(known) else 1.0)
    return {free[0]: solve_source(tree, now, free[0], np.broadcast_to(given[name], rows.shape).astype(float))}


def put_values(document: Document, rows: Rows, values: Mapping[str, ArrayLike]) -> Document:
    """The same, where only formula columns follow."""
    columns = dict(document.names)
    for name, new in values.items():
        edited = replace(columns[name], values=columns[name].values.put(rows, new))
        columns[name] = replace(edited, measured=edited.values) if edited.by_hand else edited
    formulas = (column.name for column in document.columns if column.formula and column.name not in values)
    following = [name for name in formulas if not values.keys().isdisjoint(sources_of(document, name))]
    return recomputed(replace(document, columns=tuple(columns.values())), rows, following)


def recomputed(document: Document, rows: Rows, formulas: Sequence[str]) -> Document:
    """With some rows of some formula columns worked out again."""
    if not formulas or not len(rows):
        return document
    columns = dict(document.names)
    for column in map(document.column, formulas):
        tree = formula_of(document, column)
        new = evaluate(tree, {name: columns[name].values.take(rows) for name in variables_in(tree)})
        columns[column.name] = replace(column, values=column.values.put(rows, np.where(np.isfinite(new), new, np.nan)))
    return replace(document, columns=tuple(columns.values()))


def with_blank_rows(document: Document, count: int) -> Document:
    arrays = [column.measured for column in document.columns] + [column.values for column in document.edited]
    longer = dict(zip(arrays, BlockArray.all_extended(arrays, count, np.nan), strict=True))
    columns = [replace(each, values=longer[each.values], measured=longer[each.measured]) for each in document.columns]
    return replace(
        document,
        columns=tuple(columns),
        status=document.status.extended(np.full(count, INCLUDED)),
        weight=document.weight.extended(np.ones(count)),
    )


def add_rows(document: Document, count: int, values: Mapping[str, ArrayLike]) -> Document:
    """Append rows. Where the fit reads w or σ from a column and none is given, they get a typical one."""
    grown = with_blank_rows(document, count)
    rows = np.arange(len(document), len(grown))
    grown = set_values(grown, rows, values)
    for name in document.fit.weight_columns:
        cells = grown.column(name).values
        known = cells.parts[0][cells.parts[0] > 0]
        lacking = rows[np.isnan(cells.take(rows))]
        grown = set_values(grown, lacking, {name: np.median(known) if len(known) else 1.0})
    return grown


def set_weights(document: Document, rows: Rows, weights: ArrayLike) -> Document:
    if not np.all(np.isfinite(weights) & (np.asarray(weights) >= 0)):
        raise Refusal("A weight must be a number, 0 or more.")
    return replace(document, weight=document.weight.put(rows, weights))


def scale_weights(document: Document, rows: Rows, factor: float) -> Document:
    now = document.weight.take(rows)
    scaled = np.clip(
        np.maximum(now, LIGHTEST * (factor > 1)) * factor, np.minimum(now, LIGHTEST), np.maximum(now, HEAVIEST)
    )
    # Steps up and down again must land on exactly 1, or the point would count as reweighted for ever.
    return set_weights(document, rows, np.where(np.abs(scaled - 1) < 1e-9, 1.0, scaled))


def exclude(document: Document, rows: Rows, reason: str = "") -> Document:
    reasons = tuple(dict.fromkeys([*document.reasons, reason])) if reason else document.reasons
    status = EXCLUDED + 1 + reasons.index(reason) if reason else EXCLUDED
    return replace(document, status=document.status.put(_present(document, rows), status), reasons=reasons)


def include(document: Document, rows: Rows) -> Document:
    return replace(document, status=document.status.put(_present(document, rows), INCLUDED))


def delete(document: Document, rows: Rows) -> Document:
    return replace(document, status=document.status.put(rows, DELETED))


def restore(document: Document, rows: Rows) -> Document:
    """Put points back as they were measured, with no weight by hand."""
    imported = rows[rows < document.imported]
    restored = put_values(document, imported, {c.name: c.measured.take(imported) for c in document.edited})
    return set_weights(restored, rows, 1.0)


def untouched(document: Document) -> Document:
    """The table as it was imported, under the same fit."""
    count = document.imported
    columns = [
        replace(c, values=(kept := BlockArray.of(c.measured.array[:count])), measured=kept) for c in document.columns
    ]
    columns = [column if column.labels is None else replace(column, labels=column.labels[:count]) for column in columns]
    return replace(Document.of(columns, document.fit, document.source), series=document.series)


def excluded_on_import(document: Document) -> Rows:
    """The rows that came in excluded, and still are."""
    codes = [
        EXCLUDED + 1 + place for place, reason in enumerate(document.reasons) if reason in document.source.exclusions
    ]
    return np.flatnonzero(np.isin(document.status.array, codes)) if codes else NO_ROWS


def with_column(document: Document, wanted: str) -> tuple[Document, str]:
    """The document, with the column added if it is a new formula, and the column's name."""
    column = find_column(document, wanted)
    if column is not document.names.get(column.name):
        document = replace(document, columns=(*document.columns, column))
    return document, column.name


def unused_name(document: Document, name: str, but: str = "") -> str:
    while name != but and name in document.names:
        name += "′"
    return name


def with_filled_column(document: Document, name: str, value: float) -> tuple[Document, str]:
    """The document with a new column of one value, to be edited by hand, and the name that the column got."""
    name, cells = unused_name(document, name), BlockArray.filled(len(document), value)
    return replace(document, columns=(*document.columns, Column(name, cells, cells, by_hand=True))), name


def change_fit(document: Document, **changes: Any) -> Document:
    return replace(document, fit=document.fit.with_changes(**changes))


def for_other_x(document: Document) -> Document:
    return replace(document, fit=document.fit.for_other_x())


def pin(document: Document, *fits: Fit) -> Document:
    return replace(document, pinned=tuple(dict.fromkeys([*document.pinned, *fits])))


def unpin(document: Document, *fits: Fit) -> Document:
    return replace(document, pinned=tuple(fit for fit in document.pinned if fit not in fits))


def apply_settings(document: Document, template: Document) -> Document:
    """Fit new data as another document is fitted. Its columns are found by name, or else by position."""
    document = with_names_of(document, template)

    def counterpart(name: str) -> str:
        nonlocal document
        column = template.column(name)
        if column.formula and column.imported_as:
            document, found = with_column(document, column.formula)
            document = with_columns_renamed(document, {found: column.heading})
            return name
        try:
            document, found = with_column(document, f"[{name}]" if name.isdecimal() else name)
        except Refusal:
            if column.formula or not is_unnamed(name):
                raise
            document, found = with_column(document, str(template.columns.index(column) + 1))
        return found

    def carried(fit: Fit) -> Fit:
        return fit.with_changes(
            x=tuple(map(counterpart, fit.x)),
            y=counterpart(fit.y),
            outputs=tuple(map(counterpart, fit.outputs)),
            own_x=tuple(map(counterpart, fit.own_x)),
            replicates=fit.replicates,
            group=fit.group and counterpart(fit.group),
            weight_column=counterpart(fit.weight_column) if fit.weight_columns else "",
            sigma_x=fit.sigma_x and counterpart(fit.sigma_x),
        )

    active, pinned = carried(template.fit), tuple(map(carried, template.pinned))
    # A period or a width is in the unit of x, so dates are counted in the template's unit.
    columns = {column.name: column for column in document.columns}
    for old, name in zip(template.fit.x, active.x, strict=True):
        if clock := template.column(old).clock:
            columns[name] = columns[name].counted_in(clock.unit)
    return replace(document, columns=tuple(columns.values()), fit=active, pinned=pinned)


def apply_model(document: Document, fit: Fit) -> Document:
    """Fit the document's own columns with another fit's model. Settings in the unit of x become automatic."""
    columns = {key: getattr(document.fit, key) for key in SERIES_SETTINGS} | {"weighting": "equal", "weight_column": ""}
    return replace(document, fit=fit.for_other_x().with_changes(**columns))


def _present(document: Document, rows: Rows) -> Rows:
    return np.compress(document.status.take(rows) != DELETED, rows)
