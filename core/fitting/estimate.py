"""From a triangle to a result: λ, the solution, and the noise that its errors rest on."""

from __future__ import annotations

import math

from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.result import Result
from core.models.model import Found, ModelBasis
from core.records import Record, replace
from core.solver.evidence import best_widths
from core.solver.problem import Problem
from core.solver.ridge import least_error_ridge
from core.solver.robust.mm_estimate import Robustness
from core.solver.sample import Sample
from core.solver.search import rounded
from core.solver.smoothing import smoothing_ridge
from core.solver.triangle import Triangle

NO_DOF = 1e-6  # fewer degrees of freedom than this are the rounding of 0
_LARGEST_ROOT = 1e150  # whose square exists


class Estimator(Record, eq=False):
    """A fit whose basis is known, so that only the points are wanting."""

    document: Document
    fit: Fit  # as asked
    found: Found
    basis: ModelBasis
    settled: Fit  # with the model's automatic settings filled in, and perhaps λ

    @classmethod
    def of(cls, document: Document, fit: Fit, found: Found, basis: ModelBasis) -> Estimator:
        return cls(document, fit, found, basis, fit.with_changes(model=found.model))

    @classmethod
    def holding(cls, result: Result) -> Estimator:
        """With every automatic setting as it was found, λ included."""
        return cls(result.document, result.fit, result.found, result.basis, result.resolved)

    def converged(self, sample: Sample) -> Estimator:
        """For other points than the basis was found for."""
        basis = self.basis.converged(sample)
        return self if basis is self.basis else replace(self, basis=basis, found=basis.found_as(self.found))

    def estimate(
        self,
        triangle: Triangle,
        sample: Sample | None = None,
        robustness: Robustness | None = None,
        step: bool = False,
        earlier: Problem | None = None,
    ) -> Result:
        """An automatic λ can do without a sample. A nonlinear basis made for other points has to `step`.

        An `earlier` problem saves its factorisation if it is the same one.
        """
        fit, basis, objective = self.fit, self.basis, self.settled.objective
        same = earlier and earlier.triangle is triangle and (earlier.basis, earlier.objective) == (basis, objective)
        problem = earlier if earlier and same else Problem(basis, triangle, objective)
        resolved, note = self._settle_ridge(problem, sample)
        ridge = (resolved.ridge or 0.0) * problem.weight_unit
        solution = errors = problem.solve(ridge) if step or basis.anchor is None else problem.at_anchor()
        if (direction := basis.sensitivity(solution.coefficients)) is not None:
            errors = Problem(basis, triangle, problem.objective, direction).solve(ridge)

        dof = (robustness.count if robustness else triangle.count) - errors.parameters
        dof *= robustness.trust if robustness else 1
        if fit.known_noise:
            noise, dof = 1.0, math.inf
        elif resolved.bayes and resolved.noise_sd:
            noise = resolved.noise_sd * math.sqrt(problem.weight_unit)
            dof = math.inf if fit.noise_sd else max(dof, 1.0)
        elif dof < NO_DOF:
            noise, dof = math.nan, 0.0
        else:
            noise = robustness.noise if robustness else math.sqrt(solution.sse / dof)
        first = 0 if problem.objective.intercept else 1
        values = solution.shown.coefficients if solution.shown else basis.values_of(solution.coefficients)[first:]
        return Result(
            self.document, fit, resolved, self.found, basis, values, noise, dof, problem, solution,
            errors, (note,) if note else (), robustness,
        )  # fmt: skip

    def _settle_ridge(self, problem: Problem, sample: Sample | None) -> tuple[Fit, str]:
        """The fit with λ and the Bayesian widths filled in, and a note if they call for one."""
        fit = self.settled
        if fit.bayes:
            for name, width in ("prior SD", fit.prior_sd), ("noise SD", fit.noise_sd):
                if width and not 1 / _LARGEST_ROOT <= width <= _LARGEST_ROOT:
                    raise Refusal(f"A {name} of {width:g} is too {'large' if width > 1 else 'small'} to square.")
            noise = problem.weight_unit**-0.5 if fit.known_noise else fit.noise_sd
            prior, noise, note = best_widths(problem, fit.prior_sd, noise)
            return fit.with_changes(prior_sd=prior, noise_sd=noise, ridge=min(noise / prior, _LARGEST_ROOT) ** 2), note
        if fit.ridge is None:
            ridge, note = _best_ridge(problem, sample)
            return fit.with_changes(ridge=ridge), note
        return fit, ""


def _best_ridge(problem: Problem, sample: Sample | None) -> tuple[float, str]:
    """The user's λ, and a note if it calls for one."""
    if not problem.spectrum.sizes.size:
        return 0.0, ""
    if problem.basis.only_approximates:
        smoothing = smoothing_ridge(problem, sample)
        ridge, at_bottom, at_top = smoothing.ridge, False, smoothing.at_top
    else:
        ridge, at_bottom, at_top = least_error_ridge(problem, sample)
    note = ""
    if at_top:
        note = "The best λ is at the top of its range: these terms predict no better than leaving them out."
    elif at_bottom:
        note = "The best λ is at the bottom of its range: a penalty does not improve this fit's predictions."
    return rounded(ridge / problem.weight_unit, 4), note
