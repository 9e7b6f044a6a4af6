import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from core.analysis.outliers.influence import summarise_influence
from core.fitting.pipeline import fit_document
from tests.benchmarks.automatic import PERIOD, PERIODIC, period_is_right, radial_fit, series, square
from tests.benchmarks.coverage import coverage
from tests.core.fitting.support import errors_of, example, fitted


@pytest.mark.parametrize("case", PERIODIC)
def test_period(case):
    assert period_is_right(case, np.random.default_rng(0))


def test_aliased_harmonics_do_not_win_a_false_period():
    x = np.arange(200) * 0.08535
    y = square(x / PERIOD + 0.3) + 0.1 * np.random.default_rng(0).standard_normal(200)
    assert fitted(x, y, kind="fourier", harmonics=7).resolved.model.period == pytest.approx(PERIOD, rel=0.01)


def test_period_and_errors_agree_with_nonlinear_least_squares():
    def model(x, constant, a, b, c, d, period):
        angle = 2 * np.pi * x / period
        return constant + a * np.cos(angle) + b * np.sin(angle) + c * np.cos(2 * angle) + d * np.sin(2 * angle)

    x, y = series(np.random.default_rng(0), origin=3.0)
    result = fitted(x, y, kind="fourier", harmonics=2)
    values, covariance = optimize.curve_fit(model, x, y, [*result.values, PERIOD], xtol=1e-13, ftol=1e-13)
    assert_allclose([*result.values, result.resolved.model.period], values, atol=1e-6)
    assert_allclose([*errors_of(result), result.shape_parameters[0].error], np.sqrt(covariance.diagonal()), rtol=1e-4)


@pytest.mark.parametrize("shape", [lambda x: x, np.exp, np.sqrt, np.square])
@pytest.mark.parametrize("count", [12, 200])
def test_data_that_do_not_repeat_get_a_smooth_curve(shape, count):
    x, between = np.linspace(0, 3, count), np.linspace(0.3, 3, 500)
    size = np.ptp(shape(x))
    result = fitted(x, shape(x) + 0.005 * size * np.random.default_rng(0).standard_normal(count), kind="fourier")
    assert_allclose(result.predict((between,)), shape(between), atol=0.04 * size)


@pytest.mark.parametrize("shape", ["line", "12 waves", "peak", "step"])
def test_radial_fit_is_closer_to_the_truth_than_the_noise(shape):
    assert radial_fit(shape, 200, np.random.default_rng(0))[0] < 0.7


@pytest.mark.parametrize("penalty", ["scaled", "plain", "curvature"])
def test_automatic_ridge_has_the_least_leave_one_out_error(penalty):
    def error(ridge):
        return summarise_influence(fit_document(example("ten-points", degree=7, ridge=ridge, penalty=penalty))).loo_rmse

    assert error(None) <= min(map(error, np.geomspace(1e-8, 1e6, 43))) * (1 + 1e-6)


@pytest.mark.parametrize("case", ["weights, 8", "known σ, 8", "Bayesian, 8"])
def test_intervals_cover(case):
    *shares, departs = coverage(case, 100).values()
    assert_allclose(shares, 0.95, atol=0.05)
    assert departs <= 0.03
