"""Among many like series, those whose residuals give no cause to search for outliers or for a model of the noise.

Both searches cost many times as much as a small fit. Together, the series tell how large their noise should be, so that
outliers cannot hide by inflating it, and how it grows with the signal, far more clearly than any one of them could.
Where the model misses their shape, the screen is of what is left about a curve that is free to bend.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress

import numpy as np

from core.arrays import Floats, Mask
from core.fitting.noise import pattern_of
from core.fitting.result import Result
from core.progress import checkpoint
from core.records import Record, replace
from core.solver import distributions
from core.solver.basis import Span
from core.solver.chebyshev import Chebyshev
from core.solver.noise.likelihood import leading_directions
from core.solver.noise.model import PLAIN_NOISE, Covariance, NoiseLevel, NoiseModel
from core.solver.noise.variance import CONSTANT, PowerOfSignal, VarianceFunction
from core.solver.sample import Sample

MOST_UNSCREENED = 24  # series
_FEWEST_DOF = 4
_MARGIN = 3  # times the false discovery rate, at which a point is worth the full test
_UNUSUALLY_NOISY = 0.01  # the chance of so large an SSE under the typical noise
_PATTERN = 0.1  # a correlation in the pooled residuals, which one small series would hardly ever show
_ROUNDS = 3  # of fitting the variance function and the curves in turn
_LEAST_SLACK = 1e-9
_MOST_BENDS = 16  # powers of the rank of x, which follow any curve that a small series can show


class _Residuals(Record, eq=False):
    """Of one linear step from a fit, under some variance function. The points are in order of x."""

    result: Result
    points: Sample
    coefficients: Floats
    signal: Floats
    variances: Floats  # relative
    values: Floats  # times √w
    slack: Floats  # 1 − leverage

    @classmethod
    def of(cls, result: Result, function: VarianceFunction, earlier: _Residuals | None = None) -> _Residuals:
        checkpoint()
        assert result.sample is not None
        points = earlier.points if earlier else result.sample.used()
        points = points if earlier else points[np.argsort(points.x[0], kind="stable")]
        design, coefficients = result.basis.design(points.x), result.solution.coefficients
        fitted, root = design @ coefficients, np.sqrt(points.w)
        signal = earlier.signal if earlier else np.abs(fitted)
        variances, columns = function.at(points.x, signal), design @ result.error_root * root[:, None]
        values = (points.y - fitted) * root
        if earlier:
            sd = np.sqrt(variances)
            columns, r = np.linalg.qr(columns / sd[:, None])
            along = columns.T @ (values / sd)
            values, coefficients = (
                values - sd * (columns @ along),
                coefficients + result.error_root @ np.linalg.solve(r, along),
            )
            signal = np.abs(design @ coefficients)
        return cls(
            result,
            points,
            coefficients,
            signal,
            variances,
            values,
            np.maximum(1 - (columns**2).sum(axis=1), _LEAST_SLACK),
        )

    def unbent(self) -> _Residuals:
        """With a smooth shape taken out too, at the cost of up to half of the degrees of freedom."""
        checkpoint()
        result, points = self.result, self.points
        places, ranks = np.unique(points.x[0], return_inverse=True)
        count = min(len(places), len(points) // 2, _MOST_BENDS)
        powers = Chebyshev((Span(0, len(places) - 1),), count - 1)
        bends = powers.design((ranks.astype(float),)) * np.sqrt(points.w)[:, None]
        own = result.basis.design_along(points.x, result.error_root) * np.sqrt(points.w)[:, None]
        columns = leading_directions(np.hstack([own, bends / np.linalg.norm(bends, axis=0)]), _LEAST_SLACK**0.5)[0]
        values = self.values - columns @ (columns.T @ self.values)
        signal = np.abs(points.y - values / np.sqrt(points.w))
        return replace(self, signal=signal, values=values, slack=np.maximum(1 - (columns**2).sum(axis=1), _LEAST_SLACK))

    @cached_property
    def factor(self) -> float:
        return float(self.values @ (self.values / self.variances) / self.slack.sum())

    @cached_property
    def studentized(self) -> Floats:
        """Internally."""
        return np.asarray(self.values / np.sqrt(self.factor * self.variances * self.slack))

    def noise(self, function: VarianceFunction) -> NoiseModel:
        result, points = self.result, self.points
        level = NoiseLevel(function, self.factor, result.basis, self.coefficients, float(self.signal.min()), 0.0)
        covariance = Covariance(points, np.sqrt(self.factor * self.variances), np.ones((len(points), 1)), self.slack)
        return NoiseModel(level, covariance, uneven=True, reference=result.noise)


@np.errstate(all="ignore")
def unremarkable(results: Mapping[int, Result]) -> dict[int, NoiseModel]:
    """Each with its noise."""
    usable = {i: r for i, r in results.items() if r.spare >= _FEWEST_DOF and r.sse > 0}
    if len(usable) <= MOST_UNSCREENED:
        return {}
    fit = next(iter(usable.values())).fit
    function: VarianceFunction = CONSTANT
    as_fitted = {index: _Residuals.of(result, function) for index, result in usable.items()}
    series = list(as_fitted.values())
    calm = _are_calm(series, fit.fdr)
    sized = fit.known_noise or any(result.weights_from for result in usable.values())
    if not sized and _grows_with_signal(_chosen(series, calm)):
        function = PowerOfSignal(1.0, handicap=0, parameters=1)
        for _ in range(_ROUNDS):
            pooled = [(each.signal, each.values**2 / each.factor, each.slack) for each in _chosen(series, calm)]
            signal, squares, slack = np.concatenate(pooled, axis=1)
            function = function.fitted((signal,), np.maximum(signal, 1e-300), squares, slack)
            series = [_Residuals.of(each.result, function, each) for each in series]
            calm = _are_calm(series, fit.fdr)
    if _has_pattern(_chosen(series, calm)):
        with suppress(np.linalg.LinAlgError, ArithmeticError):  # each series' own search copes with such numbers
            return _despite_their_shape(as_fitted)
        return {}
    found = ((index, each) for index, each, is_calm in zip(usable, series, calm, strict=True) if is_calm)
    return {index: PLAIN_NOISE if function is CONSTANT else each.noise(function) for index, each in found}


def _despite_their_shape(residuals: Mapping[int, _Residuals]) -> dict[int, NoiseModel]:
    whole = {index: each for index, each in residuals.items() if len(each.result.inputs) == 1}
    unbent = {index: rest for index, each in whole.items() if (rest := each.unbent()).slack.sum() >= _FEWEST_DOF}
    if len(unbent) <= MOST_UNSCREENED:
        return {}
    series, rate = list(unbent.values()), next(iter(residuals.values())).result.fit.fdr
    calm = _are_calm(series, rate)
    if _has_pattern(_chosen(series, calm)):
        return {}
    calm_as_fitted, noises = _are_calm([whole[index] for index in unbent], rate), {}
    for index, as_fitted in compress(zip(unbent, calm_as_fitted, strict=True), calm):
        noise = pattern_of(whole[index].result)
        if noise and (noise.bent or noise.patterned or as_fitted):
            noises[index] = noise
    return noises


def _chosen(series: Sequence[_Residuals], calm: Mask) -> list[_Residuals]:
    """Or all, if none is calm."""
    return [each for each, is_calm in zip(series, calm, strict=True) if is_calm] or list(series)


def _are_calm(series: Sequence[_Residuals], rate: float) -> Mask:
    counts, dof, largest, factors = np.transpose(
        [(len(each.values), each.slack.sum(), np.abs(each.studentized).max(), each.factor) for each in series]
    )
    t = largest * np.sqrt((dof - 1) / np.maximum(dof - largest**2, 0))  # externally studentized
    typical = np.median(factors / (1 - 2 / (9 * dof)) ** 3)  # the median of χ², by Wilson and Hilferty
    usual = np.array(list(map(distributions.chi2_tail, dof * factors / typical, dof))) > _UNUSUALLY_NOISY
    return np.asarray(usual & (distributions.two_sided(t, dof - 1) * counts > _MARGIN * rate))


def _trends(series: Sequence[_Residuals]) -> Floats:
    """How the size of the residuals goes with the signal, with x, and with the distance from the middle of x."""
    sizes = np.abs(np.concatenate([each.studentized for each in series]))
    height = np.concatenate([each.signal / (each.signal.max() or 1) for each in series])
    along = np.concatenate([np.linspace(-1, 1, len(each.values)) for each in series])
    return np.asarray(np.corrcoef([sizes, height, along, np.abs(along)]))[0, 1:]


def _grows_with_signal(series: Sequence[_Residuals]) -> bool:
    return bool(_trends(series)[0] >= _PATTERN)


def _has_pattern(series: Sequence[_Residuals]) -> bool:
    residuals = [each.studentized for each in series]
    neighbours = sum(float(each[1:] @ each[:-1]) for each in residuals) / sum(map(len, residuals))
    return bool((np.abs(_trends(series)) >= _PATTERN).any() or not neighbours < _PATTERN)
