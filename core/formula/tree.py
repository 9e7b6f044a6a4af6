"""A formula as a tree, and its values on arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from core.arrays import Floats
from core.records import Record
from core.special_functions import special


def _erf(values: Any) -> Any:
    return special().erf(values)


FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "abs": np.abs, "sqrt": np.sqrt, "cbrt": np.cbrt, "exp": np.exp,
    "ln": np.log, "log10": np.log10, "log2": np.log2,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "sign": np.sign,
}  # fmt: skip
SPECIAL_FUNCTIONS: dict[str, Callable[..., Any]] = {"erf": _erf, "min": np.minimum, "max": np.maximum}
OF_TWO_ARGUMENTS = ("min", "max")
OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power, "negative": np.negative,
}  # fmt: skip
OPERATIONS: dict[str, Callable[..., Any]] = {**FUNCTIONS, **SPECIAL_FUNCTIONS, **OPERATORS}


class Variable(Record):
    name: str


class Apply(Record):
    operation: str  # a key of OPERATIONS
    arguments: tuple[Node, ...]


Node = float | Variable | Apply


def evaluate(node: Node, values: Mapping[str, Floats]) -> Any:
    """The formula's values: an array, or a number if it has no variable. Undefined values are NaN or infinite."""
    if isinstance(node, Variable):
        return values[node.name]
    if isinstance(node, Apply):
        with np.errstate(all="ignore"):
            return OPERATIONS[node.operation](*(evaluate(argument, values) for argument in node.arguments))
    return node


def variables_in(node: Node) -> tuple[str, ...]:
    if isinstance(node, Apply):
        return tuple(dict.fromkeys(name for argument in node.arguments for name in variables_in(argument)))
    return (node.name,) if isinstance(node, Variable) else ()


def substituted(node: Node, meanings: Mapping[str, Node]) -> Node:
    if isinstance(node, Apply):
        return Apply(node.operation, tuple(substituted(argument, meanings) for argument in node.arguments))
    return meanings.get(node.name, node) if isinstance(node, Variable) else node


def terms_in(node: Node) -> tuple[Node, ...]:
    """What a sum adds or subtracts."""
    if isinstance(node, Apply) and node.operation in ("+", "-", "negative"):
        return tuple(term for argument in node.arguments for term in terms_in(argument))
    return (node,)


def slope(node: Node, values: Mapping[str, Floats], name: str) -> Floats:
    """The size of the formula's derivative in one variable, by a complex step, which suffers no cancellation."""
    step = 1e-20 * np.where(values[name] == 0, 1e-100, np.abs(values[name]))
    stepped = evaluate(_analytic(node), {**values, name: values[name] + 1j * step})
    with np.errstate(all="ignore"):
        return np.asarray(np.abs(np.imag(stepped) / step))


def _analytic(node: Node) -> Node:
    """The same formula in functions that take complex numbers."""
    if not isinstance(node, Apply):
        return node
    arguments = tuple(map(_analytic, node.arguments))
    size = Apply("sqrt", (Apply("*", arguments * 2),))
    sign = Apply("/", (arguments[0], size))
    rewritten = {"abs": size, "sign": sign, "cbrt": Apply("*", (sign, Apply("^", (size, 1 / 3))))}
    return rewritten.get(node.operation, Apply(node.operation, arguments))
