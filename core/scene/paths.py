"""The plots for choosing a model: error against size and against λ, and the coefficients' paths."""

from collections.abc import Sequence

import numpy as np

from core.analysis.selection.ridge_path import RidgePath
from core.analysis.selection.scores import Score
from core.arrays import Floats
from core.document.settings import Fit
from core.records import Record
from core.scene.shapes import Line, Marks, Shape, padded_range, pin_color

_MOST_PATHS = 60  # of coefficients, that are drawn


class Chart(Record, eq=False):
    shapes: Sequence[Shape]
    ranges: tuple[tuple[float, float], tuple[float, float]]

    def marked(self, x: float) -> list[Shape]:
        """With a line at the present setting, or at the edge nearest to it."""
        low, high = self.ranges[0]
        x = min(max(x, low + (high - low) / 100), high - (high - low) / 100)
        return [Line(np.array([x, x]), np.array(self.ranges[1]), "muted", 1.0), *self.shapes]


def size_of(fit: Fit) -> float:
    size = fit.model.values.get(fit.model.size_setting)
    return float(size) if isinstance(size, int) else np.inf


@np.errstate(all="ignore")
def _errors(x: Floats, training: Floats, left_out: Floats, dots: bool) -> Chart:
    """On a log scale that keeps the useful part in view, however wild or tiny the rest."""
    training, left_out = (np.log10(np.maximum(errors, 1e-300)) for errors in (training, left_out))
    shapes: list[Shape] = [
        Line(x, training, "point", 1.5, "dash"),
        Line(x, left_out, "curve", 2.0),
    ]
    heights = np.concatenate([training, left_out])
    if np.isfinite(left_out).any():
        best = np.nanargmin(left_out)
        if dots:
            shapes.append(Marks(x, left_out, "dot", "curve", 2.8))
        shapes.append(Marks(x[best : best + 1], left_out[best : best + 1], "ring", "curve", 6.0))
        heights = np.clip(heights, left_out[best] - 1, np.nanmax(training) + 1)
    return Chart(shapes, (padded_range(x), padded_range(heights, 0.1)))


def size_chart(scores: Sequence[Score]) -> Chart:
    x, training, left_out = np.array([(size_of(s.fit), s.rmse, s.loo_rmse) for s in scores]).reshape(-1, 3).T
    return _errors(x, training, left_out, dots=True)


def ridge_charts(path: RidgePath) -> tuple[Chart, Chart]:
    x = np.log10(path.ridges)
    lines = [Line(x, sizes, pin_color(term), 1.2) for term, sizes in enumerate(path.coefficients.T[:_MOST_PATHS])]
    # The unpenalised end of a flexible fit can be huge, and would flatten everything else.
    typical = np.nanquantile(np.abs(path.coefficients).max(axis=1), 0.7)
    heights = np.clip(np.append(path.coefficients, 0), -2 * typical, 2 * typical)
    return _errors(x, path.rmse, path.loo_rmse, dots=False), Chart(lines, (padded_range(x), padded_range(heights)))
