"""What all models that are not linear in their parameters share. Their basis is their Jacobian."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any, Self

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.formatting import listed, short
from core.formula.equation import Equation, Fitted, signed_terms, tidied
from core.formula.tree import Node, evaluate, substituted, variables_in
from core.formula.units import units_of
from core.models.library import HandleMotion, NamedCurve, tree_of
from core.models.model import Data, Found, Grip, Model, ModelBasis
from core.models.settings import Limits, ParameterRanges, ParameterValues
from core.records import Record, replace
from core.solver.basis import Span
from core.solver.nonlinear.constraints import Constraints
from core.solver.nonlinear.descent import descend
from core.solver.nonlinear.doubts import reined_in
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.outcome import Outcome
from core.solver.nonlinear.profile import profile_intervals
from core.solver.nonlinear.resistant import resistant_start
from core.solver.nonlinear.search import MANY_POINTS
from core.solver.robust.s_estimate import Start
from core.solver.sample import Inputs, Sample
from core.solver.triangle import Reduction

_TYPICAL_POINTS = 1000  # enough to tell the size of each column
_STEPS_IN_A_FRAME = 12
_STEPS_IN_A_REFIT = 60  # from a minimum for nearly the same points; any more would creep along a flat valley
_SETTLED, _SETTLED_AMONG_MANY = 1e-8, 1e-3  # standard errors: as near as the robust weights have to settle
_LEAP = 100  # times a parameter's size
_GRID = 1025  # places at which the curve's bends are measured
_CHORD_ERROR = 5e-4  # of the curve's range, which is less than a pixel
_FEWEST_KNOTS, _MOST_KNOTS = 257, 20_000
_STEPS_A_KNOT = 4

Values = tuple[tuple[str, float], ...]


class Nonlinear(Model):
    linear = False

    fix: Annotated[Values, ParameterValues("Fixed", "Hold a parameter at a value. Repeats.", "NAME=V")] = ()
    bound: Annotated[
        tuple[tuple[str, tuple[float | None, float | None]], ...],
        ParameterRanges(
            "Bounds", "Keep a parameter within a range, of which an end may be empty. Repeats.", "NAME=A:B"
        ),
    ] = ()
    start: Annotated[Values, ParameterValues("Starts", "One more value for the search to try. Repeats.", "NAME=V")] = ()

    @property
    def searches(self) -> bool:
        return True

    def search(self, data: Data) -> Minimum:
        found = self._minimum(data)
        if not found.outcome.converged:
            raise Refusal("The search did not converge. Fix or bound a parameter, or try a simpler model.")
        return replace(found, notes=(*found.notes, *found.doubts()))

    @abstractmethod
    def _minimum(self, data: Data) -> Minimum: ...

    def basis(self, data: Data) -> ModelBasis:
        return self.search(data).basis(data)

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        yield [self] if inputs == 1 else []

    def for_other_x(self) -> Self:
        return super().for_other_x().freed()

    @property
    def constraints(self) -> Constraints:
        ends = {name: (-math.inf if a is None else a, math.inf if b is None else b) for name, (a, b) in self.bound}
        return Constraints(dict(self.fix), ends, dict(self.start))

    @property
    def fixed_values(self) -> Mapping[str, float]:
        return dict(self.fix)

    @property
    def bounds(self) -> Mapping[str, Limits]:
        return dict(self.bound)

    def freed(self) -> Self:
        return replace(self, fix=(), bound=(), start=())

    def fixing(self, name: str, value: float | None) -> Self:
        return replace(self, fix=ParameterValues.merged(self.fix, [(name, value)]))

    def bounding(self, name: str, low: float | None, high: float | None) -> Self:
        ends = None if low is None and high is None else (low, high)
        return replace(self, bound=ParameterRanges.merged(self.bound, [(name, ends)]))

    def held_like(self, other: Nonlinear) -> Self:
        return replace(self, fix=other.fix, bound=other.bound)

    def continues(self, earlier: Model) -> bool:
        return isinstance(earlier, Nonlinear) and earlier == self.held_like(earlier)

    def contains(self, other: Model) -> bool:
        held = isinstance(other, Nonlinear) and set(self.fix) <= set(other.fix) and self.bound == other.bound
        return held and self.continues(other)

    def _title(self, name: str) -> str:
        return ", ".join([name, *(f"{parameter} = {short(value)}" for parameter, value in self.fix)])


class Minimum(Found, eq=False, kw_only=True):
    model: Nonlinear
    curve: NamedCurve  # for a typed formula, only its text
    function: Function
    outcome: Outcome
    origin: float = 0.0  # from which the curve's record measures x

    @cached_property
    def constraints(self) -> Constraints:
        return self.model.constraints.within(self.curve.bounds)

    def basis(self, data: Data) -> Jacobian:
        return Jacobian.of(self, data.spans, data.sample)

    def continued(self, model: Model, data: Data) -> Minimum:
        assert isinstance(model, Nonlinear)
        found = replace(self, model=self.model.held_like(model))
        return found.descended(data.sample, _STEPS_IN_A_FRAME)

    def descended(self, sample: Sample, steps: int, tolerance: float = 1e-3) -> Minimum:
        """The nearest minimum for other points."""
        outcome = descend(self.function, sample, self.outcome.values, self.constraints, steps, tolerance)
        if not math.isfinite(outcome.sse):
            raise Refusal("The formula is undefined at some of these points, with these values.")
        if (np.abs(outcome.values) / _LEAP > np.abs(self.outcome.values)).any():
            region = self.constraints.region(self.function)
            outcome = replace(outcome, values=reined_in(self.function, sample.used(), region, outcome.values))
        return replace(self, outcome=outcome)

    def details(self, shape_parameters: object) -> dict[str, Any]:
        return {"formula": self.curve.formula} | ({"origin": self.origin} if self.origin else {})

    def doubts(self) -> Iterator[str]:
        outcome, names = self.outcome, self.function.parameters
        if outcome.runaway:
            yield (
                f"The data set no limit to {listed(list(outcome.runaway))}: the fit only improves as the size grows. "
                "Trust the curve but not these values. Measure over a wider range, or fix a parameter."
            )
        if outcome.unlimited:
            yield (
                f"The data set no upper limit to the size of {listed(list(outcome.unlimited))}. "
                "Measure over a wider range, or fix a parameter."
            )
        for name in outcome.on_bound:
            yield f"{name} sits on its bound, {short(outcome.values[names.index(name)], 6)}, and so has no error."
        if outcome.rival is not None:
            pairs = zip(names, outcome.rival.tolist(), outcome.values.tolist(), strict=True)
            other = listed(
                [f"{name} = {short(value)}" for name, value, own in pairs if short(value, 2) != short(own, 2)]
            )
            yield f"Another solution fits about as well: {other}. Bound a parameter to choose between them."


class Jacobian(ModelBasis, Record):
    """The constant, each parameter's derivative, and last the curve itself, all of about size 1.

    The curve's coefficient is held, so that the others are steps in the parameters from the minimum.
    """

    spans: tuple[Span, ...]
    found: Minimum
    sizes: tuple[float, ...]  # the greatest size of each derivative, and of the curve

    @classmethod
    def of(cls, found: Minimum, spans: tuple[Span, ...], sample: Sample) -> Jacobian:
        few = sample[:: len(sample) // _TYPICAL_POINTS + 1].used()
        few = few if len(few) > min(sample.count, _TYPICAL_POINTS) // 10 else sample.subset(_TYPICAL_POINTS)
        curve, jacobian = found.function.linearised(few.x, found.outcome.values)
        sizes = np.fmax.reduce(np.abs(np.vstack([jacobian, curve])), axis=1)
        # A derivative that has underflowed is sized by its parameter, or a value such as 1e218 would seem exact.
        instead = np.append(1 / np.maximum(np.abs(found.outcome.values), 1), 1)
        return cls(spans, found, tuple(np.where((sizes > 0) & (sizes < np.inf), sizes, instead).tolist()))

    @property
    def _function(self) -> Function:
        return self.found.function

    @property
    def terms(self) -> int:
        return len(self.sizes)

    @property
    def size(self) -> int:
        return self.terms + 1

    @cached_property
    def held(self) -> tuple[int, ...]:
        names = {*self.found.constraints.fixed, *self.found.outcome.on_bound}
        return tuple(term for term, name in enumerate(self._function.parameters, 1) if name in names)

    @property
    def fixed(self) -> frozenset[str]:
        return frozenset(self.found.constraints.fixed)

    @cached_property
    def anchor(self) -> Floats:
        return np.append(np.zeros(self.terms), self.sizes[-1])

    def fill(self, x: Inputs, out: Floats) -> None:
        out[0] = 1
        rows = Function.stacked(self._function.program(self._function.parameters), x, self.found.outcome.values)
        np.divide(rows, np.array(self.sizes)[:, None], out=out[1:])
        out[list(self.held)] = 0
        # A point beyond the data must not lose its value for want of a derivative.
        if not np.isfinite(out[1:-1].sum()):
            np.nan_to_num(out[1:-1], copy=False, nan=0, posinf=0, neginf=0)

    def combined(self, x: Inputs, coefficients: Floats) -> Floats:
        at_minimum = np.array_equal(coefficients, self.anchor)  # which needs no derivatives
        return self._function(x, self.found.outcome.values) if at_minimum else super().combined(x, coefficients)

    @cached_property
    def to_user(self) -> Floats:
        steps = np.diag([1.0, *(1 / np.array(self.sizes[:-1]))])
        return np.column_stack([steps, np.append(0, self.found.outcome.values) / self.sizes[-1]])

    def user_design(self, x: Inputs) -> Floats:
        return np.vstack([np.ones(len(x[0])), self._function.linearised(x, self.found.outcome.values)[1]]).T

    def second_derivative(self, x: Floats) -> Floats:
        raise Refusal("A nonlinear model takes no penalty.")

    def values_of(self, working: Floats) -> Floats:
        return np.asarray(np.append(0, self.found.outcome.values + working[1:-1] / self.sizes[:-1]))

    # Other points

    def converged(self, sample: Sample) -> Jacobian:
        tolerance = _SETTLED if sample.count <= MANY_POINTS else _SETTLED_AMONG_MANY
        return replace(self, found=self.found.descended(sample, _STEPS_IN_A_REFIT, tolerance))

    def found_as(self, found: Found) -> Found:
        return self.found

    def carried_over(self, earlier: object, coefficients: Floats) -> Floats:
        assert isinstance(earlier, Jacobian)
        steps = (earlier.values_of(coefficients)[1:] - self.found.outcome.values) * self.sizes[:-1]
        return np.asarray(self.anchor + np.r_[0, steps, 0])

    def resistant_start(self, sample: Sample, known_noise: bool) -> Start:
        found = self.found
        values, scale, floor = resistant_start(
            self._function, sample, found.outcome.values, found.constraints, known_noise
        )
        basis = Jacobian.of(replace(found, outcome=Outcome(values, math.nan, True)), self.spans, sample)
        return Start(basis, basis.anchor, scale, floor)

    def profile(self, reduction: Reduction, level: float, noise: float | Floats, dof: float) -> Floats:
        found = self.found
        # The column of a parameter on its bound has been emptied.
        jacobian = None if found.outcome.on_bound else reduction.triangle.r[:, 1 : self.terms] * self.sizes[:-1]
        return profile_intervals(
            self._function, reduction.sample, found.outcome, found.constraints, level, noise, dof, jacobian
        )

    # For drawing

    @cached_property
    @np.errstate(all="ignore")
    def drawing_step(self) -> float:
        span = self.spans[0]
        x = np.linspace(span.low, span.high, _GRID)
        curve = self._function(
            (x, *(np.full(_GRID, each.middle) for each in self.spans[1:])), self.found.outcome.values
        )
        curve = curve[np.isfinite(curve)]
        # A chord of length h misses the curve by h²·f″/8.
        bend = np.abs(np.diff(curve, 2)).max(initial=0) / (8 * _CHORD_ERROR * np.ptp(curve)) if len(curve) else 0
        return 2 * span.half / _GRID / math.sqrt(bend) if bend > 0 else math.inf

    @cached_property
    def knots(self) -> Floats:
        span, values = self.spans[0], self.found.outcome.values
        count = int(np.clip(2 * span.half / self.drawing_step / _STEPS_A_KNOT, _FEWEST_KNOTS, _MOST_KNOTS))
        # A parameter that is a place on x may be a corner or a narrow peak.
        places = values[(values > span.low) & (values < span.high)]
        return np.union1d(np.linspace(span.low, span.high, count), places)

    def parts_to_draw(self, x: Inputs, values: Floats) -> Floats:
        """The baseline, and on it each term of the sum that has a shape to be found, since 0 may be far out of view."""
        function, linear = self._function, self._function.linear_among(self._function.parameters)
        shaped = set(function.parameters) - set(linear)
        parts, rest = [], np.zeros(len(x[0]))
        for term in signed_terms(function.tree):
            curve = function.part(term)(x, values)
            if shaped & set(variables_in(term)):
                parts.append(curve)
            else:
                rest += curve
        return np.array([rest, *(rest + part for part in parts)])

    def grips(self, values: Floats) -> list[Grip]:
        origin, span = self.found.origin, self.spans[0]
        known: dict[str, Any] = dict(zip(self._function.parameters, values, strict=True))
        known |= {"first": np.float64(span.low - origin), "last": np.float64(span.high - origin)}

        def grip(name: str, sideways: bool, x: str, y: str, value: str) -> Grip:
            def dragged_to(x: float, y: float) -> float:
                return float(evaluate(tree_of(value), known | {"x": np.array(x - origin), "y": np.array(y)}))

            place = (float(evaluate(tree_of(each), known)) for each in (x, y))
            return Grip(name, next(place) + origin, next(place), sideways, dragged_to)

        handles = self.found.curve.handles
        return [
            grip(each.parameter, each.drag is HandleMotion.SIDEWAYS, each.x, each.y, each.value) for each in handles
        ]

    # In words

    def names(self, symbols: Sequence[str]) -> list[str]:
        return ["1", *self._function.parameters]

    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        numbers = map(Fitted, values[1:].tolist(), self.sizes)
        meanings: dict[str, Node] = dict(zip(self._function.parameters, numbers, strict=False))
        if not equation.rounded:
            meanings = {name: equation.constant(name, value) for name, value in meanings.items()}
        meanings |= zip(self._function.inputs, equation.inputs, strict=True)
        return signed_terms(tidied(substituted(self._function.tree, meanings)))

    @property
    def derived_formulas(self) -> Mapping[str, Node]:
        return {name: tree_of(text) for name, text in self.found.curve.derived.items()}

    def units(self, inputs: Sequence[str], output: str, wanted: Sequence[Node]) -> Sequence[str]:
        return _units(
            self._function.tree, output, tuple(zip(self._function.inputs, inputs, strict=True)), tuple(wanted)
        )


@lru_cache(maxsize=64)
def _units(tree: Node, output: str, inputs: tuple[tuple[str, str], ...], wanted: tuple[Node, ...]) -> Sequence[str]:
    return (
        units_of(tree, output, dict(inputs), wanted)
        if output or any(unit for _, unit in inputs)
        else [""] * len(wanted)
    )


def one_input(data: Data, title: str) -> Sample:
    if len(data.inputs) > 1:
        raise Refusal(f"The model “{title}” takes one input. Keep one x column, or type a formula.")
    return data.sample
