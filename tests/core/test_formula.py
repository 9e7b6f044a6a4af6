import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.formula.parsing import FormulaError, parse, parse_terms
from core.formula.tree import FUNCTIONS, evaluate, slope

X = np.array([0.2, 0.5, 0.9])
NAMES = {"x": "x", "Air.Flow": "x", "time (s)": "x", "lambda": "x", "T": "x"}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("-x^2", -(X**2)),
        ("2^-x^2", 2 ** -(X**2)),
        ("x² − 3×x", X**2 - 3 * X),
        ("x²^2", X**4),
        ("1/2/x", 0.5 / X),
        ("exp(-x/3) * SIN(2*pi*x)", np.exp(-X / 3) * np.sin(2 * np.pi * X)),
        ("log(x) + log10(x) + 1e-3 + .5 + 007", np.log(X) + np.log10(X) + 7.501),
        ("air.flow * [time (s)] * time (s) * lambda * t", X**5),
        ("9^9^9^9 + x", X + np.inf),
    ],
)
def test_values(text, wanted):
    assert_allclose(evaluate(parse(text, NAMES), {"x": X}), wanted)


@pytest.mark.parametrize(
    "text",
    ["", "2x", "x +", "(x", "x)", "()", "x(2)", "sin()", "sin(*x)", "sin x", "x.real", "x[0]", "x < 1", "x // 2", "'a'",
     "open(x)", "\0", "x" * 501, "-" * 400 + "x", "(" * 240 + "x" + ")" * 240, "x^" * 240 + "x"],
    ids=lambda text: repr(text[:12]),
)  # fmt: skip
def test_anything_else_is_refused(text):
    with pytest.raises(FormulaError):
        parse(text, NAMES)


def test_a_mistake_is_marked_where_it_is():
    text = "x^2; 1 + sine(x)"
    with pytest.raises(FormulaError, match="unknown function") as caught:
        parse_terms(text, NAMES)
    assert text[caught.value.start : caught.value.end] == "sine"


def test_a_long_sum_is_not_deep():
    assert_allclose(evaluate(parse("+".join(["x"] * 30), NAMES), {"x": X}), 30 * X)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_slope_agrees_with_differences(name):
    tree = parse(f"{name}(x)", NAMES)
    difference = (evaluate(tree, {"x": X + 1e-6}) - evaluate(tree, {"x": X - 1e-6})) / 2e-6
    assert_allclose(slope(tree, {"x": X}, "x"), np.abs(difference), atol=1e-7)
