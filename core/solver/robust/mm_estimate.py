"""MM estimation with the bisquare (Yohai 1987): reweighted least squares from the resistant start, at its scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, blocks
from core.solver.basis import Basis
from core.solver.problem import Solution
from core.solver.robust.s_estimate import Start, bisquare_weights
from core.solver.sample import Sample
from core.solver.triangle import Reduction

_EFFICIENT_TUNING = 4.685061  # 95% as precise as least squares, on normal noise
_MANY_POINTS, _SUBSET = 50_000, 30_000
_MOST_ROUNDS = 200  # a few dozen are usual


@dataclass(frozen=True, eq=False)
class Robustness:
    scale: float  # of √w·r
    noise: float  # the noise that gives the reweighted fit the errors of an M-estimate
    count: int  # of points, those of weight 0 among them

    def weights(self, residuals: Floats) -> Floats:
        """From 0 to 1, for each √w·r."""
        return bisquare_weights(residuals / (_EFFICIENT_TUNING * self.scale))


def scaled_residuals(basis: Basis, coefficients: Floats, sample: Sample) -> Floats:
    """√w·r in every row, and 0 in unused ones."""
    residuals = np.empty(len(sample))
    for rows in blocks(len(sample)):
        block = sample[rows]
        np.subtract(block.y, basis.design(block.x) @ coefficients, out=residuals[rows])
        if (block.w != 1).any():
            residuals[rows] = np.where(block.w > 0, np.sqrt(block.w) * residuals[rows], 0)
    return residuals


def reweight(
    start: Start, sample: Sample, solve: Callable[[Sample], tuple[Reduction, Solution]]
) -> tuple[Reduction, Robustness]:
    """The reduction under the robust weights, once they have settled. `solve` fits reweighted points."""
    basis, coefficients, scale, _ = start
    # On large data a subset gets close first, and the rest stops well within the coefficients' errors.
    stages = [(sample, 1e-7)] if sample.count <= _MANY_POINTS else [(sample.subset(_SUBSET), 0.01), (sample, 0.05)]
    for points, tolerance in stages:
        for _ in range(_MOST_ROUNDS):
            weights = bisquare_weights(scaled_residuals(basis, coefficients, points) / (_EFFICIENT_TUNING * scale))
            if not (weights * points.w).any():
                weights[:] = 1  # a penalty that holds the curve away from every point leaves nothing to prefer
            reduction, solution = solve(points.reweighted(weights))
            before = reduction.basis.carried_over(basis, coefficients)
            basis, coefficients = reduction.basis, solution.coefficients
            moved = np.linalg.norm(reduction.triangle.r[:-1, :-1] @ (coefficients - before))
            if moved < tolerance * scale or moved < 1e-14 * np.hypot.reduce(reduction.triangle.r[:, -1]):
                break
    # With v the weight, the bisquare has ψ² = r²v² and ψ′ = 5v − 4√v.
    used = weights if sample.count == len(sample) else weights[sample.w > 0]
    slopes = 5 * used - 4 * np.sqrt(used)
    slope = max(float(slopes.mean()), 0.1)
    slope /= 1 + solution.parameters / sample.count * float(slopes.var()) / slope**2  # Huber's, for few points
    pulls = scaled_residuals(basis, coefficients, sample) * weights
    dof = sample.count - solution.parameters
    noise = math.sqrt(pulls @ pulls / dof * used.mean()) / slope if dof > 1e-9 else math.nan
    return reduction, Robustness(scale, noise, sample.count)
