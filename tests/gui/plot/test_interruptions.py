"""A drag never outlives the button."""

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from tests.user import LEFT, PLAIN, SHIFT


def dialog(user, plot):
    user.keys("Shift+X")
    QTest.keyClick(user.dialog(), Qt.Key.Key_Escape)
    user.activate()


def menu(user, plot):
    user.window.context_menu.popup(QPoint(10, 10))
    user.wait()
    user.window.context_menu.close()


def another_window(user, plot):
    other = QWidget()
    other.show()
    other.activateWindow()
    QTest.qWaitForWindowActive(other)
    other.close()
    user.activate()


def lost_release(user, plot):
    at, none = QPointF(200, 30), Qt.MouseButton.NoButton
    QApplication.sendEvent(plot.viewport(), QMouseEvent(QEvent.Type.MouseMove, at, at, none, none, PLAIN))


def escape(user, plot):
    user.keys("Esc")


@pytest.mark.parametrize("interrupt", [dialog, menu, another_window, lost_release, escape])
def test_an_interrupted_drag_is_cancelled(line, interrupt):
    line.click(line.point(4))
    line.page("Outliers")
    line.window.residuals.parent().setSizes([300, 100, 200])
    line.wait()
    document, frame, canvas, empty = line.session.document, line.canvas.frame, line.canvas, QPoint(100, 15)
    drags = [
        (canvas, line.point(4), PLAIN),
        (canvas, line.point(4) + QPoint(18, 0), PLAIN),  # the weight's handle
        (canvas, empty, PLAIN),
        (canvas, empty, SHIFT),
        (line.window.residuals, empty, PLAIN),
    ]
    for plot, start, modifiers in drags:
        line.press(start, modifiers, plot)
        line.move(start + QPoint(300, 60), plot)
        assert plot.press.drag
        interrupt(line, plot)
        line.move(start + QPoint(400, 80), plot)
        assert (line.session.document, line.session.gesture, canvas.frame) == (document, None, frame)
        line.release(start + QPoint(400, 80), plot)
        assert (line.session.document, line.session.selection.tolist()) == (document, [4])
    line.drag(empty, empty + QPoint(50, 0))
    assert canvas.frame.pixel_x(5) == pytest.approx(frame.pixel_x(5) + 50)


def test_a_change_of_axes_cancels_a_drag(line):
    document = line.session.document
    line.press(at := line.point(4))
    line.move(at + QPoint(0, 40))
    line.menu("View", "Logarithmic y")
    QTest.mouseRelease(line.canvas.viewport(), LEFT, PLAIN, at + QPoint(0, 40))
    assert (line.session.document, line.session.gesture) == (document, None)
