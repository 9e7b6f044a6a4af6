"""Unbroken stretches of rows, of which tables are made."""

import re
from dataclasses import dataclass, field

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
        """Its size, discounted for what marks a preamble: a lone row, one value to a row, a label at the start."""
        lone, labelled = len(self.pattern.values) == 1, 0 in self.pattern.words
        return (self.size - 0.8) * (0.1 if lone else 1) * (0.6 if labelled else 1)

    def rows(self, layout: Layout) -> Mask:
        """Which of its lines are rows."""
        rows = layout.has_content[self.start : self.stop].copy()
        rows[np.array(self.headings, np.intp) - self.start] = False
        return rows


def stretches(layout: Layout) -> list[tuple[int, int]]:
    """Ranges of lines with values, cut wherever a gap holds text or brings a change of pattern."""
    edges = np.flatnonzero(np.diff(layout.has_values, prepend=False, append=False))
    if not len(edges):
        return []
    starts, stops = edges[::2], edges[1::2]
    prose = np.flatnonzero(layout.is_prose)
    cut = np.searchsorted(prose, stops[:-1]) != np.searchsorted(prose, starts[1:])
    cut |= layout.pattern_of[stops[:-1] - 1] != layout.pattern_of[starts[1:]]
    return list(zip(starts[np.r_[True, cut]].tolist(), stops[np.r_[cut, True]].tolist(), strict=True))


def trimmed(layout: Layout, start: int, stop: int) -> Region | None:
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
        return (is_row(line) or faulty) and bool(own.values) and heading_above(layout, line, pattern)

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


def names_columns(layout: Layout, line: int, pattern: Pattern) -> bool:
    cells = layout.cells(line)
    named = [cell for place, cell in enumerate(cells) if place in pattern.values and not is_missing(cell)]
    if layout.separator == " " and not pattern.fields - 1 <= len(cells) <= 2 * pattern.fields:
        return False
    enough = len(set(named)) >= min(2, len(pattern.values)) and len(named) >= len(pattern.values) // 2
    return enough and not is_value(named[0]) and not is_summary(named[:1])


def content_above(layout: Layout, line: int) -> list[int]:
    """The few lines of text above a line, nearest first."""
    return [above for above in range(line - 1, max(-1, line - 9), -1) if layout.has_content[above]]


def heading_above(layout: Layout, line: int, pattern: Pattern) -> bool:
    return any(
        layout.is_prose[above] and names_columns(layout, above, pattern) for above in content_above(layout, line)[:1]
    )


def is_summary(cells: list[str]) -> bool:
    return any(_SUMMARY.fullmatch(cell) for cell in cells)
