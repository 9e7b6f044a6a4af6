import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.solver.basis import Span
from core.solver.chebyshev import Chebyshev
from core.solver.problem import Problem
from core.solver.robust import mm_estimate
from core.solver.robust.acceleration import gain
from core.solver.robust.s_estimate import bisquare_loss, bisquare_weights, resistant_fit
from core.solver.sample import Sample
from core.solver.triangle import reduce


def test_gain_is_the_distance_between_the_parabola_and_the_loss():
    earlier, residuals = np.random.default_rng(0).normal(0, 0.8, (2, 5000))
    parabola = bisquare_loss(earlier) / 6 + bisquare_weights(earlier) * (residuals**2 - earlier**2) / 2
    expected = np.sum(parabola - bisquare_loss(residuals) / 6) - (3**2 + 4**2) / 2
    assert gain(np.array([3.0, 4.0]), earlier, residuals) == pytest.approx(expected)


def robust_fit(x, y, degree):
    """The coefficients in standard errors, and the number of rounds on all the points."""
    basis, sample, sizes = Chebyshev((Span(x.min(), x.max()),), degree), Sample((x,), y, np.ones(len(x))), []

    def solve(points):
        sizes.append(len(points))
        reduction = reduce(basis, points)
        return reduction, Problem(basis, reduction.triangle).solve(0)

    reduction, ordinary = solve(sample)
    start = resistant_fit(Problem(basis, reduction.triangle), ordinary, sample, False)
    robust, _ = mm_estimate.reweight(start, sample, solve, degree + 1)
    coefficients = Problem(basis, robust.triangle).solve(0).coefficients
    return reduction.triangle.r[:-1, :-1] @ coefficients / 0.2, sizes.count(len(x)) - 1


@pytest.mark.parametrize(("count", "spread", "tolerance"), [(300, 0, 1e-5), (80_000, 0, 0.1), (80_000, 1.5, 0.1)])
def test_same_fit_as_plain_reweighting_in_fewer_rounds(monkeypatch, count, spread, tolerance):
    random = np.random.default_rng(0)
    x = random.lognormal(0, spread, count) if spread else random.uniform(0, 10, count)
    y = np.sin(2 * x) * (not spread) + random.normal(0, 0.2, count) + 3 * (random.random(count) < 0.05)
    quick, rounds = robust_fit(x, y, 3 if spread else 10)
    monkeypatch.setattr(mm_estimate, "step_ahead", lambda _, solution, *rest: np.zeros(len(solution.filters)))
    monkeypatch.setattr(mm_estimate, "_SETTLED_IF_LARGE", 1e-3)
    plain, plain_rounds = robust_fit(x, y, 3 if spread else 10)
    assert_allclose(quick, plain, atol=tolerance)
    assert 2 * rounds < plain_rounds or spread


def test_step_that_the_sample_misjudges_is_not_taken(monkeypatch):
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 10, 100), random.normal(0, 0.2, 100)
    expected = robust_fit(x, y, 2)[0]
    monkeypatch.setattr(mm_estimate, "step_ahead", lambda *_: np.full(3, 100.0))
    assert_allclose(robust_fit(x, y, 2)[0], expected, atol=1e-5)
