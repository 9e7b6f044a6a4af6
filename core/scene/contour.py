"""A model of two inputs as a map."""

import numpy as np

from core.arrays import Floats
from core.scene.projection import Projection
from core.scene.shapes import STALE, Axis, Frame, Label, Picture, Segments, Shape
from core.scene.ticks import ticks_of

_COLUMNS, _LINES = 64, 48
_COLOR_POINTS = 2000  # whose y set the range of the colours


def contour_shapes(projection: Projection, frame: Frame, fresh: bool) -> list[Shape]:
    assert projection.result is not None
    x, y = np.meshgrid(np.linspace(*frame.x_range, _COLUMNS), np.linspace(*frame.y_range[::-1], _LINES))
    across, up = projection.horizontal.value(x.ravel()), projection.vertical.value(y.ravel())
    heights = projection.result.predict((across, up) if projection.along is projection.inputs[0] else (up, across))
    heights = heights.reshape(x.shape)
    # The colours span the data, so that a wild corner does not wash out the rest.
    measured = projection.output.values.take(
        np.arange(0, len(projection.document), len(projection.document) // _COLOR_POINTS + 1)
    )
    low, high = np.fmin.reduce(measured), np.fmax.reduce(measured)
    if not high > low:
        return []
    levels = np.nan_to_num(1 + 254 * np.clip((heights - low) / (high - low), 0, 1)).astype(np.uint8)
    shapes: list[Shape] = [Picture(levels, "field", frame.x_range, frame.y_range, 1 if fresh else STALE)]
    ticks = ticks_of(Axis(""), (low - (high - low) / 4, high + (high - low) / 4), 14, 1)
    for level, text in zip(ticks.places, ticks.labels, strict=True):
        x0, y0, x1, y1 = _crossings(x, y, heights - level)
        shapes.append(Segments(x0, y0, x1, y1, "ink", 0.45))
        if len(x0) > 8:
            spot = np.argsort(y0)[len(y0) // 2]
            shapes.append(Label(x0[spot], y0[spot], f"{level:.10g}" if ticks.title else text, "ink"))
    return [
        *shapes,
        Label(*frame.place(frame.left + 2, frame.top + 22), f"Contours of {projection.output.title}", "ink"),
    ]


def _crossings(x: Floats, y: Floats, z: Floats) -> Floats:
    """The segments on which z is 0, with each cell of the grid cut into two triangles."""
    grid = np.stack([x, y, z])
    a, b, c, d = (grid[:, i : _LINES - 1 + i, j : _COLUMNS - 1 + j].reshape(3, -1) for i in (0, 1) for j in (0, 1))
    corners = np.stack([np.hstack([a, d]), np.hstack([b, b]), np.hstack([c, c])])  # (corner, xyz, triangle)
    above = corners[:, 2] > 0
    cut = above.any(axis=0) & ~above.all(axis=0) & np.isfinite(corners[:, 2]).all(axis=0)
    start, above = corners[:, :, cut], above[:, cut]
    end = np.roll(start, 1, axis=0)
    zero = start[:, :2] + (end[:, :2] - start[:, :2]) * (start[:, 2:] / (start[:, 2:] - end[:, 2:]))
    crossed = above != np.roll(above, 1, axis=0)
    return np.asarray(zero.transpose(2, 0, 1)[crossed.T].reshape(-1, 4).T)
