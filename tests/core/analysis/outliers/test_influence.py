import numpy as np
import pytest

from core.analysis.outliers.influence import per_point, summarise_influence
from tests.core.fitting.support import fitted

X = np.array([0.0, 1, 1.5, 3, 4, 4.5, 6, 7, 8, 12])
Y = np.array([1.2, 0.4, 2.2, 2.9, 7.0, 4.1, 6.6, 6.4, 8.8, 9.0])
W = np.array([1.0, 2, 0.5, 4, 1, 3, 1, 0.25, 2, 1])


@pytest.mark.parametrize("ridge", [0.0, 3.0])
@pytest.mark.parametrize("intercept", [True, False])
def test_closed_forms_equal_really_deleting_the_point(ridge, intercept):
    settings = {"degree": 2, "ridge": ridge, "penalty": "plain", "intercept": intercept}
    whole = fitted(X, Y, w=W, **settings)
    curve, p = whole.predict((X,)), whole.solution.parameters
    misses = []
    for i, found in enumerate(zip(*per_point(whole, "leverage", "studentized", "cooks_distance"), strict=True)):
        rest = fitted(X, Y, w=W * (np.arange(10) != i), **settings)
        h = fitted(X, Y + (np.arange(10) == i), w=W, **settings).predict((X,))[i] - curve[i]
        t = np.sqrt(W[i]) * (Y[i] - curve[i]) / (rest.noise * np.sqrt(1 - h))
        cook = W @ (curve - rest.predict((X,))) ** 2 / (p * whole.noise**2)
        assert found == pytest.approx((h, t, cook), rel=1e-8)
        misses.append(Y[i] - rest.predict((X,))[i])
    assert summarise_influence(whole).loo_rmse == pytest.approx(
        np.sqrt(np.average(np.square(misses), weights=W)), rel=1e-9
    )


def test_a_point_that_decides_the_curve_alone_is_lonely_and_has_no_score():
    result = fitted([8] * 9 + [19], Y)
    assert list(summarise_influence(result).influential) == [9]
    assert np.isnan([summarise_influence(result).loo_rmse, per_point(result, "studentized")[0][9]]).all()
