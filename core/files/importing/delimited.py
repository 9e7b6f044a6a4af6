"""Reading a table out of delimited text, step by step."""

import io
import re
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Mask
from core.errors import Refusal
from core.files.importing.cells.splitting import SEPARATORS
from core.files.importing.columns.assembly import assemble
from core.files.importing.columns.formats import find_formats
from core.files.importing.columns.parsing import parse
from core.files.importing.columns.rows import RowSplitter
from core.files.importing.limits import MAX_CELLS, MAX_ROWS, within
from core.files.importing.sources.text import Text
from core.files.importing.structure.blocks import Region, is_summary
from core.files.importing.structure.headers import Header, find_header, header_of
from core.files.importing.structure.layout import Layout
from core.files.importing.structure.logs import log_names, tabulated
from core.files.importing.structure.regions import find_regions, likeliest
from core.files.importing.structure.separators import choose_separator
from core.files.importing.structure.shapes import LineShapes, line_shapes
from core.files.importing.table import Ambiguous, NoTable, Note, Option, ReadOptions, Table
from core.formatting import counted

_SAMPLE_CELLS = 4000  # examined one by one for their format, in about 20 ms
_MAX_DESCRIBED = 200  # tables: more could not be chosen from a list


def read_delimited(stream: io.TextIOWrapper, options: ReadOptions, sheet: str | None = None) -> Table:
    """`sheet` names the sheet that the text was made from, if any."""
    text = Text(stream)
    shapes = line_shapes(text, options.skip or 0)
    if names := log_names(shapes.sample) if options.separator in (None, "tab") else None:
        text = Text(stream, partial(tabulated, names=names))
        shapes, options = line_shapes(text, options.skip or 0), replace(options, separator="tab")
    separator = options.separator or choose_separator(text, shapes, options.decimal)
    layout = Layout.of(text, shapes, SEPARATORS[separator])
    regions = find_regions(layout)
    if not regions:
        empty = not any(shape.strip() for shape in shapes.distinct)
        raise NoTable("There is nothing to read: the data are empty." if empty else "No rows of numbers were found.")
    chosen = likeliest(regions) if options.table is None else options.table - 1
    if not 0 <= chosen < len(regions):
        raise Refusal(f"There is no table {options.table}: the data hold {counted(len(regions), 'table')}.")
    tops = [options.skip or 0, *(region.stop for region in regions)]
    header, region = _header(layout, regions[chosen], tops[chosen], options.header)
    header = header_of(None, list(names), []) if names else header

    rows = region.rows(layout)
    count, width = int(rows.sum()), _width(layout, region, header)
    within(MAX_ROWS, count, "rows")
    within(MAX_CELLS, count * width, "cells")
    _refuse_split_decimals(layout, region, header)
    splitter = RowSplitter(layout.separator, width, _typical_line(layout, region))
    sample = {line: splitter.row(cells) for line, cells in _sample(text, shapes, region.start, rows, width).items()}
    formats = find_formats(sample, header, layout.separator, options.decimal)
    parsed = parse(text, region.start, rows, splitter, formats.columns)

    def locate(row: int, place: int) -> tuple[int, str]:
        line = region.start + (row if count == len(rows) else int(np.flatnonzero(rows)[row]))
        return line, splitter.row(text[line])[place]

    table = assemble(parsed, formats.columns, header, options, locate)
    line = "line" if sheet is None else "row"
    notes = [*formats.notes, *table.notes, *map(Note, _omissions(layout, region, header, line))]
    if len(regions) > 1 and options.table is None:
        notes.insert(0, Note(f"Table {chosen + 1} of {len(regions)} was read.", Option.TABLE))
    form = f"{separator}-separated" if width > 1 else "one column"
    summary = [
        counted(count, "row"),
        f"sheet “{sheet}”" if sheet is not None else "a log" if names else form,
        *([f"decimal {formats.decimal}"] if formats.decimal and sheet is None else []),
        "no header" if header.line is None else f"header on {line} {header.line + 1}",
    ]
    resolved = replace(table.options, table=chosen + 1, separator=separator, decimal=formats.decimal)
    return replace(
        table,
        summary=" · ".join(summary),
        notes=tuple(dict.fromkeys(notes)),
        options=replace(resolved, header=header.line is not None),
        tables=tuple(_described(layout, r, top, line) for r, top in zip(regions[:_MAX_DESCRIBED], tops, strict=False)),
    )


def _header(layout: Layout, region: Region, top: int, wanted: bool | None) -> tuple[Header, Region]:
    header = Header() if wanted is False else find_header(layout, region, top)
    if not wanted or header.line is not None:
        return header, region
    # A header was promised, so it is the line above the rows or, where it is made of numbers, the first of them.
    above = region.start - 1
    if above >= top and layout.signature(above).fields == region.signature.fields:
        return header_of(above, layout.cells(above), []), region
    if region.size == 1:
        raise NoTable("There are no rows of numbers under the header.")
    second = region.start + 1 + int(np.argmax(layout.has_values[region.start + 1 : region.stop]))
    return header_of(region.start, layout.cells(region.start), []), replace(region, start=second)


def _refuse_split_decimals(layout: Layout, region: Region, header: Header) -> None:
    doubled = len(region.signature.values) == 2 * len(header.headings)
    if doubled and layout.separator == "," and "." not in layout.text[region.start]:
        raise Ambiguous(
            f"Line {region.start + 1} has twice as many numbers as the header has names, as if commas were both "
            "separator and decimal mark. Save the file with semicolons, or read it without a header.",
            Option.HEADER,
            (False,),
        )


def _width(layout: Layout, region: Region, header: Header) -> int:
    """As many columns as the header has or, without one, as a fair share of the rows have."""
    width = max(region.signature.fields, len(header.headings))
    if header.headings:
        return width
    counts = np.bincount(layout.signature_of[region.start : region.stop])
    common = (layout.signatures[place] for place in np.flatnonzero(counts >= max(2, region.size / 10)))
    return max([width, *(signature.fields for signature in common if signature.values)])


def _typical_line(layout: Layout, region: Region) -> str:
    """The first row of the usual length with the most values."""
    counts = np.array([len(p.values) * (p.fields == region.signature.fields) for p in layout.signatures], np.int16)
    return layout.text[region.start + int(np.argmax(counts[layout.signature_of[region.start : region.stop]]))]


def _sample(text: Text, shapes: LineShapes, start: int, rows: Mask, width: int) -> dict[int, str]:
    """Rows from the start, middle and end, and those of each shape."""
    budget = max(2, min(100, _SAMPLE_CELLS // width // 3))
    places = {p for first in (0, len(rows) // 2, len(rows) - budget) for p in range(first, first + budget)}
    sample = {start + place: text[start + place] for place in sorted(places) if 0 <= place < len(rows) and rows[place]}
    first_of_shape = [
        (n, line) for n, line in shapes.first_of_shape.items() if 0 <= n - start < len(rows) and rows[n - start]
    ]
    return dict(sorted([*sample.items(), *first_of_shape[: 4 * budget]]))


def _omissions(layout: Layout, region: Region, header: Header, line: str) -> list[str]:
    """Notes on what looks like part of the table, but was not read as such."""
    notes = []
    if region.headings:
        notes.append(f"The header repeats on {line} {region.headings[0] + 1}. All the rows were read as one table.")
    after = [n for n in range(region.stop, min(region.stop + 3, len(layout.has_values))) if layout.has_values[n]]
    if after and (after[0] == region.stop or is_summary(layout.cells(after[0]))):
        label = re.sub(r"\s+", " ", layout.text[after[0]]).strip()[:40]
        notes.append(f"The table ends before {line} {after[0] + 1}, “{label}”, which is not a row of data.")
    signature = region.signature
    if not header.headings and signature.words == {0} and 1 < region.size <= min(3, len(signature.values) - 1):
        notes.append("The series seem to run along the rows. If so, transpose them into columns.")
    if layout.separator == " " and not header.headings:
        lengths = np.array([p.fields for p in layout.signatures], np.int16)[
            layout.signature_of[region.start : region.stop]
        ]
        if np.count_nonzero(np.diff(lengths[lengths > 0])) > max(4, region.size / 2):
            notes.append("Long and short lines alternate. If a row runs over several lines, join them first.")
    if header.headings and len(header.headings) <= max(region.signature.values):
        notes.append(f"The header has {counted(len(header.headings), 'name')}, but the rows have more cells than that.")
    return notes


def _described(layout: Layout, region: Region, top: int, line: str) -> str:
    names = [heading.name for heading in find_header(layout, region, top).headings if heading.name]
    listed = ", ".join([*names[:3], "…"] if len(names) > 3 else names) or counted(region.signature.fields, "column")
    return f"{line.capitalize()}s {region.start + 1:,}–{region.stop:,}: {listed}"
