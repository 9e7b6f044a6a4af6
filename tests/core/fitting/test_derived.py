import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.prediction.extremes import extremes_of
from core.document.changes import changes_of
from core.errors import Refusal
from tests.core.fitting.support import fitted

X = np.linspace(1, 9, 30)
Y = 2 + 3 * X - 0.4 * X**2 + np.random.default_rng(0).normal(0, 0.2, 30)
(C, B, A), COVARIANCE = np.polyfit(X, Y, 2, cov=True)


def error(*gradient):
    """For a gradient in the coefficients of x², x and 1."""
    return np.sqrt(gradient @ COVARIANCE @ gradient)


def test_area_slope_and_typed_quantities_of_a_parabola():
    result = fitted(X, Y, degree=2, area=(2.0, None), derive=(("top", "-b1/(2*[x^2])"),))
    (top, area), gradient = result.derived, ((9**3 - 8) / 3, (81 - 4) / 2, 7)
    assert (area.value, area.error) == pytest.approx((np.dot(gradient, (C, B, A)), error(*gradient)))
    assert (top.value, top.error) == pytest.approx((-B / (2 * C), error(B / (2 * C**2), -1 / (2 * C), 0)))
    at = (np.array([3.0]),)
    assert_allclose([result.curve.slope_at(at), result.curve.slope_error_at(at)], [[B + 6 * C], [error(6, 1, 0)]])
    [extreme] = extremes_of(result)
    assert extreme.kind == "maximum"
    assert extreme[1:] == pytest.approx(
        (top.value, top.error, A - B**2 / (4 * C), error(top.value**2, top.value, 1)), 1e-5
    )


@pytest.mark.parametrize("settings", [{}, {"degree": 0}, {"kind": "exponential-approach"}])
def test_a_curve_that_never_turns_has_no_extremes(settings):
    assert extremes_of(fitted(X, 1 - np.exp(-5 * X) + 0 * Y if settings else Y, **settings)) == []


def test_the_area_under_a_root_from_0_and_under_a_corner():
    x = np.linspace(0, 4, 20)
    assert fitted(x, 3 * x**0.3, kind="power", area=(None, None)).derived[-1].value == pytest.approx(
        3 * 4**1.3 / 1.3, 1e-9
    )
    assert fitted(x, np.abs(x - 1.234), kind="two-lines", area=(4.0, 0.0)).derived[-1].value == pytest.approx(
        -(1.234**2 + 2.766**2) / 2, 1e-9
    )


def test_a_slope_among_doses_of_many_decades():
    x = np.geomspace(1e-9, 1e-3, 20)
    result = fitted(x, 100 / (1 + 1e-8 / x), kind="hill")
    assert_allclose(result.curve.slope_at((np.array([1e-8]),)), 25e8, rtol=1e-6)


def test_a_quantity_of_no_parameter_is_exact():
    [turn] = fitted(X, Y, derive=(("turn", "2*pi"),)).derived
    assert (turn.value, turn.error) == (2 * np.pi, 0)


def test_a_found_period_may_be_derived_from():
    result = fitted(X, np.sin(3 * X) + Y / 50, kind="fourier", harmonics=1, derive=(("f", "1/P"),))
    [period], [frequency] = result.shape_parameters, result.derived
    assert (frequency.value, frequency.error) == pytest.approx((1 / period.value, period.error / period.value**2))


@pytest.mark.parametrize(("derive", "words"), [(("r", "speed/2"), "speed"), (("slope", "2*b1"), "parameter’s name")])
def test_a_mistaken_quantity_is_refused(derive, words):
    with pytest.raises(Refusal, match=words):
        fitted(X, Y, derive=(derive,))


def test_a_range_leaves_points_out_and_changes_none():
    result, inside = fitted(X, Y, x_range=(X[5], X[20])), slice(5, 21)
    assert_allclose(result.values, np.polyfit(X[inside], Y[inside], 1)[::-1])
    assert not changes_of(result.document)
    with pytest.raises(Refusal, match="within the range"):
        fitted(X, Y, x_range=(20.0, None))
