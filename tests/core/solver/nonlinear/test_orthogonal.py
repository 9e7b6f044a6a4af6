import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.solver.nonlinear.orthogonal import SmoothCurve, orthogonal_fit
from core.solver.nonlinear.search import search
from tests.core.solver.nonlinear.support import function_of, sample_of

X, Y = [0.1, 0.9, 2.2, 2.8, 4.1, 5.2, 5.9, 7.1], [9.6, 7.4, 4.3, 3.9, 2.3, 1.9, 1.4, 1.3]


def fitted(text, sample, sigma_x):
    """The fit, and its standard errors."""
    function = function_of(text)
    curve = SmoothCurve(function, lambda x, values: function.linearised(x, values)[1], function.slope)
    fit = orthogonal_fit(curve, sample, np.array(sigma_x, float), search(function, sample).values)
    jacobian = (curve.jacobian((fit.x,), fit.values) * np.sqrt(fit.w))[:, fit.w > 0]
    return fit, np.linalg.norm(np.linalg.pinv(jacobian), axis=0)


def test_pearsons_points_with_yorks_weights():
    x, y = [0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4], [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5]
    wx, wy = np.array([1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1]), [1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]
    fit, errors = fitted("a + b*x", sample_of(x, y, wy), wx**-0.5)
    assert_allclose([*fit.values, fit.chi2], [5.479910224, -0.4805334076, 11.866353194], rtol=1e-8)
    assert_allclose(errors, [0.29497074, 0.05798501], rtol=1e-6)


def test_a_decay_against_odrpack():
    """From odrpack 0.8.0. A row that is not used changes nothing."""
    fit, errors = fitted("A*exp(-x/tau) + c", sample_of([*X, np.nan], [*Y, 1], [100] * 8 + [0]), [0.15] * 9)
    assert_allclose([*fit.values, fit.chi2], [9.4783546, 2.3431367, 0.7691358, 5.6055969], rtol=1e-6)
    assert_allclose(errors, [0.4565364, 0.2162758, 0.1848129], rtol=1e-5)
    assert_allclose(fit.x[:3], [0.1638015, 0.8404570, 2.2953325], rtol=1e-5)
    assert fit.converged


def test_with_no_errors_in_x_it_is_least_squares():
    sample, text = sample_of(X, Y), "A*exp(-x/tau) + c"
    assert fitted(text, sample, [0] * 8)[0].chi2 == pytest.approx(search(function_of(text), sample).sse)
