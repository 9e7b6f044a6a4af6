"""What the pointer is over, in words."""

import math

import numpy as np

from core.analysis.outliers.influence import Influence
from core.arrays import Rows, among
from core.document.display import cell_text, moment
from core.document.document import EXCLUDED
from core.formatting import short, with_error
from core.scene.projection import Projection
from core.scene.shapes import Axis, Frame
from core.text.listing import outside_range

_ROUNDING = 1e-12  # a smaller relative error is that of an exact fit


def point_card(projection: Projection, row: int, fresh: bool, flagged: Rows) -> list[str]:
    document, rows = projection.document, np.array([row])
    states = [f"Row {document.row_number(row)}"]
    if series := document.series:
        states.append((series.name if series.replicate is None else series.y[series.replicate[row]])[:30])
    states += [str(c.labels[row])[:30] for c in document.columns if c.labels is not None and row < len(c.labels)][:1]
    if document.status[row] >= EXCLUDED:
        states.append(f"excluded: {reason[:40]}" if (reason := document.reason(row)) else "excluded")
    elif outside_range(document, rows)[0]:
        states.append("outside the range")
    elif among(rows, flagged)[0]:
        states.append("possible outlier")
    if document.weight[row] != 1:
        states.append(f"weight × {short(document.weight[row], 3)}")
    columns = projection.along, projection.output
    lines = [
        " · ".join(filter(None, states)),
        "   ".join(f"{c.name[:20]} {cell_text(c, c.values[row], 6)}" for c in columns),
    ]
    if fresh and projection.result:
        point = Influence.of(projection.result, rows)
        lines.append(f"residual {short(point.residual[0], 3)}")
        if point.sample.w[0] > 0:
            lines[-1] += f"   studentised {short(point.studentized[0], 3)}"
            lines.append(f"leverage {short(point.leverage[0], 2)}   Cook’s D {short(point.cooks_distance[0], 2)}")
            if projection.result.robustness:
                lines.append(f"robust weight {point.robust_weight[0]:.2f}")
    return lines


def curve_readout(projection: Projection, frame: Frame, x: float, y: float, fresh: bool) -> str:
    """The pointer's place, and the curve there."""
    if not frame.holds(x, y):
        return ""
    text = (
        f"x {_position(projection.horizontal, x, frame.x_range)}   y {_position(projection.vertical, y, frame.y_range)}"
    )
    if fresh and projection.result and projection.mode in ("curve", "slice"):
        at = projection.inputs_at(np.array([projection.horizontal.value(x)]))
        value, error = projection.result.predict(at)[0], projection.result.curve.error_at(at)[0]
        shown = with_error(value, error)
        text += f"   curve {shown[0]}"
        if error > abs(value) * _ROUNDING:
            text += f" ± {shown[1]}"
    return text


def _position(axis: Axis, place: float, limits: tuple[float, float]) -> str:
    """To about a pixel."""
    value = float(axis.value(place))
    if axis.clock:
        return moment(axis.clock, value)
    relative = 1 / (limits[1] - limits[0]) if axis.log else abs(value) / (limits[1] - limits[0])
    return short(value, min(max(math.ceil(math.log10(relative + 1e-9)) + 3, 2), 15))
