import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.signal import lfilter

from core.formula.tree import evaluate
from core.models.library import LIBRARY, tree_of
from core.models.peak_shapes import Shape, fit_peaks, peak_formula, peaks_curve
from tests.core.solver.nonlinear.support import sample_of

X = np.linspace(0.05, 10, 120)
TRUE = {
    "exponential": [5, 2, 1], "exponential-to-zero": [5, -4], "exponential-approach": [5, 2],
    "double-exponential": [3, 0.5, 2, 4, 1], "stretched-exponential": [4, 2, 0.6, 1], "power": [2, 1.5],
    "logarithm": [1, 2], "arrhenius": [50, 60], "michaelis-menten": [7, 2], "substrate-inhibition": [9, 1, 5],
    "hill": [4, 3, 2], "dose-response": [1, 5, 3, -2], "log-dose-response": [1, 5, 4, -0.7],
    "five-parameter-logistic": [1, 5, 3, 3, 0.5], "logistic": [6, 1.2, 5], "boltzmann": [1, 4, 5, -0.8],
    "gompertz": [6, 0.9, 3], "error-function": [1, -3, 5, 1], "sine": [2, 1.7, -2, 1],
    "damped-sine": [2, 6, 1.3, 3, 1], "resonance": [1, 5, 8], "low-pass": [2, 3], "gaussian": [-3, 4, 2, 1],
    "lorentzian": [3, 4, 2, 1], "two-lines": [2, -1, 4.3, 0.5],
}  # fmt: skip


def check_handles(curve, values):
    """A handle that is dragged to where it already is must leave its parameter alone."""
    named = dict(zip(curve.function().parameters, values, strict=True)) | {"first": X[0], "last": X[-1]}
    for handle in curve.handles:
        place = {"x": evaluate(tree_of(handle.x), named), "y": evaluate(tree_of(handle.y), named)}
        assert evaluate(tree_of(handle.value), named | place) == pytest.approx(named[handle.parameter])
    assert all(np.isfinite(evaluate(tree_of(formula), named)) for formula in curve.derived.values())


@pytest.mark.parametrize("key", LIBRARY)
def test_each_curve_is_recovered_in_its_usual_form(key):
    curve, truth = LIBRARY[key], np.array(TRUE[key], float)
    assert_allclose(curve.fit(sample_of(X, curve.function()((X,), truth))).values, truth, rtol=1e-7)
    check_handles(curve, truth)


def test_a_far_x_is_measured_from_the_first_point():
    sample = sample_of(1.7e9 + X, 5 * np.exp(-(X - X[0]) / 2) + 1)
    assert LIBRARY["exponential"].origin(sample) == sample.x[0][0]
    assert_allclose(LIBRARY["exponential"].fit(sample).values, [5, 2, 1], rtol=1e-6)


@pytest.mark.parametrize(("seed", "count"), [*((seed, 15) for seed in range(8)), (8, 9000)])
def test_no_break_is_better(seed, count):
    random = np.random.default_rng(seed)
    x, w = random.uniform(0, 10, count).round(1), random.uniform(0.5, 2, count)
    y = 0.2 * np.abs(x - 6) + random.normal(size=count)

    def sse(place):
        design = np.array([np.ones(count), x, np.abs(x - place)]) * np.sqrt(w)
        return np.sum((np.linalg.lstsq(design.T, y * np.sqrt(w))[0] @ design - y * np.sqrt(w)) ** 2)

    found = LIBRARY["two-lines"].fit(sample_of(x, y, w))
    assert found.sse == pytest.approx(sse(found.values[2]))
    assert found.sse <= min(map(sse, np.arange(0, 10, 0.05))) * (1 + 1e-12)


@pytest.mark.parametrize("shape", Shape)
def test_overlapping_peaks_and_a_dip_are_counted(shape):
    peaks = np.array([[2, 3, 1, 0.3], [1.2, 3.9, 1, 0.6], [-1, 7.5, 0.6, 0.5]])[:, : 4 if shape == Shape.VOIGT else 3]
    truth, x = np.array([1, 0.1, *peaks.ravel()]), np.linspace(0, 10, 300)
    y = peaks_curve(3, shape, 1).function()((x,), truth) + np.random.default_rng(0).normal(0, 0.002, 300)
    curve, found = fit_peaks(sample_of(x, y), None, shape, 1)
    assert_allclose(found.values, truth, atol=0.03)
    check_handles(curve, truth)
    named = dict(zip(curve.function().parameters, truth, strict=True))
    area = quad(lambda at: evaluate(tree_of(peak_formula(shape, 1)), named | {"x": at}), -np.inf, np.inf)[0]
    assert evaluate(tree_of(curve.derived["area1"]), named) == pytest.approx(area)


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("noise", ["plain", "correlated", "proportional", "none"])
def test_no_peak_is_invented(noise, count):
    x, errors = np.linspace(0, 10, 400), np.random.default_rng(count).normal(0, 0.03, 400)
    signal = 0.05 + count * 2 * np.exp(-((x - 4) ** 2))
    errors = {"plain": errors, "correlated": lfilter([0.5], [1, -0.9], errors), "proportional": errors * signal}
    assert len(fit_peaks(sample_of(x, signal + errors.get(noise, 0)))[0].derived) == count


def test_a_click_chooses_the_peak():
    sample = sample_of(X, 3 * np.exp(-9 * (X - 2) ** 2) + np.exp(-9 * (X - 8) ** 2))
    assert fit_peaks(sample, 1)[1].values[2] == pytest.approx(2, abs=0.01)
    assert fit_peaks(sample, 1, places=[7.9])[1].values[2] == pytest.approx(8, abs=0.01)


@pytest.mark.parametrize(("count", "seed"), [(6, 5), (6, 6), (20, 7)])
def test_crowded_peaks_are_not_covered_by_wide_ones(count, seed):
    random, x = np.random.default_rng(seed), np.linspace(0, count, 600)
    heights = random.uniform(0.4, 1, count) * np.where(random.random(count) < 0.2, -1, 1)
    peaks = np.array([heights, np.arange(count) + random.uniform(0.3, 0.7, count), random.uniform(0.3, 0.8, count)]).T
    y = peaks_curve(count).function()((x,), np.append(1, peaks)) + random.normal(0, 0.01, 600)
    assert_allclose(fit_peaks(sample_of(x, y))[1].values[2::3], peaks[:, 1], atol=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_no_peak_is_invented_in_a_short_smoothed_record(seed):
    x, errors = np.linspace(0, 10, 150), np.random.default_rng(seed).normal(0, 0.0075, 150)
    y = sum(np.exp(-4 * (x - centre) ** 2) for centre in (2, 5, 8)) + np.convolve(errors, np.ones(7), "same")
    assert len(fit_peaks(sample_of(x, y))[0].derived) == 3


def test_clear_peaks_are_counted_in_few_points():
    x, errors = np.linspace(0, 10, 36), np.random.default_rng(0).normal(0, 0.02, 36)
    y = sum(np.exp(-2 * (x - centre) ** 2) for centre in (2, 5, 8)) + errors
    assert len(fit_peaks(sample_of(x, y))[0].derived) == 3


def test_noise_that_grows_with_the_signal_is_not_read_as_peaks_in_a_long_record():
    x = np.linspace(0.2, 10, 30_000)
    signal = 1 + 3 * np.exp(-2 * (x - 4) ** 2) + 2 * np.exp(-((x - 6) ** 2))
    y = signal * np.random.default_rng(159).normal(1, 0.03, len(x))
    assert_allclose(fit_peaks(sample_of(x, y))[1].values[2::3], [4, 6], atol=0.01)
