import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QLineEdit


def test_an_axis_title_renames_its_column_in_one_step_and_leaves_the_points_and_the_zoom(line):
    line.canvas.zoom(0.7)
    frame, coefficients = line.canvas.frame, line.coefficients
    line.axis_title(False)
    assert line.dialog().findChild(QLineEdit).selectedText() == "x"
    line.answer("Time", "s")
    line.axis_title(True)
    line.answer("<b>Distance", "m")
    assert (line.canvas.horizontal.title, line.canvas.vertical.title) == ("Time (s)", "<b>Distance (m)")
    assert (line.canvas.frame.x_range, line.canvas.frame.y_range) == (frame.x_range, frame.y_range)
    assert len(line.session.table) == 12 and line.coefficients == pytest.approx(coefficients)
    assert line.session.fitter.result.coefficients[1].unit == "m/s"
    assert line.window.data.x_column.currentText() == "Time (s)"
    line.keys("Ctrl+Z")
    assert (line.canvas.horizontal.title, line.canvas.vertical.title) == ("Time (s)", "y")
    assert line.session.fitter.result.output.name == "y"


def test_a_clash_is_explained_and_the_menu_renames_too(decay):
    before = decay.coefficients
    decay.menu("Edit", "Rename", "Column t (s)")
    decay.answer("T")
    assert any("already a column “T”" in label.text() for label in decay.dialog().findChildren(QLabel))
    decay.answer("Time", "min")
    assert decay.coefficients == pytest.approx(before) and decay.session.fitter.result.coefficients[1].unit == "min"


def test_a_heading_is_renamed_without_sorting_the_table(line):
    view = line.page("Points").view
    header, order = view.horizontalHeader(), line.cells("points", 2)
    line.double_click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 20, 8))
    line.answer("Mass", "g")
    assert view.model().headerData(2, Qt.Orientation.Horizontal) == "Mass (g)"
    assert line.cells("points", 2) == order


def test_series_are_renamed_in_the_legend_and_stay_active_or_hidden_through_undo(user):
    x = np.arange(8.0)
    user.load(x=x, a=x + np.sin(x), b=2 * x + np.cos(x), c=3 * x + np.sin(2 * x))
    user.session.change_fit("Change series", y="a", outputs=("a", "b", "c"))
    user.wait()
    user.click(user.legend(2, symbol=True))
    user.double_click(user.canvas.viewport(), user.legend(1))
    user.answer("treated")
    user.menu("Edit", "Rename", "Column c")
    user.answer("blank")
    user.axis_title(True)
    user.answer("Signal", "mV")
    assert user.canvas.vertical.title == "Signal (mV)"
    for names in ["a", "treated", "blank"], ["a", "b", "c"]:
        assert [each.name for each in user.session.split.series] == names
        assert user.session.active == 1 and user.session.styles[2].hidden and len(user.session.table) == 8
        user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")


def test_the_columns_on_offer_follow_a_rename(user):
    x = np.arange(8.0)
    user.load(t=x, mass=np.sin(x), speed=50 * np.cos(x))
    user.session.change_fit("Change model", y="mass", outputs=(), kind="custom")
    user.menu("Edit", "Rename", "Column speed")
    user.answer("v")
    assert "v" in [each.text() for each in user.window.model.editor.offers]
    user.push("v", within=user.window.data.columns)
    assert user.session.table.fit.y == "v"


def test_names_outlast_reading_the_file_another_way(line):
    line.axis_title(True)
    line.answer("Mass", "g")
    line.save()
    importing = line.window.opening.importing
    importing.reread(importing.origin.options)
    line.wait()
    assert line.canvas.vertical.title == "Mass (g)" and not line.session.history.undo_name


def test_a_long_column_name_keeps_its_run_number(user):
    user.load(**{"Latest: time since the start of the experiment, run 12".replace(",", ""): [1, 2, 3], "y": [2, 4, 7]})
    shown = user.window.data.x_column.shown_text
    assert "…" in shown and shown.endswith("12")


def test_a_renamed_fit_stays_on_show_and_is_not_searched_for_again(decay, monkeypatch):
    fitter, shown = decay.session.fitter, []
    monkeypatch.setattr(type(fitter.result.fit.model), "search", lambda *_: pytest.fail("searched again"))
    decay.session.changed.connect(lambda _: shown.append(fitter.fresh))
    decay.axis_title(False)
    decay.answer("Time", "min")
    assert decay.cells("coefficients", 3)[1] == "min" and fitter.reviewed
    decay.keys("Ctrl+Z")
    assert decay.cells("coefficients", 3)[1] == "s" and shown and all(shown)
