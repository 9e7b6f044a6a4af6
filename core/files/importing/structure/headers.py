"""The names and units of a table's columns, from the lines above it."""

import re
from itertools import pairwise

from core.files.importing.cells.numerals import is_missing, numeral
from core.files.importing.cells.splitting import split
from core.files.importing.cells.timestamps import is_timestamp
from core.files.importing.cells.units import is_unit, name_and_unit, unbracketed
from core.files.importing.structure.blocks import TableRegion
from core.files.importing.structure.layout import COMMENT, Layout
from core.files.importing.structure.replicates import spanned, under_groups
from core.records import Record, replace

# Commands to Grace, gnuplot and QDP.
_DIRECTIVE = re.compile(
    r"""[\s#]*(?:@\s|@\w+\s+\S|s?plot\s+['"\[$]|READ [ST]ERR|SKIP (?:ON|SINGLE|DOUBLE)|"""
    r"(?:un)?set\s+(?:[xy]\w+|title|grid|key|term\w*|output|style|logscale|datafile)\b)"
)
_JUDGED_CELLS = 1000  # of a line that may hold units: more would only take longer
_ROW_NAMES_EXAMINED = 20
_MAX_HEADER_DISTANCE = 12  # lines above the data
_MAX_HEADER_LINES = 4  # groups, names, units and remarks
_NEAREST_LINE_BONUS = 1.25  # a line farther up needs clearly more names to win


class HeaderCell(Record):
    text: str = ""  # as the file has it
    name: str = ""
    unit: str = ""


class Header(Record):
    line: int | None = None
    headings: tuple[HeaderCell, ...] = ()
    row_names: bool = False  # the line is a name short, as R writes it

    def __getitem__(self, place: int) -> HeaderCell:
        return self.headings[place] if place < len(self.headings) else HeaderCell()


def find_header(layout: Layout, region: TableRegion, top: int) -> Header:
    """`top` is the first line that may belong to the header."""
    above = range(region.start - 1, max(top, region.start - _MAX_HEADER_DISTANCE) - 1, -1)
    lines = [line for line in above if not _is_directive(layout, line)]
    # A row of units that starts with % or # is not a comment.
    content = [line for line in lines if layout.has_content[line] or _is_unit_row(layout, region, line)]
    stack = _header_lines(layout, region, content)
    if not stack:
        stack = _header_lines(layout, region, [line for line in lines if re.search(r"\w", layout.text[line])])
    if not stack and len(content) > 1 and len(layout.cells(content[0])) == 1:  # a mark such as [Data]
        fits = len(layout.cells(content[1])) == region.signature.fields and layout.is_text[content[1]]
        stack = (
            _header_lines(layout, region, content[1:])
            if fits and (region.signature.fields > 2 or not content[1])
            else {}
        )
    if not stack:
        return Header()
    named = [line for line in stack if not _are_units(stack[line])] or [min(stack)]
    units = min((line for line in stack if _are_units(stack[line]) and line > min(named)), default=region.start)
    named = [line for line in named if line < units]  # what follows the units is a remark
    # Names differ from one another, unlike groups above them or kinds of statistic below. The nearest line wins a tie.
    line = max(
        named, key=lambda line: len(set(filter(None, stack[line]))) * (_NEAREST_LINE_BONUS if line == named[0] else 1)
    )
    below = [stack[other] for other in reversed(stack) if other > line]
    below = [cells for cells in below if under_groups(layout.cells(line), cells) == cells]  # A, B and C are no units
    names = under_groups(layout.cells(line - 1), stack[line]) if line > top else stack[line]
    header = header_of(line, names, next(filter(_are_units, below), below[0] if below else []))
    return replace(header, row_names=not stack[line][0] and len(stack[line]) == len(layout.cells(line)) + 1)


def header_at(layout: Layout, region: TableRegion, line: int) -> Header:
    """The names on a given line, with any units on the next."""
    below = _cells(layout, region, line + 1) if line + 1 < region.start else []
    names = _cells(layout, region, line) or layout.cells(line)
    return header_of(line, names[: region.signature.fields], below if _are_units(below) else [])


def _is_directive(layout: Layout, line: int) -> bool:
    return bool(_DIRECTIVE.match(text := layout.text[line])) and (
        layout.separator != "\t" or not re.match(r"@\w+\t", text)
    )


def _is_unit_row(layout: Layout, region: TableRegion, line: int) -> bool:
    cells = layout.cells(line)
    return len(cells) == region.signature.fields and next(filter(None, cells), "") in ("%", "#") and _are_units(cells)


def header_of(line: int | None, names: list[str], units: list[str]) -> Header:
    headings = []
    for place, text in enumerate(names):
        name, unit = name_and_unit(" ".join(text.split()))
        below = units[place] if place < len(units) and units[place].strip("-") else ""
        headings.append(HeaderCell(text, name, unit or unbracketed(below)))
    return Header(line, tuple(headings))


def _header_lines(layout: Layout, region: TableRegion, lines: list[int]) -> dict[int, list[str]]:
    """The cells of the lines that fit the columns, from the data upwards until one does not."""
    used = region.signature.values | region.signature.words
    stack: dict[int, list[str]] = {}
    for line in lines[:_MAX_HEADER_LINES]:
        cells = _cells(layout, region, line)
        filled = [cell for place, cell in enumerate(cells) if cell and place in used]
        if not filled or filled[0].endswith(("=", ":")) or (cells[0] and all(map(_is_bare_number, filled))):
            break
        if line and layout.has_values[line] and layout.signature(line - 1) == layout.signature(line) and len(used) == 2:
            break  # the last of a list of settings
        unnamed_index = len(used) == 2 and not cells[0] and len(filled) == 1
        units = len(cells) > 1 and _are_units(cells)
        named = stack and not _are_units(stack[min(stack)])
        sparse = len(filled) < max(min(2, len(used)), len(used) / 2) and not (units or unnamed_index)
        if sparse and (named or len(cells) != region.signature.fields or not (cells := spanned(cells))):
            break
        if named and ((len(used) < 3 and not units) or line + 1 not in stack):
            break
        stack[line] = cells
    return stack


def _is_bare_number(cell: str) -> bool:
    return (number := numeral(cell)) is not None and not number.unit


def _are_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell == "%" or not is_missing(cell)][:_JUDGED_CELLS]
    units = [is_unit(cell) for cell in filled]
    return 2 * sum(units) + any(units[:1]) > len(units)


def _cells(layout: Layout, region: TableRegion, line: int) -> list[str]:
    text = layout.text[line]
    if layout.separator == " ":
        return _spaced(text.lstrip(" #%!/;") if COMMENT.match(text) else text, layout, region)
    cells = split(text, layout.separator)
    if layout.has_content[line] or _is_unit_row(layout, region, line):
        if len(cells) == 1 and len(wide := re.split(r"\s{2,}", cells[0])) == region.signature.fields > 2:
            return wide
        last = region.signature.fields - 1
        one_short = len(cells) == last and (
            last in region.signature.values or (text.startswith('"') and last in region.signature.words)
        )
        return ["", *cells] if one_short and _has_row_names(layout, region) else cells
    if len(cells) == 1:
        return _spaced(text.lstrip(" #%!/;"), layout, region)
    if not cells[0].strip("#%!/;") and len(cells) > region.signature.fields:
        return cells[1:]
    return (
        [re.sub(r"^(?:#+|%+ |!|//|;) *(?=\S)", "", cells[0]), *cells[1:]]
        if len(cells) >= region.signature.fields
        else []
    )


def _has_row_names(layout: Layout, region: TableRegion) -> bool:
    """Whether the first cells are quoted, words, or distinct row numbers. R writes no heading over them."""
    if region.signature.fields < 3 or layout.text[region.start].startswith('"') or 0 in region.signature.words:
        return region.signature.fields > 2
    lines = range(region.start, min(region.stop, region.start + _ROW_NAMES_EXAMINED))
    cells = [layout.cells(line)[0] for line in lines if layout.has_values[line]]
    if len(set(cells)) < len(cells) or not all(re.fullmatch(r"[1-9]\d{0,8}", cell) for cell in cells):
        return False
    # Even steps from anywhere but 1 are those of an x, such as a wavelength.
    return cells[0] == "1" or len({int(later) - int(earlier) for earlier, later in pairwise(cells)}) > 1


def _spaced(text: str, layout: Layout, region: TableRegion) -> list[str]:
    """One heading for each column, where spaces both separate the headings and occur within them."""
    count = region.signature.fields
    words = split(text, " ")
    joined = re.findall(r'[^\s"]+(?: ?/ \S+| ?\([^)]*\)| ?\[[^\]]*\])?', text)
    wide = re.split(r"\s{2,}|\t", text.strip())
    unlabelled = words[1:] if words and words[0].endswith(":") else words
    ways = (joined, wide, words, unlabelled) if '"' not in text else (words,)
    for cells in ways:
        if len(cells) == count:
            return cells
    row = layout.cells(region.start)
    times = [place for place in range(1, len(row)) if is_timestamp(row[place - 1]) and is_timestamp(row[place])]
    indexed = row[0] == "0" or _has_row_names(layout, region)
    for cells in ways:
        if len(cells) == count - 1 and times:  # one name over a date and its time
            return [*cells[: times[0]], "", *cells[times[0] :]]
        if len(cells) == count - 1 > 1 and indexed:
            return ["", *cells]
        if len(cells) == len(region.signature.values) > 1:  # the other columns are units
            names = iter(cells)
            return [next(names) if place in region.signature.values else "" for place in range(count)]
    return []
