"""Among many like series, those whose residuals give no cause to look for outliers or for a pattern in the noise.

Both searches cost many times as much as a small fit. Together, the series tell how large their noise should be, so that
outliers cannot hide by inflating it, and show its pattern far more clearly than any one of them could.
"""

from collections.abc import Mapping

import numpy as np

from core.arrays import Floats
from core.fitting.result import Result
from core.solver import distributions

MOST_UNSCREENED = 24  # series
_FEWEST_DOF = 4
_MARGIN = 3  # times the false discovery rate, at which a point is worth the full test
_UNUSUALLY_NOISY = 0.01  # the chance of so large an SSE under the typical noise
_PATTERN = 0.1  # a correlation in the pooled residuals, which one small series would hardly ever show


@np.errstate(all="ignore")
def unremarkable(results: Mapping[int, Result]) -> frozenset[int]:
    usable = {
        i: each for i, each in results.items() if each.count - each.effective_parameters >= _FEWEST_DOF and each.sse > 0
    }
    if len(usable) <= MOST_UNSCREENED:
        return frozenset()
    residuals = {index: _standardised(each) for index, each in usable.items()}
    counts = np.array([each.count for each in usable.values()])
    dof = counts - np.array([each.effective_parameters for each in usable.values()])
    largest = np.array([np.abs(each[0]).max() for each in residuals.values()])
    t = largest * np.sqrt((dof - 1) / np.maximum(dof - largest**2, 0))  # externally studentized
    calm = distributions.two_sided(t, dof - 1) * counts > _MARGIN * next(iter(usable.values())).fit.fdr
    sse = np.array([each.sse for each in usable.values()])
    typical = np.median(sse / (dof * (1 - 2 / (9 * dof)) ** 3))  # the median of χ², by Wilson and Hilferty
    calm &= np.array(list(map(distributions.chi2_tail, sse / typical, dof))) > _UNUSUALLY_NOISY
    calm_ones = [index for index, is_calm in zip(usable, calm, strict=True) if is_calm]
    return frozenset(calm_ones if calm_ones and not _has_pattern([residuals[i] for i in calm_ones]) else ())


def _standardised(result: Result) -> Floats:
    """In order of x: the internally studentized residuals, and each point's place along x and along the curve."""
    assert result.sample is not None
    points = result.sample.used()
    points = points[np.argsort(points.x[0], kind="stable")]
    design = result.basis.design(points.x)
    fitted, leverage = (
        design @ result.solution.coefficients,
        points.w * np.sum((design @ result.error_root) ** 2, axis=1),
    )
    variance = result.sse / (result.count - result.effective_parameters) * np.maximum(1 - leverage, 1e-9)
    height = (fitted - fitted.min()) / (np.ptp(fitted) or 1)
    return np.array([(points.y - fitted) * np.sqrt(points.w / variance), np.linspace(0, 1, len(points)), height])


def _has_pattern(series: list[Floats]) -> bool:
    residuals, along, height = np.concatenate(series, axis=1)
    trends = np.corrcoef([np.abs(residuals), along, height, np.abs(along - 0.5)])[0, 1:]
    neighbours = sum(float(each[0, 1:] @ each[0, :-1]) for each in series) / len(residuals)
    return not (np.nanmax(np.abs(trends)) < _PATTERN and neighbours < _PATTERN)
