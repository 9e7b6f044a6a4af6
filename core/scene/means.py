"""Replicates drawn as their mean, with a bar for their SD or SEM."""

from core.errors import Refusal
from core.fitting.points import sample_of
from core.records import replace
from core.scene.cloud import MOST_SYMBOLS
from core.scene.projection import Projection
from core.scene.shapes import Marks, Segments, Shape
from core.series.replicates import Replicates, replicates_of

MEANS = {"": "Every point", "SD": "Mean ± SD", "SEM": "Mean ± SEM"}
_RADIUS, _FAINT_RADIUS, _FAINT, _CAP = 4.5, 2.8, 0.3, 3.5


def drawn_means(projection: Projection) -> Replicates | None:
    document = projection.document
    if not projection.view.means or len(projection.inputs) > 1 or len(document) > MOST_SYMBOLS:
        return None
    try:
        return replicates_of(sample_of(document, document.fit))
    except Refusal:
        return None


def with_means(projection: Projection, points: list[Shape], keep_points: bool) -> list[Shape]:
    """In place of the fitted points and their sticks. Whatever marks a point as special stays."""
    if (found := drawn_means(projection)) is None:
        return points
    shapes: list[Shape] = []
    for shape in points:
        if not isinstance(shape, Marks | Segments) or shape.color != "point":
            shapes.append(shape)
        elif isinstance(shape, Marks) and keep_points:
            shapes.append(replace(shape, radius=_FAINT_RADIUS, alpha=_FAINT, label=""))
    x, place, bars = projection.horizontal.place(found.x), projection.vertical.place, found.bars(projection.view.means)
    low = projection.vertical.floored(found.mean - bars)
    means = Marks(x, place(found.mean), "dot", "point", _RADIUS, label="Data")
    return [*shapes, Segments(x, low, x, place(found.mean + bars), "point", cap=_CAP), means]
