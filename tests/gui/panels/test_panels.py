import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QWidget,
)

from gui.drawer.drawer import PAGES
from gui.theme import DARK, LIGHT
from resources.examples import EXAMPLES
from tests.user import LEFT, PLAIN, SHIFT


def test_a_slider_refits_at_each_step_and_is_one_undo(line):
    slider, sizes = line.window.model.settings["ridge"].slider, []
    QTest.mousePress(slider, LEFT, PLAIN, QPoint(140, 6))
    for x in (150, 165, 180):
        QTest.mouseMove(slider, QPoint(x, 6))
        sizes.append(line.window.results.coefficients.table.cells(1)[3].bar)
    QTest.mouseRelease(slider, LEFT)
    assert sizes == sorted(set(sizes), reverse=True)
    line.keys("Ctrl+Z")
    assert (line.session.document.fit.ridge, slider.value(), line.undo_name) == (0, slider.minimum(), "Undo")


def test_fields_take_exponents_and_explain_what_they_refuse(line):
    line.set("ridge", "6.626e-34")
    assert line.session.document.fit.ridge == 6.626e-34
    for text, cause in ("-1", "from 0 to 50"), ("2.5", "whole number"), ("two", "not a number"):
        line.set("degree", text)
        assert cause in line.notice
    assert line.window.model.settings["degree"].field.text() == "1"


@pytest.mark.parametrize(("word", "keys"), [("Motorcycle", ["centers", "width", "ridge"]), ("Nottingham", ["period"])])
def test_typing_the_automatic_values_gives_the_same_curve(user, word, keys):
    user.example(word)
    automatic = user.coefficients
    texts = {}
    for key in keys:
        (field := user.window.model.settings[key].field).setFocus()  # which shows every digit
        texts[key] = field.text()
    for key, text in texts.items():
        user.set(key, text)
        assert not user.window.model.settings[key].auto.isChecked()
    np.testing.assert_allclose(user.coefficients, automatic, rtol=1e-9)


def test_awkward_points_give_sentences_not_stale_numbers(user):
    user.click(user.pixel(2, 2))
    assert "share one x" in user.notice
    user.click(user.pixel(6, 5))
    assert "passes through every point" in user.notice
    assert user.cells("coefficients", 2, Qt.ItemDataRole.DisplayRole) == ["—", "—"]
    user.keys("Ctrl+A", "X")
    assert "no points" in user.notice
    assert not len(user.coefficients)


def test_custom_terms_fit_as_typed_and_a_mistake_keeps_the_last_good_fit(line):
    line.push("Custom")
    editor, x = line.window.findChild(QLineEdit, "terms").parent(), line.values("x")
    line.type(editor.field, "x^2; sin(x)", enter=False)
    expected = np.linalg.lstsq(np.c_[x * 0 + 1, x**2, np.sin(x)], line.values("y"))[0]
    np.testing.assert_allclose(line.coefficients, expected)
    QTest.keyClicks(editor.field, "; sine(x)")
    line.wait()
    assert "sine" in editor.problem.text()
    np.testing.assert_allclose(line.coefficients, expected)


def test_a_penalty_matrix_of_the_wrong_width_says_the_width_needed(line):
    line.set("ridge", 2)
    line.push("▸ More")
    QApplication.clipboard().setText("1,0,0\n0,1,0")
    line.choose(line.window.model.penalty, "Γ from the clipboard")
    assert "needs 2 columns" in line.notice
    QApplication.clipboard().setText("0\t3")
    line.choose(line.window.model.penalty, "Γ from the clipboard")
    design = np.c_[np.ones(12), line.values("x")]
    expected = np.linalg.solve(design.T @ design + np.diag([0, 18]), design.T @ line.values("y"))
    np.testing.assert_allclose(line.coefficients, expected)


def test_a_point_in_a_gap_narrows_the_posterior(user):
    x = np.r_[np.linspace(0, 3, 10), np.linspace(7, 10, 10)]
    user.load(x=x, y=np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 20))
    user.set("degree", 9)
    user.push("Bayesian")
    before = user.session.fitter.result.curve.error_at((np.array([5.0]),))
    user.keys("Ctrl+-", "Ctrl+-")
    user.click(user.pixel(5, -0.9))
    assert user.session.fitter.result.curve.error_at((np.array([5.0]),)) < before / 2
    assert "Log evidence" in user.metrics


def test_several_outputs_are_series_and_switch_on_a_click(user):
    x = np.array([0.5, 1, 2, 4, 7])
    user.load(x=x, p=1 + 2 * x, q=3 - x)
    menu = user.window.data.more_y.menu()
    menu.aboutToShow.emit()
    menu.actions()[2].trigger()
    user.wait()
    table = user.page("Series").parameters.table
    np.testing.assert_allclose([user.cells(table, 2), user.cells(table, 4)], [[1, 3], [2, -1]])
    user.click_cell(table, 1, 0)
    np.testing.assert_allclose(user.coefficients, [3, -1])


@pytest.mark.parametrize("mode", ["Slice", "Predicted"])
def test_stack_loss_can_be_cleaned_by_mouse_in_each_view(user, mode):
    user.example("Stack loss")
    user.push(mode, user.window.slices)
    user.click(user.point(20))
    user.keys("X")
    user.click(user.point(3))
    user.keys("X")
    kept = np.delete(np.arange(21), [3, 20])
    design = np.transpose([np.ones(21), *map(user.values, user.session.document.fit.x)])
    np.testing.assert_allclose(user.coefficients, np.linalg.lstsq(design[kept], user.values("stack.loss")[kept])[0])
    user.keys("Home")
    user.drag(user.point(0), user.point(0) + QPoint(40, 30))
    assert (user.values("Air.Flow")[0], user.values("stack.loss")[0] < 42) == (80, True)


def test_on_the_map_a_drag_moves_both_inputs(user):
    a, b = np.random.default_rng(2).uniform(0, 10, (2, 15))
    user.load(a=a, b=b, y=a * b)
    user.session.change_fit("Inputs", x=("a", "b"), y="y", degree=2)
    user.push("Map")
    user.drag(user.point(0), user.pixel(5, 5))
    assert (user.values("a")[0], user.values("b")[0]) == pytest.approx((5, 5), abs=0.05)
    user.drag(QPoint(75, 10), QPoint(user.canvas.width() - 15, user.canvas.height() - 42), SHIFT)
    assert len(user.session.selection) == 15


def test_names_stay_text(user):
    user.paste("<b>T<Tc\t<img src=x>&y\n1\t2\n2\t4\n3\t7\n")
    for name in PAGES:
        user.page(name)
    assert user.canvas.horizontal.title == "<b>T<Tc"
    user.set("degree", 2)
    assert "&lt;b&gt;" in user.cells("coefficients", 1, Qt.ItemDataRole.ToolTipRole)[1]
    for label in user.window.findChildren(QLabel):
        assert label.textFormat() == Qt.TextFormat.PlainText or "<" not in label.text()


def test_every_control_has_a_name_and_takes_the_keyboard(line):
    for name in PAGES:
        line.page(name)
    kinds = QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QSlider
    for widget in line.window.centralWidget().findChildren(QWidget):
        inner = type(widget).__name__ in ("QHeaderView", "QListView", "QAbstractButton", "QComboBoxListView")
        if isinstance(widget, kinds) and not inner and not isinstance(widget.parent().parent(), type(line.canvas)):
            assert widget.accessibleName() or widget.text(), widget
            assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus, widget.accessibleName()


def test_every_number_has_a_tooltip(line):
    for view, columns in ("coefficients", (1, 2)), ("metrics", (0, 1)):
        for column in columns:
            assert all(len(tip) > 30 for tip in line.cells(view, column, Qt.ItemDataRole.ToolTipRole))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_each_example_fits_and_leaves_room_on_a_small_screen(user, example):
    user.example(example.title)
    user.page("Outliers")
    assert np.isfinite(user.coefficients).all()
    assert example.credit in user.session.document.source.summary
    least = user.window.minimumSizeHint()
    assert least.width() <= 1366
    assert least.height() <= 700


def test_the_theme_and_the_layout_are_remembered(line):
    line.menu("View", "Theme", "Dark")
    assert line.canvas.grab().toImage().pixelColor(2, 2).name() == DARK.paper
    assert QSettings().value("theme") == "dark"
    assert line.window.data.more_x.palette().buttonText().color().name() == DARK.ink
    line.menu("View", "Theme", "Light")
    assert line.canvas.grab().toImage().pixelColor(2, 2).name() == LIGHT.paper
    line.window.resize(790, 700)
    line.wait()
    line.window.residuals.parent().moveSplitter(300, 1)
    above = line.window.notice.height()  # taller than usual, since the window is narrow
    line.window.close()
    again = line.window.spawn()
    assert again.welcome.height() + again.canvas.height() == pytest.approx(above + 300, abs=5)


def test_help_lists_the_keys_and_the_numbers(user):
    user.keys("F1")
    tabs = user.dialog().tabs
    pages = [tabs.widget(number).toPlainText() for number in range(tabs.count())]
    assert "Lock points" in pages[1]
    assert "Leave-one-out" in pages[2]


def test_a_column_of_uncertainties_is_offered_and_an_impossible_chi2_is_named(user):
    user.paste("L\tT\tu(T)\n1\t2\t0.01\n2\t4.5\t0.01\n3\t5.6\t0.01\n4\t8.3\t0.01\n")
    assert user.session.document.fit.weighting == "equal"
    user.push("Use u(T) as σ")
    assert "times as much as their σ" in user.notice


def test_no_number_is_cut_short(user):
    x = np.arange(3000.0)
    user.load(x=x, y=1e-7 * x + np.random.default_rng(0).normal(0, 1e-6, 3000))
    for sheet in user.window.results.metrics, user.window.results.coefficients:
        for text in user.cells(sheet, 1, Qt.ItemDataRole.DisplayRole):
            assert sheet.fontMetrics().horizontalAdvance(text) <= sheet.columnWidth(1) - 9


def test_the_switches_stay_under_the_mouse(line):
    box = line.window.model.switches["bayes"]
    before = box.pos()
    line.push(box)
    assert box.pos() == before


def test_the_peak_of_a_wave_is_well_known_although_x_0_is_far(user):
    user.example("Nottingham")
    waves = user.window.results.components
    peak = user.cells(waves, 0).index("Peak 1 at")
    assert user.cells(waves, 1)[peak] % 1 == pytest.approx(0.52, abs=0.02)  # in July
    assert user.cells(waves, 2)[peak] < 0.01


def test_typing_goes_to_the_field_that_custom_opens(line):
    line.click(line.point(3))
    QTest.mouseClick(line.window.model.family.buttons["custom"], Qt.MouseButton.LeftButton)
    QTest.keyClicks(QApplication.focusWidget(), "x; x^2-x+1")
    line.wait()
    assert line.session.document.fit.model.terms == "x; x^2-x+1"
    assert not line.session.fitter.findings.changes


def test_the_fit_without_a_gross_outlier_is_not_rounded_to_the_error_that_it_causes(user):
    x = np.arange(20.0)
    user.load(x=x, y=np.where(x == 7, 1e4, 3.8 - 0.366 * x + np.random.default_rng(0).normal(0, 0.01, 20)))
    user.click(user.point(7))
    assert user.window.results.coefficients.table.cells(1)[3].text.startswith("−0.36")
