"""A formula and its derivatives compiled to a list of NumPy calls. Nothing is executed as Python source."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from core.formula.graph import CHAIN_OVER, CHAIN_TIMES, Graph
from core.formula.tree import OPERATIONS, Node

# On single numbers the operators are many times quicker than NumPy's functions.
_QUICK: dict[str, Callable[..., Any]] = OPERATIONS | {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow,
    "negative": operator.neg, CHAIN_TIMES: operator.mul, CHAIN_OVER: operator.truediv,
}  # fmt: skip


def _zero_if_undefined(values: Any) -> Any:
    return np.where(np.isnan(values), 0.0, values)


_IN_THE_LIMIT: dict[str, Callable[..., Any]] = _QUICK | {
    CHAIN_TIMES: lambda left, right: _zero_if_undefined(left * right),
    CHAIN_OVER: lambda left, right: _zero_if_undefined(left / right),
}


class Program:
    """Gives a formula's value, and then its derivative in each of `derivatives`, for NumPy numbers or arrays.

    The arguments broadcast, and each result has only the shape that it needs. The caller sets `np.errstate`.
    """

    def __init__(self, tree: Node, arguments: Sequence[str], derivatives: Sequence[str] = ()) -> None:
        graph = Graph()
        value = graph.add(tree)
        self._results = [value, *graph.derivatives(value, derivatives)]
        self._constants: list[Any] = [np.float64(step) if isinstance(step, float) else None for step in graph.steps]
        self._arguments = [(n, arguments.index(step)) for n, step in enumerate(graph.steps) if isinstance(step, str)]
        # Backwards, to drop the steps that nothing needs, and to find where each array can be freed.
        needed = set(self._results)
        self._calls: list[tuple[str, int, int, int | None, set[int]]] = []
        for number, step in reversed(list(enumerate(graph.steps))):
            if number in needed and isinstance(step, tuple):
                operation, used = step
                self._calls.append((operation, number, used[0], used[1] if used[1:] else None, set(used) - needed))
                needed.update(used)
        self._calls.reverse()

    def __call__(self, arguments: Sequence[Any], limits: bool = False) -> list[Any]:
        """With `limits`, 0·∞ and 0/0 in the chain rule are 0: the limit where a curve has levelled off."""
        functions, held = _IN_THE_LIMIT if limits else _QUICK, self._constants.copy()
        for number, index in self._arguments:
            held[number] = arguments[index]
        for operation, number, first, second, freed in self._calls:
            function = functions[operation]
            held[number] = function(held[first]) if second is None else function(held[first], held[second])
            for spent in freed:
                held[spent] = None
        return [held[number] for number in self._results]
