"""What a programmer needs to trust an exported function: values to test it with, and its error in 32-bit floats."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.document.column import Column
from core.export.languages import TINY
from core.fitting.result import Result
from core.formatting import exact
from core.formula.equation import FUNCTION, Equation
from core.formula.tree import OPERATIONS, Apply, Node, Variable

_TESTS, _TRIED = 5, 500  # points of the data
_OPERATIONS = OPERATIONS | {"finite_ln": lambda r: np.log(r + TINY)}
_HARMLESS = 0.01  # of the RMS residual


@np.errstate(all="ignore")
def check_lines(result: Result, equation: Equation, arguments: Mapping[str, Column], name: str) -> list[str]:
    """The values come from the fit itself, and not from the equation that they are to test."""
    sample = whole_sample(result)
    rows = np.flatnonzero(sample.w > 0)
    rows = rows[np.argsort(sample.x[0][rows])][_spread(len(rows), _TRIED)]
    x, y = {key: column.values.take(rows) for key, column in arguments.items()}, result.predict(sample[rows].x)
    tests = [
        f"  {name}({', '.join(exact(values[row]) for values in x.values())}) = {y[row]:.12g}"
        for row in _spread(len(rows), _TESTS)
    ]
    error = float(np.abs(_in_single_precision(equation, x) - y).max())
    if not np.isfinite(error):
        verdict = "In 32-bit floats it overflows. Keep double, and check that your compiler's has 64 bits."
    else:
        harmless = error <= _HARMLESS * np.sqrt(np.mean((sample.y[rows] - y) ** 2))
        advice = "far less than the scatter of the data" if harmless else "so keep double where that matters"
        verdict = f"In 32-bit floats it is off by up to {error:.1g} over the data, {advice}."
    return ["Test values:", *tests, verdict]


def _spread(count: int, most: int) -> list[int]:
    return sorted(set(np.linspace(0, count - 1, most).round().astype(int).tolist()))


def _in_single_precision(equation: Equation, arguments: Mapping[str, Any]) -> Any:
    """With every number and every operation rounded to 32 bits."""
    values = {key: np.float32(each) for key, each in arguments.items()}

    def value(node: Node) -> Any:
        if isinstance(node, Variable):
            return values[node.name]
        if not isinstance(node, Apply):
            return np.float32(node)
        if node.operation == FUNCTION and equation.function:
            return value(equation.function.of(node.arguments))
        return np.float32(_OPERATIONS[node.operation](*map(value, node.arguments)))

    for name, step in equation.steps.items():
        values[name] = value(step)
    return sum(map(value, equation.terms))
