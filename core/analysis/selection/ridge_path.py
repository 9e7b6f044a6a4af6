"""The errors and the coefficients as λ grows."""

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.fitting.pipeline import guarded
from core.fitting.result import Result
from core.records import Record, replace
from core.solver.penalty import UNITLESS
from core.solver.problem import Problem
from core.solver.ridge import prediction_error, ridge_range

_MANY_TERMS = 100  # from which each solution takes long enough to notice
_STEPS, _COARSE_STEPS = 60, 15


class RidgePath(Record, eq=False):
    ridges: Floats  # as the user gives them
    rmse: Floats
    loo_rmse: Floats
    coefficients: Floats  # (ridges, terms), on the scale that the penalty sees


@guarded()
def ridge_path(result: Result) -> RidgePath:
    if not result.fit.model.linear:
        raise Refusal("A nonlinear model has no λ.")
    basis = result.basis
    problem = Problem(basis, result.problem.triangle, replace(result.problem.objective, penalised=True))
    ridges = np.geomspace(*ridge_range(problem), _STEPS if basis.terms < _MANY_TERMS else _COARSE_STEPS)
    path = (problem.solve(float(ridge)).coefficients for ridge in ridges)
    scaled = [basis.scaled(each) if result.fit.penalty in UNITLESS else basis.to_user @ each for each in path]
    return RidgePath(
        ridges / problem.weight_unit,
        np.sqrt(problem.spectrum.sse(ridges) / problem.triangle.weight),
        prediction_error(problem, result.reduction.sample if result.reduction else None)(ridges),
        np.array(scaled)[:, result.shown],
    )
