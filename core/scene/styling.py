"""A figure's own markers, line widths and ranges, applied to what the window would draw."""

from collections.abc import Iterable

import numpy as np

from core.document.presentation import FigureStyle
from core.errors import Refusal
from core.models.settings import Limits
from core.records import replace
from core.scene.shapes import Axis, Line, Marks, Range, Segments, Shape


def styled(shapes: Iterable[Shape], style: FigureStyle) -> list[Shape]:
    # Points added by hand are squares, and must still differ where the measured ones are.
    markers = {style.marker: "dot", "dot": style.marker}

    def one(shape: Shape) -> Shape:
        if isinstance(shape, Marks):
            kind = markers.get(shape.kind, shape.kind) if shape.color == "point" else shape.kind
            return replace(shape, kind=kind, radius=shape.radius * style.marker_scale)
        if isinstance(shape, Line):
            return replace(shape, width=shape.width * style.line_scale)
        return replace(shape, cap=shape.cap * style.marker_scale) if isinstance(shape, Segments) else shape

    return list(map(one, shapes))


def limited(shown: Range, limits: Limits, axis: Axis) -> Range:
    """The range with whichever of its ends were typed."""
    if axis.log and any(end is not None and end <= 0 for end in limits):
        raise Refusal("A log axis has no place for 0 or less. Change its range.")
    low, high = (
        usual if end is None else float(axis.place(np.float64(end))) for usual, end in zip(shown, limits, strict=True)
    )
    if not 0 < high - low < np.inf:
        raise Refusal(f"The range typed for “{axis.title}” lies beyond the points. Give both of its ends.")
    return low, high
