"""Prints a formula's tree. The brackets are decided here once, and each language supplies its spellings."""

import math
import re
from collections.abc import Mapping

from core.formatting import exact
from core.formula.tree import Apply, Node, Variable

SUM, NEGATIVE, PRODUCT, POWER, ATOM = range(5)

Printed = tuple[str, int]  # the text, and how tightly it binds


_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def symbol(name: str) -> str:
    """A column's name as a factor in a term."""
    return name if re.fullmatch(r"[^\W\d][\w.]*|\w+\([^()]*\)", name) else f"({name})"


def raised(text: str) -> str:
    """With whole powers as superscripts, and products as dots."""
    return re.sub(r"\^(\d+)(?![\d.])", lambda power: power[1].translate(_RAISED), text).replace("*", "·")


class Notation:
    """Plain Unicode text."""

    signs: Mapping[str, str] = {"+": " + ", "-": " − ", "*": "·", "/": "/", "^": "^", "negative": "−"}
    calls: Mapping[str, str] = {}  # templates, for operations that are not written as name(argument)
    pi = "π"

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = names

    def __call__(self, node: Node, least: int = SUM) -> str:
        """In brackets, if it binds less tightly than `least`."""
        text, binding = self.printed(node)
        return text if binding >= least else self.bracketed(text)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def printed(self, node: Node) -> Printed:
        if isinstance(node, Variable):
            return self.names[node.name], ATOM
        if isinstance(node, Apply):
            return self.applied(node.operation, *node.arguments)
        if node < 0:
            return self.applied("negative", -node)
        return (self.pi, ATOM) if node == math.pi else self.number(node)

    def number(self, value: float) -> Printed:
        return exact(value) or "1e999", ATOM

    def applied(self, operation: str, *arguments: Node) -> Printed:
        if operation in self.calls or operation not in self.signs:
            return self.calls.get(operation, operation + "({0})").format(*map(self, arguments)), ATOM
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
