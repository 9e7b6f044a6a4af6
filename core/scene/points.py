"""Points as symbols: their size, state, error bars and residual sticks."""

import numpy as np

from core.analysis.outliers.influence import Influence
from core.arrays import NO_ROWS, Floats, Rows, among
from core.document.document import DELETED, INCLUDED, Document
from core.fitting.result import Result
from core.records import replace
from core.scene.projection import Projection
from core.scene.shapes import Marks, Segments, Shape
from core.text.listing import outside_range

CROWD = 300  # more symbols than this are drawn small and plain
_FEW = 60  # symbols, which can be drawn at full size
_FULL_RADIUS, _MIDDLE_RADIUS, _CROWDED_RADIUS = 4.5, 3.8, 2.8  # pixels
_RADIUS_LIMITS = 1.8, 16  # so that a light point can still be seen, and a heavy one hides few others
_WEIGHT_POWER = 0.3  # ten times the weight is twice the radius
_OUTSIDE_OPACITY = 0.4
_RING_GAP = 4.5  # pixels from a symbol to the halo or ring around it


def radii(document: Document, rows: Rows, crowd: int) -> Floats:
    """Symbols grow with the weight set by hand, and shrink in a crowd."""
    base = _FULL_RADIUS if crowd <= _FEW else _MIDDLE_RADIUS if crowd <= CROWD else _CROWDED_RADIUS
    return np.asarray(np.clip(base * document.weight.take(rows) ** _WEIGHT_POWER, *_RADIUS_LIMITS))


@np.errstate(all="ignore")
def strength(result: Result, quantity: str, values: Floats) -> Floats:
    """A per-point quantity from 0 to 1, on a scale that does not depend on which points are in view."""
    return np.asarray(np.clip(np.nan_to_num(np.abs(values) / full_strength(result, quantity)), 0, 1))


def strength_radius(strengths: Floats | float) -> Floats:
    return np.asarray(2.2 + 9 * np.sqrt(strengths))


def full_strength(result: Result, quantity: str) -> float:
    """The size of a per-point quantity from which points are drawn largest, or in the strongest colour."""
    share = result.effective_parameters / result.count
    full = {
        "residual": 3 * result.rmse,
        "leverage": min(4 * share, 1),
        "studentized": 4,
        "cooks_distance": min(12 / result.count, 1),
    }
    return full.get(quantity, 1)


def state_marks(
    document: Document, rows: Rows, dots: Marks, selected: Rows = NO_ROWS, flagged: Rows = NO_ROWS, fresh: bool = True
) -> list[Shape]:
    """`dots` has an entry for each of `rows`. They come back split by state, each state with a shape of its own."""
    status, radius = document.status.take(rows), dots.radius + np.zeros(len(rows))
    used = (status == INCLUDED) & (document.weight.take(rows) > 0)
    outside = used & outside_range(document, rows)
    unused, used = ~used & (status != DELETED), used & ~outside
    added = rows >= (document.imported or len(document))
    marks: list[Shape] = []
    for which, kind, color, grow, alpha, label in (
        (among(rows, selected), "halo", "selected", _RING_GAP, 1.0, ""),
        (unused, "cross", "muted", 0, 1.0, "Excluded"),
        (outside, "dot", "muted", 0, _OUTSIDE_OPACITY, "Outside the range"),
        (used & ~added, "dot", "point", 0, dots.alpha, dots.label),
        (used & added, "square", "point", 0, dots.alpha, "Added by hand"),
        (used & among(rows, flagged), "ring", "flag", _RING_GAP, 1.0 if fresh else 0.4, "Possible outlier"),
    ):
        if len(at := which.nonzero()[0]):
            shade, fill = (None if each is None or color != "point" else each[at] for each in (dots.shade, dots.fill))
            marks.append(Marks(dots.x[at], dots.y[at], kind, color, radius[at] + grow, shade, fill, alpha, label))
    return marks


@np.errstate(all="ignore")
def point_shapes(
    projection: Projection, rows: Rows, selected: Rows = NO_ROWS, flagged: Rows = NO_ROWS, fresh: bool = True
) -> list[Shape]:
    """Some rows on the main plot. `selected` and `flagged` are sorted."""
    document, view, result = projection.document, projection.view, projection.result
    values, heights = projection.values(rows)
    x, y = projection.horizontal.place(values), projection.vertical.place(heights)
    dots = Marks(x, y, "dot", "point", radii(document, rows, len(rows)), label="Data")
    shapes: list[Shape] = []
    if result is not None and result.document is document:
        influence = Influence.of(result, rows)
        if view.sticks and projection.mode != "contour":
            curve = projection.vertical.floored(heights - influence.residual)
            used, alpha = np.where(influence.sample.w > 0, y, np.nan), 0.35 if len(rows) <= CROWD else 0.15
            shapes.append(Segments(x, used, x, curve, "point", alpha))
        if view.size_by:
            sizes = strength(result, view.size_by, getattr(influence, view.size_by))
            dots = replace(dots, radius=strength_radius(sizes))
        if view.color_by:
            dots = replace(dots, shade=strength(result, view.color_by, getattr(influence, view.color_by)))
        if result.robustness:
            dots = replace(dots, fill=np.nan_to_num(influence.robust_weight, nan=1))
    if (sigma := projection.sigmas(rows)) is not None:
        low, high = projection.vertical.floored(heights - sigma), projection.vertical.place(heights + sigma)
        shapes += _error_bars(document, rows, Segments(x, low, x, high, "point", 0.9))
    if (sigma := projection.sigmas_of_x(rows)) is not None:
        left, right = projection.horizontal.floored(values - sigma), projection.horizontal.place(values + sigma)
        shapes += _error_bars(document, rows, Segments(left, y, right, y, "point", 0.9, level=True))
    return [
        *shapes,
        *_measured_marks(projection, rows, x, y),
        *state_marks(document, rows, dots, selected, flagged, fresh),
    ]


def _error_bars(document: Document, rows: Rows, bars: Segments) -> list[Shape]:
    """Those of points outside the fit range are as faint as the points."""
    bars = replace(bars, cap=3.5 if len(rows) <= CROWD else 0)
    if not (outside := outside_range(document, rows)).any():
        return [bars]
    faint = replace(bars, x0=np.where(outside, bars.x0, np.nan), color="muted", alpha=_OUTSIDE_OPACITY)
    return [faint, replace(bars, x0=np.where(outside, np.nan, bars.x0))]


def _measured_marks(projection: Projection, rows: Rows, x: Floats, y: Floats) -> list[Shape]:
    """A faint mark where each moved point was measured."""
    along, upward = projection.along, projection.upward
    if along.values is along.measured and upward.values is upward.measured:
        return []
    sideways, rise = (column.measured.take(rows) - column.values.take(rows) for column in (along, upward))
    moved = np.flatnonzero((np.abs(sideways) + np.abs(rise) > 0) & np.isfinite(y))
    if not len(moved):
        return []
    x, y = x[moved], y[moved]
    x0 = x if projection.follows_fit else projection.horizontal.place(along.measured.take(rows[moved]))
    y0 = projection.vertical.place(projection.vertical.value(y) + rise[moved])
    return [Segments(x0, y0, x, y, "muted", 0.3), Marks(x0, y0, "ring", "muted", 3.0, alpha=0.7, label="As measured")]
