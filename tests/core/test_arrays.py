import numpy as np
import pytest

from core.arrays import lengths


@pytest.mark.parametrize("size", [0, 1e-200, 1, 1e200])
def test_lengths_neither_overflow_nor_underflow(size):
    assert lengths(np.array([[3, 4], [5, 12]]) * np.array([[size], [1.0]])).tolist() == pytest.approx(
        [5 * size, 13], abs=0, rel=1e-15
    )
