"""What a plot's picture alone does not say."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import NO_ROWS, blocks
from core.formatting import counted, short
from core.scene.cloud import MOST_SYMBOLS
from core.scene.means import drawn_means
from core.scene.projection import Projection
from core.scene.shapes import Marks, Shape
from core.text.glossary import POINT_QUANTITIES
from core.text.models import model_name
from core.text.notes import range_text


def log_axis_note(projection: Projection) -> str:
    """A sentence on the points that a log axis has no place for, if there are any. It reads every row."""
    log_x, log_y = projection.horizontal.log, projection.vertical.log
    if not (log_x or log_y):
        return ""
    count = 0
    for series in projection.with_others():
        for rows in blocks(len(series.document)):
            x, y = series.values(rows)
            hidden = (log_x & (x <= 0)) | (log_y & (y <= 0))
            count += int(np.count_nonzero(hidden & ~np.isnan(x) & ~np.isnan(y)))
    return f"{counted(count, 'point')} at or below 0 cannot be shown on a log axis." if count else ""


def caption(projection: Projection, curves: Sequence[Shape]) -> str:
    return " ".join(_sentences(projection, curves))


def _sentences(projection: Projection, curves: Sequence[Shape]) -> Iterator[str]:
    result, view, mode = projection.result, projection.view, projection.mode
    assert result is not None
    if mode == "slice":
        yield f"Slice at {', '.join(f'{name} = {short(value, 6)}' for name, value in projection.held.items())}."
    if mode == "contour":
        yield f"Contours of {projection.output.title}: {model_name(result.resolved)}."
    if drawn_means(projection):
        yield f"Points are means ± {view.means}, and the fit uses every replicate."
    elif projection.sigmas(NO_ROWS) is not None and len(projection.document) <= MOST_SYMBOLS:
        yield "Error bars are ±1 σ."
    if result.fit.has_range:
        yield f"Only the points with {range_text(result)} are fitted; the others are grey."
    if result.fit.robust:
        yield "Hollow points are those that the robust fit sets aside."
    if mode in ("curve", "slice") and result.fit.bayes and view.draws:
        yield "Thin curves are drawn from the posterior."
    if any(isinstance(shape, Marks) and shape.kind == "triangle" for shape in curves):
        yield "Triangles mark the centres."
    for channel, quantity in ("Size", view.size_by), ("Colour", view.color_by):
        if quantity in POINT_QUANTITIES:
            yield f"{channel}: {POINT_QUANTITIES[quantity].label}."
    if note := log_axis_note(projection):
        yield note
