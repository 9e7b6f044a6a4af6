"""The solver against certified values and against closed forms in exact arithmetic."""

import math
import re
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from core.analysis.outliers.influence import summarise_influence
from core.errors import Refusal
from core.fitting.metrics import metrics_of
from tests.core.fitting.support import errors_of, fitted

NIST = Path(__file__).parents[2] / "data" / "nist"
X = np.array([1.0, 1.5, 2.5, 3, 4.25, 5, 6.5, 7, 8.75, 10])
Y = np.array([0.06, 1.67, 0.54, -1.45, -0.18, -0.67, 0.92, 2.95, 5.13, 5.18])
W = np.array([1.0, 2, 0.5, 4, 1, 3, 1, 0.25, 2, 8])
exactly = np.vectorize(Fraction, otypes=[object])


def nist(path):
    """A set's result, its certified coefficients and their errors."""
    text = path.read_text()
    values, errors = np.array(re.findall(r"^\s+B\d+\s+(\S+)\s+(\S+)", text, re.MULTILINE), float).T
    y, *x = np.loadtxt(text[text.rindex("Data:") :].splitlines()[1:]).T
    intercept = "NoInt" not in path.name
    # The certified errors are those of equal noise, which Norris and NoInt1 do not have.
    degree = (len(values) - intercept) // len(x)
    return fitted(x, y, degree=degree, intercept=intercept, errors="textbook"), values, errors


@pytest.mark.parametrize("path", sorted(NIST.glob("*.dat")), ids=lambda path: path.stem)
def test_nist_to_13_digits(path):
    result, values, errors = nist(path)
    assert_allclose(result.values, values, rtol=1e-13)
    assert_allclose(errors_of(result), errors, rtol=1e-12, atol=1e-13 * (not errors.any()))


def inverse(matrix):
    size = len(matrix)
    table = np.hstack([matrix, exactly(np.eye(size))])
    for i in range(size):
        table[i] /= table[i, i]
        for j in set(range(size)) - {i}:
            table[j] -= table[j, i] * table[i]
    return table[:, size:]


def closed_form(design, w, penalty):
    """The map from y to the coefficients, and (XᵀWX + penalty)⁻¹."""
    design, w = exactly(design), exactly(w)
    inverted = inverse(design.T * w @ design + exactly(penalty))
    return (inverted @ (design.T * w)).astype(float), inverted.astype(float)


@pytest.mark.parametrize("ridge", [1e-9, 0.5, 1e9])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("penalty", ["plain", "matrix"])
@pytest.mark.parametrize("degree", [3, 6])
def test_ridge_on_the_coefficients_as_shown(degree, penalty, intercept, ridge):
    design = np.vander(X, degree + 1, increasing=True)[:, not intercept :]
    gamma = np.eye(design.shape[1]) if penalty == "plain" else np.diff(np.eye(design.shape[1]), axis=0)
    settings = {"penalty": penalty, "gamma": tuple(map(tuple, gamma)), "intercept": intercept}
    result = fitted(X, Y, w=W, degree=degree, ridge=ridge, errors="textbook", **settings)
    gain, _ = closed_form(design, W, ridge * gamma.T @ gamma)
    parameters, sse = np.trace(design @ gain), W @ (Y - design @ gain @ Y) ** 2
    assert_allclose(result.values, gain @ Y, rtol=1e-7)
    assert_allclose([result.solution.parameters, result.solution.sse], [parameters, sse], rtol=1e-8)
    assert_allclose(errors_of(result), np.sqrt(gain**2 @ (1 / W) * sse / (10 - parameters)), rtol=1e-7)


@pytest.mark.parametrize("degree", [4, 9, 14])
@pytest.mark.parametrize("ridge", [1e-8, 0.1])
def test_scaled_ridge_penalises_powers_of_u(degree, ridge):
    design = np.vander((X - 5.5) / 4.5, degree + 1, increasing=True)
    gain, _ = closed_form(design, W / W.mean(), ridge * np.diag([0] + [1] * degree))
    assert_allclose(fitted(X, Y, w=W, degree=degree, ridge=ridge).predict((X,)), design @ gain @ Y, rtol=1e-8)


@pytest.mark.parametrize("x", [1920 + 2 * X, 1e5 * X, 1.7e9 + 60 * X], ids=["years", "large", "timestamps"])
@pytest.mark.parametrize("gamma", [np.eye(4), np.diff(np.eye(4), axis=0)], ids=["identity", "differences"])
def test_a_penalty_on_raw_powers_keeps_its_digits(x, gamma):
    design = exactly(x)[:, None] ** np.arange(4, dtype=object)
    values = inverse(design.T @ design + exactly(gamma.T @ gamma)) @ design.T @ exactly(Y)
    result = fitted(x, Y, degree=3, ridge=1.0, penalty="matrix", gamma=tuple(map(tuple, gamma)))
    assert_allclose(result.values, values.astype(float), rtol=1e-5)
    assert_allclose(result.predict((x,)), (design @ values).astype(float), atol=1e-11)


def test_a_penalty_that_would_lose_every_digit_is_refused():
    with pytest.raises(Refusal, match="scaled penalty"):
        fitted(1.7e9 + 60 * X, Y, degree=12, ridge=1.0, penalty="plain")


def test_more_terms_than_points_gives_the_least_norm():
    design, between = (np.vander((x - 5.5) / 4.5, 14, increasing=True) for x in (X, X[1:] - 0.25))
    gain, _ = closed_form(design, np.ones(10), 1e-40 * np.diag([0] + [1] * 13))
    assert_allclose(fitted(X, Y, degree=13).predict((X[1:] - 0.25,)), between @ gain @ Y, rtol=1e-7)


@pytest.mark.parametrize(
    "model",
    [
        {"degree": 5},
        {"kind": "fourier", "period": 7.0, "harmonics": 2, "trend": 2},
        {"kind": "custom", "terms": "x; sin(x); ln(x)"},
        *({"kind": "rbf", "centers": 4, "width": 3.0, "kernel": k} for k in ("gaussian", "multiquadric", "cubic")),
    ],
)
def test_curvature_penalty_is_the_integral_of_the_second_derivative(model):
    result = fitted(X, Y, w=W, ridge=0.01, penalty="curvature", **model)
    u = np.linspace(-1, 1, 4001)
    terms = [result.basis.user_design((5.5 + 4.5 * (u + step),)) for step in (-1e-4, 0, 1e-4)]
    second = (terms[0] - 2 * terms[1] + terms[2]) / 1e-8
    penalty = integrate.simpson(second[:, :, None] * second[:, None, :], x=u, axis=0)
    design = result.basis.user_design((X,))
    gain, _ = closed_form(design, W / W.mean(), 0.01 * penalty)
    assert_allclose(result.predict((X,)), design @ gain @ Y, atol=2e-3)


def log_evidence(design, w, prior, noise):
    return stats.multivariate_normal(cov=prior**2 * design @ design.T + np.diag(noise**2 / w)).logpdf(Y)


@pytest.mark.parametrize("known", [False, True])
def test_posterior_and_evidence(known):
    design, noise = np.vander(X, 3, increasing=True), 1.0 if known else 0.7
    weights = {"sigma": W**-0.5} if known else {"w": W, "noise_sd": noise}
    result = fitted(X, Y, degree=2, bayes=True, penalty="plain", prior_sd=2.0, **weights)
    gain, inverted = closed_form(design, W, (noise / 2) ** 2 * np.eye(3))
    assert_allclose(result.values, gain @ Y, rtol=1e-10)
    assert_allclose(errors_of(result), noise * np.sqrt(inverted.diagonal()), rtol=1e-10)
    assert_allclose(metrics_of(result)["log_evidence"], log_evidence(design, W, 2, noise), rtol=1e-9)


@pytest.mark.parametrize("given", [{}, {"prior_sd": 0.5}, {"noise_sd": 0.5}])
def test_widths_maximise_the_evidence(given):
    def loss(logs):
        widths = dict(zip(("prior_sd", "noise_sd"), np.exp(logs), strict=True)) | given
        return -log_evidence(np.vander(X, 3, increasing=True), W, *widths.values())

    best = -optimize.minimize(loss, [-1, 0], method="Nelder-Mead").fun
    result = fitted(X, Y, w=W, degree=2, bayes=True, penalty="plain", **given)
    assert metrics_of(result)["log_evidence"] == pytest.approx(best, abs=1e-4)


def test_metrics_follow_their_definitions():
    result = fitted(X, Y, w=W, degree=2)
    residuals = Y - np.polyval(np.polyfit(X, Y, 2, w=W**0.5), X)
    sse, metrics = W @ residuals**2, metrics_of(result)
    r2 = 1 - sse / (W @ (Y - np.average(Y, weights=W)) ** 2)
    wanted = {"sse": sse, "rmse": math.sqrt(sse / W.sum()), "residual_sd": math.sqrt(sse / 7), "r2": r2}
    wanted |= {"adjusted_r2": 1 - (1 - r2) * 9 / 7, "gcv": sse / W.sum() / 0.7**2, "effective_parameters": 3}
    assert {key: metrics[key] for key in wanted} == pytest.approx(wanted, rel=1e-11)
    assert summarise_influence(result).max_error == pytest.approx(np.abs(residuals).max())


@pytest.mark.parametrize("known", [False, True])
def test_information_criteria_follow_from_the_normal_likelihood(known):
    result = fitted(X, Y, degree=2, **({"sigma": W**-0.5} if known else {"w": W}))
    residuals, n = Y - np.polyval(np.polyfit(X, Y, 2, w=W**0.5), X), len(X)
    scale = 1 if known else math.sqrt(W @ residuals**2 / n)
    deviance = -2 * stats.norm.logpdf(residuals, scale=scale / W**0.5).sum()
    # What no choice of model can change is left out.
    deviance -= n * math.log(math.tau) + (-np.log(W).sum() if known else n)
    k, metrics = 3 if known else 4, metrics_of(result)
    assert metrics["aicc"] == pytest.approx(deviance + 2 * k + 2 * k * (k + 1) / (n - k - 1))
    assert metrics["bic"] == pytest.approx(deviance + k * math.log(n))


def test_many_inputs_take_little_memory():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(400, 100)), random.normal(size=100)
    tracemalloc.start()
    result = fitted(x, y)
    design = result.basis.user_design(tuple(x))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(design @ result.values, y, atol=1e-9)
    assert peak < 50 * 8 * 400**2


@pytest.mark.parametrize("settings", [{"noise_sd": 1e155}, {"prior_sd": 1e-170}])
def test_a_bayesian_width_whose_square_does_not_exist_is_refused(settings):
    with pytest.raises(Refusal, match="to square"):
        fitted(X, Y, bayes=True, **settings)


def test_x_at_the_ends_of_floating_point_is_refused():
    with pytest.raises(Refusal, match="too large"):
        fitted([-1.797e308, 0, 1.797e308], [1, 2, 4])
