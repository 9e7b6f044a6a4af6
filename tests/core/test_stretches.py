import numpy as np
import pytest

from core.analysis.outliers.influence import summarise_influence
from core.analysis.review import review
from core.arrays import BLOCK
from core.progress import Cancelled, watched
from core.stretches import over_stretches
from tests.core.fitting.support import errors_of, fitted

pytestmark = pytest.mark.usefixtures("short_stretches")


@pytest.mark.parametrize("count", [1, BLOCK, 5 * BLOCK + 1])
def test_each_row_comes_once_and_in_order(count):
    rows = np.arange(count)
    assert np.array_equal(np.concatenate(over_stretches(lambda part: rows[part], count, 4)), rows)


def test_the_threads_treat_overflow_as_their_caller_does():
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        over_stretches(lambda rows: np.exp(np.float64(rows.stop)), 3 * BLOCK, 4)


def test_a_cancelled_pass_does_no_more_work():
    def watcher(fraction):
        if fraction:
            raise Cancelled

    done = []
    with watched(watcher), pytest.raises(Cancelled):
        over_stretches(done.append, 50 * BLOCK, 4)
    assert done == [slice(0, BLOCK)]


@pytest.mark.parametrize("model", [{"degree": 6}, {"kind": "spline"}, {"kind": "exponential", "robust": True}])
def test_no_digit_depends_on_the_cores_and_only_rounding_on_the_stretches(model, monkeypatch):
    def numbers():
        random = np.random.default_rng(0)
        x = random.uniform(0, 10, 5 * BLOCK)
        found = review(fitted(x, np.exp(-x / 2) + 0.05 * random.standard_t(4, len(x)), **model))
        influence = found.influence.loo_rmse, found.influence.max_error
        return np.r_[found.result.values, errors_of(found.result), influence, np.sort(found.outliers.rows)]

    threaded = numbers()
    monkeypatch.setattr("core.stretches._THREADS", 1)
    assert np.array_equal(numbers(), threaded)
    monkeypatch.setattr("core.stretches._COLUMNS", 1000)
    assert numbers() == pytest.approx(threaded, rel=1e-6)


def test_an_influential_point_in_a_later_stretch_is_named_by_its_own_row():
    x = np.append(np.linspace(0, 1, 2 * BLOCK), 1000)
    assert summarise_influence(fitted(x, np.sin(50 * x))).influential.tolist() == [2 * BLOCK]
