import numpy as np
import pytest
from numpy.testing import assert_array_equal

from core.solver.binning import order_along_x, tied_rows
from core.solver.sample import Sample

PLACES = {
    "spread": lambda random, count: random.normal(size=count),
    "rising": lambda random, count: np.arange(count) - 5.0,
    "repeated": lambda random, count: random.integers(-3, 4, count) * 0.1,
    "apart in the last bits": lambda random, count: np.r_[0, 1 + random.integers(0, 99, count - 1) * 2.0**-52],
    "over 600 decades": lambda random, count: random.choice([-1, 1], count) * 10 ** random.uniform(-300, 300, count),
    "zeros of both signs": lambda random, count: random.choice([0.0, -0.0, 1.0], count),
}


@pytest.mark.parametrize("count", [2, 255, 256, 70_000])
@pytest.mark.parametrize("places", PLACES)
def test_the_order_and_the_ties_are_those_of_a_plain_sort(places, count):
    random = np.random.default_rng(count)
    x, w = PLACES[places](random, count), np.r_[1.0, random.random(count - 1) > 0.2 * (count % 2)]
    sample, used = Sample((np.where(w > 0, x, np.nan),), random.random(count), w), np.flatnonzero(w)
    assert_array_equal(order_along_x(sample), used[np.lexsort((sample[used].fingerprints(), x[used]))])
    _, which, counts = np.unique(x[used], return_inverse=True, return_counts=True)
    assert np.isin(used[counts[which] > 1], tied_rows(sample)).all()


def test_only_a_small_subset_is_kept_with_its_sample():
    x, y = np.random.default_rng(0).random((2, 10_000))
    sample = Sample((x,), y, np.ones(len(x)))
    assert sample.subset(100) is sample.subset(100)
    assert sample.subset(5000) is not sample.subset(5000)


def test_few_ties_are_remembered_from_the_last_sort(monkeypatch):
    x = np.random.default_rng(0).random(1000)
    x[5] = x[900]
    sample = Sample((x,), x, np.ones(len(x)))
    order_along_x(sample)
    monkeypatch.delattr("core.solver.binning._sorted")
    assert sorted(tied_rows(sample)) == [5, 900]
