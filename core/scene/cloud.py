"""Many points as an image. None is left out, and a lone one is drawn large enough to see."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from core.arrays import NO_ROWS, Floats, Rows
from core.document.document import EXCLUDED, Document
from core.fitting.points import within_range
from core.progress import checkpoint
from core.records import Record, replace
from core.scene.shapes import DENSEST, EXCLUDED_LEVEL, FLAGGED_LEVEL, OUTSIDE_LEVEL, SELECTED_LEVEL, Frame, Picture

MOST_SYMBOLS = 1500  # more could not be painted anew in every frame
_CHUNK = 32_768  # rows at a time, few enough to stay in the cache
_DOT_RADIUS = 2  # pixels
_LEAST_FULL_COUNT = 8  # points in a pixel for the densest shade, so that two which overlap do not look dense

Levels = NDArray[np.uint8]
Places = Callable[[Rows | slice], tuple[Floats, Floats]]  # asked chunk by chunk, so that no copy of a column is made


class Cloud(Record, eq=False):
    frame: Frame  # in the image's own pixels
    rows: Rows  # where so few are in view that they can be symbols, these; then there is no picture
    picture: Picture | None = None
    selection: Picture | None = None  # apart, so that it can be dragged without drawing anything again
    owners: NDArray[np.int32] | None = None  # a row in each pixel, or −1

    def near(self, x: float, y: float, radius: int) -> Rows:
        """Rows that may lie within some pixels of a place."""
        if self.owners is None:
            return self.rows
        column, line = int(np.clip(self.frame.pixel_x(x), -1e6, 1e6)), int(np.clip(self.frame.pixel_y(y), -1e6, 1e6))
        around = self.owners[max(line - radius, 0) : max(line + radius + 1, 0)]
        around = around[:, max(column - radius, 0) : max(column + radius + 1, 0)]
        return around[around >= 0].astype(np.intp)


@np.errstate(all="ignore")
def draw_cloud(
    document: Document,
    places: Places,
    frame: Frame,
    scale: float = 1.0,
    selected: Rows = NO_ROWS,
    flagged: Rows = NO_ROWS,
    shade: Floats | None = None,
) -> Cloud:
    """`scale` is the image's pixels for each of the frame's. Few selected rows are left to symbols."""
    width, height = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
    frame = replace(frame, left=0, top=0, width=width, height=height)
    outside = width * height

    def pixels(rows: slice | Rows) -> Rows:
        x, y = places(rows)
        column, line = frame.pixel_x(x), frame.pixel_y(y)
        inside = (column >= 0) & (column < width) & (line >= 0) & (line < height)
        np.floor(line, out=line)
        line *= width
        line += column
        return np.where(inside, line, outside).astype(np.intp)

    counts, owners = np.zeros(outside + 1, np.int32), np.full(outside + 1, -1, np.int32)
    levels, chosen = np.zeros((2, outside + 1), np.uint8)
    seen, visible = [NO_ROWS], 0
    for part in _chunks(len(document)):
        start, at = part.start, pixels(part)
        owners[at] = np.arange(start, start + len(at), dtype=np.int32)
        if visible <= MOST_SYMBOLS:
            seen.append(np.flatnonzero(at < outside) + start)
            visible += len(seen[-1])
        own = selected[slice(*np.searchsorted(selected, (start, part.stop)))] - start
        chosen[at[own]], at[own] = SELECTED_LEVEL, outside
        if (excluded := document.status.take(part) >= EXCLUDED).any():
            levels[at[excluded]], at[excluded] = EXCLUDED_LEVEL, outside
        if document.fit.has_range:
            unused = ~within_range(document.fit, document.column(document.fit.x[0]).values.take(part))
            levels[at[unused]], at[unused] = OUTSIDE_LEVEL, outside
        if shade is None:
            np.add.at(counts, at, np.int32(1))
        else:
            np.maximum.at(counts, at, (1 + np.nan_to_num(shade[part]) * (DENSEST - 1)).astype(np.int32))
    if visible <= MOST_SYMBOLS:
        return Cloud(frame, np.concatenate(seen))

    per_log = (DENSEST - 1) / np.log(counts[:outside].max(initial=_LEAST_FULL_COUNT))
    for part in _chunks(outside):
        filled = np.flatnonzero(counts[part]) + part.start
        levels[filled] = 1 + np.log(counts[filled]) * per_log if shade is None else counts[filled]
    levels[pixels(flagged)] = FLAGGED_LEVEL
    radius = round(_DOT_RADIUS * scale)

    def picture(flat: Levels) -> Picture:
        spread = _spread(flat[:outside].reshape(height, width), radius)
        return Picture(spread, "cloud" if shade is None else "shaded", frame.x_range, frame.y_range)

    selection = picture(chosen) if len(selected) > MOST_SYMBOLS else None
    return Cloud(frame, NO_ROWS, picture(levels), selection, owners[:outside].reshape(height, width))


def rows_within(places: Places, count: int, box: Frame) -> Rows:
    return np.concatenate(
        [NO_ROWS, *(np.flatnonzero(box.holds(*places(part))) + part.start for part in _chunks(count))]
    )


def _chunks(count: int) -> Iterator[slice]:
    for start in range(0, count, _CHUNK):
        checkpoint()
        yield slice(start, min(start + _CHUNK, count))


def _spread(levels: Levels, radius: int) -> Levels:
    """Each pixel grown into a disc."""
    grown, widened, half_width = levels.copy(), levels.copy(), 0
    for rise in range(radius, -1, -1):
        while (half_width + 1) ** 2 + rise**2 <= radius * (radius + 1):
            half_width += 1
            np.maximum(widened[:, half_width:], levels[:, :-half_width], out=widened[:, half_width:])
            np.maximum(widened[:, :-half_width], levels[:, half_width:], out=widened[:, :-half_width])
        rest = max(len(levels) - rise, 0)
        np.maximum(grown[rise:], widened[:rest], out=grown[rise:])
        np.maximum(grown[:rest], widened[rise:], out=grown[:rest])
    return grown
