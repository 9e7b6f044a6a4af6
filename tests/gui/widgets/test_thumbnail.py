import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.theme import colors_for
from gui.widgets.thumbnail import Sketch, Thumbnail


def test_the_points_alone_set_the_scale():
    picture = Sketch.of(np.array([1, 2, 3, np.nan]), np.array([10.0, 30, 20, 99]), (np.array([2.0]), np.array([50.0])))
    assert picture.points.tolist() == [[0, 0], [0.5, 1], [1, 0.5]]
    assert picture.curve.tolist() == [[0.5, 2]]


def test_a_lone_outlier_survives_among_many_points():
    x, y = np.linspace(0, 1, 100_001), np.zeros(100_001)
    y[50_000] = 7
    points = Sketch.of(x, y).points.tolist()
    assert len(points) < 200
    assert [0.5, 1] in points


@pytest.mark.parametrize("values", [[], [np.nan], [5, 5], [-1.7e308, 1.7e308]])
def test_any_numbers_stay_on_the_card(application, values):
    values = np.array(values, float)
    picture = Sketch.of(values, values, (values, values))
    assert ((picture.points >= 0) & (picture.points <= 1)).all()
    card = Thumbnail("any")
    card.show_picture(picture)
    assert not card.grab().isNull()


def test_a_card_paints_points_and_curve_and_is_checked_by_a_click(application):
    x = np.linspace(0, 1, 5)
    card = Thumbnail("<b>mass")
    card.show_picture(Sketch.of(x, x, (x, np.array([0.5, 0.5, np.nan, 0.2, 0.2]))))
    card.resize(card.sizeHint())
    image, colors = card.grab().toImage(), colors_for(card.palette())
    painted = np.array([image.pixelColor(i, j).getRgb() for i in range(image.width()) for j in range(image.height())])
    for role in "point", "curve":
        assert np.abs(painted - colors(role).getRgb()).max(axis=1).min() < 70
    QTest.mouseClick(card, Qt.MouseButton.LeftButton)
    assert card.isChecked()
