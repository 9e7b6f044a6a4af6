"""What the user says of the parameters, and what that leaves free."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from core.arrays import Floats, Rows
from core.errors import Refusal
from core.formatting import listed
from core.records import Record, field, replace
from core.solver.nonlinear.function import Function

UNBOUNDED = (-math.inf, math.inf)


class Constraints(Record):
    """By the parameters' names. A fixed value overrides a bound."""

    fixed: Mapping[str, float] = field(default_factory=dict)
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # an open end is infinite
    starts: Mapping[str, float] = field(default_factory=dict)  # one more candidate for the search

    def fixing(self, name: str, value: float) -> Constraints:
        return replace(self, fixed={**self.fixed, name: value})

    def within(self, bounds: Mapping[str, tuple[float, float]]) -> Constraints:
        """With a model's own bounds on the parameters that have none."""
        return replace(self, bounds={**bounds, **self.bounds})

    def region(self, function: Function) -> Region:
        names = function.parameters
        for name in (*self.fixed, *self.bounds, *self.starts):
            if name not in names:
                raise Refusal(f"The model has no parameter “{name}”. It has {listed(list(names)) or 'none'}.")
        ends = [(self.fixed[n],) * 2 if n in self.fixed else self.bounds.get(n, UNBOUNDED) for n in names]
        for name, (low, high) in zip(names, ends, strict=True):
            if not (low <= high and low < math.inf and high > -math.inf):
                raise Refusal(f"No value of {name} lies from {low:g} to {high:g}.")
        linear = function.linear_among(tuple(n for n, pair in zip(names, ends, strict=True) if pair == UNBOUNDED))
        lower, upper = np.array(ends, float).reshape(-1, 2).T
        return Region(lower, upper, np.array([names.index(name) for name in linear], np.intp))


NO_CONSTRAINTS = Constraints()


class Region(Record, eq=False):
    """Constraints as arrays. A fixed parameter has both ends at its value."""

    lower: Floats
    upper: Floats
    linear: Rows  # the unbounded parameters that can be solved for exactly, given the others

    @cached_property
    def nonlinear(self) -> Rows:
        """The other free parameters."""
        free = self.lower < self.upper
        free[self.linear] = False
        return np.flatnonzero(free)

    @cached_property
    def free(self) -> Rows:
        """The linear ones first."""
        return np.concatenate([self.linear, self.nonlinear])

    def clipped(self, values: Floats) -> Floats:
        return np.asarray(np.minimum(np.maximum(values, self.lower), self.upper))

    def touched(self, values: Floats) -> Rows:
        """The free parameters that sit on a bound."""
        return np.flatnonzero((self.lower < self.upper) & ((values == self.lower) | (values == self.upper)))

    def holds(self, values: Floats) -> bool:
        return bool(((self.lower <= values) & (values <= self.upper)).all())


def names_of(function: Function, indices: Rows) -> tuple[str, ...]:
    return tuple(function.parameters[index] for index in indices.tolist())
