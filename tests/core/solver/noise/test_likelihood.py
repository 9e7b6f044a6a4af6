import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import fft

from core.solver.binning import binned, binned_twice
from core.solver.noise.correlation import cosine_transform, fit_spectrum
from core.solver.noise.likelihood import WeightedFit, excess_gain, satterthwaite_dof
from core.solver.sample import Sample
from tests.benchmarks.noises import autoregressive


def test_the_restricted_likelihood_is_that_of_the_contrasts():
    random = np.random.default_rng(0)
    design, y = random.normal(size=(12, 3)), random.normal(size=12)
    contrasts = np.linalg.svd(design)[0][:, 3:]

    def slow(variances):
        covariance, z = contrasts.T * variances @ contrasts, contrasts.T @ y
        return -(np.linalg.slogdet(covariance)[1] + 9 * np.log(z @ np.linalg.solve(covariance, z))) / 2

    one, other = random.uniform(0.1, 9, (2, 12))
    fast = [WeightedFit.of(design, y, each).log_likelihood for each in (one, other)]
    assert fast[0] - fast[1] == pytest.approx(slow(one) - slow(other))


def test_only_a_larger_variance_is_a_gain():
    assert excess_gain(1, 5, 20, 10) == 0
    assert excess_gain(20, 5, 10, 10) == pytest.approx((15 * np.log(2) - 5 * np.log(4)) / 2)


def test_two_groups_have_the_degrees_of_freedom_of_welch():
    groups = np.repeat(np.eye(2), [5, 20], axis=0)
    shares = groups @ [[3 / 5], [1 / 20]]
    assert_allclose(satterthwaite_dof(shares, groups, groups @ [4 / 5, 19 / 20]), 4**2 / (3**2 / 4 + 1 / 19))


@pytest.mark.parametrize("shape", [(7,), (16, 3)])
def test_the_cosine_transform_is_scipys(shape):
    values = np.random.default_rng(0).normal(size=shape)
    assert_allclose(cosine_transform(values), fft.dct(values, axis=0, norm="ortho"), atol=1e-12)


@pytest.mark.parametrize("correlation", [0.3, 0.8])
def test_the_spectrum_of_autoregressive_noise(correlation):
    found = fit_spectrum(np.ones((2000, 1)), autoregressive(np.random.default_rng(0), 2000, correlation))
    ratio = (1 + correlation) / (1 - correlation)
    assert found.score > 0
    assert_allclose(found.variances[[0, -1]], [ratio, 1 / ratio], rtol=0.25)


@pytest.mark.parametrize("most", [50, 10_000])
def test_bins_keep_the_weighted_sums(most):
    x, y, w = np.random.default_rng(0).random((3, 5000))
    x = x.round(3) ** 3
    bins = binned(Sample((x,), y, w), most)
    assert len(bins) <= most and (np.diff(bins.x[0]) > 0).all()
    assert_allclose([bins.w.sum(), bins.w @ bins.x[0], bins.w @ bins.y], [w.sum(), w @ x, w @ y])


@pytest.mark.parametrize("most", [50, 10_000])
def test_marked_points_leave_no_trace_in_the_bins_without_them(most):
    x, y, w = np.random.default_rng(0).random((3, 5000))
    y[::100] = 1e18
    both = binned_twice(Sample((x,), y, w), most, lambda points: (points, points.y > 1))
    for (means, squares, count), kept in zip(both, (y < 1, y > 0), strict=True):
        assert count == kept.sum()
        assert_allclose([means.w @ means.y, squares], [w[kept] @ y[kept], w[kept] @ y[kept] ** 2])
