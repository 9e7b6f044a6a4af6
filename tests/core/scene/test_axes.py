import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.view import View
from core.fitting.pipeline import fit_document
from core.scene.curves import curve_shapes
from core.scene.first_view import first_view
from core.scene.projection import Projection
from core.scene.shapes import Axis, Band, Frame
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


@pytest.mark.parametrize(
    ("x", "log"),
    [
        (np.geomspace(1e-9, 1e-4, 9), True),
        (np.geomspace(1, 1000, 9), False),
        (np.r_[0, np.geomspace(1e-9, 1e-4, 9)], True),
        (np.r_[0, 0, 0, 0, np.geomspace(1e-9, 1e-4, 9)], False),
        (np.r_[-1e-9, np.geomspace(1e-9, 1e-4, 9)], False),
        (np.linspace(1e-6, 1, 9), False),
        (np.r_[1:9, 1e6], False),
        (np.empty(0), False),
    ],
)
def test_dilutions_open_on_a_log_axis(x, log):
    assert first_view(Document.of([Column.of(name, x) for name in "xy"], Fit())).log_x == log


def test_a_band_that_fills_the_plot_is_faint():
    x = np.arange(9.0)
    result = fit_document(Document.of([Column.of("x", x), Column.of("y", x % 2)], Fit()))

    def opacity(*y_range):
        shapes = curve_shapes(Projection(result.document, View(), result), Frame(0, 0, 400, 300, (0, 8), y_range))
        return next(shape.alpha for shape in shapes if isinstance(shape, Band))

    assert opacity(0.4, 0.5) <= 0.05 and opacity(-9, 9) == 0.18
