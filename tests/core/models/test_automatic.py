import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize

from core.analysis.outliers.influence import summarise_influence
from core.document.settings import Fit
from core.fitting.metrics import metrics_of
from core.fitting.pipeline import fit_document
from tests.benchmarks.automatic import PERIOD, PERIODIC, period_is_claimed, period_is_right, radial_fit, series, square
from tests.benchmarks.coverage import coverage
from tests.core.fitting.support import errors_of, example, fitted


@pytest.mark.parametrize("case", PERIODIC)
def test_period(case):
    assert period_is_right(case, np.random.default_rng(0))


@pytest.mark.parametrize("case", ["found trend, 2.2 cycles", "found trend, 10 harmonics"])
def test_waves_on_a_slope_are_not_taken_for_one_long_period(case):
    assert all(period_is_right(case, np.random.default_rng(seed)) for seed in range(1, 5))


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_period_is_found_on_a_steep_cubic(seed, robust):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 100, 200)
    y = 50 * (x / 50 - 1) ** 3 + np.sin(2 * np.pi * x / 13) + random.normal(0, 0.05, 200)
    y[: 10 * robust] += 8
    model = fitted(x, y, kind="fourier", robust=robust).resolved.model
    assert (model.period, model.trend) == (pytest.approx(13, rel=0.01), 3)


def test_a_wave_that_only_begins_to_repeat_does_not_give_way_to_a_faster_one():
    x, y = series(np.random.default_rng(5), count=25, cycles=1.3, noise=0.4)
    assert fitted(x, y, kind="fourier").resolved.model.period == pytest.approx(PERIOD, rel=0.05)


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


def test_the_year_is_found_under_the_rise_of_co2():
    result = fit_document(example("co2", kind="fourier"))
    year = {"d": 365.25}[result.inputs[0].clock.unit]
    assert result.resolved.model.period == pytest.approx(year, rel=0.002)
    assert result.resolved.model.trend >= 2


def test_the_trend_is_automatic_unless_only_a_period_is_given():
    x, y = series(np.random.default_rng(0), slope=1)
    given = ({}, {"period": PERIOD}, {"period": PERIOD, "trend": None})
    assert [fitted(x, y, kind="fourier", **each).resolved.model.trend for each in given] == [1, 0, 1]


@pytest.mark.parametrize("noise", ["AR(1) noise, 0.8", "a random walk"])
def test_red_noise_is_no_period(noise):
    random = np.random.default_rng(0)
    assert sum(period_is_claimed(noise, random) for _ in range(5)) <= 1


def test_a_found_period_is_a_parameter():
    x, y = series(np.random.default_rng(0), count=14, cycles=3)
    found = fitted(x, y, kind="fourier", harmonics=1)
    given = fit_document(found.document, found.resolved)
    assert (found.effective_parameters, given.effective_parameters) == (4, 3)
    assert metrics_of(found)["residual_sd"] == pytest.approx(np.sqrt(found.sse / 10))
    assert summarise_influence(found).loo_rmse > summarise_influence(given).loo_rmse


def test_a_smoother_does_not_follow_correlated_noise():
    error, covered, parameters = radial_fit("sine", 300, np.random.default_rng(0), 0.3, 0.8)
    assert error < 0.6 and covered > 0.85 and parameters < 15


def test_only_an_automatic_radial_fit_of_one_input_starts_with_the_curvature_penalty():
    automatic = Fit().with_changes(kind="rbf")
    others = [Fit().with_changes(kind="rbf", **given) for given in ({"ridge": 0.1}, {"centers": 9}, {"x": ("a", "b")})]
    others += [automatic.with_changes(x=("a", "b")), automatic.with_changes(kind="polynomial")]
    assert (automatic.penalty, {fit.penalty for fit in others}) == ("curvature", {"scaled"})


@pytest.mark.parametrize("seed", range(12))
def test_exact_aliases_are_told_apart_by_speed_and_not_by_their_last_digits(seed):
    x = np.cumsum(np.random.default_rng(seed).integers(3, 9, 14)) / 10
    result = fitted(x, np.sin(2 * np.pi * x / PERIOD), kind="fourier", harmonics=1)
    assert result.resolved.model.period == pytest.approx(PERIOD, rel=1e-9)
