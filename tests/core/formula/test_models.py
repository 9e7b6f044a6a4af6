import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.formula.parsing import FormulaError, parse, parse_model
from core.formula.tree import FUNCTIONS, evaluate, variables_in
from tests.core.solver.nonlinear.support import function_of

COLUMNS = {"x": "t", "t": "t", "a": "a", "Time (s)": "Time (s)", "dose": "dose"}


@pytest.mark.parametrize(
    ("text", "parameters"),
    [
        ("A*exp(-t/T) + c", ("A", "T", "c")),
        ("y = b*x + B", ("b", "B")),
        ("f(x) = e*x + k*e^x + pi", ("e", "k")),
        ("A*exp(-X/tau)", ("A", "tau")),
        ("T*Dose", ("T",)),
        ("min + (max - min)*max(time (S), lambda)", ("min", "max", "lambda")),
    ],
)
def test_parameters(text, parameters):
    tree, found = parse_model(text, COLUMNS)
    assert found == parameters
    assert len(set(variables_in(tree)) - set(found)) == 1


def test_a_parameter_never_has_the_name_that_a_variable_stands_for():
    assert parse_model("k*x + u", {"x": "u"})[1] == ("k",)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("y = b*epx(x)", "epx", "Did you mean exp"),
        ("b*exp + x", "exp", "needs brackets"),
        ("1 + min(x)", "min(x)", "as in min"),
        ("b*exp(1,5*x)", ",", "decimal point"),
        ("ln(y) = b*x", "=", "not allowed"),
        ("b*[mass]", "[mass]", "unknown name"),
    ],
)
def test_mistakes_point_to_their_place(text, place, words):
    with pytest.raises(FormulaError, match=words) as caught:
        parse_model(text, COLUMNS)
    assert text[caught.value.start : caught.value.end] == place


def test_a_flat_sum_is_not_nested():
    assert evaluate(parse("+".join(["x"] * 90), {"x": "x"}), {"x": 1.0}) == 90


@pytest.mark.parametrize("piece", ["x+", "-", "x^", "(", "sin(", "x*"])
def test_the_longest_formulas_are_refused_plainly(piece):
    with pytest.raises(FormulaError):
        parse_model(piece * (4990 // len(piece)) + "x", COLUMNS)


@pytest.mark.parametrize(
    "text",
    [f"a*{name}(b*x)" for name in (*FUNCTIONS, "erf")]
    + ["min(a*x, b)", "max(a*x, b)", "(a*x)^(b*x)", "a/(b - x^3)", "e^(-a*x)*b", "a*exp(b*x)/(a + exp(b*x))"],
)
def test_derivatives_agree_with_differences(text):
    function, x, values = function_of(text), np.array([0.2, 0.5, 0.95]), np.array([1.3, 0.7])
    curve, jacobian = function.linearised((x,), values)
    assert_allclose(curve, evaluate(function.tree, {"x": x, "a": 1.3, "b": 0.7}), rtol=1e-14)
    steps = 1e-6 * np.eye(2)
    differences = (function((x,), values + steps) - function((x,), values - steps)) / 2e-6
    assert_allclose(jacobian, differences, rtol=1e-6, atol=1e-8)
    assert_allclose(function.linearised((x,), np.array([values, values]))[1][1], jacobian)


@pytest.mark.parametrize(
    ("text", "x", "values", "curve", "jacobian"),
    [
        ("t/(1 + (E/x)^h)", 0, [6, 2, 1], 0, [0, 0, 0]),
        ("t/(1 + (E/x)^h)", 0, [6, 2, -2], 6, [1, 0, 0]),
        ("a*x^b + b", 0, [3, 2], 2, [0, 1]),
        ("K/(1 + exp(-r*x))", -1e4, [5, 1], 0, [0, 0]),
        ("K*exp(r*x)/(1 + exp(r*x))", 1e4, [5, 1], 5, [1, 0]),
    ],
)
def test_limits(text, x, values, curve, jacobian):
    function, at = function_of(text), (np.array([float(x), 1.0]),)
    found = function.linearised(at, np.array(values, float))
    assert_allclose([found[0][0], *found[1][:, 0]], [curve, *jacobian])
