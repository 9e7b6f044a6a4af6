import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares
from scipy.stats import norm, t

from core.solver.nonlinear import profile
from core.solver.nonlinear.constraints import NO_CONSTRAINTS, Constraints
from core.solver.nonlinear.descent import descend
from core.solver.nonlinear.profile import profile_intervals
from core.solver.nonlinear.search import search
from tests.core.solver.nonlinear.support import function_of, sample_of

DECAY = function_of("A*exp(-x/tau) + c")
POINTS = sample_of([0.1, 0.9, 2.2, 2.8, 4.1, 5.2, 5.9, 7.1], [9.6, 7.4, 4.3, 3.9, 2.3, 1.9, 1.4, 1.3])


def intervals(function, sample, best, constraints=NO_CONSTRAINTS, known=False):
    dof = sample.count - len(constraints.region(function).free)
    noise = (1, np.inf) if known else (np.sqrt(best.sse / dof), dof)
    return profile_intervals(function, sample, best, constraints, 0.95, *noise)


def test_against_lmfit():
    """From `conf_interval` of lmfit 1.3.4, which finds its ends to about three digits."""
    ends = intervals(DECAY, POINTS, search(DECAY, POINTS))
    assert_allclose(ends, [[8.7583, 10.1077], [2.0436, 3.0970], [-0.1033, 1.2208]], atol=2e-3)


@pytest.mark.parametrize(("count", "noise", "known"), [(12, 0.2, False), (12, 0.2, True), (20_000, 8, False)])
def test_the_least_sse_at_each_end(count, noise, known):
    x = np.linspace(0, 8, count)
    y = 5 * np.exp(-x / 2) + np.random.default_rng(0).normal(0, noise, count)
    sample = sample_of(x, y, np.full(count, noise**-2))
    best = search(DECAY, sample)
    ends = intervals(DECAY, sample, best, known=known)
    rise = norm.ppf(0.975) ** 2 if known else best.sse / (count - 3) * t.ppf(0.975, count - 3) ** 2
    for index, end in zip([0, 0, 1, 1, 2, 2], ends.ravel(), strict=True):

        def residuals(others, index=index, end=end):
            return (DECAY((x,), np.insert(others, index, end)) - y) / noise

        least = 2 * least_squares(residuals, np.delete(best.values, index), ftol=1e-13).cost
        assert least - best.sse == pytest.approx(rise, rel=1e-4 if count < 100 else 0.03)


def test_bounds_and_fixed_values():
    constraints = Constraints({"A": 9.4}, {"c": (0.3, np.inf)})
    ends = intervals(DECAY, POINTS, search(DECAY, POINTS, constraints), constraints)
    assert np.isnan(ends[0]).all()
    assert ends[2, 0] == 0.3


@pytest.mark.parametrize("bend", [-0.002, 0.01])
def test_an_open_end(bend):
    saturation, constraints, x = function_of("V*x/(K + x)"), Constraints(bounds={"K": (0, np.inf)}), np.arange(1.0, 13)
    y = 2 * x + bend * x**2 + 0.3 * (-1) ** x
    best = search(saturation, sample_of(x, y), constraints)
    low, high = intervals(saturation, sample_of(x, y), best, constraints)[1]
    shape = x / (low + x)
    assert high == np.inf
    assert y @ y - (shape @ y) ** 2 / (shape @ shape) == pytest.approx(
        best.sse * (1 + t.ppf(0.975, 10) ** 2 / 10), 1e-3
    )


def test_many_points_that_press_against_a_bound_are_profiled_on_a_few(monkeypatch):
    x = np.linspace(0, 8, 30_000)
    sample = sample_of(x, 5 * np.exp(-x / 2) + np.random.default_rng(0).normal(-0.02, 0.5, len(x)))
    constraints = Constraints(bounds={"c": (0, np.inf)})
    best, sizes = search(DECAY, sample, constraints), set()
    assert best.on_bound == ("c",)
    monkeypatch.setattr(
        profile, "descend", lambda f, points, *rest: sizes.add(len(points)) or descend(f, points, *rest)
    )
    quick = intervals(DECAY, sample, best, constraints) - best.values[:, None]
    assert max(sizes) < 1000
    monkeypatch.setattr(profile, "_MOST_POINTS", len(x))
    assert_allclose(quick, intervals(DECAY, sample, best, constraints) - best.values[:, None], rtol=0.03)
