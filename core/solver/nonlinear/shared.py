"""Several samples whose formulas have some parameters in common.

The shared values take Levenberg–Marquardt steps. At each, every sample's own parameters go to their minimum and are
eliminated from its triangle, so the cost is linear in the number of samples.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.arrays import NO_ROWS, Floats, Rows
from core.records import Record, replace
from core.solver.elimination import eliminate
from core.solver.nonlinear.constraints import Constraints, Region, names_of
from core.solver.nonlinear.descent import descend, linearisation, minimise
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.many import Many
from core.solver.nonlinear.outcome import Outcome
from core.solver.sample import Sample
from core.solver.triangle import upper_triangle

FEW_SAMPLES = 8  # more are worth stepping all at once
FEW_POINTS_EACH = 200  # in larger ones the arithmetic outweighs the overhead
_OWN_STEPS, _SHARED_STEPS = 30, 60


class Member(Record, eq=False):
    function: Function
    sample: Sample  # with no unused points
    constraints: Constraints
    shared: tuple[str, ...]

    @cached_property
    def places(self) -> Rows:
        return np.array([self.function.parameters.index(name) for name in self.shared], np.intp)

    def holding(self, shared: Floats) -> Constraints:
        fixed = dict(zip(self.shared, shared.tolist(), strict=True))
        return replace(self.constraints, fixed={**self.constraints.fixed, **fixed})

    @cached_property
    def region(self) -> Region:
        return self.constraints.region(self.function)

    def rows(self, outcome: Outcome) -> Floats:
        """[√w·J | √w·r] for the shared parameters, less what its own can make up for."""
        free, names = self.region.free.tolist(), self.function.parameters
        own = [k for k, index in enumerate(free) if names[index] not in (*self.shared, *outcome.on_bound)]
        r = linearisation(self.function, self.sample, self.region)(outcome.values)
        r = r[:, [*own, *map(free.index, self.places.tolist()), -1]]
        return eliminate(r, len(own)).rest if np.isfinite(r).all() else np.full_like(r[:, len(own) :], np.inf)


class Joint(Record, eq=False):
    shared: Floats
    outcomes: list[Outcome]  # each for these shared values
    misfit: float  # √SSE
    converged: bool = True


class OtherSamples(Record, eq=False):
    """Samples that are not refitted, as the triangle of their rows about some shared values."""

    about: Floats
    r: Floats

    def at(self, shared: Floats) -> Floats:
        return np.column_stack([self.r[:, :-1], self.r[:, -1] - self.r[:, :-1] @ (shared - self.about)])


@np.errstate(all="ignore")
def joint_minimum(
    members: Sequence[Member],
    starts: Sequence[Floats],
    shared: Floats,
    tolerance: float,
    held: int | None = None,
    steps: int = _SHARED_STEPS,
) -> Joint:
    """The nearest one. `held` is the place of a shared value that stays as it is."""
    first = members[0]
    lower, upper = first.region.lower[first.places], first.region.upper[first.places]
    if held is not None:
        lower[held] = upper[held] = shared[held]
    region, best, least = Region(lower, upper, NO_ROWS), list(starts), math.inf

    def triangle_at(values: Floats) -> Floats:
        nonlocal best, least
        outcomes = _own_minima(members, best, values, tolerance)
        rows = np.concatenate(list(map(Member.rows, members, outcomes)))
        if (misfit := float(np.hypot.reduce(rows[:, -1]))) < least:
            best, least = [outcome.values for outcome in outcomes], misfit
        return upper_triangle(rows[:, [*region.free, -1]])

    count = sum(len(member.sample) for member in members)
    found = minimise(triangle_at, shared, region, count, steps, tolerance)
    return Joint(found.values, _own_minima(members, best, found.values, tolerance), found.misfit, found.converged)


@np.errstate(all="ignore")
def minimum_beside(member: Member, others: OtherSamples, start: Floats, tolerance: float) -> Joint:
    """For one sample the others' rows can be stacked on its own, and all its parameters step together."""
    function, region = member.function, member.region
    own, columns = linearisation(function, member.sample, region), list(map(region.free.tolist().index, member.places))

    def triangle_at(values: Floats) -> Floats:
        rows = np.zeros((len(others.r), len(region.free) + 1))
        rows[:, [*columns, -1]] = others.at(values[member.places])
        return upper_triangle(np.vstack([own(values), rows]))

    found = minimise(triangle_at, start, region, len(member.sample), _OWN_STEPS, tolerance)
    shared = found.values[member.places]
    sse = max(found.misfit**2 - float(np.sum(others.at(shared)[:, -1] ** 2)), 0)
    on_bound = tuple(name for name in names_of(function, region.touched(found.values)) if name not in member.shared)
    return Joint(shared, [Outcome(found.values, sse, found.converged, on_bound)], found.misfit, found.converged)


def _own_minima(members: Sequence[Member], starts: Sequence[Floats], shared: Floats, tolerance: float) -> list[Outcome]:
    first, begun = members[0], [values.copy() for values in starts]
    for member, values in zip(members, begun, strict=True):
        values[member.places] = shared
    alike = all(member.function is first.function and len(member.sample) <= FEW_POINTS_EACH for member in members)
    steps = _OWN_STEPS
    if alike and len(members) > FEW_SAMPLES:
        many = Many(first.function, [member.sample for member in members], first.holding(shared).region(first.function))
        begun, steps = list(many.descended(np.array(begun), _OWN_STEPS)[0]), _OWN_STEPS // 6
    return [
        descend(member.function, member.sample, values, member.holding(shared), steps, tolerance)
        for member, values in zip(members, begun, strict=True)
    ]
