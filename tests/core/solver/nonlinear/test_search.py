import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import least_squares

from core.bad_rows import BadRows
from core.errors import Refusal
from core.solver.nonlinear.constraints import Constraints
from core.solver.nonlinear.descent import descend
from core.solver.nonlinear.resistant import resistant_start
from core.solver.nonlinear.search import search
from tests.benchmarks.data import points
from tests.core.solver.nonlinear.problems import SHAPES, random_problem
from tests.core.solver.nonlinear.support import function_of, sample_of

DECAY = function_of("A*exp(-x/tau) + c")
X = np.linspace(0, 10, 60)


def noisy(function, values, x=X, noise=0.02):
    return sample_of(x, function((x,), np.array(values, float)) + np.random.default_rng(0).normal(0, noise, len(x)))


def by_scipy(function, sample, start, bounds=(-np.inf, np.inf)):
    def residuals(values):
        return (function(sample.x, values) - sample.y) * np.sqrt(sample.w)

    return least_squares(residuals, start, bounds=bounds, x_scale="jac", ftol=1e-14, xtol=1e-14, gtol=None)


@pytest.mark.parametrize("name", SHAPES)
def test_no_worse_than_scipy_from_the_true_values(name):
    function, sample, truth = random_problem(name, 1)
    assert search(function, sample).sse <= 2 * by_scipy(function, sample, truth).cost * (1 + 1e-8)


def test_order_units_and_unused_rows_change_nothing():
    sample = noisy(DECAY, [5, 2, 1])
    values, order = search(DECAY, sample).values, np.random.default_rng(0).permutation(60)
    assert_array_equal(search(DECAY, sample[order]).values, values)
    assert_allclose(search(DECAY, sample_of(X * 1e-30, sample.y * 1e80)).values, values * [1e80, 1e-30, 1e80])
    padded = sample_of([np.nan, *X], [np.nan, *sample.y], [0, *sample.w])
    assert_array_equal(search(DECAY, padded).values, values)


def test_many_points_reach_the_minimum_of_all():
    sample = noisy(DECAY, [5, 2, 1], np.linspace(0, 10, 50_000), 0.5)
    found, wanted = search(DECAY, sample), by_scipy(DECAY, sample, [5, 2, 1])
    assert_allclose([*found.values, found.sse], [*wanted.x, 2 * wanted.cost], rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "written", "natural"),
    [
        ("A*exp(-((x - m)/s)^2)", [2, 4, -1], [2, 4, 1]),
        ("A*sin(w*x + p)", [-2, 3 + 2 * np.pi * 5.9, 1], [2, 3, 1 - np.pi]),
        ("A*exp(-x/s) + B*exp(-x/t)", [1, 5, 3, 0.5], [3, 0.5, 1, 5]),
        ("D*(exp(-a*x) - exp(-b*x))", [-3, 2, 0.3], [3, 0.3, 2]),
    ],
)
def test_the_natural_answer(text, written, natural):
    function = function_of(text)
    assert_allclose(search(function, noisy(function, written, noise=1e-6)).values, natural, rtol=1e-4)


def test_a_start_can_ask_for_an_alias():
    function, fast = function_of("A*sin(w*x)"), 3 + 2 * np.pi * 5.9
    found = search(function, noisy(function, [2, fast]), Constraints(bounds={"w": (35, 45)}))
    assert found.values[1] == pytest.approx(fast, rel=1e-3)


@pytest.mark.parametrize(("name", "ends"), [("c", (1.5, np.inf)), ("tau", (0.1, 1.5))])
def test_a_bound_that_binds(name, ends):
    sample, bounds = noisy(DECAY, [5, 2, 1]), np.array([[-np.inf, np.inf]] * 3)
    bounds[DECAY.parameters.index(name)] = ends
    found = search(DECAY, sample, Constraints(bounds={name: ends}))
    assert found.on_bound == (name,)
    assert_allclose(found.values, by_scipy(DECAY, sample, [5, 1, 2], bounds.T).x, rtol=1e-6)


def test_descent_keeps_fixed_values_and_its_cap():
    sample = noisy(DECAY, [5, 2, 1])
    found = descend(DECAY, sample, np.array([1.0, 9, 0]), Constraints({"c": 0.5}))
    assert_allclose(found.values, [*by_scipy(function_of("A*exp(-x/t) + 0.5"), sample, [5, 2]).x, 0.5], rtol=1e-5)
    assert not descend(DECAY, sample, np.array([1.0, 9, 0]), steps=1).converged


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_points_are_met(count):
    assert search(DECAY, sample_of([1, 2.5, 3][:count], [5, 3, 2.6][:count])).sse < 1e-20


def test_a_parameter_that_runs_off():
    y = 2 * X + 0.01 * X**2
    found = search(function_of("V*x/(K + x)"), sample_of(X, y), Constraints(bounds={"K": (0, np.inf)}))
    assert found.runaway == ("K",)
    assert found.sse == pytest.approx(y @ y - (X @ y) ** 2 / (X @ X))
    assert search(DECAY, sample_of(X, 2 * X)).runaway == ("tau",)
    assert search(function_of("a*b*x"), sample_of(X, y)).runaway == ()


def test_another_solution_that_fits_as_well():
    peak = function_of("A*exp(-((x - m)/s)^2)")
    found = search(peak, sample_of(X, np.exp(-4 * (X - 2) ** 2) + 0.99 * np.exp(-4 * (X - 8) ** 2)))
    assert_allclose([found.values[1], found.rival[1]], [2, 8], rtol=1e-3)


def test_refusals():
    with pytest.raises(BadRows, match="undefined in row 2 and row 3"):
        search(function_of("a*ln(x)^b"), sample_of([3, -1, -2, 4], [1, 2, 3, 4]))
    with pytest.raises(Refusal, match="speed"):
        search(DECAY, sample_of(X, X), Constraints({"speed": 1}))


@pytest.mark.parametrize(
    ("text", "truth"), [("A*exp(-x/t) + c", [5, 2, 1]), ("A*exp(-((x - m)/s)^2)", [3, 3, 2]), ("A*sin(w*x)", [2, 3])]
)
def test_the_resistant_start_follows_the_majority(text, truth):
    function = function_of(text)
    sample = noisy(function, truth)
    sample.y[[3, 20, 21, 50, 51, 52, 53, 54]] += 300
    ordinary = search(function, sample).values
    assert not np.allclose(ordinary, truth, rtol=0.5)
    start = resistant_start(function, sample, ordinary)
    assert_allclose(np.abs(start.coefficients), truth, rtol=0.03)
    assert 0.015 < start.scale < 0.035


@pytest.mark.parametrize("count", [3000, 100_000])
def test_a_threshold_stays_outside_all_the_points(count):
    """The best threshold for a reduced set may lie past the first point, where the formula is undefined."""
    x = np.linspace(1, 10, count)
    y = 2 * np.sqrt(np.maximum(x - 1.2, 0))
    found = search(function_of("a*sqrt(x - t)"), sample_of(x, y))
    shape = np.sqrt(x - 1)
    assert found.sse == pytest.approx(y @ y - (shape @ y) ** 2 / (shape @ shape), rel=1e-3)


def test_a_model_that_misses_many_points_still_reaches_its_minimum():
    wave, (x, y) = function_of("A*exp(-x/tau)*cos(2*pi*x/period + phase) + c"), points(17_000)
    sample = sample_of(x, y)
    best = search(wave, sample, seeds=np.array([[1.3, 13.0, 12.0, 1.9, 1.7]]), rounds=0)
    assert best.converged
    assert best.sse == pytest.approx(2 * least_squares(lambda v: wave((x,), v) - y, best.values).cost, rel=1e-9)
