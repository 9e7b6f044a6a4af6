"""Finding the tables among preambles, titles, footers and one another."""

from enum import Enum, auto
from itertools import pairwise

import numpy as np

from core.files.importing.cells.numerals import numeral
from core.files.importing.structure.blocks import (
    TableRegion,
    content_above,
    heading_above,
    names_columns,
    trimmed,
    value_blocks,
)
from core.files.importing.structure.layout import Layout
from core.progress import checkpoint

_MAX_STRAY_LINES = 5  # more text than this ends a table
MAX_IN_SETTING = 4  # numbers on a line that starts with a name
_NEARLY_BEST = 0.8  # of the best score: among runs of similar length, the first is read


class _Continuity(Enum):
    CONTINUES = auto()
    REVERSES = auto()
    RESTARTS = auto()


def find_regions(layout: Layout) -> list[TableRegion]:
    """The tables worth offering, from the top down."""
    regions: list[TableRegion] = []
    for start, stop in value_blocks(layout):
        checkpoint()
        if not (piece := trimmed(layout, start, stop)):
            continue
        if regions and _merge(layout, regions[-1], piece):
            continue
        if len(regions) > 1 and regions[-1].size <= 2 and _merge(layout, regions[-2], piece):
            regions.pop()  # a remark that happened to hold a number
        else:
            regions.append(piece)
    best = max((region.score for region in regions), default=0)
    return [_with_empty_rows(layout, region) for region in regions if _is_worth_offering(layout, region, best)]


def likeliest(regions: list[TableRegion]) -> int:
    """The first table whose score is near the best."""
    best = max(region.score for region in regions)
    return next(place for place, region in enumerate(regions) if region.score >= _NEARLY_BEST * best)


def _is_worth_offering(layout: Layout, region: TableRegion, best: float) -> bool:
    labelled = 0 in region.signature.words and region.score < _NEARLY_BEST * best
    if labelled and (len(region.signature.values) == 1 or not _is_labelled_table(layout, region)):
        return False  # a list of settings
    if len(region.signature.values) == 1:
        return region.score >= min(best, max(2, best / 2))
    return region.score >= min(best, 1)


def _is_labelled_table(layout: Layout, region: TableRegion) -> bool:
    """Whether its labelled rows stand under names, or are long enough to be series."""
    assigns = "=" in layout.text[region.start]
    return not assigns and (
        heading_above(layout, region.start, region.signature) or len(region.signature.values) > MAX_IN_SETTING
    )


def _with_empty_rows(layout: Layout, region: TableRegion) -> TableRegion:
    """Rows such as `NaN,NaN` belong to the table at its ends too."""

    def is_empty_row(line: int) -> bool:
        inside = 0 <= line < len(layout.has_values) and layout.signature(line).fields == region.signature.fields
        return inside and not layout.has_values[line] and not layout.is_text[line]

    while is_empty_row(region.start - 1):
        region.start -= 1
    while is_empty_row(region.stop):
        region.stop += 1
    return region


def _merge(layout: Layout, region: TableRegion, piece: TableRegion) -> bool:
    """Extend the region over the piece, if that is more of the same table."""
    mine, theirs = region.signature, piece.signature
    key = min(mine.values | theirs.values)
    if mine.values != theirs.values and (mine.fields != theirs.fields or key in mine.words | theirs.words):
        return False
    if len(mine.values) == 1 < len(theirs.values) and not heading_above(layout, region.start, theirs):
        return False  # lone numbers of a preamble, padded with separators by a spreadsheet
    gap = slice(region.stop, piece.start)
    between = (region.stop + np.flatnonzero(layout.is_text[gap] | layout.has_values[gap])).tolist()
    if between:
        above = [layout.cells(line) for line in content_above(layout, region.start)]
        repeats = [line for line in between[-2 * _MAX_STRAY_LINES :] if layout.cells(line) in above]
        strays = sorted(set(between) - set(repeats))
        continuity = _continuity(layout, region, piece)
        set_off = not layout.has_content[region.stop]
        if (
            len(strays) > _MAX_STRAY_LINES
            or continuity is _Continuity.RESTARTS
            or (continuity is _Continuity.REVERSES and set_off)
        ):
            return False
        # A sentence, cut at its spaces or standing in a single column, is not a header.
        continues = bool(above) and continuity is _Continuity.CONTINUES and mine.fields == theirs.fields
        sure = theirs.fields > 1 and (layout.separator != " " or not continues)
        titles = [line for line in strays if sure or not layout.has_content[line - 1]]
        titles = [line for line in titles if continuity is not _Continuity.CONTINUES or not layout.has_values[line]]
        if any(names_columns(layout, line, theirs) for line in titles):
            return False
        if strays and region.size < 3 and piece.size > 3 and not heading_above(layout, region.start, mine):
            return False  # numbers in a preamble
        region.skipped += between if repeats else []
    if piece.size > region.size:
        region.signature = theirs
    region.stop = piece.stop
    region.size += piece.size
    return True


def _continuity(layout: Layout, region: TableRegion, piece: TableRegion) -> _Continuity:
    """What the first column does from one to the next. In a second run of an experiment, it starts over."""
    key = min(region.signature.values)
    cells = ["".join(layout.cells(line)[key : key + 1]) for line in (region.start, region.stop - 1, piece.start)]
    if cells[0] == cells[2] != cells[1]:
        return _Continuity.RESTARTS
    numbers = [number.value(",") for cell in cells if (number := numeral(cell))]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return _Continuity.REVERSES if len(steps) == 2 and steps[0] * steps[1] < 0 else _Continuity.CONTINUES
