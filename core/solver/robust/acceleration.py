"""Many rounds of bisquare reweighting for the price of one, by holding its factorisation (the chord method).

A round minimises a parabola that lies above the loss, and touches it at the residuals that gave the weights. In the
directions of the round's solution, a further step b raises that parabola by ‖b‖²/2, penalty included. The loss lies
below it by a sum over the points, which a sample can estimate. Residuals and steps are in units of the cutoff.
"""

import numpy as np

from core.arrays import Floats, blocks
from core.solver.basis import Basis
from core.solver.design import WeightedDesign
from core.solver.problem import Solution
from core.solver.robust.s_estimate import bisquare_weights
from core.solver.sample import Sample

_MOST_STEPS = 50
_SPARE = 0.1  # of the tolerance, so that the next round finds nothing left to do


def gain(step: Floats, earlier: Floats, residuals: Floats) -> float:
    """How far the loss after a step lies below the least of the parabola that touches it at the `earlier` residuals."""
    gap = 0.0
    for rows in blocks(len(residuals)):
        before, unclipped = np.maximum(1 - np.square(earlier[rows]), 0), 1 - np.square(residuals[rows])
        after = np.maximum(unclipped, 0)
        gap += np.square(before - after) @ (2 * before + after) / 6 + np.square(before) @ (after - unclipped) / 2
    return float(gap - step @ step / 2)


def step_ahead(
    basis: Basis, solution: Solution, few: Sample, earlier: Floats, cutoff: float, share: float, tolerance: float
) -> Floats:
    """Along the columns of `solution.inverse`, downhill as far as it goes. `few` are this `share` of the points."""
    design, earlier = WeightedDesign(basis, few.used()), earlier[few.w > 0]
    weights, residuals, most = bisquare_weights(earlier), np.empty(len(earlier)), 0.0
    best = step = np.zeros(solution.inverse.shape[1])
    for _ in range(_MOST_STEPS):
        coefficients, pull = solution.coefficients + solution.inverse @ step * cutoff, np.zeros(basis.size)
        for rows, block in design:
            residuals[rows] = misses = (design.y[rows] - block @ coefficients) / cutoff
            pull += ((bisquare_weights(misses) - weights[rows]) * misses) @ block
        if not (gained := gain(step * share**0.5, earlier, residuals)) > most:
            break
        best, most, step = step, gained, pull @ solution.inverse / share
        if np.linalg.norm(step - best) < _SPARE * tolerance:
            break
    return best
