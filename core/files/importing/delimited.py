"""Reading a table out of one sheet of delimited text.

The first pass reduces each line to its shape and finds the table. The second converts it. Either can be cancelled
between two chunks of the text.
"""

from functools import cache

import numpy as np

from core.arrays import Mask, Rows
from core.document.source import ReadOptions
from core.files.importing.accounting import lost_numbers, omissions, wrapped_series
from core.files.importing.cells.rows import RowSplitter
from core.files.importing.cells.splitting import SEPARATORS
from core.files.importing.columns.assembly import assemble
from core.files.importing.columns.formats import find_formats
from core.files.importing.columns.parsing import parse
from core.files.importing.limits import MAX_CELLS, MAX_ROWS, within
from core.files.importing.sources.text import Text, TextSheet, streamed
from core.files.importing.structure.blocks import TableRegion
from core.files.importing.structure.dialects import Dialect, find_dialect
from core.files.importing.structure.headers import Header, find_header, header_of
from core.files.importing.structure.layout import Layout
from core.files.importing.structure.orientation import runs_along_rows, transposed, unwrapped
from core.files.importing.structure.selection import Selection, select
from core.files.importing.structure.shapes import LineShapes
from core.files.importing.table import Ambiguous, Exclusion, NoTable, Note, Option, Placement, Table
from core.formatting import counted
from core.records import replace

_SAMPLE_CELLS = 4000  # examined one by one for their format, in about 20 ms
_MAX_DESCRIBED = 200  # tables: more could not be chosen from a list


def read_sheet(sheet: TextSheet, options: ReadOptions) -> Table:
    dialect = find_dialect(sheet, options)
    layout, line = dialect.layout, sheet.line
    if not layout.has_values.any():
        empty = not any(shape.strip() for shape in dialect.shapes.distinct)
        cause = "There is nothing to read: the data are empty." if empty else "No rows of numbers were found."
        raise NoTable(" ".join([cause, *(note.text for note in sheet.notes)]))
    selection = select(layout, options)
    region, header, rows = selection.region, selection.header, selection.region.rows(layout)
    notes = [*selection.notes, *sheet.notes]
    transpose = bool(options.transpose)
    if options.transpose is None and not options.unwrap and (transpose := runs_along_rows(layout, selection)):
        notes.append(Note("The series run along the rows, and were turned into columns.", Option.TRANSPOSE))
    if transpose or options.unwrap:
        table = _rearranged(dialect, selection, options)
    else:
        table = _converted(sheet, dialect, selection, rows, options)
    notes += [*table.notes, *omissions(layout, selection, line)]

    decimal = table.options.decimal
    form = f"{dialect.separator}-separated" if region.signature.fields > 1 else "one column"
    summary = [
        counted(len(table.columns[0].values), "row"),
        f"sheet “{sheet.name}”" if sheet.name else "a log" if dialect.log_names else form,
        *([f"decimal {decimal}"] if decimal in ("point", "comma") and not sheet.name else []),
        "unwrapped" if options.unwrap else "transposed" if transpose
        else "no header" if header.line is None else f"header on {line} {header.line + 1}",
    ]  # fmt: skip
    regions = selection.regions[:_MAX_DESCRIBED]
    tops = [options.skip or 0, *(each.stop for each in regions)]
    others = tuple(
        range(each.start, each.stop) for each in regions if each.stop <= region.start or region.stop <= each.start
    )
    return replace(
        table,
        summary=" · ".join(summary),
        notes=tuple(dict.fromkeys(notes)),
        options=replace(
            selection.overrides, sheet=sheet.name or None, table=selection.number, header=header.line is not None,
            separator=None if sheet.name else dialect.separator, decimal=decimal,
            dates=table.options.dates, transpose=transpose,
        ),
        overrides=selection.overrides,
        placement=Placement(header.line, region.start, rows, others),
        tables=tuple(_described(layout, each, top, line) for each, top in zip(regions, tops, strict=False)),
    )  # fmt: skip


def _rearranged(dialect: Dialect, selection: Selection, options: ReadOptions) -> Table:
    text, headed = (unwrapped if options.unwrap else transposed)(dialect.layout, selection)
    inner = ReadOptions(
        decimal=options.decimal, dates=options.dates, keep_all=options.keep_all, header=headed,
        header_line=1 if headed else None, lines=(1, text.count("\n") + 1),
    )  # fmt: skip
    with streamed(text) as stream:
        sheet = TextSheet(stream, derived="number" if options.unwrap else "column")
        rewritten = replace(find_dialect(sheet, inner), separator=dialect.separator)
        selection = select(rewritten.layout, inner)
        return _converted(sheet, rewritten, selection, selection.region.rows(rewritten.layout), inner)


def _converted(sheet: TextSheet, dialect: Dialect, selection: Selection, rows: Mask, options: ReadOptions) -> Table:
    """The second pass: the selected lines as columns."""
    layout, text, region = dialect.layout, dialect.layout.text, selection.region
    header = header_of(None, list(dialect.log_names), []) if dialect.log_names else selection.header
    count, width = int(rows.sum()), _width(layout, region, header)
    within(MAX_ROWS, count, "rows")
    within(MAX_CELLS, count * width, "cells")
    _refuse_split_decimals(layout, region, header)
    splitter = RowSplitter(layout.separator, width, _typical_line(layout, region))
    sample = {n: splitter.row(line) for n, line in _sample(text, dialect.shapes, region.start, rows, width).items()}
    formats = find_formats(sample, header, SEPARATORS[dialect.separator], options.decimal, sheet.line)
    parsed = parse(text, region.start, rows, splitter, formats.columns, dialect.shapes.ready)

    @cache
    def lines() -> Rows:
        return region.start + np.flatnonzero(rows)

    def locate(row: int, place: int) -> tuple[str, str]:
        line = int(lines()[row])
        return f"{sheet.line} {line + 1}", "".join(splitter.row(text[line])[place : place + 1])

    table = assemble(parsed, formats.columns, header, options, locate)
    exclusions, notes = list(table.exclusions), [*formats.notes, *table.notes]
    if sheet.hidden and not options.keep_all:
        spans = np.searchsorted(lines(), [(span.start, span.stop) for span in sheet.hidden])
        if len(hidden := np.concatenate([np.arange(*span) for span in spans])):
            exclusions.append(Exclusion(hidden, "hidden in the sheet"))
    for excluded, reason in exclusions:
        line = locate(int(excluded[0]), 0)[0]
        which = f"{len(excluded):,} rows, the first on {line}," if len(excluded) > 1 else line.capitalize()
        notes.append(Note(f"{which} came in excluded: {reason}.", Option.KEEP_ALL))
    if header.row_names and not text[region.start].startswith('"') and table.columns[0].labels is None:
        notes.append(Note("The header is one name short, so the first column was taken for row names."))
    notes += lost_numbers(layout, selection, table)
    if not header.headings and not sheet.derived:
        notes += wrapped_series(table, width)
    resolved = replace(table.options, decimal=formats.decimal)
    return replace(table, exclusions=tuple(exclusions), notes=tuple(notes), options=resolved)


def _refuse_split_decimals(layout: Layout, region: TableRegion, header: Header) -> None:
    doubled = len(region.signature.values) == 2 * len(header.headings)
    if doubled and layout.separator == "," and "." not in layout.text[region.start]:
        raise Ambiguous(
            f"Line {region.start + 1} has twice as many numbers as the header has names, as if commas were both "
            "separator and decimal mark. Save the file with semicolons, or read it without a header.",
            Option.HEADER,
            (False,),
        )


def _width(layout: Layout, region: TableRegion, header: Header) -> int:
    """As many columns as the header has or, without one, as a fair share of the rows have."""
    width = max(region.signature.fields, len(header.headings))
    if header.headings:
        return width
    counts = layout.tally(region.start, region.stop)
    common = (layout.signatures[place] for place in np.flatnonzero(counts >= max(2, region.size / 10)))
    return max([width, *(signature.fields for signature in common if signature.values)])


def _typical_line(layout: Layout, region: TableRegion) -> str:
    """The first row of the usual length with the most values."""
    counts = np.array([len(p.values) * (p.fields == region.signature.fields) for p in layout.signatures], np.int16)
    return layout.text[region.start + int(np.argmax(counts.take(layout.signature_of[region.start : region.stop])))]


def _sample(text: Text, shapes: LineShapes, start: int, rows: Mask, width: int) -> dict[int, str]:
    """Rows from the start, middle and end, and those of each shape."""
    budget = max(2, min(100, _SAMPLE_CELLS // width // 3))
    run = budget if width < _SAMPLE_CELLS else 1  # rows at each place
    places = {p for first in (0, len(rows) // 2, len(rows) - run) for p in range(first, first + run)}
    sample = {start + place: text[start + place] for place in sorted(places) if 0 <= place < len(rows) and rows[place]}
    first_of_shape = [
        (n, line) for n, line in shapes.first_of_shape.items() if 0 <= n - start < len(rows) and rows[n - start]
    ]
    return dict(sorted([*sample.items(), *first_of_shape[: 4 * budget]]))


def _described(layout: Layout, region: TableRegion, top: int, line: str) -> str:
    names = [heading.name for heading in find_header(layout, region, top).headings if heading.name]
    listed = ", ".join([*names[:3], "…"] if len(names) > 3 else names) or counted(region.signature.fields, "column")
    return f"{line.capitalize()}s {region.start + 1:,}–{region.stop:,}: {listed}"
