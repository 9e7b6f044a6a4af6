"""The equation as rich text, with real powers. A long sum is shown by its form, and the table has its numbers."""

import html
import re
from collections.abc import Mapping

from core.fitting.result import Result
from core.formatting import short
from core.formula.equation import signed_terms
from core.formula.notation import ATOM, NEGATIVE, PRODUCT, Printed, symbol
from core.formula.tree import Apply, Node, Variable
from core.models.nonlinear import Minimum
from core.text.equation import Rounded, clock_text, equation_lines, output_symbol

_MOST_WRITTEN = 5  # terms: about three lines of a panel
_SHAPE_DIGITS = 6
_OPENING = 3  # terms of a longer sum, which show its pattern


def typeset_equation(result: Result) -> list[str]:
    """Lines of HTML, in which the user's names stay text."""
    if isinstance(found := result.found, Minimum) and found.model.addable:
        terms = signed_terms(found.function.tree)
        if len(terms) > _MOST_WRITTEN:
            return _form_of_parts(result, terms, len(found.curve.derived))
    is_long = result.fit.model.linear and len(result.values) > _MOST_WRITTEN
    return _form(result) if is_long else equation_lines(result, _Typeset)


def _form(result: Result) -> list[str]:
    """b₀, b₁… are the coefficients in the order of their table."""
    terms, last = result.coefficients, len(result.coefficients) - 1

    def written(place: int) -> str:
        term = "" if terms[place].name == "1" else f"·{html.escape(terms[place].label)}"
        return f"b<sub>{place + result.shown.start}</sub>{term}"

    total = _Typeset.signs["+"].join([*map(written, range(_OPENING)), "…", written(last)])
    shape = (f"{each.label} = {short(each.value, _SHAPE_DIGITS)}" for each in result.shape_parameters)
    return _lines(result, total, *shape)


def _form_of_parts(result: Result, terms: list[Node], parts: int) -> list[str]:
    """In the parameters' names. The last `parts` terms are alike, so the first of them stands for all."""
    write = _Typeset({"x": symbol(result.inputs[0].name)}, 0.0)
    total = "".join(write.pieces(terms[: len(terms) - parts + 1]))
    return _lines(result, f"{total}{write.signs['+']}…" if parts > 1 else total)


def _lines(result: Result, total: str, *remarks: str) -> list[str]:
    clocks = (clock_text(column) for column in (*result.inputs, result.output) if column.clock)
    return [f"{html.escape(output_symbol(result))} = {total}", *map(html.escape, (*remarks, *clocks))]


class _Typeset(Rounded):
    # A line may break before a sign, and not after it.
    signs: Mapping[str, str] = {**Rounded.signs, "+": " +&nbsp;", "-": " −&nbsp;"}
    calls: Mapping[str, str] = {**Rounded.calls, "sqrt": "√({0})"}
    _raised = False  # whether an exponent is being written, in which Qt cannot raise text again

    def text(self, plain: str) -> str:
        return html.escape(plain)

    def printed(self, node: Node) -> Printed:
        if isinstance(node, Variable) and node.name not in self.names:
            return re.sub(r"^([A-Za-z])([0-9]+)$", r"\1<sub>\2</sub>", self.text(node.name)), ATOM
        return super().printed(node)

    def number(self, value: float) -> Printed:
        mantissa, _, exponent = super().number(value)[0].partition("e")
        if not exponent or self._raised:
            return super().number(value)
        return f"{mantissa}×10<sup>{exponent.replace('-', '−').lstrip('+')}</sup>", PRODUCT

    def applied(self, operation: str, *arguments: Node) -> Printed:
        if operation == "exp" and not self._raised and not _has_power(arguments[0]):
            return self.power(Variable("e"), arguments[0]), ATOM
        if operation == "negative" and isinstance(arguments[0], float):
            return self.signs[operation] + self(arguments[0]), NEGATIVE
        return super().applied(operation, *arguments)

    def power(self, base: Node, exponent: Node) -> str:
        if self._raised:
            return super().power(base, exponent)
        self._raised = True
        above = self(exponent)
        self._raised = False
        return f"{self(base, ATOM)}<sup>{above}</sup>"


def _has_power(node: Node) -> bool:
    return isinstance(node, Apply) and (node.operation in ("^", "exp") or any(map(_has_power, node.arguments)))
