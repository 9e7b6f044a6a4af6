import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QImage, QPainter

from core.scene.shapes import Band, Frame, Label, Line, Marks, Segments
from gui.plot.painter import ShapePainter, _image, _images
from gui.theme import LIGHT

X, Y = np.array([1.0, 4, 9]), np.array([2.0, 8, 3])


def labels(user):
    return [shape.text for shape in user.canvas.shapes if isinstance(shape, Label)]


@pytest.mark.parametrize(
    "shape",
    [
        Marks(X, Y, "dot", "point"),
        Line(X, Y, "point", 3),
        Segments(X, Y, X, Y + 1, "point"),
        Band(X, Y, Y + 1, "point", 1),
    ],
)
def test_arrays_handed_to_qt_are_painted_where_the_frame_says(qapp, shape):
    frame, image = Frame(20, 10, 200, 100, (0, 10), (0, 10)), QImage(240, 120, QImage.Format.Format_RGB32)
    image.fill(LIGHT("paper"))
    with QPainter(image) as painter:
        ShapePainter(painter, frame, LIGHT).paint([shape])
    rise = 0.5 if isinstance(shape, Segments | Band) else 0
    assert image.pixelColor(100, round(frame.pixel_y(8 + rise))).name() != LIGHT.paper
    assert image.pixelColor(100, 100).name() == LIGHT.paper


def test_a_step_of_a_pan_paints_each_plot_once(line):
    painted = []

    class Counter(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                painted.append(watched)
            return False

    line.press(QPoint(120, 20))
    line.move(QPoint(140, 20))
    line.wait()
    counter, viewports = Counter(), [line.canvas.viewport(), line.window.residuals.viewport()]
    for viewport in viewports:
        viewport.installEventFilter(counter)
    line.move(QPoint(160, 20))
    line.wait()
    assert [painted.count(viewport) for viewport in viewports] == [1, 1]
    line.release(QPoint(160, 20))


@pytest.mark.parametrize("count", [20, 5000])
def test_the_plot_says_how_many_points_a_log_axis_hides(user, count):
    x = np.arange(float(count))
    user.load(x=x, y=x - 2)
    assert not labels(user)
    user.menu("View", "Logarithmic y")
    assert labels(user) == ["3 points at or below 0 cannot be shown on a log axis."]
    user.menu("View", "Logarithmic y")
    user.menu("View", "Logarithmic x")
    assert labels(user) == ["1 point at or below 0 cannot be shown on a log axis."]
    user.session.select(np.array([0]))
    user.keys("Del")
    assert not labels(user)


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_symbols_are_the_same_in_bulk_and_one_by_one(qapp, ratio):
    x, y = np.linspace(-1, 11, 20), np.append(np.random.default_rng(0).uniform(0, 10, 19), np.nan)
    radius, share = np.linspace(2, 5, 20), np.linspace(0, 1, 20)

    def painted(parts):
        image = QImage(round(400 * ratio), round(120 * ratio), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        image.fill(LIGHT("paper"))
        with QPainter(image) as painter:
            marks = [Marks(x[p], y[p], "dot", "point", radius[p], share[p], share[p]) for p in parts]
            ShapePainter(painter, Frame(20, 10, 360, 100, (0, 10), (0, 10)), LIGHT).paint(marks)
        return image

    assert painted([slice(20)]) == painted([slice(10), slice(10, 20)]) != painted([])


def test_a_picture_is_converted_once_and_its_image_goes_with_it(application):
    levels = np.zeros((4, 4), np.uint8)
    assert _image(levels, "cloud", LIGHT) is _image(levels, "cloud", LIGHT)
    key = id(levels)
    assert key in _images
    del levels
    assert key not in _images


def test_a_curve_on_paper_has_few_corners_and_keeps_to_its_line(qapp):
    x, frame, drawn = np.linspace(0, 10, 2000), Frame(0, 0, 600, 400, (0.0, 10.0), (-1.0, 1.0)), []
    image = QImage(600, 400, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.drawPolyline = lambda polygon: drawn.extend(point.toTuple() for point in polygon)
        ShapePainter(painter, frame, LIGHT, vector=True).paint([Line(x, np.sin(x), "curve", 2)])
    assert len(drawn) < len(x) / 5
    assert np.abs(np.interp(frame.pixel_x(x), *np.transpose(drawn)) - frame.pixel_y(np.sin(x))).max() < 0.03


def test_the_curve_without_a_dragged_point_is_painted_once_and_stays_in_sight(line):
    def captions(shapes):
        return [shape.text for shape in shapes if isinstance(shape, Label)]

    point = line.point(5)
    line.hover(point)
    line.press(point)
    line.move(point + QPoint(0, 30))
    backdrop = line.canvas.backdrop()
    line.move(point + QPoint(0, 60))
    assert line.canvas.backdrop() is backdrop
    assert (captions(backdrop), labels(line)) == (["╌ Without row 6"], [])
    line.release(point + QPoint(0, 60))
    assert (captions(line.canvas.backdrop()), labels(line)) == ([], ["╌ Without row 6"])
