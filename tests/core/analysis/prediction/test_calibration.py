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


def test_the_interval_of_an_x_on_a_line_is_fiellers():
    result, (b, a) = fitted(X, Y), np.polyfit(X, Y, 1)
    k, d, sxx = (result.critical_value * result.noise) ** 2, 9 - a - b * X.mean(), 6 * X.var()
    wanted = np.sort(np.roots([b**2 - k / sxx, -2 * b * d, d**2 - k * 7 / 6])) + X.mean()
    assert_allclose(solve_for(result, [9])[0].intervals, [wanted])


def test_an_interval_spans_a_plateau_and_may_have_no_end():
    x, noise = np.linspace(-5, 5, 20), 0.2 * np.random.default_rng(0).standard_normal(20)
    result = fitted(x, 0.04 * x**3 + noise, degree=3)
    ends = solve_for(result, [0.0])[0].intervals[0]
    found = predict(result, (ends,))
    assert_allclose(np.abs(found.y), found.prediction)
    assert ends[0] < -1 < 1 < ends[1]
    level = fitted(x, noise - np.polyfit(x, noise, 1)[0] * 0.9 * x)
    assert solve_for(level, [level.mean])[0].intervals.tolist() == [[-np.inf, np.inf]]


def test_a_detection_limit_rests_on_one_reading_near_the_blank():
    assert detection_limits(fitted(X, Y, w=7)).detection == pytest.approx(detection_limits(fitted(X, Y)).detection)
    x = np.geomspace(1, 1000, 60)
    y = 2 * x + np.hypot(0.5, 0.1 * x) * np.random.default_rng(0).standard_normal(60)
    assert detection_limits(fitted(x, y)).sigma == pytest.approx(0.5, rel=0.4)


def test_each_standard_is_read_on_its_own_branch():
    random = np.random.default_rng(0)
    x = random.uniform(0, 20, 3000)
    y = np.sin(x) + 0.1 * random.standard_normal(len(x))
    result = fitted(x, y, kind="fourier", harmonics=1, period=2 * np.pi, trend=0)
    level, a, b = result.values
    phase = np.arctan2(b, a)
    half_turns = np.floor((x - phase) / np.pi)
    with np.errstate(invalid="ignore"):
        expected = phase + half_turns * np.pi + np.arccos((y - level) / np.hypot(a, b) * (-1) ** half_turns)
    inner = (x > 2) & (x < 17)
    assert 100 < np.isnan(expected).sum() < 1000
    assert_allclose(back_calculate(result, np.arange(len(x)))[0][inner], expected[inner], atol=1e-8)


def test_a_standard_at_the_very_top_of_an_exact_curve_is_read():
    x = np.arange(11.0)
    assert_allclose(back_calculate(fitted(x, x * (10 - x), degree=2), np.arange(11))[0], x, atol=1e-6)


def test_a_standard_on_a_plateau_gets_no_x_that_misses_its_y():
    x = np.linspace(0, 60, 200)
    result = fitted(x, 5 - 4 * np.exp(-x) + 0.01 * np.random.default_rng(0).standard_normal(200), kind="exponential")
    found = back_calculate(result, np.arange(200))[0]
    assert np.isfinite(found[:10]).all()
    assert_allclose(result.predict((found[np.isfinite(found)],)), result.sample.y[np.isfinite(found)])


def test_low_doses_are_read_although_a_step_may_leave_the_curves_domain():
    dose = np.repeat(np.geomspace(1e-9, 1e-4, 8), 3)
    y = 5 + 90 / (1 + 3e-7 / dose) + 3 * np.random.default_rng(2).standard_normal(24)
    result = fitted(dose, y, kind="dose-response")
    bottom, top = result.predict((np.array([1e-30, 1e-3]),))
    reached = (y > bottom) & (y < top)
    assert_allclose(result.predict((back_calculate(result, np.arange(24))[0],))[reached], y[reached])


def test_standards_far_from_zero_are_read():
    x = np.linspace(0, 10, 30)
    y = x - 0.02 * x * x + 0.1 * np.random.default_rng(0).standard_normal(30)
    near, far = (back_calculate(fitted(x + origin, y, degree=2), np.arange(30))[0] - origin for origin in (0, 1.7e9))
    assert_allclose(far, near, atol=1e-5)
