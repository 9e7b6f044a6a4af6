"""The likeliest variance function together with its outliers, so that neither passes for the other.

An outlier is a point with a variance of its own, as large as its miss. Each one costs log-likelihood.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from core.arrays import Floats, Mask
from core.records import Record
from core.solver.noise.likelihood import CLEAR, Candidates, WeightedFit
from core.solver.noise.variance import CONSTANT, VarianceFunction, uneven_candidates
from core.solver.robust.s_estimate import NORMAL_MAD
from core.solver.sample import Inputs

_OUTLIER_COST = 0.7  # beyond that of its place, since its variance might have been any
_SAME_SHIFT = 3.5  # SD between neighbouring outliers, within which they share one cause and so one cost
_RECURRING = 3  # runs of as many points
_MANY_OUTLIERS = 0.12  # of the points
_FEW_OUTLIERS = 0.01  # of the points
_MOST_ROUNDS = 8
_SETTLED = 0.05  # in log-likelihood
_HOPELESS = CLEAR + 1.5  # a score so far below the best is not helped by another start, or by more knots


class Residuals(Record, eq=False):
    """√w·r about a curve, by rising x, with what it takes to refit that curve under other weights."""

    x: Inputs
    values: Floats
    design: Floats  # orthonormal columns, along which the curve can move
    curve: Floats  # its value at each point
    root_weights: Floats
    floor: float  # the least SD that is to be believed

    def signal(self, fit: WeightedFit) -> Floats:
        """The size of the refitted curve. Its error is added, since a curve near 0 may only be there by chance."""
        error = np.sqrt(fit.factor * fit.variances * (1 - fit.slack)) / self.root_weights
        return np.asarray(np.hypot(self.curve + (self.values - fit.residuals) / self.root_weights, error))


class Mixture(Record, eq=False):
    points: Residuals
    function: VarianceFunction
    signal: Floats
    variances: Floats  # the function's
    inflation: Floats  # of each point's variance: above 1 for an outlier

    @cached_property
    def fit(self) -> WeightedFit:
        return WeightedFit.of(self.points.design, self.points.values, self.variances * self.inflation)

    @property
    def outlying(self) -> Mask:
        return self.inflation > 1

    @cached_property
    def misses(self) -> Floats:
        """Each point's distance from the curve through the others, in the SD that they give it."""
        fit = self.fit
        deleted = fit.residuals / fit.slack
        others = np.maximum(fit.sse - fit.residuals * deleted / fit.variances, 0) / (fit.dof - 1)
        return np.asarray(deleted / np.sqrt(np.maximum(others * self.variances, self.points.floor**2)))

    @cached_property
    def scores(self) -> Floats:
        """The same with that curve's error allowed for: each point's t."""
        return np.asarray(self.misses / np.sqrt(1 + self.inflation * (1 / self.fit.slack - 1)))

    @cached_property
    def score(self) -> float:
        outlying = self.outlying
        if _recur(outlying):
            return -math.inf
        follows = outlying[1:] & outlying[:-1] & (np.abs(np.diff(self.misses)) < _SAME_SHIFT)
        count, causes = len(outlying), int(outlying.sum() - follows.sum())
        choices = math.lgamma(count + 1) - math.lgamma(causes + 1) - math.lgamma(count - causes + 1)
        refund = np.log(self.inflation[1:][follows]).sum() / 2
        return float(self.fit.log_likelihood - choices - _OUTLIER_COST * causes + refund - self.function.handicap)

    def with_outliers(self, outlying: Mask) -> Mixture:
        inflation = np.where(outlying, np.maximum(self.misses**2, _SAME_SHIFT**2), 1)
        return Mixture(self.points, self.function, self.signal, self.variances, inflation)

    def with_function(self, function: VarianceFunction, signal: Floats) -> Mixture:
        return Mixture(self.points, function, signal, function.at(self.points.x, signal), self.inflation)

    def refitted(self) -> Mixture:
        """With the variance function fitted to the points that are not outliers."""
        if self.function is CONSTANT:
            return self
        points, fit, clean = self.points, self.fit, ~self.outlying
        signal, squares = points.signal(fit), np.maximum(fit.residuals**2, points.floor**2 * fit.slack)
        return self.with_function(self.function.fitted(points.x, signal, squares * clean, fit.slack * clean), signal)

    def reclassified(self) -> Mixture:
        """With those points as outliers that gain more by it than it costs."""
        squares, dof = np.maximum(self.scores**2, 1), self.fit.dof
        gain = (dof * np.log1p(squares / (dof - 1)) - np.log(squares) - 1) / 2
        others = self.outlying.sum() - self.outlying
        outlying = gain > _OUTLIER_COST + np.log(np.maximum((len(squares) - others) / (others + 1), 1))
        if 2 * outlying.sum() > dof or not (outlying.any() or self.outlying.any()):
            return self
        return self.with_outliers(outlying)

    def settled(self) -> Mixture:
        best = mixture = self.refitted()
        for _ in range(_MOST_ROUNDS):
            before, mixture = mixture.score, mixture.reclassified().refitted()
            best = _likeliest([best, mixture])
            if abs(mixture.score - before) < _SETTLED:
                break
        return best


def _recur(outlying: Mask) -> bool:
    """Whether many outliers come in run after run, as the other level of a square wave does: that is a shape."""
    if (count := np.count_nonzero(outlying)) < max(_RECURRING**2, _MANY_OUTLIERS * len(outlying)):
        return False
    lengths = np.diff(np.flatnonzero(np.diff(outlying, prepend=False, append=False)))[::2]
    runs = lengths[lengths >= _RECURRING]
    return len(runs) >= _RECURRING and 2 * runs.sum() > count


def plain(points: Residuals) -> Mixture:
    """Equal variances and no outliers."""
    ones = np.ones(len(points.values))
    return Mixture(points, CONSTANT, np.abs(points.curve), ones, ones)


def even_mixture(points: Residuals, distances: Floats) -> Mixture:
    """Equal variances. `distances` are from a resistant fit, in its SD, and 0 for the points that it trusts."""
    start = plain(points)
    if not distances.any():
        return start.settled()
    resistant = Mixture(points, CONSTANT, start.signal, start.variances, np.maximum(distances**2, 1))
    return _likeliest([start.settled(), resistant.settled()])


def uneven_mixture(even: Mixture) -> Mixture | None:
    """The likeliest with a variance function, however poor, unless the points are too few for any."""
    points, found = even.points, []
    # Least squares can miss the smallest signals by many times their size, so the readings are a safer start.
    signed = points.curve + points.values / points.root_weights
    readings = np.abs(signed)
    for run in uneven_candidates(points.x, signed, even.fit.dof):
        for function in run:
            if not _is_promising(function, even):
                continue
            mixture = plain(points).with_function(function, readings).reclassified().settled()
            if even.outlying.any():
                mixture = _likeliest([mixture, even.with_function(function, readings).settled()])
            if mixture.score > even.score - _HOPELESS:
                # A variance function bends towards an outlier, and may hide it until it is set aside.
                worst = np.argmax(np.abs(mixture.scores) * ~mixture.outlying) == np.arange(len(readings))
                mixture = _likeliest([mixture, mixture.with_outliers(mixture.outlying | worst).refitted().settled()])
            found.append(mixture)
            if function.parameters > 2 and mixture.score < _likeliest([even, *found]).score - _HOPELESS:
                break
    return _likeliest(found) if found else None


def _is_promising(function: VarianceFunction, even: Mixture) -> bool:
    """Whether it gains anything to speak of with the curve held, which spares well-behaved data the search."""
    if even.outlying.mean() > _FEW_OUTLIERS:
        return True  # they may be the uneven noise itself
    x, fit, clean = even.points.x, even.fit, ~even.outlying
    squares, slack = fit.residuals**2 * clean, fit.slack * clean
    variances = function.fitted(x, even.signal, squares, slack).at(x, even.signal)
    constant, fitted = Candidates.of(np.stack([even.variances, variances])).log_likelihoods(squares, slack)
    return bool(fitted - constant > (function.handicap - function.doubt) / 2)


def local_mixture(x: Inputs, differences: Floats, level: Floats, floor: float) -> Mixture:
    """The size of differences between neighbouring residuals, which no slow pattern disturbs."""
    count = len(differences)
    points = Residuals(x, differences, np.empty((count, 0)), level, np.ones(count), floor)
    scores = differences / max(float(np.median(np.abs(differences))) / NORMAL_MAD, floor)
    even = even_mixture(points, scores * (np.abs(scores) > _SAME_SHIFT))
    uneven = uneven_mixture(even)
    # Neighbouring differences share a point, so the evidence in them counts for less.
    return uneven if uneven and uneven.score - even.score > uneven.function.handicap / 2 else even


def _likeliest(mixtures: Iterable[Mixture]) -> Mixture:
    return max(mixtures, key=lambda each: each.score if math.isfinite(each.score) else -math.inf)
