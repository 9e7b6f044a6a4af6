import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.solver.nonlinear.search import search
from tests.core.solver.nonlinear.support import NIST, nist


@pytest.mark.parametrize("name", NIST)
def test_certified_values_are_found_with_no_starts(name):
    function, sample, certified, sse = nist(name)
    found = search(function, sample)
    values = found.values
    if name == "ENSO":  # NIST lists the longer period first
        values = np.concatenate([values[:3], values[6:], values[3:6]])
    assert_allclose(values, certified, rtol=1e-10)
    assert found.sse == pytest.approx(sse, rel=1e-9, abs=1e-26)
    assert (found.converged, found.runaway, found.on_bound, found.rival) == (True, (), (), None)
