import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from core.scene.series import Style
from gui.plot.legend import paint_legend, paint_screen_legend
from gui.theme import DARK, LIGHT


@pytest.mark.parametrize("ratio", [1, 1.25, 2])
def test_the_kept_image_of_the_markers_looks_as_they_are_painted(application, ratio):
    def pixels(paint, *given):
        image = QImage(400, 300, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill("#808080")
        with QPainter(image) as painter:
            paint(painter, QRectF(20.3, 11.6, 120.5, 70), *given)
        return np.array(image.constBits(), int)

    for active, colors in (0, LIGHT), (1, LIGHT), (1, DARK):
        styles = [Style(place, f"run {place}", place == active, hidden=place == 2) for place in range(3)]
        assert np.abs(pixels(paint_screen_legend, styles, colors) - pixels(paint_legend, styles, colors)).max() <= 4


def test_a_pin_of_the_present_curve_is_not_drawn_twice_once_a_quantity_is_derived(decay):
    decay.push("Pin fit")
    assert decay.session.document.pinned
    decay.session.change_fit("Derive", derive=(("k", "1/tau"),))
    decay.wait()
    assert not decay.canvas.legend(decay.canvas.shapes)
