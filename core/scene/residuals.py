"""Where the rows lie in the residual plot, and how tall that plot is."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Rows
from core.document.settings import Fit
from core.fitting.points import given_weights
from core.fitting.result import Result
from core.records import Record
from core.scene.projection import Projection
from core.scene.shapes import Axis

_PLAIN_AXIS, _WEIGHTED_AXIS = Axis("Residual"), Axis("Weighted r")
HEADROOM = 1.25  # the axis's limit, over the largest residual
_EXACT_FIT_SHARE = 0.05  # of the main plot's height


class ResidualPlacing(Record, eq=False):
    projection: Projection

    @np.errstate(all="ignore")
    def places(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]:
        projection, (x, y) = self.projection, self.projection.values(rows)
        assert projection.result is not None
        x_values = tuple(column.values.take(rows) for column in projection.inputs)
        residuals = projection.result.predict(x_values)
        np.subtract(projection.output.values.take(rows), residuals, out=residuals)
        residuals *= self.root_weights(rows)
        residuals[np.isnan(y)] = np.nan
        return projection.horizontal.place(x), residuals

    @np.errstate(all="ignore")
    def root_weights(self, rows: Rows | slice | None) -> Floats | float:
        """By which the residuals are multiplied. A weight set by hand is left out, so that it moves no point."""
        projection, result = self.projection, self.projection.result
        if result is None or result.fit.weighting == "equal":
            return 1.0
        if result.weights_from:
            return 1 / result.weights_from.at(tuple(column.values.take(rows) for column in projection.inputs))
        return np.sqrt(given_weights(projection.document, result.fit, rows))


def residual_axis(fit: Fit) -> Axis:
    return _PLAIN_AXIS if fit.weighting == "equal" else _WEIGHTED_AXIS


def typical_root_weight(result: Result) -> float:
    return 1.0 if result.fit.weighting == "equal" else math.sqrt(result.total_weight / result.count)


def exact_fit_limit(result: Result, vertical: Axis, y_range: Sequence[float]) -> float:
    """The axis's limit for an exact fit. It follows the main plot, or rounding would look like a pattern."""
    return float(np.ptp(vertical.value(np.array(y_range)))) * _EXACT_FIT_SHARE * typical_root_weight(result)
