"""Newton steps in double-double arithmetic (Dekker 1971), which take a polynomial to the limit of its input.

A pair (high, low) of float64 arrays stands for their exact sum. Windows has no long double.
"""

from typing import Any

import numpy as np

from core.arrays import Floats
from core.solver.chebyshev import Chebyshev
from core.solver.problem import Solution
from core.solver.sample import Sample

Pair = tuple[Any, Any]

# Beyond either, the steps would cost more than the fit itself many times over.
_MOST_CELLS = 300_000
_MOST_TERMS = 40
_STEPS = 2
_PAIR_ROUNDING = 1e-29  # relative: what lies below the precision of the pairs themselves is an exact zero


def worth_refining(basis: Chebyshev, count: int) -> bool:
    return basis.terms <= _MOST_TERMS and count * basis.terms <= _MOST_CELLS


def refine(basis: Chebyshev, sample: Sample, solution: Solution) -> tuple[Floats, Floats, float] | None:
    """The working coefficients, the user's, and the SSE; None if the numbers are too large to be split."""
    from fractions import Fraction

    design = _design(basis, sample)
    coefficients: Pair = solution.coefficients, np.zeros(basis.terms)
    for step in range(_STEPS + 1):
        fitted = _total(_times(design, (coefficients[0][:, None], coefficients[1][:, None])), axis=0)
        residual = _plus((sample.y, 0.0), (-fitted[0], -fitted[1]))
        if step < _STEPS:
            gradient = _total(_times(design, _times(residual, (sample.w, 0.0))), axis=1)[0]
            coefficients = _plus(coefficients, (solution.inverse @ (solution.inverse.T @ gradient), 0.0))
    if not (np.isfinite(coefficients).all() and np.isfinite(basis.to_user @ coefficients[0]).all()):
        return None
    exact = np.array([Fraction(high) + Fraction(low) for high, low in zip(*coefficients, strict=True)])
    values = (basis.expansion(Fraction) @ exact).astype(float)
    values[np.abs(values) < _PAIR_ROUNDING * np.abs(basis.to_user).sum(axis=1) * np.abs(coefficients[0]).max()] = 0
    sse = float(sample.w @ residual[0] ** 2)
    return coefficients[0], values, sse if sse > _PAIR_ROUNDING**2 * (sample.w @ sample.y**2) else 0.0


def _design(basis: Chebyshev, sample: Sample) -> Pair:
    design: Pair | None = None
    for span, x, powers in zip(basis.spans, sample.x, basis.powers.T, strict=True):
        shifted = _exact_sum(x, -span.middle)
        u = shifted[0] / span.half
        back = _exact_product(u, span.half)
        rows: list[Pair] = [(np.ones_like(u), np.zeros_like(u))]
        rows.append((u, (shifted[0] - back[0] - back[1] + shifted[1]) / span.half))
        twice = 2 * rows[1][0], 2 * rows[1][1]
        while len(rows) <= basis.degree:
            rows.append(_plus(_times(twice, rows[-1]), (-rows[-2][0], -rows[-2][1])))
        high, low = np.array(rows).transpose(1, 0, 2)[:, powers]
        design = (high, low) if design is None else _times(design, (high, low))
    assert design is not None
    return design


def _exact_sum(a: Any, b: Any) -> Pair:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _halves(a: Any) -> Pair:
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high


def _exact_product(a: Any, b: Any) -> Pair:
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2


def _plus(a: Pair, b: Pair) -> Pair:
    high, low = _exact_sum(a[0], b[0])
    return _exact_sum(high, low + a[1] + b[1])


def _times(a: Pair, b: Pair) -> Pair:
    high, low = _exact_product(a[0], b[0])
    return high, low + a[0] * b[1] + a[1] * b[0]


def _total(a: Pair, axis: int) -> Pair:
    """Sum along an axis. Rounded to a common coarse grid, the high parts add without error."""
    grid = np.ldexp(2.0, np.frexp(np.abs(a[0]).sum(axis=axis, keepdims=True))[1])
    coarse = (grid + a[0]) - grid
    return _exact_sum(coarse.sum(axis=axis), (a[0] - coarse).sum(axis=axis) + a[1].sum(axis=axis))
