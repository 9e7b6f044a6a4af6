"""Prints a formula's tree. The brackets are decided here once, and each language supplies its spellings."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from core.formatting import RAISED, exact, isolated
from core.formula.equation import FUNCTION, Equation, signed
from core.formula.tree import Apply, Node, Variable

SUM, NEGATIVE, PRODUCT, POWER, ATOM = range(5)

Printed = tuple[str, int]  # the text, and how tightly it binds


# Characters of Unicode's private plane, which stand for the inputs until their names can go in.
PLACEHOLDERS = [chr(0xF0000 + number) for number in range(1001)]


def symbol(name: str) -> str:
    """A column's name as a factor in a term."""
    return isolated(name) if re.fullmatch(r"[^\W\d][\w.]*|\w+\([^()]*\)", name) else f"({isolated(name)})"


@lru_cache(maxsize=2048)
def labelled(term: str, names: tuple[str, ...]) -> str:
    """A term in `PLACEHOLDERS`, in the columns' own names. They go in last, so that a * or ^ of theirs stays."""
    if len(names[0]) > 1:
        term = term.replace(f"π{PLACEHOLDERS[0]}", f"π·{PLACEHOLDERS[0]}")
    symbols = dict(zip(PLACEHOLDERS, names, strict=False))
    return "".join(symbol(symbols[letter]) if letter in symbols else letter for letter in raised(term))


def raised(text: str) -> str:
    """With whole powers as superscripts, and products as dots."""
    return re.sub(r"\^(\d+)(?![\d.])", lambda power: power[1].translate(RAISED), text).replace("*", "·")


class Notation:
    """Plain Unicode text."""

    signs: Mapping[str, str] = {"+": " + ", "-": " − ", "*": "·", "/": "/", "^": "^", "negative": "−"}
    calls: Mapping[str, str] = {}  # templates, for operations that are not written as name(argument)
    pi = "π"
    function_name = FUNCTION

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    def __call__(self, node: Node, least: int = SUM) -> str:
        """In brackets, if it binds less tightly than `least`."""
        text, binding = self.printed(node)
        return text if binding >= least else self.bracketed(text)

    def pieces(self, terms: Sequence[Node]) -> list[str]:
        """The terms of a sum, each but the first with its sign."""
        first, *others = terms
        return [self(first), *(self.signs[sign] + self(term, PRODUCT) for sign, term in map(signed, others))]

    def definitions(self, equation: Equation) -> list[str]:
        """A line for each step of an equation, and one for its function."""
        lines = [f"{self(Variable(name))} = {self(step)}" for name, step in equation.steps.items()]
        if function := equation.function:
            call = Apply(FUNCTION, function.variables)
            steps = (f"{self(Variable(name))} = {self(step)}" for name, step in function.steps.items())
            lines.append(", ".join([f"{self(call)} = {self(function.body)}", *steps]))
        return lines

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def printed(self, node: Node) -> Printed:
        if isinstance(node, Variable):
            return self.names.get(node.name, node.name), ATOM
        if isinstance(node, Apply):
            return self.applied(node.operation, *node.arguments)
        if node < 0:
            return self.applied("negative", -node)
        return (self.pi, ATOM) if node == math.pi else self.number(node)

    def number(self, value: float) -> Printed:
        return exact(value) or "1e999", ATOM

    def applied(self, operation: str, *arguments: Node) -> Printed:
        if operation in self.calls or operation not in self.signs:
            template, texts = self.calls.get(operation, ""), list(map(self, arguments))
            name = self.function_name if operation == FUNCTION else operation
            return template.format(*texts) or f"{name}({', '.join(texts)})", ATOM
        sign = self.signs[operation]
        if operation == "negative":
            return sign + self(arguments[0], POWER), NEGATIVE
        left, right = arguments
        if operation == "^":
            return self.power(left, right), POWER
        # What is on the right keeps its brackets, since the order of the operations decides the rounding.
        if operation in "+-":
            return self(left) + sign + self(right, PRODUCT), SUM
        first, binding = self.printed(left)
        first = first if binding >= NEGATIVE else self.bracketed(first)
        return first + sign + self(right, POWER), NEGATIVE if binding == NEGATIVE else PRODUCT

    def power(self, base: Node, exponent: Node) -> str:
        power = self.signs["^"] + self(exponent, ATOM)
        return self(base, ATOM) + (raised(power) if power[1:].isdecimal() else power)
