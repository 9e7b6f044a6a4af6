import numpy as np
from numpy.testing import assert_allclose

from tests.core.fitting.support import fitted


def test_a_robust_fit_takes_no_lone_spike_for_a_peak_but_keeps_a_narrow_one():
    x, random = np.arange(200.0), np.random.default_rng(0)
    y = 5 * np.exp(-(((x - 60) / 8) ** 2)) + 4 * np.exp(-(((x - 140.3) / 2) ** 2)) + random.normal(0, 0.05, 200)
    y[[20, 100, 170]] += 2
    result = fitted(x, y, kind="peaks", robust=True)
    assert result.resolved.model.peaks == 2
    assert_allclose(result.values[2::3], [60, 140.3], atol=0.1)
