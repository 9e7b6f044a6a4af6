"""What there is to rename in a table of series: a column, a series, or an axis that several lie on."""

from collections.abc import Callable, Sequence
from functools import partial

from core.document.column import Column, Heading
from core.document.document import Document
from core.document.renaming import tidied, with_columns_renamed
from core.document.series import Series
from core.document.settings import Fit
from core.document.view import View
from core.errors import Refusal
from core.records import Record, replace
from core.series.groups import groups_of
from core.series.layout import common_heading, series_of
from core.series.split import Split


class Nameable(Record):
    noun: str
    heading: Heading  # as it is now
    has_unit: bool  # that can be set
    edit: Callable[[Document, Heading], Document]

    def renamed(self, table: Document, typed: Heading) -> Document:
        """The same table if nothing changes."""
        if (heading := tidied(typed)) == self.heading:
            return table
        after = self.edit(table, heading)
        if len({series.name for series in series_of(after)}) != len({series.name for series in series_of(table)}):
            raise _taken(heading.name)
        return after


def _taken(name: str) -> Refusal:
    return Refusal(f"There is already a series “{name}”. Choose another name.")


def table_column(table: Document, name: str) -> Nameable:
    column = table.column(name)
    has_unit = column.clock is None and column.labels is None
    return Nameable("column", column.heading, has_unit, lambda now, new: with_columns_renamed(now, {name: new}))


def series_column(split: Split, place: int, name: str) -> Nameable:
    """A column of one series' document, in which replicates are one."""
    series = split.series[place]
    if len(series.y) > 1 and name == split[place].fit.y:
        return _replicates(split.table, series)
    return table_column(split.table, name)


def whole_series(split: Split, place: int) -> Nameable:
    series, table = split.series[place], split.table
    if series.label:
        return Nameable("series", Heading(series.label), False, partial(_with_label_renamed, series.label))
    if table.fit.replicates and series.y != (series.name,):
        return _replicates(table, series)
    return replace(table_column(table, series.y[0]), noun="series")


def shared_axis(table: Document, columns: Sequence[Column]) -> Nameable:
    """Its name leaves those of the columns to the legend, and its unit is that of them all."""
    if len(columns) == 1:
        return table_column(table, columns[0].name)
    names = [column.name for column in columns]
    before = common_heading(columns, table.fit.replicates if names[0] in table.fit.outputs else ())

    def edit(now: Document, new: Heading) -> Document:
        marked = (replace(c, quantity=new.name) if c.name in names else c for c in now.columns)
        return _with_unit(replace(now, columns=tuple(marked)), names, before.unit, new.unit)

    return Nameable("axis", before, not any(column.clock for column in columns), edit)


def _with_unit(table: Document, names: Sequence[str], old: str, new: str) -> Document:
    return with_columns_renamed(table, {name: Heading(name, new) for name in names if new != old})


def _replicates(table: Document, series: Series) -> Nameable:
    first = table.column(series.y[0])
    old = table.fit.replicates[table.fit.outputs.index(first.name)]

    def edit(now: Document, new: Heading) -> Document:
        def renamed(fit: Fit) -> Fit:
            return replace(fit, replicates=tuple(new.name if name == old else name for name in fit.replicates))

        if new.name != old and new.name in now.names and new.name not in series.y:
            raise Refusal(f"There is already a column “{new.name}”. Choose another name.")
        now = replace(now, fit=renamed(now.fit), pinned=tuple(map(renamed, now.pinned)))
        return _with_unit(now, series.y, first.unit, new.unit)

    return Nameable("series", Heading(old, first.unit), first.clock is None, edit)


def _with_label_renamed(label: str, table: Document, new: Heading) -> Document:
    """The cells stay as they were measured."""
    group = table.column(table.fit.group)
    shown = groups_of(group)
    if new.name in shown:
        raise _taken(new.name)
    pairs = zip(groups_of(replace(group, label_names=())), shown, strict=True)
    names = {cell: new.name if name == label else name for cell, name in pairs}
    named = replace(group, label_names=tuple(pair for pair in names.items() if pair[0] != pair[1]))
    return with_columns_renamed(replace(table, columns=tuple({**table.names, group.name: named}.values())), {})


def view_after_renaming(view: View, before: Split, after: Split) -> View:
    """A view is not undone, so it follows the names in both directions."""
    series = {old.name: new.name for old, new in zip(before.series, after.series, strict=False)}
    columns = dict(zip(before.table.names, after.table.names, strict=False))
    return replace(
        view,
        series=series.get(view.series, view.series),
        hidden=tuple(series.get(name, name) for name in view.hidden),
        along=columns.get(view.along, view.along),
        held=tuple((columns.get(name, name), value) for name, value in view.held),
    )
