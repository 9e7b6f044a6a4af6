import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.solver import problem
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
