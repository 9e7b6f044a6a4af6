"""A finished fit: its parameters and its curve."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Rows
from core.document.column import Column
from core.document.document import Document
from core.document.naming import inputs_of
from core.document.settings import Fit
from core.fitting.derived import area_under, evaluated, with_typed
from core.fitting.points import sample_of
from core.formula.notation import PLACEHOLDERS, Notation, labelled
from core.formula.tree import Node, Variable
from core.formula.units import product_of
from core.models.model import Components, Found, ModelBasis, input_symbols
from core.records import Record, replace
from core.solver import distributions
from core.solver.basis import Span
from core.solver.curve import Curve
from core.solver.noise.model import PLAIN_NOISE, Inflation, NoiseLevel, NoiseModel
from core.solver.parameter import Interval, Parameter
from core.solver.problem import Problem, Solution
from core.solver.robust.mm_estimate import Robustness, scaled_residuals
from core.solver.robust.s_estimate import Start
from core.solver.sample import Inputs, Sample
from core.solver.triangle import Reduction

_MOST_STRETCH = 1e-3  # of the textbook's errors, up to which their inflation is held; they are shown to two digits
_STALLED = 0.1  # of the standard error, of which a true interval is about four wide


class HeldInflation(NamedTuple):
    """One fit's inflation, for others in its basis. Finding it anew would take a third of a frame."""

    inverse_root: Floats
    inflation: Inflation

    def turned_to(self, root: Floats) -> Inflation | None:
        """For another root of nearly the same covariance, which differs from this one by a rotation."""
        if root.shape != self.inverse_root.T.shape:
            return None
        turn = self.inverse_root @ root
        if not np.abs(turn.T @ turn - np.eye(len(turn))).max() < 2 * _MOST_STRETCH:
            return None
        return self.inflation._replace(matrix=turn.T @ self.inflation.matrix @ turn)


class Result(Record, eq=False):
    document: Document
    fit: Fit  # as asked
    resolved: Fit  # with every automatic setting filled in
    found: Found
    basis: ModelBasis
    values: Floats  # the coefficients of the user's terms
    noise: float  # the SD of a point of weight 1; NaN if the data cannot tell
    dof: float  # of that noise; infinite if it is known

    # The solver's own, which only core.fitting, core.series and core.analysis read.
    problem: Problem
    solution: Solution
    linearised: Solution  # the same, with one more direction for a setting that was estimated, such as a period

    notes: tuple[str, ...] = ()
    robustness: Robustness | None = None
    ordinary: Result | None = None  # the least-squares fit beside a robust one
    # These two are None in an incremental result, which holds another's basis and is never final.
    sample: Sample | None = None
    reduction: Reduction | None = None

    scatter: NoiseModel = PLAIN_NOISE
    start: Start | None = None  # the resistant fit, if `scatter` was found from these points and is not merely held
    weights_from: NoiseLevel | None = None  # for weights that follow the curve
    held_inflation: HeldInflation | None = None  # that of the full fit from which this one was followed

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

    def points_in(self, document: Document, rows: Rows | None = None) -> Sample:
        """Some rows of this or a later document, weighted as this fit weights them."""
        sample = sample_of(document, self.fit, rows)
        if self.weights_from:
            return self.weights_from.evened(sample)
        if not self.fit.sigma_x:
            return sample
        spread = self.curve.slope_at(sample.x) * document.column(self.fit.sigma_x).values.take(rows)
        return replace(sample, w=np.where(sample.w > 0, sample.w / (1 + sample.w * spread**2), 0))

    def weighted_residuals(self, sample: Sample, rows: Rows | None = None) -> Floats:
        """√w·r in every row of a sample, or in some, and 0 in unused ones."""
        return scaled_residuals(self.basis, self.solution.coefficients, sample, rows)

    # The fit as a whole

    @property
    def sse(self) -> float:
        return self.solution.sse

    @property
    def rmse(self) -> float:
        return math.sqrt(self.sse / self.total_weight)

    @property
    def effective_parameters(self) -> float:
        return self.linearised.parameters

    @property
    def spare(self) -> float:
        """The points less the effective parameters."""
        return self.count - self.effective_parameters

    @property
    def rank(self) -> int:
        return self.problem.rank

    @property
    def condition(self) -> float:
        """NaN where the data do not determine every term."""
        sizes = self.problem.singular_values
        return math.nan if self.problem.undetermined.size or not len(sizes) else float(sizes[0] / sizes[-1])

    @property
    def has_posterior_errors(self) -> bool:
        """Those of a smoother with an automatic λ allow for its bias too (Wahba 1983)."""
        return self.fit.bayes or (self.fit.ridge is None and self.basis.only_approximates)

    @property
    def error_root(self) -> Floats:
        """(size, k), such that the textbook's working covariance is noise² · root·rootᵀ."""
        return self.linearised.whole_inverse if self.has_posterior_errors else self.linearised.sampling

    @cached_property
    @np.errstate(all="ignore")
    def _inflation(self) -> Inflation | None:
        if self.fit.errors == "textbook" or not self.scatter.covariance or not self.noise > 0:
            return None
        if self.held_inflation and (held := self.held_inflation.turned_to(self.error_root)):
            return held
        return self.scatter.covariance.inflation(self.basis, self.error_root, self.scatter.reference)

    @cached_property
    def inflation_to_hold(self) -> HeldInflation | None:
        return self._inflation and HeldInflation(np.asarray(np.linalg.pinv(self.error_root)), self._inflation)

    @property
    def allowed_for(self) -> NoiseModel:
        """The noise that the errors rest on."""
        return self.scatter if self._inflation else PLAIN_NOISE

    @property
    def design_effect(self) -> float:
        """The mean ratio of a variance to the textbook's, by which an F is divided (Rao and Scott 1981)."""
        if not self._inflation:
            return 1.0
        return float(np.sum(self._inflation.matrix**2) / len(self._inflation.matrix))

    def _covariance_root(self, textbook: Floats) -> Floats:
        return self.noise * (textbook @ self._inflation.matrix if self._inflation else textbook)

    @property
    def error_dof(self) -> float:
        return min(self._inflation.dof, self.dof) if self._inflation else self.dof

    @property
    def critical_value(self) -> float:
        """The half-width of an interval, in standard errors."""
        return distributions.quantile(self.fit.level, self.error_dof)

    @cached_property
    @np.errstate(all="ignore")
    def curve(self) -> Curve:
        null_space = self.problem.undetermined[:, : 0 if self.resolved.penalised else None]
        return Curve(self.basis, self.solution.coefficients, self._covariance_root(self.error_root), null_space)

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
        return self._coefficients(written, written.values_of(self.solution.coefficients)[self.shown])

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
    def derived(self) -> list[Parameter]:
        """The model's own derived quantities, those that were typed, and the area if it was asked for."""
        formulas, typed = (
            with_typed(self.basis.derived_formulas, self.fit.derive, self.aliases if self.fit.derive else {}),
            dict(self.fit.derive),
        )
        derived = []
        for (name, tree), unit in zip(formulas.items(), self._units(self.basis, list(formulas.values())), strict=True):
            value, error = evaluated(self.curve, self._gradients, tree)
            derived.append(
                Parameter(name, name.replace("_", " "), value, error, unit, typed.get(name) or Notation({})(tree))
            )
        if self.fit.area:
            area = area_under(self.curve, *self.fit.area)
            derived.append(area._replace(unit=product_of(self.output.unit, self.inputs[0].unit)))
        return list(map(self._with_interval, derived))

    @property
    def aliases(self) -> dict[str, str]:
        """Each name that a derived quantity may use, with the parameter that it stands for."""
        names = [each.name for each in self.raw_coefficients]
        aliases = {name: name for name in self._gradients}
        if self.fit.model.linear:
            aliases |= {f"b{number}": name for number, name in enumerate(names, self.shown.start)}
        if self.basis.is_straight_line:
            aliases |= zip(("slope", "intercept"), reversed(names), strict=False)
        return aliases

    @cached_property
    def _gradients(self) -> dict[str, tuple[float, Floats]]:
        """Each parameter's value, and its gradient in the working coefficients."""
        names = (each.name for each in self.raw_coefficients)
        found = dict(zip(names, zip(self.values.tolist(), self.basis.to_user[self.shown], strict=True), strict=True))
        moved = self.basis.sensitivity(self.solution.coefficients)
        for each in self.shape_parameters:
            found[each.name] = each.value, np.zeros(self.basis.size) if moved is None else moved / (moved @ moved)
        return found

    @cached_property
    def _profile(self) -> _Profile:
        noise: float | Floats = self.noise
        if self._inflation:
            # Each parameter's profile is followed as much farther as its error is larger than the textbook's.
            roots = self.curve.covariance_root, self.error_root
            errors, per_noise = (np.linalg.norm(self.basis.to_user[self.shown] @ root, axis=1) for root in roots)
            noise = np.divide(errors, per_noise, out=np.full(len(errors), self.noise), where=per_noise > 0)
        return _Profile(self.basis, self.reduction, self.fit.level, noise, self.error_dof)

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
            root = self._covariance_root(shown.inverse if self.has_posterior_errors else shown.sampling)
            errors = np.hypot.reduce(root, axis=1, initial=0)
        else:
            errors = self.curve.errors_of(basis.to_user[self.shown])
        columns = tuple(column.name for column in self.inputs)
        symbols, titles = input_symbols(len(columns)), basis.titles
        names, blanks = (basis.names(each)[self.shown] for each in (symbols, PLACEHOLDERS[: len(columns)]))
        # A penalty pulls towards 0, so that a test against 0 would mean nothing.
        tested = not self.resolved.penalised
        held = [term - self.shown.start for term in basis.held]
        errors[held] = np.nan
        loose = set(np.flatnonzero(~np.isfinite(errors)).tolist()) - set(held)
        labels = [titles.get(name) or labelled(blank, columns) for name, blank in zip(names, blanks, strict=True)]
        units = self._units(basis, list(map(Variable, names)))
        described = zip(names, labels, values.tolist(), errors.tolist(), units, strict=True)
        return [
            Parameter(
                name, label, value, error, unit, "", name in basis.fixed, tested, self.error_dof, self.fit.level,
                None if self.fit.model.linear else partial(self._profile.interval, index, error, loose),
            )
            for index, (name, label, value, error, unit) in enumerate(described)
        ]  # fmt: skip

    def _units(self, basis: ModelBasis, formulas: list[Node]) -> Sequence[str]:
        return basis.units([column.unit for column in self.inputs], self.output.unit, formulas)

    def _with_interval(self, parameter: Parameter) -> Parameter:
        return parameter._replace(dof=self.error_dof, level=self.fit.level)


class _Profile(Record, eq=False):
    """Profile intervals, found when they are first asked for. An incremental result has none."""

    basis: ModelBasis
    reduction: Reduction | None
    level: float
    noise: float | Floats
    dof: float

    @cached_property
    @np.errstate(all="ignore")
    def _ends(self) -> Floats | None:
        if self.reduction is None or not self.dof > 0:
            return None
        return self.basis.profile(self.reduction, self.level, self.noise, self.dof)

    def interval(self, index: int, error: float, loose: set[int]) -> Interval:
        """`loose` are the free parameters that have no error, since they can run along an endless valley.

        If the profile has failed to follow it, they have no interval, nor has another whose profile stalled there.
        """
        if (ends := self._ends) is None:
            return math.nan, math.nan
        low, high = ends[index].tolist()
        followed = len(loose) < 2 or np.isinf(ends[list(loose)]).any(axis=1).all()
        lost = not followed if index in loose else loose and high - low < _STALLED * error
        return (math.nan, math.nan) if lost else (low, high)
