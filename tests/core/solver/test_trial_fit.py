import numpy as np
import pytest

from core.models.fourier import Waves
from core.solver import design
from core.solver.basis import Span
from core.solver.problem import Problem, least_squares
from core.solver.sample import Sample
from core.solver.search import Linearised, TrialFit, gauss_newton, linearised
from core.solver.triangle import reduce

SPANS = (Span(0, 10),)


def tried(waves, points):
    return waves.stepped(TrialFit(waves, points), points)


def wave(count, noise):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, count)
    return Sample((x,), 50 + np.sin(2 * x) + noise * random.standard_normal(count), random.uniform(0.5, 2, count))


@pytest.mark.parametrize("kept_cells", [1, 10**7])
def test_trial_agrees_with_qr(monkeypatch, kept_cells):
    monkeypatch.setattr(design, "_MOST_CELLS", kept_cells)
    points = wave(10_000, 0.1)
    exact = linearised(Waves(SPANS, 5, 3.1, 2, estimated=True), points)
    assert tried(Waves(SPANS, 5, 3.1, 2), points) == pytest.approx(exact, rel=1e-8)


def test_trial_of_exact_data_leaves_only_rounding():
    assert TrialFit(Waves(SPANS, 5, np.pi, 2), wave(200, 0)).sse < 1e-22


def test_trial_of_dependent_columns_is_never_too_good():
    basis, points = Waves(SPANS, 30, 25, 2), wave(200, 0.1)
    assert 1 <= TrialFit(basis, points).sse / least_squares(basis, points).sse < 1.2


def test_trial_takes_no_step_that_gains_nothing():
    points = wave(200, 0.1)
    period, _ = gauss_newton(lambda p: linearised(Waves(SPANS, 2, p, 0, True), points), 3.1, 0.1, (1, 9), 12)
    assert tried(Waves(SPANS, 2, period + 1e-5, 0), points).step == 0


def test_steps_that_fall_short_are_lengthened():
    found, _ = gauss_newton(lambda value: Linearised((value - 2) ** 2, (2 - value) / 20), 1, 5, (0, 9), 3)
    assert found == pytest.approx(2)


def test_the_step_along_a_direction_is_its_coefficient_or_0_if_it_adds_nothing():
    basis, points = Waves(SPANS, 3, 3.1, 1, estimated=True), wave(200, 0.1)
    problem, direction = Problem(basis, reduce(basis, points).triangle), np.linspace(1, 2, basis.size)
    columns, root = basis.design(points.x), np.sqrt(points.w)
    widened = np.column_stack([columns[:, : basis.terms], columns @ direction]) * root[:, None]
    assert problem.step_along(direction) == pytest.approx(np.linalg.lstsq(widened, points.y * root)[0][-1], rel=1e-9)
    direction[basis.terms :] = 0
    assert problem.step_along(direction) == 0
