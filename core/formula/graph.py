"""A formula in which each subexpression stands once, and its exact derivatives by reverse accumulation."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from core.formula.parsing import parse
from core.formula.tree import OPERATIONS, Apply, Node, Variable, evaluate

Step = float | str | tuple[str, tuple[int, ...]]  # a number, a variable, or an operation on earlier steps

# The chain rule's own product and quotient, in which a factor of 0 may outweigh an infinite one.
CHAIN_TIMES, CHAIN_OVER = "chain *", "chain /"

# For f = operation(a, b): g times its derivative in a, and in b.
_RULES = {
    "+": ("g", "g"), "-": ("g", "-g"), "negative": ("-g",), "*": ("g*b", "g*a"), "/": ("g/b", "-(g/b*f)"),
    "^": ("g*b*a^(b - 1)", "g*f*ln(a)"),
    "abs": ("g*sign(a)",), "sign": ("0",), "sqrt": ("g/(2*f)",), "cbrt": ("g/(3*f^2)",), "exp": ("g*f",),
    "ln": ("g/a",), "log10": ("g/(a*ln(10))",), "log2": ("g/(a*ln(2))",),
    "sin": ("g*cos(a)",), "cos": ("-g*sin(a)",), "tan": ("g*(1 + f^2)",),
    "asin": ("g/sqrt(1 - a^2)",), "acos": ("-g/sqrt(1 - a^2)",), "atan": ("g/(1 + a^2)",),
    "sinh": ("g*cosh(a)",), "cosh": ("g*sinh(a)",), "tanh": ("g/cosh(a)^2",), "erf": ("g*(2/sqrt(pi))*exp(-a^2)",),
    "min": ("g*((1 - sign(a - b))/2)", "g*((1 + sign(a - b))/2)"),
    "max": ("g*((1 + sign(a - b))/2)", "g*((1 - sign(a - b))/2)"),
}  # fmt: skip


@cache
def _rule(operation: str, argument: int) -> Node:
    def chained(node: Node) -> Node:
        if not isinstance(node, Apply):
            return node
        name = {"*": CHAIN_TIMES, "/": CHAIN_OVER}.get(node.operation, node.operation)
        return Apply(name, tuple(map(chained, node.arguments)))

    return chained(parse(_RULES[operation][argument], {name: name for name in "abfg"}))


class Graph:
    """Steps are known by their numbers, and each comes after those that it uses."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.variables: list[frozenset[str]] = []  # on which each step depends
        self._numbers: dict[Step, int] = {}

    def add(self, node: Node, meanings: Mapping[str, int] | None = None) -> int:
        """The step that gives a formula's value. `meanings` puts steps in the place of variables."""
        if isinstance(node, Variable):
            if meanings and node.name in meanings:
                return meanings[node.name]
            return self._step(node.name, frozenset([node.name]))
        if isinstance(node, Apply):
            return self._apply(node.operation, *(self.add(argument, meanings) for argument in node.arguments))
        return self._step(float(node), frozenset())

    def derivatives(self, result: int, names: Sequence[str]) -> list[int]:
        """The steps that give the derivative of one step in each variable."""
        zero, wanted = self.add(0.0), frozenset(names)
        adjoints = {result: self.add(1.0)}
        for number in range(result, -1, -1):
            step = self.steps[number]
            if number in adjoints and isinstance(step, tuple):
                operation, arguments = step
                meanings = dict(zip("ab", arguments, strict=False), f=number, g=adjoints[number])
                for index, argument in enumerate(arguments):
                    if self.variables[argument] & wanted:
                        share = self.add(_rule(operation, index), meanings)
                        adjoints[argument] = self._apply("+", adjoints.get(argument, zero), share)
        return [adjoints.get(self.add(Variable(name)), zero) for name in names]

    def is_linear(self, result: int, names: Collection[str]) -> bool:
        """Whether a step is linear in all of these variables together."""
        degrees: list[int] = []
        for step in self.steps[: result + 1]:
            match step:
                case ("+" | "-" | "negative", arguments):
                    degrees.append(max(degrees[argument] for argument in arguments))
                case ("*", (left, right)):
                    degrees.append(degrees[left] + degrees[right])
                case ("/", (left, right)):
                    degrees.append(degrees[left] + 2 * degrees[right])
                case (_, arguments):
                    degrees.append(2 if any(degrees[argument] for argument in arguments) else 0)
                case _:
                    degrees.append(int(step in names))
        return degrees[result] <= 1

    def _step(self, step: Step, variables: frozenset[str]) -> int:
        if step not in self._numbers:
            self._numbers[step] = len(self.steps)
            self.steps.append(step)
            self.variables.append(variables)
        return self._numbers[step]

    def _apply(self, operation: str, *arguments: int) -> int:
        steps = [self.steps[argument] for argument in arguments]
        plain = {CHAIN_TIMES: "*", CHAIN_OVER: "/"}.get(operation, operation)
        if plain in OPERATIONS and len(numbers := [step for step in steps if isinstance(step, float)]) == len(steps):
            return self.add(float(evaluate(Apply(plain, tuple(numbers)), {})))
        match plain, *steps:
            case ("+" | "-", _, 0.0) | ("*" | "/" | "^", _, 1.0):
                return arguments[0]
            case ("+", 0.0, _) | ("*", 1.0, _):
                return arguments[1]
            case ("*", 0.0, _) | ("*", _, 0.0) if operation == CHAIN_TIMES:
                return self.add(0.0)
            case ("^", math.e, _):
                return self._apply("exp", arguments[1])
            case ("negative", ("negative", (int(inner),))):
                return inner
            case ("/", _, ("+", (int(left), int(right)))) if operation == "/":
                # a·exp(u)/(b + exp(u)) is ∞/∞ where the exponential overflows, and a/(1 + b/exp(u)) is not.
                for growth, rest in ((left, right), (right, left)):
                    if (factor := self._beside_exponential(arguments[0], growth)) is not None:
                        return self._apply("/", factor, self._apply("+", self.add(1.0), self._apply("/", rest, growth)))
        variables = frozenset[str]().union(*(self.variables[argument] for argument in arguments))
        return self._step((operation, arguments), variables)

    def _beside_exponential(self, product: int, growth: int) -> int | None:
        """The other factor of a product, if `growth` is an exponential and one of its two factors."""
        match self.steps[growth], self.steps[product]:
            case ("exp", _), _ if product == growth:
                return self.add(1.0)
            case ("exp", _), ("*", (int(left), int(right))) if growth in (left, right):
                return left if growth == right else right
        return None
