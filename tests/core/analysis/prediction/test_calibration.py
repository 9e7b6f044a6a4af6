import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.prediction.calibration import back_calculate, detection_limits, solve_for
from core.analysis.prediction.intervals import predict
from tests.core.fitting.support import fitted

X = np.arange(6.0)
Y = np.array([1.0, 3.1, 4.9, 7.2, 8.9, 11.1])


def test_a_line_follows_the_classical_formulas():
    result, (b, a) = fitted(X, Y), np.polyfit(X, Y, 1)
    s = np.sqrt(np.sum((Y - a - b * X) ** 2) / 4)
    roots, limits = solve_for(result, [9])[0], detection_limits(result)
    assert_allclose(roots.x, [(9 - a) / b])
    assert_allclose(roots.se, s / b * np.sqrt(1 + 1 / 6 + (9 - Y.mean()) ** 2 / b**2 / (6 * X.var())))
    assert_allclose([limits.detection, limits.quantitation], [3.3 * s / b, 10 * s / b])
    assert_allclose(back_calculate(result, np.arange(6))[0], (Y - a) / b)


@pytest.mark.parametrize(("reading", "wanted"), [(21, [3, 7]), (25, [5]), (0, [0, 10]), (24.999999, [4.999, 5.001])])
@pytest.mark.parametrize("origin", [0, 1e9])
def test_every_root_is_found_once(reading, wanted, origin):
    x = np.arange(11.0)
    assert_allclose(solve_for(fitted(x + origin, x * (10 - x), degree=2), [reading])[0].x - origin, wanted, atol=1e-6)


def test_many_roots_none_and_a_pole():
    x = np.linspace(0.1, 100, 3000)
    roots, none = solve_for(fitted(x, np.sin(2 * np.pi * x), kind="fourier", period=1.0), [0.99, 2])
    assert (len(roots.x), len(none.x)) == (200, 0)
    assert "outside" in none.note
    assert not len(solve_for(fitted(X, 1 / (X - 2.4), kind="custom", terms="1/(x-2.4)"), [0])[0].x)


def test_a_root_beside_where_a_term_ends_has_an_error():
    roots = solve_for(fitted(X, np.sqrt(X) + 0.01 * (-1) ** X, kind="custom", terms="sqrt(x)"), [0.5])[0]
    assert np.isfinite(roots.se).all() and len(roots.x) == 1


def test_a_new_point_is_weighted_by_the_fits_rule():
    result = fitted(X + 1, Y, weighting="1/x2")
    found = predict(result, (np.array([2.0, 9]),))
    assert_allclose(
        found.prediction**2 - found.confidence**2, (result.critical_value * result.noise * np.array([2, 9])) ** 2
    )
    assert list(found.outside) == [False, True]
