import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.outliers.detection import find_outliers
from core.solver import problem
from core.solver.noise import assessment
from core.solver.robust import s_estimate
from tests.core.fitting.support import errors_of, fitted


@pytest.mark.parametrize(
    "settings", [{}, {"intercept": False}, {"penalty": "curvature", "ridge": 1e-4}, {"bayes": True}]
)
def test_directions_that_the_data_do_not_bear_on_are_set_aside_to_no_effect(monkeypatch, settings):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 40)
    y, results, grid = np.sin(x) + random.normal(0, 0.1, 40), [], (np.linspace(0, 10, 50),)
    for least in 1, 1000:
        monkeypatch.setattr(problem, "_WORTH_SETTING_ASIDE", least)
        each = fitted(x, y, kind="rbf", centers=70, width=0.2, **settings)
        results.append([each.predict(grid), each.curve.error_at(grid), errors_of(each), each.effective_parameters])
    for quick, slow in zip(*results, strict=True):
        assert_allclose(quick, slow, rtol=1e-6, atol=1e-9)


def test_a_robust_fit_of_many_terms_is_tuned_as_if_the_outliers_were_absent():
    random = np.random.default_rng(1)
    x = random.uniform(0, 10, 500)
    y, bad, settings = np.sin(x) + random.normal(0, 0.1, 500), np.arange(500) < 25, {"centers": 210, "width": 0.5}
    robust, clean = (
        fitted(x, y + 20 * bad, kind="rbf", robust=True, **settings),
        fitted(x[~bad], y[~bad], kind="rbf", **settings),
    )
    assert robust.resolved.ridge == pytest.approx(clean.resolved.ridge, rel=0.3)
    assert_allclose(robust.predict((x,)), clean.predict((x,)), atol=0.03)


def wavy(uneven=False, **settings):
    random = np.random.default_rng(2)
    x = random.uniform(0, 10, 400)
    y = np.sin(x) + random.normal(0, 0.1, 400) * (1 + x * uneven) + 0.7 * (np.arange(400) == 7)
    return fitted(x, y, kind="rbf", centers=120, width=0.5, **settings)


def test_neither_a_robust_fit_nor_the_first_round_of_its_review_is_factored_twice(monkeypatch):
    seen, factor = [], problem.Problem.__init__

    def noted(self, basis, triangle, *others):
        seen.append(triangle.r.tobytes())
        factor(self, basis, triangle, *others)

    monkeypatch.setattr(problem.Problem, "__init__", noted)
    result = wavy(robust=True)
    assert len(set(seen)) == len(seen)
    seen.clear()
    assert 7 in find_outliers(result).rows
    assert seen.count(seen[0]) == 1


def test_unseen_directions_are_left_out_of_the_noise_to_no_effect(monkeypatch):
    widths, errors, leading = [], [], assessment.leading_directions
    monkeypatch.setattr(
        assessment, "leading_directions", lambda d, least: widths.append(d.shape[1]) or leading(d, least)
    )
    for unseen in assessment._UNSEEN, 0:
        monkeypatch.setattr(assessment, "_UNSEEN", unseen)
        errors.append(wavy(uneven=True).curve.error_at((np.linspace(0, 10, 50),)))
    assert widths[0] < widths[-1] / 2
    assert_allclose(*errors, rtol=1e-7)


@pytest.mark.parametrize("degree", [14, 15, 20, 35])
def test_a_robust_curve_that_can_meet_every_point_does(degree):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 15)
    y = np.sin(1.3 * x) + 0.3 * x + random.normal(0, 0.2, 15)
    assert_allclose(fitted(x, y, degree=degree, robust=True).predict((x,)), y, atol=1e-8)


def test_a_start_of_many_terms_is_the_same_by_the_normal_equations(monkeypatch):
    verdicts, judge = [], s_estimate._is_well_conditioned
    monkeypatch.setattr(s_estimate, "_is_well_conditioned", lambda grams: verdicts.append(judge(grams)) or verdicts[-1])
    quick = wavy().start
    monkeypatch.setattr(s_estimate, "_FEW_TERMS", np.inf)
    assert any(verdicts)
    assert_allclose(quick.coefficients, wavy().start.coefficients, atol=1e-8)


@pytest.mark.parametrize(("least", "safe"), [(1e-2, True), (1e-8, False), (0, False)])
def test_normal_equations_that_would_lose_too_many_digits_are_not_used(least, safe):
    assert s_estimate._is_well_conditioned(np.array([np.eye(2), np.diag([1, least])])) == safe
