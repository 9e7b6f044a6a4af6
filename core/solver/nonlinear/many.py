"""Damped steps for one formula on many small samples at once, so that NumPy's overhead is paid once for all.

Normal equations are used here, for speed. They only choose where each final descent starts.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Rows
from core.progress import checkpoint
from core.solver.nonlinear.constraints import Region, names_of
from core.solver.nonlinear.function import Function
from core.solver.sample import Sample

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-2, 1e-13, 1e6
_ROUNDING = 1e-13  # a loss in the SSE, as a share of it, that is no reason to refuse a step
_SETTLED = 1e-25  # a step's effect on the curve, squared, as a share of the SSE


class Many:
    """The samples have no unused points."""

    def __init__(self, function: Function, samples: Sequence[Sample], region: Region) -> None:
        self._region, self._program = region, function.program(names_of(function, region.free))
        self._x = [np.concatenate(each) for each in zip(*(sample.x for sample in samples), strict=True)]
        self._y = np.concatenate([sample.y for sample in samples])
        self._root = np.sqrt(np.concatenate([sample.w for sample in samples]))
        self._counts = np.array([len(sample) for sample in samples])

    @np.errstate(all="ignore")
    def descended(self, starts: Floats, steps: int) -> tuple[Floats, Floats]:
        """From a row of values for each sample: the values reached, and each SSE."""
        region, linear = self._region, len(self._region.linear)
        values, moving = starts.copy(), np.arange(len(starts))
        if linear:
            products = self._products(values, moving)[:, [*range(linear), -1]][:, :, [*range(linear), -1]]
            values[:, region.linear] += _steps(products, np.full((len(values), linear), _LEAST_DAMPING))[0]
        products, damping = self._products(values, moving), np.full(len(values), _FIRST_DAMPING)
        damped = np.arange(len(region.free)) >= linear
        for _ in range(steps if len(region.nonlinear) else 0):
            checkpoint()
            step, gain = _steps(products[moving], damping[moving, None] * damped + _LEAST_DAMPING)
            trial, before = values[moving], products[moving, -1, -1]
            trial[:, region.free] = np.clip(
                trial[:, region.free] + step, region.lower[region.free], region.upper[region.free]
            )
            tried = self._products(trial, moving)
            better = tried[:, -1, -1] <= before * (1 + _ROUNDING)
            values[moving[better]], products[moving[better]] = trial[better], tried[better]
            damping[moving] *= np.where(better, 0.1, 12)
            moving = moving[(gain > _SETTLED * before) & (damping[moving] < _MOST_DAMPING)]
            if not len(moving):
                break
        return values, products[:, -1, -1]

    def _products(self, values: Floats, samples: Rows) -> Floats:
        """[J | r]ᵀ·W·[J | r] for some samples. Where the formula is undefined, the SSE is infinite."""
        chosen, counts = np.zeros(len(self._counts), bool), self._counts[samples]
        chosen[samples] = True
        points = np.repeat(chosen, self._counts)
        arguments = [*(x[points] for x in self._x), *np.repeat(values.T, counts, axis=1)]
        curve, *derivatives = self._program(arguments, limits=True)
        rows = np.array(np.broadcast_arrays(*derivatives, self._y[points] - curve)) * self._root[points]
        products = np.add.reduceat(rows[:, None] * rows, np.cumsum(counts) - counts, axis=2).T
        undefined = ~np.isfinite(products.sum(axis=(1, 2)))
        products[undefined], products[undefined, -1, -1] = 0, np.inf
        return products


def _steps(products: Floats, damping: Floats) -> tuple[Floats, Floats]:
    """Each step, and the gain in the SSE that it promises."""
    squares = np.einsum("ijj->ij", products)[:, :-1]
    sizes = np.sqrt(np.where(squares > 0, squares, np.inf))
    gram, gradient = products[:, :-1, :-1] / sizes[:, None] / sizes[:, :, None], products[:, :-1, -1] / sizes
    np.einsum("ijj->ij", gram)[...] += damping
    step = np.linalg.solve(gram, gradient[:, :, None])[:, :, 0]
    return step / sizes, np.einsum("ij,ij->i", step, gradient)
