"""From a triangle to a result: λ, the solution, and the noise that its errors rest on."""

import math

from core.document.document import Document
from core.document.settings import Fit
from core.fitting.result import Result
from core.solver.evidence import best_widths
from core.solver.problem import Problem
from core.solver.ridge import best_ridge
from core.solver.robust.mm_estimate import Robustness
from core.solver.sample import Sample


def settle_ridge(problem: Problem, sample: Sample | None) -> tuple[Fit, str]:
    """The problem's fit with λ and the Bayesian widths filled in, and a note if they call for one."""
    fit = problem.fit
    if fit.bayes:
        prior, noise, note = best_widths(problem)
        return fit.with_changes(prior_sd=prior, noise_sd=noise, ridge=min(noise / prior, 1e150) ** 2), note
    if fit.ridge is None:
        ridge, note = best_ridge(problem, sample)
        return fit.with_changes(ridge=ridge), note
    return fit, ""


def estimate(
    document: Document, fit: Fit, problem: Problem, sample: Sample | None, robustness: Robustness | None = None
) -> Result:
    """`problem.fit` is `fit` with its basis settled. Without a sample, an automatic λ goes by GCV."""
    basis, triangle = problem.basis, problem.triangle
    resolved, note = settle_ridge(problem, sample)
    ridge = (resolved.ridge or 0.0) * problem.weight_unit
    solution = errors = problem.solve(ridge)
    direction = basis.sensitivity(solution.coefficients)
    if direction is not None and direction.any():
        errors = Problem(basis, triangle, problem.fit, direction).solve(ridge)

    dof = (robustness.count if robustness else triangle.count) - errors.parameters
    if fit.known_noise:
        noise, dof = 1.0, math.inf
    elif resolved.bayes and resolved.noise_sd:
        noise = resolved.noise_sd * math.sqrt(problem.weight_unit)
        dof = math.inf if fit.noise_sd else max(dof, 1.0)
    elif dof < 1e-6:
        noise, dof = math.nan, 0.0
    else:
        noise = robustness.noise if robustness else math.sqrt(solution.sse / dof)
    shown = solution.shown
    values = shown.coefficients if shown else (basis.to_user @ solution.coefficients)[not fit.intercept :]
    root = errors.inverse if fit.bayes else errors.sampling
    notes = (note,) if note else ()
    return Result(document, fit, resolved, problem, solution, values, noise, dof, root, notes, None, robustness)
