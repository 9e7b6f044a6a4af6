"""Where the unknowns lie on the curve."""

from collections.abc import Sequence

import numpy as np

from core.formatting import isolated, shortened
from core.scene.projection import Projection
from core.scene.shapes import STALE, Frame, Label, Marks, Segments, Shape

_MOST_MARKED = 400  # a plate's worth
_MOST_NAMED = 8  # with more, their names and guide lines would bury the standards
_LONGEST_LABEL = 16
_LETTER, _LINE = 8, 14  # pixels, about, that a label takes


@np.errstate(all="ignore")
def unknown_shapes(
    projection: Projection, frame: Frame, unknowns: Sequence[tuple[str, float]], fresh: bool
) -> list[Shape]:
    """Each is a label and a reading, and so still diluted. Their marks come last, after any guides and labels.

    Interpolation places them to a pixel, fast enough for every frame of a drag.
    """
    result = projection.result
    if result is None or len(result.inputs) > 1 or not 0 < len(unknowns) <= _MOST_MARKED:
        return []
    span, readings = result.spans[0], np.array([y for _, y in unknowns])
    x = projection.horizontal.value(np.linspace(*frame.x_range, max(round(frame.width), 2)))
    curve = result.predict((x,))
    above = curve > readings[:, None]
    which, step = np.nonzero((above[:, 1:] != above[:, :-1]) & np.isfinite(np.diff(curve)))
    roots = x[step] + (x[step + 1] - x[step]) * (readings[which] - curve[step]) / (curve[step + 1] - curve[step])
    # As in the table, only a reading that the curve never reaches is followed a little beyond the data.
    covered = result.predict((np.linspace(span.low, span.high, len(x)),))
    beyond = (readings < np.fmin.reduce(covered)) | (readings > np.fmax.reduce(covered))
    kept = np.abs(roots - span.middle) <= span.half * np.where(beyond[which], 2, 1) + (x[step + 1] - x[step])
    which = which[kept]
    if not 0 < len(which) <= _MOST_MARKED:
        return []
    across, up = projection.horizontal.place(roots[kept]), projection.vertical.place(readings[which])
    marks = Marks(across, up, "lozenge", "ink", 4.5, alpha=1 if fresh else STALE, label="Unknowns")
    if len(which) > _MOST_NAMED:
        return [marks]
    labels = (unknowns[place][0] for place in which.tolist())
    names = [
        Label(at, height, isolated(shortened(label, _LONGEST_LABEL)), "ink")
        for at, height, label in zip(across.tolist(), up.tolist(), labels, strict=True)
        if label and frame.holds(at, height)
    ]
    left, foot = (np.full(len(which), limits[0]) for limits in (frame.x_range, frame.y_range))
    return [
        Segments(left, up, across, up, "ink", 0.25),
        Segments(across, up, across, foot, "ink", 0.25),
        *_legible(names, frame),
        marks,
    ]


def _legible(labels: Sequence[Label], frame: Frame) -> list[Label]:
    """Without those that would overprint an earlier one. Zooming in brings them back."""

    def overlap(one: Label, other: Label) -> bool:
        first, second = sorted((one, other), key=lambda label: frame.pixel_x(label.x))
        near = frame.pixel_x(second.x) - frame.pixel_x(first.x) < _LETTER * len(first.text)
        return bool(near and abs(frame.pixel_y(one.y) - frame.pixel_y(other.y)) < _LINE)

    kept: list[Label] = []
    for label in labels:
        if not any(overlap(label, other) for other in kept):
            kept.append(label)
    return kept
