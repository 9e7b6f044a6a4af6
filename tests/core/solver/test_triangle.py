"""Rows taken out of a triangle, against the triangle of the others made anew."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.solver.basis import Span
from core.solver.chebyshev import Chebyshev
from core.solver.problem import Problem
from core.solver.sample import Sample
from core.solver.triangle import reduce, reduce_together, upper_triangle

BASIS = Chebyshev((Span(0, 10),), 6)


def points(seed, count=10_000):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, count)
    return Sample((x,), 1e6 + np.sin(x) + random.normal(0, 0.1, count), random.choice([0, 0.5, 1, 4], count))


def assert_as_if_never_there(sample, rows):
    found, wanted = reduce(BASIS, sample).without(rows), reduce(BASIS, sample.without(rows)).triangle
    mine, theirs = (Problem(BASIS, each).solve(0) for each in (found, wanted))
    assert_allclose(found.totals, wanted.totals, rtol=1e-12)
    assert_allclose(mine.coefficients, theirs.coefficients, rtol=1e-14, atol=1e-11)
    assert mine.sse == pytest.approx(theirs.sse, rel=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_ordinary_rows_are_downdated(seed):
    sample, rows = points(seed), np.arange(seed, 10_000, 97)
    assert reduce(BASIS, sample).downdated(rows)
    assert_as_if_never_there(sample, rows)


@pytest.mark.parametrize("spoilt", ["y", "w"])
@pytest.mark.usefixtures("short_stretches")
def test_a_row_that_holds_most_of_a_direction_is_not(spoilt):
    sample, rows = points(0), np.array([5000])
    sample.w[rows] = 1
    getattr(sample, spoilt)[rows] = 1e13
    assert reduce(BASIS, sample).downdated(rows) is None
    assert_as_if_never_there(sample, rows)


@pytest.mark.parametrize("shape", [(4096, 1), (5001, 12), (4099, 100), (2500, 101), (3, 5)])
def test_slabs_give_the_triangle_of_the_whole(shape):
    matrix = np.random.default_rng(0).normal(size=shape)
    r = upper_triangle(matrix)
    assert np.array_equal(r, np.triu(r))
    assert_allclose(r.T @ r, matrix.T @ matrix, atol=1e-10)


def test_many_outputs_reduced_together_take_little_memory(monkeypatch):
    monkeypatch.setattr("core.stretches._THREADS", 1)
    line, first = Chebyshev(BASIS.spans, 1), points(0, 150_000)
    samples = [Sample(first.x, first.y * factor, first.w) for factor in range(1, 17)]
    tracemalloc.start()
    last = reduce_together(line, samples)[-1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    for mine, alone in zip(last.parts, reduce(line, samples[-1]).parts, strict=True):
        assert_allclose(np.abs(mine.r), np.abs(alone.r), rtol=1e-9)
