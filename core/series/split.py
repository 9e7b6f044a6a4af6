"""A table as one document for each series, and the way back for their edits."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cached_property

import numpy as np

from core.arrays import Rows, among
from core.document import edits
from core.document.block_array import BlockArray
from core.document.column import Column
from core.document.document import DELETED, Document
from core.document.naming import inputs_of, sources_of
from core.document.series import Series
from core.document.settings import SERIES_SETTINGS, Fit
from core.document.states import owner_of, state_of, with_state
from core.errors import Refusal
from core.records import replace
from core.series.groups import BLANK, groups_of, remember_added
from core.series.layout import series_of

_MOST_COMPARED = 5000  # changed rows


class Split:
    """A series' document holds only the rows and columns that it needs, and is made when it is first asked for."""

    def __init__(self, table: Document, series: tuple[Series, ...] | None = None) -> None:
        self.table, self.series = table, series or series_of(table)
        self._documents: dict[int, Document] = {}
        self._earlier: dict[int, Document] = {}  # whose rows still hold, though their settings may not

    def __len__(self) -> int:
        return len(self.series)

    def __iter__(self) -> Iterator[Document]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Document:
        if not self.table.fit.has_series:
            return self.table
        if index not in self._documents:
            earlier = self._earlier.get(index)
            document = self._extracted(self.series[index]) if earlier is None else self._with_settings(earlier)
            self._documents.setdefault(index, document)  # a worker may have been quicker
        return self._documents[index]

    @cached_property
    def places(self) -> dict[str, int]:
        return {series.name: index for index, series in enumerate(self.series)}

    def changed_to(self, table: Document) -> Split:
        """For another state of the table."""
        before = self.table
        if table is before:
            return self
        if table.fit.differences(before.fit) & SERIES_SETTINGS or not table.fit.has_series:
            return Split(table)
        if table.same_rows(before):
            return self._followed_by(Split(table, self.series), changed=())
        split = Split(table)
        # With one y, the rows that differ tell which series do.
        comparable = (
            not table.fit.outputs and table.source is before.source and table.names.keys() == before.names.keys()
        )
        rows = table.rows_changed_since(before, _MOST_COMPARED) if comparable and split.places == self.places else None
        if rows is None:
            return split
        owners = (
            i for one in (self, split) for i, s in enumerate(one.series) if s.rows is None or among(rows, s.rows).any()
        )
        return self._followed_by(split, changed=set(owners))

    def _followed_by(self, split: Split, changed: Container[int]) -> Split:
        """The next split, which takes over the documents of the series whose rows have not `changed`."""
        before, table = self.table, split.table
        if split._common_columns == self._common_columns:
            split._earlier = {i: d for i, d in (self._earlier | self._documents).items() if i not in changed}
            if table.fit is before.fit and table.pinned is before.pinned:
                split._documents = {i: d for i, d in self._documents.copy().items() if i not in changed}
        return split

    def edited(self, index: int, document: Document) -> Split:
        """With one series' document changed. Its settings hold for all, and its rows for itself alone."""
        if not self.table.fit.has_series:
            return Split(document)
        series, before, table = self.series[index], self[index], self.table
        if not document.same_rows(before):
            table = self._with_rows_of(series, before, document)
        same_fits = document.fit is before.fit and document.pinned is before.pinned
        if not same_fits:
            known = dict(zip(before.pinned, table.pinned, strict=True))
            pinned = tuple(known.get(fit) or self._for_table(fit, before.fit) for fit in document.pinned)
            table = replace(table, fit=self._for_table(document.fit, before.fit), pinned=pinned)
        if table.fit.differences(self.table.fit) & SERIES_SETTINGS or not self._is_independent:
            return Split(table)
        if len(document) != len(before):
            return Split(table) if table.fit.outputs else self._followed_by(Split(table), changed={index})
        split = self._followed_by(Split(table, self.series), changed=() if document.same_rows(before) else {index})
        if same_fits:
            split._documents[index] = document
        return split

    @cached_property
    def _is_independent(self) -> bool:
        """Whether no two series are formulas of one column, whose points they would share."""
        runs = {run for series in self.series for run in zip(series.y, series.x, strict=True)}
        return len({owner_of(self.table, *run) for run in runs}) == len(runs)

    def _for_table(self, fit: Fit, own: Fit) -> Fit:
        return replace(fit, x=self.table.fit.x, y=self.table.fit.y) if (fit.x, fit.y) == (own.x, own.y) else fit

    # From the table to a series

    @cached_property
    def _common_columns(self) -> tuple[str, ...]:
        """Those that every series reads besides its own x and y."""
        table, names = self.table, list[str]()
        for fit in (table.fit, *table.pinned):
            names += fit.weight_columns
            if not self._is_alike(fit):
                names += [*fit.x, fit.y]
            try:
                names += inputs_of(table, fit)[len(fit.x) :]
            except Refusal:  # a mistake in a formula, which the fit will report
                continue
        return tuple(names)

    def _is_alike(self, fit: Fit) -> bool:
        return (fit.x, fit.y) == (self.table.fit.x, self.table.fit.y)

    def _run(self, table: Document, y: str, x: tuple[str, ...]) -> Document:
        """All rows of the columns that one y needs, with that y's own edits."""
        names = dict.fromkeys([*x, y, *self._common_columns])
        names |= dict.fromkeys(source for name in names for source in sources_of(table, name))
        run = replace(table, columns=tuple(map(table.column, names)), states={})
        state = table.states.get(owner_of(table, y, x)) if table.fit.outputs else None
        return with_state(run, state) if state else run

    def _extracted(self, series: Series) -> Document:
        table = self.table
        runs = [self._run(table, *run) for run in zip(series.y, series.x, strict=True)]
        document, x, y = runs[0], series.x[0], series.y[0]
        if series.rows is not None:
            if len(runs) > 1:
                y = edits.unused_name(document, table.fit.replicates[table.fit.outputs.index(y)], but=y)
            columns = [
                _gathered_column(series, [run.column(name) for run, name in zip(runs, names, strict=True)], own)
                for own, names in _counterparts(series, document, y).items()
            ]
            document = replace(
                document,
                columns=tuple(columns),
                status=_gathered(series, [run.status for run in runs]),
                weight=_gathered(series, [run.weight for run in runs]),
                imported=int(np.searchsorted(series.rows, table.imported)),
            )
        return self._with_settings(replace(document, fit=replace(table.fit, x=x, y=y), series=series))

    def _with_settings(self, document: Document) -> Document:
        table, x, y = self.table, document.fit.x, document.fit.y
        fit, *pinned = (replace(f, x=x, y=y) if self._is_alike(f) else f for f in (table.fit, *table.pinned))
        return replace(document, fit=fit, pinned=tuple(pinned), reasons=table.reasons)

    # From a series to the table

    def _with_rows_of(self, series: Series, before: Document, after: Document) -> Document:
        table = replace(self.table, reasons=after.reasons)
        every_cell = max(len(after), len(before)) * (len(after.columns) + 2)  # a row counts once for each that differs
        changed = after.rows_changed_since(before, every_cell)
        assert changed is not None
        old = changed[changed < len(before)]
        rows = np.append(before.table_rows(old), np.arange(len(table), len(table) + len(after) - len(before)))
        replicate = np.zeros(len(changed), np.intp)
        if series.replicate is not None:
            replicate[: len(old)] = series.replicate[old]
        if len(after) > len(before):
            table = _with_new_rows(table, series, len(after) - len(before))
        counterparts = _counterparts(series, before, before.fit.y)
        for place in np.unique(replicate).tolist():
            y, x, mine = series.y[place], series.x[place], replicate == place
            names = {own: each[place] for own, each in counterparts.items()}
            run = _copied(
                after, changed[mine], self._run(table, y, x) if table.fit.outputs else table, rows[mine], names
            )
            if not table.fit.outputs:
                return run
            owner, state = owner_of(table, y, x), state_of(run)
            kept = table.states[owner].values if owner in table.states else {}
            others = {name: cells for name, cells in kept.items() if name not in run.names}
            table = replace(table, states={**table.states, owner: replace(state, values={**others, **state.values})})
        return table


def identity(document: Document) -> object:
    """The same for every state of one series, in which a row is always the same point."""
    series = document.series
    return (series.name, series.y, document.fit.group) if series and series.rows is not None else series and series.name


def _counterparts(series: Series, document: Document, y: str) -> dict[str, tuple[str, ...]]:
    """For each column of a series' document, in which y has this name, the table's column for each replicate."""
    own = {y: series.y} | dict(zip(series.x[0], zip(*series.x, strict=True), strict=True))
    names = (y if column.name == series.y[0] else column.name for column in document.columns)
    return {name: own.get(name, (name,) * len(series.y)) for name in names}


def _gathered(series: Series, cells: list[BlockArray]) -> BlockArray:
    assert series.rows is not None
    values = cells[0].take(series.rows)
    for place, more in enumerate(cells[1:], 1):
        values[series.replicate == place] = more.take(series.rows[series.replicate == place])
    return BlockArray.of(values)


def _gathered_column(series: Series, columns: list[Column], name: str) -> Column:
    first, values = columns[0], _gathered(series, [column.values for column in columns])
    untouched = all(column.values is column.measured for column in columns)
    measured = values if untouched else _gathered(series, [column.measured for column in columns])
    column = replace(first, values=values, measured=measured, labels=None)
    return column if all(c.name == name for c in columns) else replace(column, name=name, header="", formula="")


def _copied(source: Document, points: Rows, target: Document, rows: Rows, names: dict[str, str]) -> Document:
    values = {}
    for own, name in names.items():
        new = source.column(own).values.take(points)
        if not np.array_equal(new, target.column(name).values.take(rows), equal_nan=True):
            values[name] = new
    status, weight = source.status.take(points), source.weight.take(points)
    return replace(
        edits.put_values(target, rows, values),
        status=target.status.put(rows, status),
        weight=target.weight.put(rows, weight),
    )


def _with_new_rows(table: Document, series: Series, count: int) -> Document:
    """They belong to the series' group, and count as deleted until its own state is put in."""
    rows = np.arange(len(table), len(table) + count)
    grown = edits.with_blank_rows(table, count)
    grown = replace(grown, status=grown.status.put(rows, DELETED))
    if not series.label:
        return grown
    group = grown.column(table.fit.group)
    if group.labels is None:
        like = int(groups_of(table.column(group.name))[series.label][0])
        values, measured = (cells.put(rows, group.values[like]) for cells in (group.values, group.measured))
        labelled = replace(group, values=values, measured=measured)
    else:
        labels = np.full(len(grown), "", group.labels.dtype)
        labels[: len(group.labels)] = group.labels
        for label, members in groups_of(table.column(group.name)).items():
            if not labels[members[-1]] and label != BLANK:  # it was named on its first row only
                labels[members] = label
        labels[rows] = "" if series.label == BLANK else series.label
        labelled = replace(group, labels=labels)
    remember_added(table.column(group.name), labelled, series.label, rows)
    return replace(grown, columns=tuple(labelled if column is group else column for column in grown.columns))
