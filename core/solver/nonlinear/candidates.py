"""Random values for the parameters, on the data's own scales whatever the units.

The formula is walked from the top, and each part is told what it should come to at a pair of random points. A
function's argument should change by about 1 between them. A term of a sum should cancel the other at the first point,
as x − x0 does, or be of a like size. A factor makes up what the other lacks. A parameter takes the value asked of it.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from core.arrays import Floats, Mask
from core.formula.tree import Apply, Node, Variable, evaluate, variables_in
from core.records import Record, replace
from core.solver.nonlinear.constraints import Region
from core.solver.nonlinear.function import PERIODIC, Function
from core.solver.sample import Sample

_MONOTONE = ("sqrt", "cbrt", "abs", "ln", "log10", "log2", "sign")  # these have no scale of their own

# The shares of the candidates that try each common form. The rest keep the rarer forms possible.
_CANCELLING, _BESIDE_THE_DATA = 0.6, 0.15  # a constant beside x: a centre, or a pole outside the data
_SAME_SIGN = 0.7  # of two terms of a sum
_POSITIVE_POWER = 0.65
_SEEN_FREQUENCY, _WHOLE_FREQUENCY = 0.75, 0.85  # from the periodogram; and of those, not halved
# How many decades a size may be from its natural one.
_TERM_DECADES, _POWER_DECADES, _BASE_DECADES = 1.5, 0.8, 0.5
_ARGUMENT_DECADES = -0.8, 0.6  # of its change between two points: from all but straight, to all but a step


class _Goal(Record, eq=False):
    points: dict[str, Floats]  # each input at a pair of points, for each candidate: (2, candidates)
    size: Floats  # of the value at the first point, with its sign
    change: Mask  # where it is the size of the change between the points instead
    angle: bool = False


class Drawing:
    """One set of candidates. `kept` has a row for each, with NaN for the parameters that are to be drawn."""

    def __init__(
        self,
        function: Function,
        ordered: Sample,
        region: Region,
        kept: Floats,
        interest: Floats,
        frequencies: Floats | None,
        random: np.random.Generator,
    ) -> None:
        self._function, self._sample, self._region, self._random = function, ordered, region, random
        self._kept, self._count = kept, len(kept)
        self._cumulative, self._frequencies = np.cumsum(interest), frequencies
        fixed = zip(function.parameters, region.lower, region.upper, strict=True)
        self._drawn: dict[str, Any] = {name: np.full(len(kept), low) for name, low, high in fixed if low == high}
        self._names: dict[int, frozenset[str]] = {}

    @np.errstate(all="ignore")
    def candidates(self) -> Floats:
        y = self._sample.y
        size = np.where(self._chance(0.5), self._random.choice(y, self._count), np.ptp(y) * self._signs())
        self._assign(self._function.tree, self._goal(size))
        ones = np.ones(self._count)
        return np.array([self._drawn.get(name, ones) for name in self._function.parameters]).T.copy()

    def _assign(self, node: Node, goal: _Goal) -> None:
        if not self._unknowns(node):
            return
        if isinstance(node, Variable):
            self._set(node.name, goal.size)
            return
        assert isinstance(node, Apply)
        match node.operation, node.arguments:
            case "negative", (inner,):
                self._assign(inner, replace(goal, size=-goal.size))
            case "+" | "-" | "min" | "max", (left, right):
                self._sum(node.operation, left, right, goal)
            case "*" | "/", (left, right):
                self._product(node.operation, left, right, goal)
            case "^", (base, exponent):
                self._power(base, exponent, goal)
            case operation, (inner,) if operation in _MONOTONE:
                size = {"sqrt": goal.size**2, "cbrt": goal.size**3, "abs": goal.size}.get(operation)
                self._assign(inner, self._goal(self._about(1)) if size is None else replace(goal, size=size))
            case operation, (inner,):
                self._assign(inner, self._argument(operation in PERIODIC))

    def _sum(self, operation: str, left: Node, right: Node, goal: _Goal) -> None:
        first, second = self._in_order(left, right)
        self._assign(first, goal)
        if not self._unknowns(second):
            return
        other = self._value(first, goal)[0]
        cancelling = -other if operation == "+" else other
        if goal.angle and not self._varies(second):
            size = self._random.uniform(-math.pi, math.pi, self._count)
        elif self._varies(first) and not self._varies(second):
            cancelling = np.where(other == 0, self._value(first, goal)[1], cancelling)
            (low, high), place = self._extent(first), self._random.random(self._count)
            beyond = (high - low) * self._about(_TERM_DECADES)
            outside = np.where(self._chance(0.5), high + beyond, low - beyond) * (-1 if operation == "+" else 1)
            # Such as a peak's centre; a pole beside the data; the constant in K + x.
            size = np.select(
                [place < _CANCELLING, place < _CANCELLING + _BESIDE_THE_DATA],
                [cancelling, outside],
                -cancelling * self._about(_TERM_DECADES),
            )
        else:
            other = np.where(other == 0, self._value(first, goal)[1], other)
            size = other * self._about(_TERM_DECADES) * np.where(self._chance(_SAME_SIGN), 1, -1)
            size = np.where(goal.change | ~np.isfinite(size) | (size == 0), goal.size * self._signs(), size)
        keeps_change = goal.change & self._varies(second)
        points = self._pairs() if self._varies(first) and self._varies(second) and not goal.angle else goal.points
        self._assign(second, _Goal(points, size, keeps_change, goal.angle and self._varies(second)))

    def _product(self, operation: str, left: Node, right: Node, goal: _Goal) -> None:
        first, second = self._in_order(left, right)
        # With two factors to choose, the first is of its own natural size.
        self._assign(first, self._goal(self._about(1), goal.points))
        if not self._unknowns(second):
            return
        other = self._value(first, goal)
        other = 1 / other if operation == "/" and first is right else other
        # What is 0 at the first point, as x − x0 is, can set a scale only by its change.
        measured = (goal.change | (other[0] == 0)) & self._varies(first)
        size = goal.size / np.where(measured, np.abs(other[1] - other[0]), other[0])
        size = 1 / size if operation == "/" and second is right else size
        self._assign(second, replace(goal, size=size, change=goal.change & ~measured))

    def _power(self, base: Node, exponent: Node, goal: _Goal) -> None:
        if self._varies(exponent):
            if self._unknowns(exponent):
                self._assign(base, self._goal(self._about(1)))
                self._assign(exponent, self._argument(False))
            else:
                rate, power = self._argument(False), self._value(exponent, goal)
                self._assign(base, self._goal(np.exp(rate.size / np.abs(power[1] - power[0]))))
            return
        self._assign(exponent, self._goal(self._about(_POWER_DECADES) * np.where(self._chance(_POSITIVE_POWER), 1, -1)))
        size = np.abs(goal.size) ** (1 / self._value(exponent, goal)[0])
        if variables_in(exponent) and self._varies(base):
            # As in (x/x0)^n, the curve turns where the base is near 1.
            self._assign(base, self._goal(self._about(_BASE_DECADES), goal.points))
        else:
            self._assign(base, replace(goal, size=size))

    def _argument(self, angle: bool) -> _Goal:
        points, size = self._pairs(), 10 ** self._random.uniform(*_ARGUMENT_DECADES, self._count)
        if angle and self._frequencies is not None:
            ranks = (len(self._frequencies) * self._random.random(self._count) ** 3).astype(np.intp)
            # Half of a frequency that is seen, for a formula that squares its wave.
            seen = self._frequencies[ranks] * np.where(self._chance(_WHOLE_FREQUENCY), 1, 0.5)
            x = points[self._function.inputs[0]]
            size = np.where(self._chance(_SEEN_FREQUENCY), seen * np.abs(x[1] - x[0]), size)
        return _Goal(points, size if angle else size * self._signs(), np.ones(self._count, bool), angle)

    def _goal(self, size: Floats, points: dict[str, Floats] | None = None) -> _Goal:
        return _Goal(points or self._pairs(), size, np.zeros(self._count, bool))

    def _pairs(self) -> dict[str, Floats]:
        """The first by interest, and the second from one place to all places away, in the order of x."""
        last, random = len(self._sample) - 1, self._random
        first = np.searchsorted(self._cumulative, random.random(self._count)) + random.uniform(-0.5, 0.5, self._count)
        first = np.clip(first, 0, last)
        distance = max(last, 1) ** random.random(self._count) ** 0.7
        second = np.clip(first + np.where(random.random(self._count) * last > first, distance, -distance), 0, last)
        places, ranks = np.array([first, second]), np.arange(last + 1)
        return {
            name: np.interp(places, ranks, x) for name, x in zip(self._function.inputs, self._sample.x, strict=True)
        }

    def _set(self, name: str, values: Floats) -> None:
        index = self._function.parameters.index(name)
        low, high, kept = self._region.lower[index], self._region.upper[index], self._kept[:, index]
        values = np.where(np.isfinite(values) & (values != 0), values, self._about(1))
        if low > -math.inf or high < math.inf:
            if high - low < math.inf:
                inside = self._random.uniform(low, high, self._count)
            else:
                inside = low + np.abs(values) if low > -math.inf else high - np.abs(values)
            values = np.where((low < values) & (values < high), values, inside)
        self._drawn[name] = np.where(np.isnan(kept), values, kept)

    def _in_order(self, left: Node, right: Node) -> tuple[Node, Node]:
        """First what is known, or else what varies with x: the other is made to suit it."""
        ranks = [(bool(self._unknowns(node)), not self._varies(node)) for node in (left, right)]
        return (right, left) if ranks[1] < ranks[0] else (left, right)

    def _value(self, node: Node, goal: _Goal) -> Floats:
        return np.broadcast_to(evaluate(node, self._drawn | goal.points), (2, self._count))

    def _extent(self, node: Node) -> tuple[Floats, Floats]:
        ends = {
            name: np.array(pair)[:, None] for name, pair in zip(self._function.inputs, self._sample.ranges, strict=True)
        }
        values = np.broadcast_to(evaluate(node, self._drawn | ends), (2, self._count))
        return values.min(axis=0), values.max(axis=0)

    def _variables(self, node: Node) -> frozenset[str]:
        if id(node) not in self._names:
            self._names[id(node)] = frozenset(variables_in(node))
        return self._names[id(node)]

    def _unknowns(self, node: Node) -> frozenset[str]:
        return self._variables(node).difference(self._drawn, self._function.inputs)

    def _varies(self, node: Node) -> bool:
        return not self._variables(node).isdisjoint(self._function.inputs)

    def _about(self, decades: float) -> Floats:
        return np.asarray(10 ** self._random.uniform(-decades, decades, self._count))

    def _chance(self, probability: float) -> Mask:
        return self._random.random(self._count) < probability

    def _signs(self) -> Floats:
        return np.where(self._chance(0.5), 1.0, -1.0)
