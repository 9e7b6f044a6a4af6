import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize

from core.analysis.outliers.detection import find_outliers
from core.analysis.prediction.intervals import point_noise, predict
from core.analysis.review import review
from core.analysis.selection.nesting import f_test
from core.document import edits
from core.errors import Refusal
from core.export.summary import summarise
from core.fitting.incremental import Holdout
from core.fitting.pipeline import fit_document
from tests.benchmarks.coverage import PAIRS, coverage, decay
from tests.benchmarks.noises import autoregressive
from tests.core.fitting.support import errors_of, example, fitted

SIGNAL = 2 * PAIRS * (1 + 0.05 * np.random.default_rng(0).standard_normal(20))


def scatter_of(result):
    return summarise(review(result))["scatter"]


def sandwich(x, covariance):
    gain = np.linalg.pinv(np.vander(x, 2, increasing=True))
    return np.sqrt(np.diag(gain @ covariance @ gain.T))


def test_the_curve_stays_that_of_least_squares_and_the_textbook_can_be_had():
    allowing, textbook = (fitted(PAIRS, SIGNAL, errors=errors) for errors in ("auto", "textbook"))
    values, covariance = np.polyfit(PAIRS, SIGNAL, 1, cov=True)
    assert_array_equal(allowing.values, textbook.values)
    assert_allclose([textbook.values[::-1], errors_of(textbook)[::-1]], [values, np.sqrt(covariance.diagonal())])
    assert scatter_of(allowing) == {"uneven": True, "correlated": False}
    assert scatter_of(textbook) == {"uneven": False, "correlated": False}


def test_errors_under_proportional_noise_are_the_true_ones():
    x = np.geomspace(1, 1000, 600)
    result = fitted(x, 2 * x * (1 + 0.05 * np.random.default_rng(0).standard_normal(600)))
    assert_allclose(errors_of(result), sandwich(x, np.diag((0.1 * x) ** 2)), rtol=0.1)
    at = (np.array([2.0, 900]),)
    assert_allclose(point_noise(result, at, result.predict(at)), [0.2, 90], rtol=0.15)


def test_errors_under_correlated_noise_are_the_true_ones():
    x = np.arange(1500.0)
    result = fitted(x, autoregressive(np.random.default_rng(0), 1500, 0.6))
    assert scatter_of(result) == {"uneven": False, "correlated": True}
    assert_allclose(errors_of(result), sandwich(x, linalg.toeplitz(0.6**x)), rtol=0.15)


def test_correlation_within_bins_counts_whatever_the_order_of_the_rows():
    random, x = np.random.default_rng(0), np.arange(60_000.0)
    y, order = autoregressive(random, len(x), 0.6), random.permutation(len(x))
    result = fitted(x, y)
    assert_allclose(errors_of(result), 2 * errors_of(fitted(x, y, errors="textbook")), rtol=0.1)
    assert_allclose(errors_of(fitted(x[order], y[order])), errors_of(result), rtol=1e-9)


def test_replicates_that_share_an_error_count_as_one():
    random, levels = np.random.default_rng(1), np.arange(15.0)
    means = levels + random.standard_normal(15)
    result = fitted(np.repeat(levels, 6), np.repeat(means, 6) + 0.05 * random.standard_normal(90))
    assert_allclose(errors_of(result), errors_of(fitted(levels, means)), rtol=0.25)


@pytest.mark.parametrize("rows", [[3], [29], [10, 11, 12, 13, 14]])
def test_outliers_are_neither_uneven_nor_correlated_noise(rows):
    x, y = np.arange(30.0), np.random.default_rng(0).standard_normal(30)
    y[rows] += 10
    result = fitted(x, x + y)
    assert not any(scatter_of(result).values())
    assert sorted(find_outliers(result).rows) == rows


def test_the_band_narrows_where_the_motorcycle_is_quiet():
    quiet, loud = predict(fit_document(example("motorcycle", kind="rbf")), (np.array([8.0, 30]),)).prediction
    assert quiet < 12 and loud > 50


def test_errors_change_smoothly_while_the_noise_is_held():
    base, row = fitted(PAIRS, SIGNAL), np.array([16])
    holdout = Holdout(base, row)
    moved = [edits.set_values(base.document, row, {"y": SIGNAL[row] + step}) for step in np.arange(40.0)]
    errors = np.array([errors_of(holdout.refit(document)) for document in moved])
    assert_allclose(errors[0], errors_of(base))
    assert np.abs(np.diff(np.log(errors), axis=0)).max() < 0.02
    assert_allclose(errors_of(fit_document(moved[-1], previous=base, refined=False)), errors[-1])


def test_a_profile_interval_widens_with_its_error():
    x = np.linspace(0, 10, 300)
    y = decay(x) + autoregressive(np.random.default_rng(0), 300, 0.7)
    result = fitted(x, y, kind="exponential")
    assert result.design_effect > 3
    for each in result.coefficients:
        assert np.ptp(each.interval) / 2 == pytest.approx(result.critical_value * each.error, rel=0.02)


def test_an_f_test_is_not_fooled_by_drifting_noise():
    def chance(seed, errors):
        y = autoregressive(np.random.default_rng(seed), 200, 0.8)
        return f_test(*(fitted(range(200), y, degree=degree, errors=errors) for degree in (1, 2)))[1]

    assert sum(chance(seed, "auto") < 0.05 for seed in range(8)) <= 1
    assert sum(chance(seed, "textbook") < 0.05 for seed in range(8)) >= 3


def test_weights_from_the_scatter_come_close_to_the_right_ones():
    result, right = fitted(PAIRS, SIGNAL, weighting="scatter"), fitted(PAIRS, SIGNAL, weighting="1/x2")
    assert (np.abs(result.values - right.values) < errors_of(right) / 2).all()
    assert_allclose(errors_of(result), errors_of(right), rtol=0.3)


def test_even_scatter_gives_equal_weights():
    x, y = np.arange(20.0), np.random.default_rng(0).standard_normal(20)
    assert_array_equal(fitted(x, x + y, weighting="scatter").values, fitted(x, x + y).values)


@pytest.mark.parametrize("kind", ["polynomial", "exponential"])
def test_counts_have_the_greatest_poisson_likelihood(kind):
    x = np.linspace(0, 15, 50)
    curve, truth = {
        "polynomial": (lambda a, b: a + b * x, (2, 1)),
        "exponential": (lambda a, tau, c: a * np.exp(-x / tau) + c, (40, 3, 1)),
    }[kind]
    y = np.random.default_rng(0).poisson(curve(*truth))
    best = optimize.minimize(lambda p: np.sum(curve(*p) - y * np.log(curve(*p))), truth, method="Nelder-Mead", tol=1e-9)
    result = fitted(x, y, kind=kind, weighting="counts")
    assert_allclose(result.values, best.x, rtol=1e-5)
    assert (result.noise, len(find_outliers(result).rows)) == (1, 0)


def test_a_few_counts_where_hardly_any_are_expected_are_no_outliers():
    y = np.random.default_rng(0).poisson(0.2, 400)
    assert y.max() >= 2
    assert not len(find_outliers(fitted(range(400), y, degree=0, weighting="counts")).rows)


def test_a_negative_count_is_refused():
    with pytest.raises(Refusal, match="row 2"):
        fitted([1, 2, 3], [4, -1, 2], weighting="counts")


@pytest.mark.parametrize("case", ["5% of y, 20 standards", "AR(1) 0.95, 100"])
def test_intervals_cover_where_the_textbook_fails(case):
    assert min(coverage(case, 25).values()) >= 0.87
