import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.models.rbf import Bumps
from core.solver.basis import Span
from core.solver.problem import Problem
from core.solver.sample import Sample
from core.solver.triangle import factor
from tests.core.fitting.support import fitted


def bumps(count=220, width=1.0, kernel="gaussian"):
    return Bumps((Span(0, 10),), (tuple(np.linspace(0, 10, count)),), width, kernel)


def gaussians(x, count=220, width=1.0):
    return np.column_stack([np.ones(len(x)), np.exp(-(((x[:, None] - np.linspace(0, 10, count)) / width) ** 2))])


@pytest.mark.parametrize(
    ("width", "kernel"),
    [(0.7, "gaussian"), (3, "gaussian"), (50, "gaussian"), (3, "multiquadric"), (3, "inverse-multiquadric")],
)
def test_every_row_within_the_range_lies_in_the_space(width, kernel):
    basis, near_an_end = bumps(width=width, kernel=kernel), np.geomspace(1e-9, 1, 100)
    rows = basis.design((np.r_[np.random.default_rng(0).uniform(0, 10, 2000), near_an_end, 10 - near_an_end],))
    assert np.abs(rows @ basis.row_space.outside).max() < 1e-13


@pytest.mark.parametrize("basis", [bumps(count=100), bumps(width=0.1), bumps(width=1e-300), bumps(kernel="cubic")])
def test_few_or_independent_columns_have_none(basis):
    assert basis.row_space is None


@pytest.mark.parametrize(("farthest", "condensed"), [(10, True), (12, False)])
def test_the_triangle_keeps_every_inner_product_even_of_points_beyond_the_range(farthest, condensed):
    random = np.random.default_rng(1)
    x, y, w = random.uniform(0, farthest, 400), random.normal(size=400), random.uniform(0.1, 9, 400)
    triangle, rows = factor(bumps(), Sample((x,), y, w), 0.0), np.column_stack([gaussians(x), y]) * np.sqrt(w)[:, None]
    assert (np.count_nonzero(triangle.r.any(axis=1)) < 100) == condensed
    assert not np.tril(triangle.r, -1).any()
    assert_allclose(triangle.r.T @ triangle.r, rows.T @ rows, atol=1e-10)
    damped = np.vstack([rows[:, :-1], 0.1 * np.eye(221)[1:]])
    expected = np.linalg.lstsq(damped, np.append(rows[:, -1], np.zeros(220)))[0]
    assert_allclose(Problem(bumps(), triangle).solve(0.01).coefficients, expected, atol=1e-9)


@pytest.mark.parametrize(
    "settings", [{}, {"intercept": False}, {"penalty": "plain", "ridge": 0.5}, {"bayes": True}, {"robust": True}]
)
@pytest.mark.parametrize("count", [30, 300])
def test_a_fit_in_the_space_is_the_fit_without_it(monkeypatch, settings, count):
    random, grid = np.random.default_rng(2), (np.linspace(-2, 12, 50),)
    x = random.uniform(0, 10, count)
    y = np.sin(x) + random.normal(0, 0.1, count)

    def figures():
        each = fitted(x, y, kind="rbf", centers=220, width=1.0, **settings)
        errors = [coefficient.error for coefficient in each.coefficients]
        return np.r_[each.predict(grid), each.curve.error_at(grid), each.values, errors, each.rank, each.sse]

    quick = figures()
    monkeypatch.setattr(Bumps, "row_space", None)
    assert_allclose(quick, figures(), rtol=1e-7, atol=1e-10)


@pytest.mark.parametrize("odd", [5.0, np.nan, np.inf, -40.0])
def test_narrow_bumps_have_their_values_at_points_in_any_order(odd):
    x = np.append(np.random.default_rng(3).uniform(-1, 11, 500), odd)
    assert_allclose(bumps(width=0.05).design((x,)), gaussians(x, width=0.05), rtol=1e-12, atol=1e-86)


@pytest.mark.parametrize("shape", [(221,), (221, 3)])
@pytest.mark.parametrize("width", [1e-4, 0.05, 0.3])
def test_narrow_bumps_add_up_as_all_of_the_design_would(shape, width):
    random = np.random.default_rng(4)
    x, directions = np.r_[random.uniform(-1, 3, 300), random.uniform(8, 40, 100), 0, 10], random.normal(size=shape)
    assert_allclose(
        bumps(width=width).design_along((x,), directions), gaussians(x, width=width) @ directions, atol=1e-13
    )
