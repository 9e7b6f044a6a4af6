"""Blocks of consecutive rows, from which tables are joined."""

import re

import numpy as np

from core.arrays import Mask
from core.files.importing.cells.numerals import is_missing, numeral
from core.files.importing.cells.splitting import is_value
from core.files.importing.cells.timestamps import is_timestamp
from core.files.importing.cells.units import is_unit
from core.files.importing.structure.layout import Layout, Signature
from core.progress import checkpoint
from core.records import MutableRecord, field

_SUMMARY = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totaa?le?|sum(?:me?|a)?|gesamt|mean|average|avg|mittelwert|moyenne|median?|"
    r"min(?:imum)?|max(?:imum)?|count|variance|r?sd|sem|cv|std?\.? ?(?:dev|err)\w*|std|standard (?:deviation|error))"
    r"\.?(?: ?\(.*\))? ?[:=]?",
    re.IGNORECASE,
)

_PADDING = re.compile(r'[\s"]*0+(?::00)+[\s",;|]*')
_FIRST_ROW_DISCOUNT = 0.8  # a single line of numbers is seldom a table
_ONE_VALUE_WEIGHT = 0.1  # settings have one value to a line, and may outnumber the rows
_LABELLED_WEIGHT = 0.6  # settings start with a name, but so do some tables' rows
_SETTINGS_PER_ROW = 20  # within a block, this many lines with one value count as one row
_MAX_SUMMARY_ROWS = 6  # total, mean, SD and so on
_HEADER_SEARCH_LINES = 8  # above a block, blank ones included


class TableRegion(MutableRecord):
    """The lines of one table's data."""

    start: int
    stop: int
    signature: Signature  # of its typical row
    size: int  # lines with values
    skipped: list[int] = field(default_factory=list)  # lines of text within it, such as a repeated header

    @property
    def score(self) -> float:
        """Its count of rows, discounted for each sign that it is a list of settings."""
        single, labelled = len(self.signature.values) == 1, 0 in self.signature.words
        weight = (_ONE_VALUE_WEIGHT if single else 1) * (_LABELLED_WEIGHT if labelled else 1)
        return (self.size - _FIRST_ROW_DISCOUNT) * weight

    def rows(self, layout: Layout) -> Mask:
        """Which of its lines are rows."""
        rows = layout.has_content[self.start : self.stop].copy()
        rows[np.array([line for line in self.skipped if line >= self.start], np.intp) - self.start] = False
        if len(self.signature.values) > 1:
            # Plate readers fill the unused part of a run with lines that hold only 0:00:00.
            bare = np.array([len(each.values) == 1 and not each.words for each in layout.signatures])
            lines = np.flatnonzero(bare.take(layout.signature_of[self.start + 1 : self.stop])) + 1
            padding = [line for line in lines.tolist() if _PADDING.fullmatch(layout.text[self.start + line])]
            rows[padding] = False
        return rows


def value_blocks(layout: Layout) -> list[tuple[int, int]]:
    """Ranges of lines with values, cut wherever a gap holds text or brings a change of signature."""
    edges = np.flatnonzero(np.diff(layout.has_values, prepend=False, append=False))
    if not len(edges):
        return []
    starts, stops = edges[::2], edges[1::2]
    prose = np.flatnonzero(layout.is_text)
    cut = np.searchsorted(prose, stops[:-1]) != np.searchsorted(prose, starts[1:])
    cut |= layout.signature_of[stops[:-1] - 1] != layout.signature_of[starts[1:]]
    return list(zip(starts[np.r_[True, cut]].tolist(), stops[np.r_[cut, True]].tolist(), strict=True))


def trimmed(layout: Layout, start: int, stop: int) -> TableRegion | None:
    """The block without the settings, headers and totals that touch its rows."""
    counts = layout.tally(start, stop)
    present = {layout.signatures[place]: int(place) for place in np.flatnonzero(counts)}
    signature = max((p for p in present if p.values), key=lambda p: _weight(p, int(counts[present[p]])))
    typical = np.flatnonzero(layout.signature_of[start:stop] == present[signature])
    examples = (layout.cells(start + int(typical[len(typical) * part // 4])) for part in (2, 3, 1))
    keys = ((cells, place) for cells in examples for place, cell in enumerate(cells) if is_value(cell))
    example, key = next(keys, ([], 0))
    if not example:
        return None

    def is_row(line: int) -> bool:
        checkpoint()
        cells = layout.cells(line)
        return (
            layout.has_values[line]
            and key < len(cells)
            and (is_missing(cells[key]) or _alike(cells[key], example[key]))
        )

    def is_first_row(line: int) -> bool:
        own = layout.signature(line)
        corner = own.fields > 2 and key == 0 and own.values == signature.values - {0}  # as in ",400,410,420"
        if is_row(line) and not corner and (own.fields == signature.fields or own.values == signature.values):
            return True
        # Under a header, an odd line is a faulty row. Anywhere else it is part of the preamble.
        if own.fields == signature.fields:
            faulty = own.values >= signature.values - {key} and not any(map(is_unit, layout.cells(line)[key : key + 1]))
        else:
            faulty = bool(own.values & signature.values) and len(own.values) >= len(signature.values) - (not own.words)
        return (is_row(line) or faulty) and bool(own.values) and heading_above(layout, line, signature)

    while stop > start and (not is_row(stop - 1) or (is_summary(layout.cells(stop - 1)) and not is_summary(example))):
        stop -= 1
    while start < stop and not is_first_row(start):
        start += 1
    size = int(layout.has_values[start:stop].sum())
    if not size or (size <= _MAX_SUMMARY_ROWS and _all_summary(layout, start, stop)):
        return None
    return TableRegion(start, stop, signature, size)


def _weight(signature: Signature, count: int) -> tuple[float, int]:
    """Settings and padding may outnumber the rows, but hold one value each."""
    setting = len(signature.values) == 1 and (0 in signature.words or not signature.words)
    return count / (_SETTINGS_PER_ROW if setting else 1), len(signature.values)


def _all_summary(layout: Layout, start: int, stop: int) -> bool:
    return all(is_summary(layout.cells(line)[:1]) for line in range(start, stop) if layout.has_values[line])


def _alike(cell: str, example: str) -> bool:
    """Whether a cell is a value of the example's kind. A name such as 2theta is not."""
    number, other = numeral(cell), numeral(example)
    if number and other and number.unit and not other.unit:
        return " " in cell
    return is_value(cell) and (is_timestamp(cell) or not is_timestamp(example))


def names_columns(layout: Layout, line: int, signature: Signature) -> bool:
    cells = layout.cells(line)
    named = [cell for place, cell in enumerate(cells) if place in signature.values and not is_missing(cell)]
    if layout.separator == " " and not signature.fields - 1 <= len(cells) <= 2 * signature.fields:
        return False
    enough = len(set(named)) >= min(2, len(signature.values)) and len(named) >= len(signature.values) // 2
    return enough and not is_value(named[0]) and not is_summary(named[:1])


def content_above(layout: Layout, line: int) -> list[int]:
    """The few lines of text above a line, nearest first."""
    return [
        above for above in range(line - 1, max(-1, line - 1 - _HEADER_SEARCH_LINES), -1) if layout.has_content[above]
    ]


def heading_above(layout: Layout, line: int, signature: Signature) -> bool:
    return any(
        layout.is_text[above] and names_columns(layout, above, signature) for above in content_above(layout, line)[:1]
    )


def is_summary(cells: list[str]) -> bool:
    return any(_SUMMARY.fullmatch(cell) for cell in cells)
