import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

from core.solver.nonlinear import descent
from tests.benchmarks.data import points
from tests.core.solver.nonlinear.support import function_of, sample_of

COUNT = 70_000


def by_scipy(function, sample, start):
    return least_squares(lambda v: function(sample.x, v) - sample.y, start, x_scale="jac", ftol=1e-15, xtol=1e-15)


def test_a_long_descent_meets_all_of_many_points_only_a_few_times(monkeypatch):
    function, sample = function_of("A*exp(-x/tau)*cos(2*pi*x/period + phase) + c"), sample_of(*points(COUNT))
    start, sizes, linearisation = np.array([1.2, 13, 12, 2, 1.5]), [], descent.linearisation

    def counted(function, points, region):
        triangle_at = linearisation(function, points, region)
        return lambda values: sizes.append(len(points)) or triangle_at(values)

    monkeypatch.setattr(descent, "linearisation", counted)
    found = descent.descend(function, sample, start, tolerance=1e-3)
    assert found.converged and sizes.count(COUNT) < len(sizes) / 2
    assert_allclose(found.sse, 2 * by_scipy(function, sample, found.values).cost, rtol=1e-10)


def test_bins_that_blur_the_curve_do_not_lead_the_descent_astray(monkeypatch):
    monkeypatch.setattr(descent, "_USUAL_STEPS", 1)
    monkeypatch.setattr(descent, "binned", lambda *_: sample_of([0, 1, 2, 3], [0, 3, -1, 8]))
    function, x = function_of("A*sin(k*x)"), np.linspace(0, 10, COUNT)
    found = descent.descend(function, sample_of(x, 2 * np.sin(40 * x)), np.array([1.8, 40.05]))
    assert_allclose(found.values, [2, 40])
