"""The units of a formula's parameters, where they follow from those of its variables: dimensional analysis.

A dimension is a row of powers of the given units. Each node's is linear in the parameters' unknown ones, and every
sum and function call adds an equation.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from core.arrays import Floats
from core.formula.equation import total
from core.formula.notation import raised
from core.formula.tree import Apply, Node, Variable, evaluate, variables_in

_ROOTS = {"sqrt": 1 / 2, "cbrt": 1 / 3, "abs": 1.0, "negative": 1.0}
_LIKE_A_SUM = ("+", "-", "min", "max")
_LARGEST_PURE = 16  # a larger or less round number, such as 8.314 or 1000, may have a unit of its own
_LARGEST_DENOMINATOR = 4
_ROUNDING = 1e-9

Dimension = dict[object, float]  # the power of each known unit and of each unknown one


def units_of(tree: Node, result_unit: str, known: Mapping[str, str], wanted: Sequence[Node]) -> list[str]:
    """The unit of each wanted formula, or "" if it has none or none follows. A known unit of "" was not stated."""
    analysis = _Analysis(known)
    analysis.equate(analysis.dimension(tree), _stated(result_unit))
    return analysis.solved([analysis.dimension(each) for each in wanted])


@lru_cache(maxsize=2048)  # it is asked for every coefficient in every frame
def unit_in_sum(
    wanted: Node, terms: tuple[tuple[str, Node], ...], result_unit: str, known: tuple[tuple[str, str], ...]
) -> str:
    """Of a formula in some coefficients of a linear model. `terms` holds each one's name, and what it multiplies."""
    products: list[Node] = [Apply("*", (Variable(name), term)) for name, term in terms]
    return units_of(total(products), result_unit, dict(known), [wanted])[0] if products else ""


def _stated(unit: str) -> Dimension:
    return {unit or object(): 1.0}


def _sum(*parts: tuple[float, Dimension]) -> Dimension:
    total: Dimension = {}
    for factor, dimension in parts:
        for key, power in dimension.items():
            total[key] = total.get(key, 0) + factor * power
    return total


class _Analysis:
    def __init__(self, known: Mapping[str, str]) -> None:
        self._known = {name: _stated(unit) for name, unit in known.items()}
        self._equations: list[Dimension] = []

    def equate(self, one: Dimension, other: Dimension) -> None:
        self._equations.append(_sum((1, one), (-1, other)))

    def dimension(self, node: Node) -> Dimension:
        if isinstance(node, Variable):
            return self._known.get(node.name) or {node: 1.0}
        if not isinstance(node, Apply):
            pure = node in (math.pi, math.e) or ((2 * node).is_integer() and abs(node) <= _LARGEST_PURE)
            return {} if pure else _stated("")
        first, last = (self.dimension(each) for each in (node.arguments[0], node.arguments[-1]))
        if node.operation in _ROOTS:
            return _sum((_ROOTS[node.operation], first))
        if node.operation in ("*", "/"):
            return _sum((1, first), (1 if node.operation == "*" else -1, last))
        if node.operation in _LIKE_A_SUM:
            # A number beside 0 or beside measured values, as in x − 5, takes their unit.
            for number, other in node.arguments, node.arguments[::-1]:
                if isinstance(number, float) and (number == 0 or self._is_measured(other)):
                    return last if other is node.arguments[1] else first
            self.equate(first, last)
            return first
        if node.operation == "^" and not variables_in(node.arguments[1]):
            return _sum((float(evaluate(node.arguments[1], {})), first))
        if node.operation == "sign":
            return {}
        # People do write ln(x) and x^b of a measured x, and mean its number.
        for argument, dimension in (node.arguments[0], first), (node.arguments[-1], last):
            if not self._is_measured(argument):
                self.equate(dimension, {})
        return _stated("") if node.operation == "^" and self._is_measured(node.arguments[0]) else {}

    def _is_measured(self, node: Node) -> bool:
        names = variables_in(node)
        return bool(names) and all(name in self._known for name in names)

    def solved(self, wanted: list[Dimension]) -> list[str]:
        keys = list(dict.fromkeys(key for each in (*self._equations, *wanted) for key in each))
        is_unit = np.array([isinstance(key, str) for key in keys])
        equations, asked = (
            np.array([[each.get(key, 0.0) for key in keys] for each in rows]).reshape(len(rows), len(keys))
            for rows in (self._equations, wanted)
        )
        if not np.isfinite(equations).all() or not np.isfinite(asked).all():
            return [""] * len(wanted)
        # Each wanted dimension, less the combination of equations that removes its unknowns.
        inverse = np.linalg.pinv(equations[:, ~is_unit], rcond=_ROUNDING)
        rest, contradiction = (rows - rows[:, ~is_unit] @ inverse @ equations for rows in (asked, equations))
        if np.abs(contradiction).max(initial=0) > _ROUNDING:
            return [""] * len(wanted)
        units = [key for key in keys if isinstance(key, str)]
        return ["" if np.abs(row[~is_unit]).max(initial=0) > _ROUNDING else _text(units, row[is_unit]) for row in rest]


def product_of(*units: str) -> str:
    """Empty unless each is stated."""
    distinct = list(dict.fromkeys(units))
    return _text(distinct, np.array([units.count(unit) for unit in distinct], float)) if all(units) else ""


def _text(units: Sequence[str], powers: Floats) -> str:
    exact = [
        (unit, Fraction(power).limit_denominator(_LARGEST_DENOMINATOR))
        for unit, power in zip(units, powers, strict=True)
    ]
    if any(abs(power - fraction) > _ROUNDING for power, (_, fraction) in zip(powers, exact, strict=True)):
        return ""
    factors = [(unit, power) for unit, power in exact if power]
    if len(factors) == 1 and factors[0][1] == 1:
        return factors[0][0]

    def written(unit: str, power: Fraction) -> str:
        base = f"({unit})" if any(mark in unit for mark in "/·* ^²³") else unit
        return base if power == 1 else base + (raised(f"^{power}") if power.denominator == 1 else f"^({power})")

    above = "·".join(written(unit, power) for unit, power in factors if power > 0)
    below = "".join(f"/{written(unit, -power)}" for unit, power in factors if power < 0)
    return (above or "1") + below if below else above
