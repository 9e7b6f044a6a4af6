"""Where the rows lie in the residual plot, and how tall that plot is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Rows
from core.scene.projection import Projection
from core.scene.shapes import Axis

RESIDUAL_AXIS = Axis("Residual")
HEADROOM = 1.25  # the axis's limit, over the largest residual
_EXACT_FIT_SHARE = 0.05  # of the main plot's height


@dataclass(frozen=True, eq=False)
class Residuals:
    projection: Projection

    @np.errstate(all="ignore")
    def places(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]:
        projection, (x, y) = self.projection, self.projection.values(rows)
        assert projection.result is not None
        residuals = projection.result.predict(tuple(column.values.take(rows) for column in projection.inputs))
        np.subtract(projection.output.values.take(rows), residuals, out=residuals)
        residuals[np.isnan(y)] = np.nan
        return projection.horizontal.place(x), residuals


def exact_fit_limit(vertical: Axis, y_range: Sequence[float]) -> float:
    """The axis's limit for an exact fit. It follows the main plot, or rounding would look like a pattern."""
    return float(np.ptp(vertical.value(np.array(y_range)))) * _EXACT_FIT_SHARE
