"""What keeps the window calm: a typeset equation, folded tables, whole messages, icons and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit, QToolBar

from gui.drawer.compare.scores import Pinned
from gui.panels.units_note import UnitsNote
from gui.theme import DARK, LIGHT


def rows_in_view(sheet):
    return sheet.viewport().height() // sheet.line_height


def test_the_equation_has_real_powers_and_is_copied_as_text(decay):
    equation = decay.window.results.equation
    assert "vertical-align:super" in equation.document.toHtml()
    assert "exp(" in equation.accessibleDescription() and "exp(" not in equation.document.toPlainText()


def test_the_equation_keeps_its_height_during_a_drag(line):
    line.set("degree", 4)
    equation, start = line.window.results.equation, line.point(3)
    height, text = equation.height(), equation.document.toPlainText()
    line.press(start)
    line.move(start + QPoint(0, -60))
    line.wait()
    assert equation.document.toPlainText() != text
    equation.show_result(None)
    assert equation.height() == height
    line.release(start + QPoint(0, -60))
    assert equation.height() >= equation.document.size().height()


def test_four_metrics_show_until_the_rest_are_asked_for(line):
    metrics = line.window.results.metrics
    assert list(line.metrics)[: rows_in_view(metrics)] == ["RMSE", "Leave-one-out RMSE", "R²", "Residual SD"]
    line.push(metrics.parent().more)
    assert rows_in_view(metrics) == len(line.metrics) > 10


def test_the_keys_unfold_a_table(line):
    metrics = line.window.results.metrics
    line.click_cell(metrics, 3, 0)
    line.keys("Down")
    assert rows_in_view(metrics) == len(line.metrics)


def test_units_have_a_column_or_else_a_line(user):
    user.example("Treated and untreated")
    table, note = user.window.results.coefficients, user.window.results.findChild(UnitsNote)
    assert user.cells(table, 0) == ["Vmax", "Km"] and user.cells(table, 3)[1] == "ppm"
    for width, narrow in (100, True), (420, False):
        user.window.centralWidget().setSizes([250, 1110 - width, width])
        user.wait()
        assert table.isColumnHidden(3) == note.isVisible() == narrow
        assert ("Km in ppm" in note.label.text()) == narrow


def test_an_automatic_setting_shows_a_few_digits(user):
    user.example("Nottingham")
    period, shown = user.session.fitter.result.resolved.model.period, user.window.findChild(QLineEdit, "period").text()
    assert len(shown) <= 6 and float(shown) == pytest.approx(period, rel=5e-4) and float(shown) != period


def test_the_advice_on_a_misfit_opens_the_gallery(cooling):
    assert "misses the shape" in cooling.window.notice.label.shown
    cooling.push("Try other models")
    assert cooling.window.model.gallery.isVisible()
    cooling.push(cooling.window.model.gallery.cards["exponential"])
    assert cooling.window.notice.models.isHidden()


def test_the_advice_on_overfitting_has_the_button_too(line):
    assert line.window.notice.models.isHidden()
    line.set("degree", 11)
    assert "overfitting" in line.notice and line.window.notice.models.isVisible()


def test_a_small_plot_makes_room_for_wide_ticks(user):
    x = np.arange(12.0)
    user.load(x=x, y=-1.5e-7 * x + np.random.default_rng(0).normal(0, 1e-8, 12))
    plot = user.page("Compare").errors.paths
    plot.show_shapes([], ((0, 1), (-1.26e-7, -1.25e-7)))
    metrics = plot.fontMetrics()
    assert plot.frame.left > metrics.horizontalAdvance("−1.255×10⁻⁷") + metrics.height()


def test_a_long_note_ends_with_a_sentence_and_unfolds(user):
    user.window.resize(1024, 600)
    user.example("Treated and untreated")
    message = user.window.notice.label
    assert message.shown.endswith(".") and message.shown != message.text()
    user.push(message.more)
    assert message.shown == message.text().strip()


def test_a_long_first_sentence_is_never_cut(line):
    message, first = line.window.notice.label, "This was read" + " in a way that takes long to tell" * 8 + "."
    message.show_text(f"{first} More follows{', and more' * 40}.", urgent=False)
    line.wait()
    assert message.shown == first and message.more.isVisible()


def test_a_long_warning_is_shown_whole(line):
    warning = "This is wrong, and here is what to do about it. " * 8 + "The end."
    line.session.complain(warning)
    line.wait()
    message = line.window.notice.label
    assert message.shown.endswith(warning) and message.height() > message.usual_height


def test_pinning_and_showing_all_say_what_they_did(line):
    line.keys("Ctrl+P")
    assert line.notice.startswith("Pinned")
    line.keys("Ctrl+P")
    assert "pinned already" in line.notice
    line.keys("Home", "Home")
    assert "in view already" in line.notice


def test_every_tool_has_an_icon_in_the_theme_s_ink(user):
    for name, colors in ("Dark", DARK), ("Light", LIGHT):
        user.menu("View", "Theme", name)
        for action in user.window.findChild(QToolBar).actions():
            if not action.isSeparator():
                image = action.icon().pixmap(200).toImage()
                pixels = (image.pixelColor(x, image.height() // 2) for x in range(image.width()))
                assert {each.name() for each in pixels if each.alpha() == 255} == {colors.ink}, action.text()


def test_points_coloured_by_a_diagnostic_get_a_key(line):
    key = line.window.key
    line.menu("View", "Colour points by", "Residual")
    line.canvas.grab()
    title, labels = key.scales()["residual"]
    x, y = line.values("x"), line.values("y")
    rmse = np.sqrt(np.mean((y - np.polyval(np.polyfit(x, y, 1), x)) ** 2))
    assert title == "|Residual|" and float(labels[-1].removeprefix("≥")) == pytest.approx(3 * rmse, rel=0.05)
    assert not key.box.isEmpty() and not any(key.box.contains(line.point(row).toPointF()) for row in range(12))
    line.menu("View", "Colour points by", "Nothing")
    line.canvas.grab()
    assert key.box.isEmpty()


def test_errors_that_are_too_small_are_rescaled_by_one_click(user):
    x = np.arange(30.0)
    user.load(x=x, y=x + np.random.default_rng(0).normal(0, 1, 30), s=np.full(30, 0.1))
    user.session.change_fit("Change weights", weighting="sigma", weight_column="s")
    user.wait()
    user.push("Use the scatter")
    assert user.session.document.fit.rescale and not user.window.notice.rescale.isVisible()


def test_a_shifted_group_is_shown_by_one_click(user):
    x = np.linspace(0, 10, 60)
    user.load(x=x, y=np.sin(x) + np.random.default_rng(0).normal(0, 0.1, 60) + 0.8 * (np.abs(x - 5) < 0.5))
    user.session.change_fit("Change model", kind="rbf")
    user.wait()
    user.push("Show them")
    assert user.window.drawer.tabs.key == "Outliers"
    assert user.session.selection.tolist() == np.flatnonzero(np.abs(x - 5) < 0.5).tolist()


def test_weights_are_not_offered_for_what_a_wrong_model_leaves(user):
    x = np.linspace(0, 10, 300)
    user.load(x=x, y=np.exp(-((x - 5) ** 2)) + np.random.default_rng(0).normal(0, 0.01, 300))
    assert user.session.fitter.result.scatter.uneven and user.window.notice.models.isVisible()
    assert not user.window.results.scatter.weigh.isVisible()


def test_a_log_axis_is_offered_for_a_law_on_heaped_points(user):
    dose = 3.0 ** np.arange(8)
    user.load(dose=dose, y=100 * dose / (dose + 40) + np.random.default_rng(0).normal(0, 1, 8))
    assert not user.session.view.log_x and not user.window.notice.log_x.isVisible()
    user.session.change_fit("Change model", kind="hill")
    user.wait()
    user.push("Log x axis")
    assert user.canvas.horizontal.log and not user.window.notice.log_x.isVisible()


def test_seven_digits_leave_room_for_the_axis_title(line):
    metrics = line.canvas.fontMetrics()
    assert line.canvas.frame.left >= metrics.horizontalAdvance("1500000") + metrics.height() + 9


def test_pins_that_differ_only_by_range_have_an_entry_each(line):
    line.keys("Ctrl+P")
    for x_range in (2.0, 7.0), (5.0, None):
        line.session.change_fit("Change range", x_range=x_range)
        line.wait()
        line.keys("Ctrl+P")
    names = ["Linear fit, x ≥ 5", "Linear fit, no range", "Linear fit, 2 ≤ x ≤ 7"]
    assert [entry.label for entry in line.canvas.legend(line.canvas.shapes)] == names
    line.page("Compare")
    line.push("Pinned")
    assert line.cells(line.window.findChild(Pinned).table, 0)[1:3] == [f"━ {name}" for name in names[1:]]
