"""Finding the tables among preambles, titles, footers and one another."""

import re
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise

import numpy as np

from core.arrays import Mask
from core.files.importing.layout import Layout, Pattern
from core.files.importing.numerals import is_missing, numeral
from core.files.importing.splitting import is_value
from core.files.importing.stamps import is_stamp
from core.files.importing.units import is_unit
from core.progress import checkpoint

_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totaa?le?|sum(?:me?|a)?|gesamt|mean|average|avg|mittelwert|moyenne|median?|"
    r"min(?:imum)?|max(?:imum)?|count|variance|r?sd|sem|cv|std?\.? ?(?:dev|err)\w*|std|standard (?:deviation|error))"
    r"\.?(?: ?\(.*\))? ?[:=]?",
    re.IGNORECASE,
)
_MOST_STRAY_LINES = 5  # more text than this ends a table


_Course = Enum("_Course", ["GOES_ON", "TURNS", "RESTARTS"])


@dataclass
class Region:
    """The lines of one table's data."""

    start: int
    stop: int
    pattern: Pattern  # of its typical row
    size: int  # lines with values
    headings: list[int] = field(default_factory=list)  # lines within it that repeat the header

    @property
    def merit(self) -> float:
        return self.size * (1 if len(self.pattern.values) > 1 else 0.1) * (0.6 if 0 in self.pattern.words else 1)

    def rows(self, layout: Layout) -> Mask:
        """Which of its lines are rows."""
        rows = layout.has_content[self.start : self.stop].copy()
        rows[np.array(self.headings, np.intp) - self.start] = False
        return rows


def find_regions(layout: Layout) -> list[Region]:
    """The tables worth offering, from the top down."""
    regions: list[Region] = []
    for start, stop in _stretches(layout):
        checkpoint()
        if not (piece := _trimmed(layout, start, stop)):
            continue
        if regions and _absorb(layout, regions[-1], piece):
            continue
        if len(regions) > 1 and regions[-1].size <= 2 and _absorb(layout, regions[-2], piece):
            regions.pop()  # a remark that happened to hold a number
        else:
            regions.append(piece)
    best = max((region.merit for region in regions), default=0)
    return [_with_empty_rows(layout, region) for region in regions if _is_worth_offering(layout, region, best)]


def likeliest(regions: list[Region]) -> int:
    """The first table that is about as good as any."""
    best = max(region.merit for region in regions)
    return next(place for place, region in enumerate(regions) if region.merit >= 0.8 * best)


def is_summary(cells: list[str]) -> bool:
    return any(_SUMMARY.fullmatch(cell) for cell in cells)


def _is_worth_offering(layout: Layout, region: Region, best: float) -> bool:
    if len(region.pattern.values) == 1:
        return region.merit >= min(best, max(2, best / 2))
    return region.merit >= min(best, 2) or (region.size >= 3 and _heading_above(layout, region.start, region.pattern))


def _with_empty_rows(layout: Layout, region: Region) -> Region:
    """Rows such as `NaN,NaN` belong to the table at its ends too."""

    def is_empty_row(line: int) -> bool:
        inside = 0 <= line < len(layout.has_values) and layout.pattern(line).fields == region.pattern.fields
        return inside and not layout.has_values[line] and all(is_missing(c) and c != "%" for c in layout.cells(line))

    while is_empty_row(region.start - 1):
        region.start -= 1
    while is_empty_row(region.stop):
        region.stop += 1
    return region


def _stretches(layout: Layout) -> list[tuple[int, int]]:
    """Ranges of lines with values, cut wherever a gap holds text or brings a change of pattern."""
    edges = np.flatnonzero(np.diff(layout.has_values, prepend=False, append=False))
    if not len(edges):
        return []
    starts, stops = edges[::2], edges[1::2]
    prose = np.flatnonzero(layout.has_content & ~layout.has_values)
    cut = np.searchsorted(prose, stops[:-1]) != np.searchsorted(prose, starts[1:])
    cut |= layout.pattern_of[stops[:-1] - 1] != layout.pattern_of[starts[1:]]
    return list(zip(starts[np.r_[True, cut]].tolist(), stops[np.r_[cut, True]].tolist(), strict=True))


def _trimmed(layout: Layout, start: int, stop: int) -> Region | None:
    """The stretch without the settings, headers and totals that touch its rows."""
    counts = np.bincount(layout.pattern_of[start:stop])
    present = {layout.patterns[place]: int(place) for place in np.flatnonzero(counts)}
    pattern = max((p for p in present if p.values), key=lambda p: _weight(p, int(counts[present[p]])))
    typical = np.flatnonzero(layout.pattern_of[start:stop] == present[pattern])
    models = (layout.cells(start + int(typical[len(typical) * part // 4])) for part in (2, 3, 1))
    keys = ((cells, place) for cells in models for place, cell in enumerate(cells) if is_value(cell))
    model, key = next(keys, ([], 0))
    if not model:
        return None

    def is_row(line: int) -> bool:
        checkpoint()
        cells = layout.cells(line)
        return (
            layout.has_values[line] and key < len(cells) and (is_missing(cells[key]) or _alike(cells[key], model[key]))
        )

    def is_first_row(line: int) -> bool:
        own = layout.pattern(line)
        corner = own.fields > 2 and key == 0 and own.values == pattern.values - {0}  # as in ",400,410,420"
        if is_row(line) and not corner and (own.fields == pattern.fields or own.values == pattern.values):
            return True
        # Under a header, an odd line is a faulty row. Anywhere else it is part of the preamble.
        if own.fields == pattern.fields:
            faulty = own.values >= pattern.values - {key} and not any(map(is_unit, layout.cells(line)[key : key + 1]))
        else:
            faulty = bool(own.values & pattern.values) and len(own.values) >= len(pattern.values) - (not own.words)
        return (is_row(line) or faulty) and bool(own.values) and _heading_above(layout, line, pattern)

    while stop > start and (not is_row(stop - 1) or (is_summary(layout.cells(stop - 1)) and not is_summary(model))):
        stop -= 1
    while start < stop and not is_first_row(start):
        start += 1
    size = int(layout.has_values[start:stop].sum())
    if not size or (size <= 6 and _all_summary(layout, start, stop)):
        return None
    return Region(start, stop, pattern, size)


def _weight(pattern: Pattern, count: int) -> tuple[float, int]:
    """Settings may outnumber the rows that follow them, but hold one value each."""
    setting = len(pattern.values) == 1 and (0 in pattern.words or pattern.fields == 1)
    return count / (20 if setting else 1), len(pattern.values)


def _all_summary(layout: Layout, start: int, stop: int) -> bool:
    return all(is_summary(layout.cells(line)[:1]) for line in range(start, stop) if layout.has_values[line])


def _alike(cell: str, model: str) -> bool:
    """Whether a cell is a value of the model's kind. A name such as 2theta is not."""
    number, other = numeral(cell), numeral(model)
    if number and other and number.unit and not other.unit:
        return " " in cell
    return is_value(cell) and (is_stamp(cell) or not is_stamp(model))


def _names_columns(layout: Layout, line: int, pattern: Pattern) -> bool:
    cells = layout.cells(line)
    named = [cell for place, cell in enumerate(cells) if place in pattern.values and not is_missing(cell)]
    if layout.separator == " " and not pattern.fields - 1 <= len(cells) <= 2 * pattern.fields:
        return False
    enough = len(set(named)) >= min(2, len(pattern.values)) and len(named) >= len(pattern.values) // 2
    return enough and not is_value(named[0]) and not is_summary(named[:1])


def _content_above(layout: Layout, line: int) -> list[int]:
    """The few lines of text above a line, nearest first."""
    return [above for above in range(line - 1, max(-1, line - 9), -1) if layout.has_content[above]]


def _heading_above(layout: Layout, line: int, pattern: Pattern) -> bool:
    return any(
        not layout.has_values[above] and _names_columns(layout, above, pattern)
        for above in _content_above(layout, line)[:1]
    )


def _absorb(layout: Layout, region: Region, piece: Region) -> bool:
    """Extend the region over the piece, if that is more of the same table."""
    mine, theirs = region.pattern, piece.pattern
    key = min(mine.values | theirs.values)
    if mine.values != theirs.values and (mine.fields != theirs.fields or key in mine.words | theirs.words):
        return False
    between = (region.stop + np.flatnonzero(layout.has_content[region.stop : piece.start])).tolist()
    if between:
        above = [layout.cells(line) for line in _content_above(layout, region.start)]
        repeats = [line for line in between[-2 * _MOST_STRAY_LINES :] if layout.cells(line) in above]
        strays = sorted(set(between) - set(repeats))
        course = _course(layout, region, piece)
        set_off = not layout.has_content[region.stop]
        if len(strays) > _MOST_STRAY_LINES or course is _Course.RESTARTS or (course is _Course.TURNS and set_off):
            return False
        # A sentence, cut at its spaces or standing in a single column, only looks like a header.
        goes_on = bool(above) and course is _Course.GOES_ON and mine.fields == theirs.fields
        sure = theirs.fields > 1 and (layout.separator != " " or not goes_on)
        titles = [line for line in strays if sure or not layout.has_content[line - 1]]
        titles = [line for line in titles if course is not _Course.GOES_ON or not layout.has_values[line]]
        if any(_names_columns(layout, line, theirs) for line in titles):
            return False
        if strays and region.size < 3 and piece.size > 3 and not _heading_above(layout, region.start, mine):
            return False  # numbers in a preamble
        region.headings += between if repeats else []
    if piece.size > region.size:
        region.pattern = theirs
    region.stop = piece.stop
    region.size += piece.size
    return True


def _course(layout: Layout, region: Region, piece: Region) -> _Course:
    """What the first column does from one to the next. In a second run of an experiment, it starts over."""
    key = min(region.pattern.values)
    cells = ["".join(layout.cells(line)[key : key + 1]) for line in (region.start, region.stop - 1, piece.start)]
    if cells[0] == cells[2] != cells[1]:
        return _Course.RESTARTS
    numbers = [number.value(",") for cell in cells if (number := numeral(cell))]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return _Course.TURNS if len(steps) == 2 and steps[0] * steps[1] < 0 else _Course.GOES_ON
