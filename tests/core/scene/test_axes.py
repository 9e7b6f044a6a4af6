import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.view import View
from core.scene.projection import Projection
from core.scene.shapes import Axis
from core.scene.ticks import ticks_of


@pytest.mark.parametrize(
    ("log", "limits", "labels"),
    [
        (True, (-9.2, -6.9), ["10⁻⁹", "10⁻⁸", "10⁻⁷"]),
        (True, (-4.2, -1.9), ["10⁻⁴", "10⁻³", "10⁻²"]),
        (True, (-1.2, 1.1), ["0.1", "1", "10"]),
        (False, (-1.1e-9, 2.1e-9), ["−10⁻⁹", "0", "10⁻⁹", "2×10⁻⁹"]),
    ],
)
def test_large_and_small_ticks_are_powers_of_ten(log, limits, labels):
    assert ticks_of(Axis("c", log), limits, 400, 100).labels == labels


def lowest_x(*x):
    columns = [Column.of(name, np.array(x, float)) for name in "xy"]
    return Projection(Document.of(columns, Fit()), View(), None).extent()[0][0]


def test_an_amount_has_no_negative_axis():
    assert lowest_x(0.02, 0.5, 1.1) == 0
    assert -0.02 < lowest_x(0, 0.5, 1) < 0
    assert lowest_x(-0.01, 0.5, 1) < -0.06
    assert 4 < lowest_x(5, 6) < 5
