import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

from core.models.peak_shapes import fit_peaks, peaks_curve
from core.solver.nonlinear.spikes import without_lone_spikes
from core.solver.sample import Sample
from tests.core.fitting.support import fitted
from tests.core.solver.nonlinear.support import sample_of


def test_a_robust_fit_takes_no_lone_spike_for_a_peak_but_keeps_a_narrow_one():
    x, random = np.arange(200.0), np.random.default_rng(0)
    y = 5 * np.exp(-(((x - 60) / 8) ** 2)) + 4 * np.exp(-(((x - 140.3) / 2) ** 2)) + random.normal(0, 0.05, 200)
    y[[20, 100, 170]] += 2
    result = fitted(x, y, kind="peaks", robust=True)
    assert result.resolved.model.peaks == 2
    assert_allclose(result.values[2::3], [60, 140.3], atol=0.1)


def with_strays(places, heights, **settings):
    x = np.linspace(0, 30, 200)
    y = 3 * np.exp(-((x - 5) ** 2)) + 2 * np.exp(-((x - 25) ** 2)) + np.random.default_rng(0).normal(0, 0.03, 200)
    x, y = np.r_[x, places], np.r_[y, heights]
    return x, y, fitted(x, y, kind="peaks", **settings)


@pytest.mark.parametrize("place", [14.96, 15.04, 15.08])
def test_one_stray_point_is_not_counted_as_a_peak(place):
    assert_allclose(with_strays([place], [2])[2].values[2::3], [5, 25], atol=0.05)


@pytest.mark.parametrize(("places", "heights"), [([14.86, 14.89], [1.3, 2.5]), ([14.94, 15.02], [2.0, 2.4])])
def test_stray_points_side_by_side_bring_no_peaks_that_cancel(places, heights):
    assert np.abs(with_strays(places, heights)[2].values[1::3]).max() < 10


@pytest.mark.parametrize("place", [14.1, 14.6, 15, 15.5])
def test_the_descent_settles_on_a_peak_that_misses_its_points(place):
    x, y, result = with_strays([place], [2], peaks=3)
    function, lower = peaks_curve(3).function(), np.full(10, -np.inf)
    lower[6] = result.values[6]
    theirs = least_squares(
        lambda v: function((x,), v) - y, result.values, bounds=(lower, np.inf), ftol=1e-15, xtol=1e-15
    )
    assert_allclose(result.values, theirs.x, atol=1e-5)


def test_a_weak_narrow_peak_is_still_counted():
    x = np.arange(100.0)
    y = np.random.default_rng(0).normal(size=100)
    y[49:52] = 5, 18, 5
    assert fitted(x, y, kind="peaks").values[1:3] == pytest.approx([18, 50], abs=0.3)


def test_noise_that_grows_with_the_signal_is_not_cut():
    x = np.linspace(0, 10, 500)
    y = (0.01 + np.exp(-((x - 5) ** 2))) * np.random.default_rng(0).normal(1, 0.1, 500)
    assert np.array_equal(without_lone_spikes(Sample((x,), y, np.ones(500))).y, y)


def test_a_narrow_peak_among_many_points_is_not_taken_for_a_spike():
    x = np.arange(40_000.0)
    y = 50 * np.exp(-(((x - 20_000) / 2.5) ** 2)) + np.random.default_rng(0).normal(size=len(x))
    assert fitted(x, y, kind="peaks").values[2::3] == pytest.approx([20_000], abs=0.2)


@pytest.mark.parametrize(("count", "width"), [(40, 7.5), (700, 1), (150, 4)])
@pytest.mark.parametrize("settings", [{"kind": "peaks"}, {"kind": "gaussian", "robust": True}])
def test_a_peak_on_a_baseline_that_always_reads_the_same(count, width, settings):
    x = np.linspace(0, 100, count)
    peak = 20 * np.exp(-np.log(16) * ((x - 55.7) / width) ** 2)
    result = fitted(x, np.round(peak + np.random.default_rng(0).normal(0, 0.1, count)), **settings)
    assert len(result.values) == 4
    assert_allclose(result.predict((x,)), peak, atol=1)


@pytest.mark.parametrize("seed", range(4))
def test_a_robust_fit_keeps_a_narrow_peak_in_counts(seed):
    x = np.linspace(0, 100, 700)
    peak = 200 * np.exp(-np.log(16) * ((x - 40) / 2) ** 2)
    result = fitted(x, np.random.default_rng(seed).poisson(peak + 0.3), kind="gaussian", robust=True)
    assert_allclose(result.predict((x,)), peak, atol=40)


@pytest.mark.parametrize("seed", [6, 19])
def test_many_close_peaks_in_counts_are_not_taken_for_correlated_noise(seed):
    x, heights = np.linspace(400, 700, 1200), (381, 410, 769, 274, 616, 708, 329, 239, 395, 655, 600, 307)
    peaks = np.array([heights, np.linspace(420, 680, 12), (9, 10, 9, 10, 12, 10, 8, 7, 8, 9, 11, 11)]).T
    y = np.random.default_rng(seed).poisson(peaks_curve(12).function()((x,), np.append(50, peaks)))
    assert_allclose(fit_peaks(sample_of(x, y))[1].values[2::3], peaks[:, 1], atol=0.3)
