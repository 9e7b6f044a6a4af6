"""A formula with parameters: its values and its Jacobian."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from core.arrays import Floats
from core.formula.graph import Graph
from core.formula.program import Program
from core.formula.tree import Apply, Node, variables_in
from core.records import Record
from core.solver.sample import Inputs

PERIODIC = ("sin", "cos", "tan")


class Function(Record):
    """`values` holds a number for each parameter, or a row of them for each of a batch of curves.

    It compiles itself on first use, so keep it from one frame to the next. Long data go through it in blocks.
    """

    tree: Node
    inputs: tuple[str, ...]  # the variable that each array of x stands for
    parameters: tuple[str, ...]
    conditions: tuple[Node, ...] = ()  # formulas of the parameters, positive for the natural way to write a curve

    @np.errstate(all="ignore")
    def __call__(self, x: Inputs, values: Floats) -> Floats:
        """The curve: (points,) or (batch, points). It is NaN or infinite where the formula is undefined."""
        return self.stacked(self.program(()), x, values)[..., 0, :]

    @np.errstate(all="ignore")
    def linearised(self, x: Inputs, values: Floats) -> tuple[Floats, Floats]:
        """The curve, and its Jacobian: (parameters, points) or (batch, parameters, points)."""
        rows = self.stacked(self.program(self.parameters), x, values)
        return rows[..., -1, :], rows[..., :-1, :]

    def program(self, derivatives: tuple[str, ...]) -> Program:
        """For the curve and these derivatives."""
        if derivatives not in self._programs:
            self._programs[derivatives] = _compiled(self.tree, (*self.inputs, *self.parameters), derivatives)
        return self._programs[derivatives]

    @staticmethod
    def stacked(program: Program, x: Inputs, values: Floats) -> Floats:
        """A row for each of a program's derivatives, and last the curve."""
        arguments = _arguments(x, values)
        curve, *derivatives = program(arguments)
        rows = np.empty((*values.shape[:-1], len(derivatives) + 1, len(x[0])))
        for index, row in enumerate((*derivatives, curve)):
            rows[..., index, :] = row
        if derivatives and np.isnan(rows.sum()):
            # Only the points that need them, such as a dose of 0, pay for the limits.
            undefined = np.isnan(rows[..., :-1, :].sum(axis=-2)) & np.isfinite(rows[..., -1, :])
            points = np.flatnonzero(undefined.reshape(-1, len(x[0])).any(axis=0))
            if len(points):
                limits = program(_arguments(tuple(each[points] for each in x), values), limits=True)
                for index, row in enumerate(limits[1:]):
                    rows[..., index, points] = row
        return rows

    def linear_among(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Those of these parameters, taken in order, in which the formula is linear all at once."""
        if names not in self._linear:
            self._linear[names] = _jointly_linear(self.tree, names)
        return self._linear[names]

    @cached_property
    def angles(self) -> tuple[Function, ...]:
        """What the periodic functions are applied to, where it has a parameter."""
        trees = dict.fromkeys(_angles_in(self.tree))
        return tuple(self.part(tree) for tree in trees if set(variables_in(tree)) & set(self.parameters))

    def part(self, tree: Node) -> Function:
        """Another formula of the same inputs and parameters."""
        return Function(tree, self.inputs, self.parameters)

    @cached_property
    def _programs(self) -> dict[tuple[str, ...], Program]:
        return {}

    @cached_property
    def _linear(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        return {}


_compiled = lru_cache(maxsize=512)(Program)


@lru_cache(maxsize=512)
def _jointly_linear(tree: Node, names: Sequence[str]) -> tuple[str, ...]:
    graph, linear = Graph(), tuple[str, ...]()
    result = graph.add(tree)
    for name in names:
        if graph.is_linear(result, (*linear, name)):
            linear = (*linear, name)
    return linear


def _angles_in(node: Node) -> Iterator[Node]:
    if isinstance(node, Apply):
        if node.operation in PERIODIC:
            yield node.arguments[0]
        for argument in node.arguments:
            yield from _angles_in(argument)


def _arguments(x: Inputs, values: Floats) -> list[Any]:
    return [*x, *(values if values.ndim == 1 else values.T[:, :, None])]
