import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.solver.basis import Span
from core.solver.chebyshev import Chebyshev
from core.solver.problem import Problem
from core.solver.robust import mm_estimate
from core.solver.robust.acceleration import gain, step_ahead
from core.solver.robust.s_estimate import bisquare_loss, bisquare_weights, resistant_fit
from core.solver.sample import Sample
from core.solver.triangle import reduce
from tests.core.fitting.support import fitted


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


def test_the_rounds_end_once_only_rounding_moves_the_curve(monkeypatch):
    random = np.random.default_rng(1)
    x = random.uniform(0.2, 10, 300)
    y = 5 * np.exp(-x / 2.2) + random.normal(0, 0.05, 300) + (random.random(300) < 0.02)
    rounds = []
    monkeypatch.setattr(mm_estimate, "step_ahead", lambda *given: rounds.append(1) or step_ahead(*given))

    def curve():
        return fitted(x, y, kind="rbf", centers=13, width=4.8, ridge=0.03, penalty="curvature", robust=True).predict(
            (x,)
        )

    quick, few = curve(), len(rounds)
    monkeypatch.setattr(mm_estimate, "_have_stalled", lambda moves: False)
    assert_allclose(quick, curve(), atol=1e-4)
    assert few < len(rounds) / 4


@pytest.mark.parametrize(
    "moves",
    [
        [1e-3, 2e-3, 4e-3, 8e-3, 6e-3, 3e-3],  # a point is losing its weight
        [1e-3, 2e-3, 5e-4, 1e-3, 2e-4, 4e-4],  # closing in, to and fro
        [0.1, 0.5, 0.3, 0.6, 0.4, 0.5],  # by more than a standard error
    ],
)
def test_rounds_that_still_get_somewhere_go_on(moves):
    assert not mm_estimate._have_stalled(moves)
