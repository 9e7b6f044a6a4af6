"""Accounting for every number: notes on what was left out of the table, or may have been put in the wrong place."""

from collections.abc import Iterator

import numpy as np

from core.files.importing.structure.blocks import is_summary
from core.files.importing.structure.layout import Layout
from core.files.importing.structure.regions import MAX_IN_SETTING
from core.files.importing.structure.selection import Selection
from core.files.importing.table import Note, Option, Table
from core.formatting import counted

_LOST_SHARE = 1 / 3  # of the file's numbers: preambles seldom hold as many
_MIN_LOST = 20  # fewer can be the settings above a short table
_MIN_WRAPPED = 4  # rows, and values in a row, for the steps between them to be evidence
_WRAPPED_STEP = 0.6  # of the step down a column: a wrapped series has about 1/columns of it, replicates all of it
_EXAMINED_ROWS = 1000


def omissions(layout: Layout, selection: Selection, line: str) -> Iterator[Note]:
    """`line` is what the file calls one: a line or a row."""
    region, headings = selection.region, selection.header.headings
    if region.skipped and selection.number:
        yield Note(f"The header repeats on {line} {region.skipped[0] + 1}. All the rows were read as one table.")
    after = [n for n in range(region.stop, min(region.stop + 3, len(layout.has_values))) if layout.has_values[n]]
    if after and (after[0] == region.stop or is_summary(layout.cells(after[0]))):
        yield Note(f"The table ends before {line} {after[0] + 1}, “{' '.join(layout.text[after[0]].split())[:40]}”.")
    if layout.separator == " " and not headings:
        lengths = np.array([each.fields for each in layout.signatures])[layout.signature_of[region.start : region.stop]]
        if np.count_nonzero(np.diff(lengths[lengths > 0])) > max(4, region.size / 2):
            yield Note("Long and short lines alternate. If a row runs over several lines, join them first.", None, True)
    if headings and len(headings) <= max(region.signature.values):
        yield Note(f"The header has {counted(len(headings), 'name')}, but the rows have more cells than that.")


def lost_numbers(layout: Layout, selection: Selection, table: Table) -> Iterator[Note]:
    """A note, if many numbers are in none of the tables, or in cells that were not read as numbers."""
    if selection.number is None or selection.overrides.fields:
        return
    counts = np.array([len(each.values) for each in layout.signatures])
    outside = layout.tally() - sum(layout.tally(region.start, region.stop) for region in selection.regions)
    outside[[0 in each.words and len(each.values) <= MAX_IN_SETTING for each in layout.signatures]] = 0
    inside = counts @ layout.tally(selection.region.start, selection.region.stop)
    unread = sum(
        place in selection.region.signature.values for place, column in enumerate(table.columns) if not column.numeric
    )
    lost, total = counts @ outside + unread * selection.region.size, counts @ outside + inside
    if lost >= _MIN_LOST and lost > _LOST_SHARE * total:
        yield Note(f"About {lost:,} of {total:,} numbers were not read into the table.", Option.LINES, True)


def wrapped_series(table: Table, width: int) -> Iterator[Note]:
    """A note, if the values change less along a line, and from its end to the next line, than down the columns."""
    values = np.column_stack([column.values.parts[0][:_EXAMINED_ROWS] for column in table.columns[:width]])
    values = values[np.isfinite(values).all(axis=1)]
    for block in values, values[:, 1:]:  # each line may start with its x
        if min(block.shape) >= _MIN_WRAPPED:
            with np.errstate(all="ignore"):
                steps = np.diff(block, axis=1), block[1:, 0] - block[:-1, -1], np.diff(block, axis=0)
                along, around, down = (np.abs(step).mean() for step in steps)
            if max(along, around) < _WRAPPED_STEP * down:
                yield Note("The columns seem to be one series, wrapped over the lines.", Option.UNWRAP, True)
                return
