"""A fitted curve as expression trees. The screen and every export print the same ones."""

from __future__ import annotations

import keyword
import re
from collections.abc import Sequence
from functools import reduce

from core.formula.tree import OPERATIONS, Apply, Node, Variable, substituted
from core.records import MutableRecord, Record, field

_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
LOWERED = str.maketrans("0123456789", _SUBSCRIPTS)
FUNCTION = "phi"  # the operation that calls an equation's own function
_IDENTIFIER, _ARGUMENT = re.compile("[A-Za-z][A-Za-z0-9_]*"), re.compile("x[0-9]*")
_C_WORDS = (
    "auto case char const default do double enum extern float goto inline int long register restrict short signed "
    "sizeof static struct switch typedef union unsigned void volatile fabs fmin fmax log pow NAN INFINITY HUGE_VAL"
)
_RESERVED = (*keyword.kwlist, *_C_WORDS.split(), *OPERATIONS, "np", "math", "pi")


class Fitted(float):
    """A number that may be rounded for reading. A change in it moves the curve by at most `gain` times as much."""

    gain: float

    def __new__(cls, value: float, gain: float) -> Fitted:
        number = super().__new__(cls, value)
        number.gain = float(gain)
        return number

    def __neg__(self) -> Fitted:
        return Fitted(-float(self), self.gain)


class Subroutine(Record):
    """What many terms have in common. Besides its parameters it may use the inputs and its own steps."""

    parameters: tuple[str, ...]
    steps: dict[str, Node]
    body: Node

    @property
    def variables(self) -> tuple[Node, ...]:
        return tuple(map(Variable, self.parameters))

    def of(self, arguments: Sequence[Node]) -> Node:
        """As one expression."""
        meanings = dict(zip(self.parameters, arguments, strict=True))
        for name, step in self.steps.items():
            meanings[name] = substituted(step, meanings)
        return substituted(self.body, meanings)


class Equation(MutableRecord):
    """The curve is the sum of `terms`. They may use the inputs, the steps and the function."""

    inputs: Sequence[Node]
    column_names: Sequence[str]
    rounded: bool = False  # for people to read, rather than for a program to compute
    terms: list[Node] = field(default_factory=list)
    steps: dict[str, Node] = field(default_factory=dict)
    function: Subroutine | None = None
    remarks: list[str] = field(default_factory=list)

    def name(self, letters: str, number: int | None = None) -> str:
        """The first of some letters that is not, alone or numbered, a column's name."""
        stems = {name.rstrip("0123456789" + _SUBSCRIPTS) for name in self.column_names}
        letter = next((letter for letter in letters if letter not in stems), letters)
        digits = str(number or "")
        return letter + (digits.translate(LOWERED) if self.rounded else digits)

    def constant(self, name: str, value: Node) -> Variable:
        """Under its own name, unless some language that it may be written in has another use for that."""
        if not _IDENTIFIER.fullmatch(name):
            name = f"p{len(self.steps) + 1}"
        while name in (*_RESERVED, *self.column_names, *self.steps) or _ARGUMENT.fullmatch(name):
            name += "_"
        self.steps[name] = value
        return Variable(name)

    def define(self, letters: str, value: Node, number: int | None = None) -> Variable:
        name = self.name(letters, number)
        self.steps[name] = value
        return Variable(name)


def times(left: Node, right: Node) -> Node:
    """A product, with a number first."""
    return Apply("*", (right, left) if isinstance(right, float) and not isinstance(left, float) else (left, right))


def over(left: Node, right: float) -> Node:
    return left if right == 1 else Apply("/", (left, right))


def total(terms: Sequence[Node]) -> Node:
    first, *others = nonzero(terms)
    return reduce(lambda left, term: Apply(term[0], (left, term[1])), map(signed, others), first)


def nonzero(terms: Sequence[Node]) -> list[Node]:
    return [term for term in terms if term != 0] or [0.0]


def leading_factor(term: Node) -> Node:
    """The first factor of a product or quotient."""
    return leading_factor(term.arguments[0]) if isinstance(term, Apply) and term.operation in ("*", "/") else term


def signed(term: Node) -> tuple[str, Node]:
    """The operation that joins a term to a sum, and what follows it."""
    match term:
        case float() if term < 0:
            return "-", -term
        case Apply("negative", (inner,)):
            sign, rest = signed(inner)
            return ("-" if sign == "+" else "+"), rest
        case Apply("*" | "/" as operation, (left, right)):
            sign, first = signed(left)
            return sign, term if first is left else Apply(operation, (first, right))
    return "+", term


def signed_terms(node: Node) -> list[Node]:
    """The terms of a sum, each with its sign."""
    if isinstance(node, Apply) and node.operation in ("+", "-"):
        left, right = node.arguments
        return [*signed_terms(left), right if node.operation == "+" else _negated(right)]
    return [node]


def tidied(node: Node) -> Node:
    """With the signs of negative numbers taken into the sums and quotients that hold them."""
    if not isinstance(node, Apply):
        return node
    arguments = tuple(map(tidied, node.arguments))
    match node.operation, arguments:
        case ("+" | "-") as operation, (left, right):
            sign, rest = signed(right)
            return Apply("+" if sign == operation else "-", (left, rest))
        case ("*" | "/") as operation, (left, float(number)) if number < 0:
            return Apply(operation, (_negated(left), -number))
        case "negative", (inner,):
            return _negated(inner)
    return Apply(node.operation, arguments)


def _negated(node: Node) -> Node:
    match node:
        case float():
            return -node
        case Apply("negative", (inner,)):
            return inner
        case Apply("*" | "/" as operation, (left, right)):
            return Apply(operation, (_negated(left), right))
    return Apply("negative", (node,))
