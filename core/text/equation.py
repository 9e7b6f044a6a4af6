"""The equation on screen. Each number has the digits that it needs for the equation to redraw the curve."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from core.document.column import Column
from core.document.display import moment
from core.fitting.result import Result
from core.formatting import isolated, short
from core.formula.equation import Equation, Fitted, leading_factor, nonzero
from core.formula.notation import ATOM, PRODUCT, Notation, Printed, symbol
from core.formula.tree import Apply, Node, Variable

MOST_TERMS = 60  # with more, only the form of the sum is shown
_TOLERANCE = 5e-4  # of the SD of y: how far all the rounding together may move the curve
_LEAST_DIGITS, _ALL_DIGITS = 4, 17
_ROUNDING = 1e-10  # of the tolerance; a smaller term is only the solver's rounding


@np.errstate(all="ignore")
def equation_of(result: Result, inputs: Sequence[Node], columns: Sequence[Column], rounded: bool) -> Equation:
    """The one source of every written form. Its own symbols give way to the names of the `columns`."""
    equation = Equation(inputs, [column.name for column in (*columns, result.output)], rounded)
    values = np.zeros(result.basis.terms)
    values[result.shown] = [each.value for each in result.coefficients]
    equation.terms = nonzero(result.written_basis.expression(equation, values, result.curve.coefficients))
    return equation


def equation_text(result: Result) -> str:
    return "\n".join(equation_lines(result, Rounded))


def equation_lines(result: Result, notation: type[Rounded]) -> list[str]:
    """The equation, and on further lines whatever its symbols stand for."""
    symbols = {f"[{i}]": symbol(column.name) for i, column in enumerate(result.inputs)}
    write, output = notation(symbols, _slack(result)), output_symbol(result)
    if result.basis.terms > MOST_TERMS:
        lines = [write.text(f"{output} = Σ bⱼ·fⱼ({', '.join(symbols.values())})")]
        remarks = [f"fⱼ are the {len(result.values):,} terms, and bⱼ their coefficients"]
    else:
        equation = equation_of(result, list(map(Variable, symbols)), result.inputs, rounded=True)
        terms = nonzero([term for term in equation.terms if not write.is_negligible(term)])
        lines = [f"{write.text(output)} = {''.join(write.pieces(terms))}", *write.definitions(equation)]
        remarks = equation.remarks
    remarks += [clock_text(column) for column in (*result.inputs, result.output) if column.clock]
    return [*lines, *map(write.text, remarks)]


def output_symbol(result: Result) -> str:
    """A column called "1", as an oscilloscope's channel is, would read as a number."""
    return isolated(result.output.name) if any(map(str.isalpha, result.output.name)) else "y"


def clock_text(column: Column) -> str:
    assert column.clock
    return f"{isolated(column.name)} is the time in {column.clock.unit} since {moment(column.clock, 0)}"


def _slack(result: Result) -> float:
    """How far the rounding of one number may move the curve."""
    spread, level = result.spread, abs(result.mean)
    return _TOLERANCE * (spread if spread > 1e-14 * level else level or 1.0) / result.basis.terms


class Rounded(Notation):
    calls: Mapping[str, str] = {"abs": "|{0}|", "finite_ln": "ln({0})"}
    function_name = "φ"

    def __init__(self, names: Mapping[str, str], slack: float) -> None:
        super().__init__({key: self.text(name) for key, name in names.items()})
        self._slack = slack

    def text(self, plain: str) -> str:
        return plain

    def is_negligible(self, term: Node) -> bool:
        factor = leading_factor(term)
        return isinstance(factor, Fitted) and abs(factor) * factor.gain < _ROUNDING * self._slack

    def number(self, value: float) -> Printed:
        if not isinstance(value, Fitted):
            return super().number(value)
        digits = _ALL_DIGITS
        if 0 < (ratio := value.gain / (2 * self._slack)) < math.inf and 0 < value < math.inf:
            digits = math.floor(math.log10(value)) + 1 + math.ceil(math.log10(ratio))
        return short(value, min(max(digits, _LEAST_DIGITS), _ALL_DIGITS)), ATOM

    def applied(self, operation: str, *arguments: Node) -> Printed:
        match operation, *arguments:
            case "*", float(number), math.pi:
                return f"{self(number)}π", PRODUCT
            case "*", Apply("*", (float(), math.pi)) as turns, Variable() as x if len(self(x)) == 1:
                return self(turns) + self(x), PRODUCT
        return super().applied(operation, *arguments)
