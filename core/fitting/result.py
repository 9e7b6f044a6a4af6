"""A finished fit: its parameters and its curve."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.document.column import Column
from core.document.document import Document
from core.document.naming import inputs_of
from core.document.settings import Fit
from core.formula.notation import PLACEHOLDERS, labelled
from core.models.model import Components, Found, ModelBasis
from core.solver import distributions
from core.solver.basis import Span
from core.solver.curve import Curve
from core.solver.parameter import Parameter
from core.solver.problem import Problem, Solution
from core.solver.robust.mm_estimate import Robustness
from core.solver.sample import Inputs, Sample
from core.solver.triangle import Reduction


@dataclass(frozen=True, eq=False)
class Result:
    document: Document
    fit: Fit  # as asked
    resolved: Fit  # with every automatic setting filled in
    found: Found
    basis: ModelBasis
    values: Floats  # the coefficients of the user's terms
    noise: float  # the SD of a point of weight 1; NaN if the data cannot tell
    dof: float  # of that noise; infinite if it is known

    # The solver's own, which only core.fitting and core.analysis read.
    problem: Problem
    solution: Solution
    error_root: Floats  # (size, k), such that the working covariance is noise² · root·rootᵀ

    notes: tuple[str, ...] = ()
    robustness: Robustness | None = None
    ordinary: Result | None = None  # the least-squares fit beside a robust one
    # These two are None in an incremental result, which holds another's basis and is never final.
    sample: Sample | None = None
    reduction: Reduction | None = None

    # The points

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        return tuple(map(self.document.column, inputs_of(self.document, self.fit)))

    @property
    def output(self) -> Column:
        return self.document.column(self.fit.y)

    @property
    def spans(self) -> tuple[Span, ...]:
        """The range of each input over the fitted points."""
        return self.basis.spans

    @property
    def count(self) -> int:
        return self.robustness.count if self.robustness else self.problem.triangle.count

    @property
    def total_weight(self) -> float:
        return self.problem.triangle.weight

    @property
    def mean(self) -> float:
        """The weighted mean of y."""
        triangle = self.problem.triangle
        return float(triangle.offset + triangle.r[0, -1] / triangle.r[0, 0])

    @property
    def spread(self) -> float:
        """The weighted SD of y about its mean."""
        return math.hypot(*self.problem.triangle.r[1:, -1].tolist()) / math.sqrt(self.total_weight)

    # The fit as a whole

    @property
    def sse(self) -> float:
        return self.solution.sse

    @property
    def rmse(self) -> float:
        return math.sqrt(self.sse / self.total_weight)

    @property
    def effective_parameters(self) -> float:
        return self.solution.parameters

    @property
    def rank(self) -> int:
        return self.problem.rank

    @property
    def condition(self) -> float:
        """NaN where the data do not determine every term."""
        sizes = self.problem.singular_values
        return math.nan if self.problem.undetermined.size else float(sizes[0] / sizes[-1])

    @property
    def critical_value(self) -> float:
        """The half-width of an interval, in standard errors."""
        return distributions.quantile(self.fit.level, self.dof)

    @cached_property
    @np.errstate(all="ignore")
    def curve(self) -> Curve:
        null_space = self.problem.undetermined[:, : 0 if self.resolved.penalised else None]
        return Curve(self.basis, self.solution.coefficients, self.noise * self.error_root, null_space)

    def predict(self, x: Inputs) -> Floats:
        return self.curve.at(x)

    # The parameters

    @property
    def shown(self) -> slice:
        """The basis's terms that the user sees."""
        return slice(0 if self.problem.objective.intercept else 1, self.basis.terms)

    @property
    def written_basis(self) -> ModelBasis:
        """With the terms that the equation has. A fit that was solved in the user's terms keeps them."""
        return self.basis if self.solution.shown else self.basis.as_written

    @cached_property
    def coefficients(self) -> list[Parameter]:
        """As the equation has them."""
        written = self.written_basis
        if written is self.basis:
            return self.raw_coefficients
        return self._coefficients(written, written.to_user[self.shown] @ self.solution.coefficients)

    @cached_property
    def raw_coefficients(self) -> list[Parameter]:
        """Those of the terms in x itself, as scripts get them."""
        return self._coefficients(self.basis, self.values)

    @cached_property
    def shape_parameters(self) -> list[Parameter]:
        return [self._with_interval(each) for each in self.basis.shape_parameters(self.curve)]

    @property
    def parameters(self) -> list[Parameter]:
        """The coefficients, and whatever else was estimated."""
        return [*self.coefficients, *(each for each in self.shape_parameters if not each.fixed)]

    @cached_property
    def components(self) -> Components | None:
        return self.written_basis.components(self.curve)

    @cached_property
    @np.errstate(all="ignore")
    def undetermined(self) -> list[int]:
        """The terms whose coefficients the data cannot tell apart."""
        if not self.curve.null_space.size:
            return []
        return list(np.flatnonzero(self.curve.is_undetermined(self.basis.to_user[self.shown])).tolist())

    @np.errstate(all="ignore")
    def _coefficients(self, basis: ModelBasis, values: Floats) -> list[Parameter]:
        if shown := self.solution.shown:
            root = self.noise * (shown.inverse if self.fit.bayes else shown.sampling)
            errors = np.hypot.reduce(root, axis=1, initial=0)
        else:
            errors = self.curve.errors_of(basis.to_user[self.shown])
        columns = tuple(column.name for column in self.inputs)
        symbols = [f"x{number}" for number in range(1, len(columns) + 1)] if len(columns) > 1 else ["x"]
        names, blanks = (basis.names(each)[self.shown] for each in (symbols, PLACEHOLDERS[: len(columns)]))
        # A penalty pulls towards 0, so that a test against 0 would mean nothing.
        tested = not self.resolved.penalised
        return [
            Parameter(name, labelled(blank, columns), value, error, tested=tested, dof=self.dof, level=self.fit.level)
            for name, blank, value, error in zip(names, blanks, values.tolist(), errors.tolist(), strict=True)
        ]

    def _with_interval(self, parameter: Parameter) -> Parameter:
        return parameter._replace(dof=self.dof, level=self.fit.level)
