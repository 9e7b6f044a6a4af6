import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline, make_smoothing_spline

from core.models.spline import Cardinal
from core.solver.basis import Span
from tests.core.fitting.support import fitted

RANDOM = np.random.default_rng(0)
X, W = np.sort(RANDOM.uniform(0, 10, 30)), RANDOM.uniform(0.5, 2, 30)
Y = np.sin(X) + RANDOM.normal(0, 0.2, 30)
BETWEEN = np.linspace(X[0], X[-1], 200)


@pytest.mark.parametrize("ridge", [1e-5, 0.01, 10])
def test_it_is_the_classical_smoothing_spline(ridge):
    wanted = make_smoothing_spline(X, Y, W / W.mean(), ridge * (np.ptp(X) / 2) ** 3)
    assert_allclose(fitted(X, Y, w=W, kind="spline", ridge=ridge).predict((BETWEEN,)), wanted(BETWEEN), atol=1e-8)


def test_with_no_penalty_it_interpolates_and_goes_straight_on():
    result, wanted = fitted(X, Y, kind="spline", ridge=0.0), CubicSpline(X, Y, bc_type="natural")
    assert_allclose(result.predict((BETWEEN,)), wanted(BETWEEN), atol=1e-9)
    ends, steps = X[[0, -1]], np.array([-2, 3])
    assert_allclose(result.predict((ends + steps,)), wanted(ends) + steps * wanted(ends, 1))


@pytest.mark.parametrize(("count", "knots"), [(1, 1), (2, 2), (50, 50), (150, 72), (30_000, 100)])
def test_knots_grow_slowly_with_the_points(count, knots):
    x = np.arange(float(count))
    assert len(fitted(x, np.sin(x / count), kind="spline").coefficients) == knots


def test_x_that_all_but_coincide_share_a_knot():
    x = np.r_[X, X[5] + 1e-13]
    assert len(fitted(x, np.r_[Y, 0], kind="spline").coefficients) == len(X)


@pytest.mark.parametrize("spread", [0.1, 2.0])
def test_pieces_reduced_apart_give_the_products_of_the_whole_design(spread):
    random = np.random.default_rng(0)
    x, outputs, w = random.normal(0.5, spread, 900), random.normal(size=(2, 900)), random.uniform(0.5, 2, 900)
    basis = Cardinal((Span(0, 1),), tuple(np.linspace(0, 1, 12) ** 2))
    rows, whole = basis.weighted_rows((x,), outputs, w), np.c_[basis.design((x,)), outputs.T] * np.sqrt(w)[:, None]
    assert len(rows) < len(whole) / 4
    assert_allclose(rows.T @ rows, whole.T @ whole, atol=1e-12 * np.sum(whole**2))
    coefficients = random.normal(size=12)
    assert_allclose(basis.combined((x,), coefficients), basis.design((x,)) @ coefficients, atol=1e-9)
    root = random.normal(size=(12, 3 if spread < 1 else 12))
    curve, variance = basis.curve_and_variance((x,), coefficients, root)
    assert_allclose(curve, basis.design((x,)) @ coefficients, atol=1e-9)
    assert_allclose(variance, np.square(basis.design((x,)) @ root).sum(axis=1), rtol=1e-9)
