"""Choosing the table and its header: by the evidence, or as the user pointed."""

import numpy as np

from core.document.source import ReadOptions
from core.errors import Refusal
from core.files.importing.cells.splitting import is_value
from core.files.importing.structure.blocks import TableRegion
from core.files.importing.structure.headers import Header, find_header, header_at, header_of
from core.files.importing.structure.layout import Layout
from core.files.importing.structure.regions import find_regions, likeliest
from core.files.importing.table import NoTable, Note, Option
from core.formatting import counted
from core.records import Record, replace

_MAX_SHIFT = 1000  # lines by which a preamble may be longer or shorter in the next file
_ANCHOR_LENGTH = 200  # characters


class Selection(Record):
    region: TableRegion
    header: Header
    regions: list[TableRegion]  # all that were found
    number: int | None  # among them, from 1; None where the lines were given
    overrides: ReadOptions
    notes: list[Note]


def select(layout: Layout, options: ReadOptions) -> Selection:
    regions = find_regions(layout)
    if options.lines or options.header_line:
        return _as_pointed(layout, regions, options)
    if not regions:
        raise NoTable("No rows of numbers were found.")
    number = likeliest(regions) + 1 if options.table is None else options.table
    if not 1 <= number <= len(regions):
        raise Refusal(f"There is no table {options.table}: the data hold {counted(len(regions), 'table')}.")
    top = regions[number - 2].stop if number > 1 else options.skip or 0
    header, region = _header(layout, regions[number - 1], top, options.header)
    note = Note(f"Table {number} of {len(regions)} was read.", Option.TABLE)
    return Selection(region, header, regions, number, options, [note] if len(regions) > 1 and not options.table else [])


def _header(layout: Layout, region: TableRegion, top: int, wanted: bool | None) -> tuple[Header, TableRegion]:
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


def _as_pointed(layout: Layout, regions: list[TableRegion], options: ReadOptions) -> Selection:
    options, notes = _realigned(layout, options)
    first, last = options.lines or (1, None)
    start = max(first - 1, options.header_line or 0)
    below = [region for region in regions if region.stop > start]
    if options.header_line and not options.lines and below:  # the first table that fits the header, or the likeliest
        fields = layout.signature(options.header_line - 1).fields
        start = max(start, next((r for r in below if r.signature.fields == fields), below[likeliest(below)]).start)
    if not layout.has_values[start:last].any():
        raise NoTable("There are no numbers on the chosen lines, or under the chosen header.")
    start += int(layout.has_values[start:].argmax())
    header = Header()
    around = next((region for region in below if start < region.stop and region.start < (last or start + 1)), None)
    if around and not options.header_line and options.header is not False:
        header = find_header(layout, around, 0)
        if header.line is not None and start < around.start:  # it is the header if the choice begins with it
            if header.line <= start:
                start, first = around.start, around.start + 1
            else:
                header = Header()
    # With no last line, the rows end where their table does, or else at the first line without a number.
    inside = around and around.start <= start
    end = around.stop if around and inside else start + int(np.r_[layout.has_values[start:], False].argmin())
    region = _region(layout, start, last or end)
    if options.header_line:
        header = header_at(layout, region, options.header_line - 1)
    elif header.line is None:
        header, region = _header(layout, region, 0, options.header)
    line = region.start if header.line is None else header.line
    overrides = replace(
        options,
        lines=options.lines and (first, None if region.stop == end else last),
        anchor=(line + 1, words) if (words := _words(layout, line)) else None,
    )
    return Selection(region, header, regions, None, overrides, notes)


def _region(layout: Layout, start: int, stop: int) -> TableRegion:
    """Lines of text among the chosen ones are not rows."""
    filled = start + np.flatnonzero(layout.has_values[start:stop])
    stop, commonest = int(filled[-1]) + 1, int(np.bincount(layout.signature_of[filled]).argmax())
    text = start + np.flatnonzero(layout.is_text[start:stop])
    return TableRegion(start, stop, layout.signatures[commonest], len(filled), text.tolist())


def _words(layout: Layout, line: int) -> str:
    return " ".join(cell for cell in layout.cells(line)[:_ANCHOR_LENGTH] if cell and not is_value(cell))[
        :_ANCHOR_LENGTH
    ]


def _realigned(layout: Layout, options: ReadOptions) -> tuple[ReadOptions, list[Note]]:
    """Lines that were chosen in another file move with their header."""
    if not options.anchor:
        return options, []
    line, words = options.anchor
    top = min(line, options.header_line or line, (options.lines and options.lines[1]) or line)
    shifts = sorted(range(max(1 - top, -_MAX_SHIFT), min(len(layout.has_values) - line + 1, _MAX_SHIFT)), key=abs)
    shift = next((shift for shift in shifts if _words(layout, line - 1 + shift) == words), None)
    if shift is None:
        return options, [Note(f"No line reads “{words[:40]}”, so the lines were chosen by number.", Option.LINES, True)]
    lines = options.lines and (max(1, options.lines[0] + shift), options.lines[1] and options.lines[1] + shift)
    return replace(options, lines=lines, header_line=options.header_line and options.header_line + shift), []
