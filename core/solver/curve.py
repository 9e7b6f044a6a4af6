"""A fitted curve and its uncertainty, at any x."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from core.arrays import BLOCK, Floats, Mask, blocks, lengths
from core.records import Record
from core.solver.basis import Basis
from core.solver.sample import Inputs, Sample

_NULL_SHARE = 1e-7  # a quantity with more than this along an undetermined direction is undetermined too
_SLOPE_STEP = 2e-5  # of the distance between knots: the best balance of curvature and rounding
_NEAR_ZERO = 1e-5  # of the range, below which the step shrinks no further


class Curve(Record, eq=False):
    basis: Basis
    coefficients: Floats  # working ones
    covariance_root: Floats  # (size, k)
    null_space: Floats  # (size, m): the directions that neither the data nor a penalty determine

    def at(self, x: Inputs) -> Floats:
        return _in_blocks(x, partial(self.basis.combined, coefficients=self.coefficients))

    def error_at(self, x: Inputs) -> Floats:
        """The standard error of the curve; NaN where the data do not determine it."""
        return _in_blocks(x, lambda part: self.errors_of(self.basis.design(part)))

    def slope_at(self, x: Inputs, along: int = 0) -> Floats:
        varying = np.append(0, self.coefficients[1:])  # a large constant would only cost digits
        return _in_blocks(x, partial(self._slopes, along, partial(self.basis.combined, coefficients=varying)))

    def slope_error_at(self, x: Inputs, along: int = 0) -> Floats:
        return _in_blocks(x, lambda part: self.errors_of(self._slopes(along, self.basis.design, part)))

    def weighted_sum(self, x: Inputs, weights: Floats) -> Floats:
        """The gradient, in the working coefficients, of Σ weight·f(x)."""
        parts = (
            weights[rows] @ self.basis.design(tuple(values[rows] for values in x)) for rows in blocks(len(weights))
        )
        return np.asarray(sum(parts, np.zeros(self.basis.size)))

    def distance_from(self, other: Curve, points: Sample) -> float:
        """Over some used points. Where their weights are 1/σ², it is in standard errors."""
        return float(np.linalg.norm(np.sqrt(points.w) * (self.at(points.x) - other.at(points.x))))

    def errors_of(self, gradients: Floats) -> Floats:
        """By the delta method, for quantities with these gradients in the working coefficients, one in each row."""
        errors = lengths(gradients @ self.covariance_root)
        if self.null_space.size:
            errors[self.is_undetermined(gradients)] = np.nan
        return errors

    def is_undetermined(self, gradients: Floats) -> Mask:
        return np.asarray(np.abs(gradients @ self.null_space).sum(axis=1) > _NULL_SHARE * np.abs(gradients).sum(axis=1))

    @np.errstate(all="ignore")
    def draws(self, x: Inputs, number: int) -> Floats:
        """Curves drawn from the posterior, (number, points). They move smoothly as the data do."""
        if not np.isfinite(self.covariance_root).all():
            return np.full((number, len(x[0])), np.nan)
        # The symmetric root of a covariance is continuous in it; a factor from QR or SVD may flip and swap.
        turn, sizes, _ = np.linalg.svd(self.covariance_root, full_matrices=False)
        normal = np.random.default_rng(0).standard_normal((self.basis.size, number))
        drawn = self.coefficients[:, None] + (turn * sizes) @ (turn.T @ normal)
        return self.basis.design_along(x, drawn).T

    def _slopes(self, along: int, of: Callable[[Inputs], Floats], x: Inputs) -> Floats:
        """By central differences, or one-sided ones where the curve ends, as a root does at 0."""
        span, at = self.basis.spans[along], x[along]
        step = np.full(len(at), _SLOPE_STEP * span.half / len(self.basis.knots))
        if span.low >= 0 and not span.far_from_zero:  # doses may span many decades, and the curve turn in each
            step = np.where(at > 0, np.minimum(step, _SLOPE_STEP * np.maximum(at, _NEAR_ZERO * span.half)), step)
        step = np.maximum(step, 4 * np.spacing(np.abs(at)))
        low, high = at - step, at + step
        below, above = (of((*x[:along], each, *x[along + 1 :])) for each in (low, high))
        for place, values in (low, below), (high, above):
            if (beyond := ~np.isfinite(values.reshape(len(at), -1).sum(axis=1))).any():
                place[beyond], values[beyond] = at[beyond], of(tuple(each[beyond] for each in x))
        return np.asarray(((above - below).T / (high - low)).T)


@np.errstate(all="ignore")
def _in_blocks(x: Inputs, function: Callable[[Inputs], Floats]) -> Floats:
    if 0 < len(x[0]) <= BLOCK:
        return function(x)
    out = np.empty(len(x[0]))
    for rows in blocks(len(out)):
        out[rows] = function(tuple(values[rows] for values in x))
    return out
