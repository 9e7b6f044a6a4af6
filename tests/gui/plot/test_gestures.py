import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.plot.pointer import Drag, Press
from tests.user import CTRL, LEFT, PLAIN, SHIFT


def test_only_distance_makes_a_drag():
    log = []
    press = Press(
        0, 0, lambda: log.append("click"), lambda: Drag(lambda *by: log.append(by), lambda: log.append("end"))
    )
    press.move(3, -3)
    press.release()
    press.move(9, 0)
    press.move(1, 0)
    press.release()
    assert log == ["click", (9, 0), (1, 0), "end"]


def test_a_double_click_adds_one_point(user):
    at = user.pixel(3, 4)
    user.click(at)
    QTest.mouseDClick(user.canvas.viewport(), LEFT, PLAIN, at)
    user.release(at)
    assert (*user.values("x"), *user.values("y")) == pytest.approx(user.place(at))


def test_a_shaky_click_moves_nothing(line):
    before = line.session.document
    line.drag(line.point(3), line.point(3) + QPoint(3, 2))
    assert line.session.document is before
    assert line.session.selection.tolist() == [3]


def test_the_fit_follows_each_frame_and_escape_cancels(line):
    before, start = line.coefficients, line.point(11)
    line.press(start)
    for rise in (20, 40):
        line.move(start + QPoint(0, rise))
        np.testing.assert_allclose(line.coefficients, np.polyfit(line.values("x"), line.values("y"), 1)[::-1])
        assert line.coefficients[1] < before[1]
    QTest.keyClick(line.canvas, Qt.Key.Key_Escape)
    line.move(start + QPoint(0, 80))
    line.release(start + QPoint(0, 80))
    np.testing.assert_array_equal(line.coefficients, before)
    assert line.undo_name == "Undo"


def test_the_view_stays_put_under_edits_and_wild_curves(line):
    frame = line.canvas.frame
    line.drag(line.point(0), QPoint(5, 5))
    line.set("degree", 11)
    assert line.canvas.frame == frame


def test_selecting_by_click_and_box_and_moving_together(line):
    line.click(line.point(0))
    line.click(line.point(5), CTRL)
    assert line.session.selection.tolist() == [0, 5]
    line.drag(QPoint(line.pixel(8.5, 0).x(), 12), line.pixel(11.5, 3), SHIFT)
    assert line.session.selection.tolist() == [8, 9, 10]
    before = line.values("y")
    line.drag(line.point(9), line.point(9) + QPoint(0, 50))
    drop = before - line.values("y")
    np.testing.assert_allclose(drop, np.isin(range(12), [8, 9, 10]) * drop[9])
    assert drop[9] > 0
    assert line.undo_name == "Undo move 3 points"


def test_wheel_keys_and_handle_weight_a_point(line):
    line.click(line.point(4))
    for _ in range(2):
        line.turn_wheel(line.point(4), 1)
    assert line.session.document.weight[4] == pytest.approx(2)
    line.keys("Ctrl+Z")
    assert line.session.document.weight[4] == 1
    handle = line.point(4) + QPoint(18, 0)
    line.drag(handle, handle - QPoint(0, 48))
    line.keys("-", "-")
    weights = np.where(np.arange(12) == 4, 2.0, 1)
    np.testing.assert_allclose(
        line.coefficients, np.polyfit(line.values("x"), line.values("y"), 1, w=weights**0.5)[::-1]
    )


@pytest.mark.parametrize("log", [False, True])
def test_an_error_bar_follows_the_pointer(user, log):
    user.load(x=[1, 2, 3, 4], y=[10, 20, 35, 40], s=[4, 8, 4, 4])
    user.choose(user.window.data.weighting, "Known σ")
    if log:
        user.menu("View", "Logarithmic y")
    height = np.log10 if log else float
    user.click(user.point(1))
    user.drag(user.pixel(2, height(28)), user.pixel(2, height(24)))
    assert user.session.document.weight[1] == pytest.approx(4, rel=0.06)


def test_log_axes_never_change_the_fit_and_a_drag_lands_under_the_pointer(line):
    before = line.coefficients
    line.menu("View", "Logarithmic x")
    line.menu("View", "Logarithmic y")
    np.testing.assert_array_equal(line.coefficients, before)
    line.drag(line.point(2), line.pixel(np.log10(2.5), np.log10(6)))
    assert (line.values("x")[2], line.values("y")[2]) == pytest.approx((2.5, 6), rel=0.005)


def test_pan_zoom_and_show_all(line):
    frame, empty = line.canvas.frame, line.pixel(2, 8)
    under = line.place(empty)
    line.drag(empty, empty + QPoint(100, 30))
    assert line.place(empty + QPoint(100, 30)) == pytest.approx(under)
    line.wheel(empty + QPoint(100, 30), 2)
    assert line.place(empty + QPoint(100, 30)) == pytest.approx(under)
    assert np.ptp(line.canvas.frame.x_range) == pytest.approx(0.64 * np.ptp(frame.x_range))
    line.keys("Home")
    assert (line.canvas.frame, len(line.session.document)) == (frame, 12)


def test_locked_points_are_neither_added_nor_moved(line):
    line.push("Lock points")
    before = line.session.document
    line.click(line.pixel(2, 8))
    assert "locked" in line.notice
    line.drag(line.point(3), line.point(3) + QPoint(40, 40))
    line.click(line.point(3))
    line.keys("Up")
    assert line.session.document is before


def test_keys_step_nudge_delete_and_restore(line):
    y = line.values("y")
    line.keys("]", "]", "]", "[", "Up", "Up")
    assert line.values("y")[1] > y[1]
    assert "1 moved" in line.notice
    line.keys("R")
    np.testing.assert_array_equal(line.values("y"), y)
    line.keys("Del")
    np.testing.assert_allclose(line.coefficients, np.polyfit(np.delete(line.values("x"), 1), np.delete(y, 1), 1)[::-1])


def test_a_right_click_selects_and_offers_the_menu(line):
    at = line.point(6)
    QApplication.sendEvent(line.canvas.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    assert line.window.context_menu.isVisible()
    assert line.session.selection.tolist() == [6]
    line.window.context_menu.close()


def test_hovering_shows_the_fit_without_the_point_and_edits_nothing(line):
    line.hover(line.point(11))
    without = np.polyfit(line.values("x")[:11], line.values("y")[:11], 1)[::-1]
    np.testing.assert_allclose(line.cells("coefficients", 3), without)
    assert line.undo_name == "Undo"
    assert "curve" in line.window.status.readout.text()


def test_the_residual_plot_shares_the_axis_and_the_selection(line):
    line.wheel(line.pixel(2, 8), -1)
    plot = line.window.residuals
    assert plot.frame.x_range == pytest.approx(line.canvas.frame.x_range, rel=1e-12)
    line.click(line.pixel(7, line.values("y")[6] - np.polyval(line.coefficients[::-1], 7), plot), plot=plot)
    assert line.session.selection.tolist() == [6]


@pytest.mark.parametrize(("x", "y"), [(1e-9, 1e-34), (1e9, 1e30)])
def test_points_at_any_scale_can_be_dragged(user, x, y):
    user.load(x=x * np.arange(1, 6), y=y * np.array([1, 2, 3, 4, 6]))
    user.drag(user.point(4), user.pixel(5 * x, 5 * y))
    assert user.coefficients[1] == pytest.approx(y / x, rel=0.01)


def test_excluding_more_points_keeps_the_reasons_given_before(line):
    line.keys("]", "Shift+X")
    line.answer("spilt")
    line.click(line.point(5), CTRL)
    line.keys("X")
    assert (line.session.document.reason(0), line.session.fitter.result.count) == ("spilt", 10)


def test_a_click_lets_go_of_measured_points_and_only_the_next_adds_one(line):
    line.click(line.point(3))
    line.click(line.pixel(2, 7))
    assert (len(line.session.selection), len(line.session.document)) == (0, 12)
    line.click(line.pixel(2, 7))
    line.click(line.pixel(4, 7))  # the selected point is one added by hand
    assert len(line.session.document) == 14
    line.click(line.point(3), CTRL)
    line.click(line.pixel(3, 6))
    assert (len(line.session.selection), len(line.session.document)) == (0, 14)


def test_a_drag_on_an_axis_pans_only_that_axis(line):
    frame, on_x_axis = line.canvas.frame, QPoint(300, line.canvas.height() - 20)
    line.drag(on_x_axis, on_x_axis + QPoint(60, -40))
    assert line.canvas.frame.y_range == frame.y_range
    assert line.canvas.frame.pixel_x(5) == pytest.approx(frame.pixel_x(5) + 60)
    line.drag(QPoint(20, 200), QPoint(60, 230))
    assert line.canvas.frame.pixel_x(5) == pytest.approx(frame.pixel_x(5) + 60)
    assert line.canvas.frame.pixel_y(5) == pytest.approx(frame.pixel_y(5) + 30)


@pytest.mark.parametrize(("offset", "x", "y"), [(0, 1e-9, 1e-34), (0, 1e14, 1e30), (1.7e9, 0.01, 1)])
def test_the_view_pans_and_zooms_at_any_scale_and_the_residuals_follow(user, offset, x, y):
    user.load(x=offset + x * np.arange(1, 6), y=y * np.array([1, 2, 3, 4, 6]))
    start, empty = user.point(2), QPoint(150, 40)
    user.drag(empty, empty + QPoint(40, 30))
    user.wheel(empty, 1)
    expected = empty + (start + QPoint(40, 30) - empty) * 1.25
    assert (user.point(2) - expected).manhattanLength() <= 2
    assert user.window.residuals.frame.pixel_x(offset + 3 * x) == pytest.approx(expected.x(), abs=1.5)


def test_the_residuals_stay_aligned_through_hiding_and_resizing(line):
    frame = line.canvas.frame
    line.window.commands["residuals"].trigger()
    line.window.resize(1200, 700)
    line.wait()
    line.window.commands["residuals"].trigger()
    line.wait()
    assert line.canvas.frame.x_range == frame.x_range
    assert line.window.residuals.frame.x_range == pytest.approx(frame.x_range, rel=1e-12)


def test_zooming_stops_where_floating_point_does(line):
    for notches in 10, -10:
        for _ in range(400):
            line.turn_wheel(QPoint(150, 40), notches)
        line.wait()
        low, high = line.canvas.frame.x_range
        assert 1e-13 * abs(high) < high - low < np.inf
