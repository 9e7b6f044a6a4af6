"""A finished fit, and the curve that it stands for."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Mask, blocks
from core.document.column import Column
from core.document.document import Document
from core.document.naming import inputs_of
from core.document.settings import Fit
from core.fitting.automatic.period import Period
from core.fitting.bases import Basis, Span
from core.solver import distributions
from core.solver.problem import Problem, Solution
from core.solver.robust.mm_estimate import Robustness
from core.solver.sample import Inputs, Sample
from core.solver.triangle import Reduction


@dataclass(frozen=True, eq=False)
class Result:
    document: Document
    fit: Fit  # as asked
    resolved: Fit  # with every automatic setting filled in
    problem: Problem
    solution: Solution
    values: Floats  # the coefficients of the terms that the user sees
    noise: float  # the SD of a point of weight 1; NaN if the data cannot tell
    dof: float  # of that noise; infinite if it is known
    error_root: Floats  # (size, k), such that the working covariance is noise² · root·rootᵀ
    notes: tuple[str, ...] = ()
    period: Period | None = None  # if it was searched for
    robustness: Robustness | None = None
    ordinary: Result | None = None  # the least-squares fit beside a robust one
    # These two are None in a quick result, which holds another's basis and is never the last word.
    sample: Sample | None = None
    reduction: Reduction | None = None

    @property
    def basis(self) -> Basis:
        return self.problem.basis

    @property
    def spans(self) -> tuple[Span, ...]:
        """The range of each input over the fitted points."""
        return self.basis.spans

    @property
    def count(self) -> int:
        return self.robustness.count if self.robustness else self.problem.triangle.count

    @property
    def effective_parameters(self) -> float:
        return self.solution.parameters

    @property
    def rmse(self) -> float:
        return math.sqrt(self.solution.sse / self.problem.triangle.weight)

    @property
    def spread(self) -> float:
        """The weighted SD of y about its mean."""
        triangle = self.problem.triangle
        return math.hypot(*triangle.r[1:, -1].tolist()) / math.sqrt(triangle.weight)

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        return tuple(map(self.document.column, inputs_of(self.document, self.fit)))

    @property
    def output(self) -> Column:
        return self.document.column(self.fit.y)

    @property
    def shown(self) -> slice:
        """The basis's terms that the user sees."""
        return slice(0 if self.fit.intercept else 1, self.basis.terms)

    @property
    def terms(self) -> list[str]:
        """The terms' names in x, or in x1, x2…"""
        symbols = [f"x{number}" for number in range(1, len(self.inputs) + 1)]
        return self.basis.names(symbols if len(symbols) > 1 else ["x"])[self.shown]

    @cached_property
    @np.errstate(all="ignore")
    def undetermined(self) -> list[int]:
        """The terms whose coefficients the data cannot tell apart."""
        to_user = self.basis.to_user[self.shown]
        loose = np.abs(to_user @ self.problem.undetermined).sum(axis=1) > 1e-7 * np.abs(to_user).sum(axis=1)
        return [] if self.resolved.penalised else np.flatnonzero(loose).tolist()

    @cached_property
    @np.errstate(all="ignore")
    def covariance_root(self) -> Floats:
        """A root of the covariance of `values`."""
        if shown := self.solution.shown:
            return self.noise * (shown.inverse if self.fit.bayes else shown.sampling)
        root = self.noise * (self.basis.to_user[self.shown] @ self.error_root)
        root[self.undetermined] = np.nan
        return root

    @cached_property
    def errors(self) -> Floats:
        return np.asarray(np.hypot.reduce(self.covariance_root, axis=1, initial=0))

    @property
    def critical_value(self) -> float:
        """The half-width of an interval, in standard errors."""
        return distributions.quantile(self.fit.level, self.dof)

    @property
    @np.errstate(all="ignore")
    def p_values(self) -> Floats:
        """For each coefficient being 0. They mean nothing under a penalty, which pulls towards 0."""
        p = distributions.two_sided(self.values / self.errors, self.dof)
        return np.full(len(p), np.nan) if self.resolved.penalised else np.asarray(p)

    @property
    def period_error(self) -> float:
        direction = self.basis.sensitivity(self.solution.coefficients)
        if direction is None or not direction.any():
            return math.nan
        lead = np.argmax(np.abs(direction))
        return float(self.noise * np.linalg.norm(self.error_root[lead]) / abs(direction[lead]))

    def predict(self, x: Inputs) -> Floats:
        return self._along(x, lambda design: design @ self.solution.coefficients)

    def curve_error(self, x: Inputs) -> Floats:
        """The standard error of the curve; NaN where the data do not determine it."""

        def error(design: Floats) -> Floats:
            errors = self.noise * np.linalg.norm(design @ self.error_root, axis=1)
            if self.undetermined:
                errors[self.is_loose(design)] = np.nan
            return np.asarray(errors)

        return self._along(x, error)

    def is_loose(self, design: Floats) -> Mask:
        """Whether the data leave the curve undetermined at each row of a design."""
        return np.asarray(np.abs(design @ self.problem.undetermined).sum(axis=1) > 1e-7 * np.abs(design).sum(axis=1))

    @np.errstate(all="ignore")
    def draws(self, x: Inputs, number: int) -> Floats:
        """Curves drawn from the posterior, (number, points). They move smoothly as the data do."""
        # The symmetric root of a covariance is continuous in it; a factor from QR or SVD may flip and swap.
        turn, sizes, _ = np.linalg.svd(self.error_root, full_matrices=False)
        normal = np.random.default_rng(0).standard_normal((self.basis.size, number))
        drawn = self.solution.coefficients[:, None] + self.noise * (turn * sizes) @ (turn.T @ normal)
        return np.asarray((self.basis.design(x) @ drawn).T)

    @np.errstate(all="ignore")
    def contributions(self, x: Inputs) -> Floats:
        """Each term times its coefficient, (terms, points)."""
        return np.asarray((self.basis.user_design(x)[:, self.shown] * self.values).T)

    @np.errstate(all="ignore")
    def _along(self, x: Inputs, of_design: Callable[[Floats], Floats]) -> Floats:
        out = np.empty(len(x[0]))
        for rows in blocks(len(out)):
            out[rows] = of_design(self.basis.design(tuple(values[rows] for values in x)))
        return out
