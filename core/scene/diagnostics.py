"""The three plots that show which points are unusual."""

from collections.abc import Sequence

import numpy as np

from core.analysis.outliers.influence import per_point
from core.arrays import Floats, Rows
from core.document.document import DELETED
from core.fitting.result import Result
from core.records import Record
from core.scene.shapes import Axis, Line, Shape, padded_range
from core.solver import distributions

AXES = (
    (Axis("Leverage"), Axis("Studentised")),
    (Axis("Normal quantile"), Axis("Studentised")),
    (Axis("Row", whole=True), Axis("Residual")),
)
_WILDEST = 50  # studentised residuals beyond it are drawn at it, or an exact line's outlier would be at 1e8


class Scatter(Record, eq=False):
    x: Floats
    y: Floats
    ranges: tuple[tuple[float, float], tuple[float, float]]
    guides: Sequence[Shape]

    def places(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]:
        return (self.x, self.y) if rows is None else (self.x[rows], self.y[rows])


def diagnostic_plots(result: Result) -> list[Scatter]:
    """In the order of AXES."""
    leverage, studentized, residual = per_point(result, "leverage", "studentized", "residual")
    np.clip(studentized, -_WILDEST, _WILDEST, out=studentized)
    residual[result.document.status.array == DELETED] = np.nan
    order = np.argsort(studentized)[: np.count_nonzero(~np.isnan(studentized))]
    quantiles = np.full(len(residual), np.nan)
    quantiles[order] = distributions.normal_quantiles((np.arange(len(order)) + 0.5) / max(len(order), 1))
    heights = padded_range(np.array([*padded_range(studentized, 0), -3.2, 3.2] if len(order) else [-3.2, 3.2]), 0.1)

    def scatter(x: Floats, y: Floats, *guides: tuple[float, float]) -> Scatter:
        """Each guide is a height and a slope."""
        across = padded_range(x)
        ends = np.array(across)
        lines = [Line(ends, height + slope * ends, "muted", dash="dash") for height, slope in guides]
        return Scatter(x, y, (across, heights if y is studentized else padded_range(y, 0.1)), lines)

    return [
        scatter(leverage, studentized, (3, 0), (-3, 0)),
        scatter(quantiles, studentized, (0, 1)),
        scatter(np.arange(1.0, len(residual) + 1), residual, (0, 0)),
    ]
