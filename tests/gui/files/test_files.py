import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from core.command.options import parse_window
from core.series.split import Split
from gui import app
from tests.user import LEFT, PLAIN, choosing


def test_a_project_reopens_with_its_numbers_and_its_view(line):
    source = (line.folder / "data.csv").read_bytes()
    line.drag(line.point(2), line.point(2) + QPoint(9, -30))
    line.keys("+", "Ctrl+P")
    line.set("degree", 3)
    line.menu("View", "Logarithmic y")
    line.wheel(QPoint(100, 20), 2)
    assert line.window.isWindowModified()
    coefficients, frame, path = line.coefficients, line.canvas.frame, line.save()
    assert not line.window.isWindowModified()
    line.keys("Ctrl+N")
    line.menu("File", "Open recent", path.name)
    np.testing.assert_array_equal(line.coefficients, coefficients)
    assert (line.canvas.frame, len(line.session.fitter.pins.results)) == (frame, 1)
    assert (line.folder / "data.csv").read_bytes() == source


def test_unsaved_work_is_not_replaced_or_closed_unasked(line):
    line.click(line.pixel(2, 8))
    work = line.session.document
    for leave in (lambda: line.example("Stars"), line.window.close):
        leave()
        assert "Save your work" in line.dialog().text()
        line.push("Cancel")
        assert line.session.document is work
    line.window.close()
    with choosing(line.folder / "kept"):
        line.push("Save")
    assert (line.folder / "kept.tugfit").exists()
    assert not line.window.isVisible()


def test_a_bad_file_or_a_failed_save_leaves_the_work_open(line):
    line.click(line.pixel(2, 8))
    work = line.session.document
    (line.folder / "bad.tugfit").write_bytes(b"PK nonsense")
    line.open(line.folder / "bad.tugfit")
    assert "damaged" in line.dialog().text()
    line.push("OK")
    line.save("no such folder/work.tugfit")
    assert "could not be written" in line.dialog().text()
    assert (line.session.document, line.window.isWindowModified()) == (work, True)


def test_ambiguous_dates_open_the_preview(user):
    user.paste("date;y\n01/02/2024;1\n02/03/2024;2\n04/03/2024;3\n")
    dialog = user.dialog()
    assert "month" in dialog.message.text()
    user.choose(dialog.choices["dates"], "Day first: 31/12/2024")
    user.push("Open")
    assert user.cells("points", 1) == ["2024-02-01", "2024-03-02", "2024-03-04"]
    assert "since 2024-02-01" in user.notice


def test_another_table_of_the_file_is_one_click_away(user):
    (user.folder / "two.csv").write_text("a,b\n1,2\n2,4\n3,6\n4,8\n5,10\n\n\nc,d,e\n1,7,0\n2,14,5\n4,28,1\n")
    user.open(user.folder / "two.csv")
    assert "Table 1 of 2 was read." in user.notice
    user.push("Read as")
    choice = user.dialog().choices["table"]
    user.choose(choice, choice.itemText(2))
    user.push("Open")
    np.testing.assert_allclose(user.coefficients, [0, 7], atol=1e-12)


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # Qt 6.12 deprecates the only form that 6.8 has
def test_a_dropped_file_opens_and_its_columns_can_change(user):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(user.write("three.csv", a=[1, 2, 4], b=[2, 4, 8], c=[5, 4, 2]))])
    how = Qt.DropAction.CopyAction, dropped, LEFT, PLAIN
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(600, 300), *how))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(600, 300), *how))
    user.wait()
    user.choose(user.window.data.y_column, "c")
    np.testing.assert_allclose(user.coefficients, [6, -1])


def test_new_data_can_take_the_present_settings(line):
    line.set("degree", 2)
    line.save()
    other = line.write("other.csv", y=[0, 1, 4, 9, 25], x=[0, 1, 2, 3, 5])
    with choosing(other):
        line.menu("File", "Fit new data")
    np.testing.assert_allclose(line.coefficients, [0, 0, 1], atol=1e-12)


def test_an_unexpected_error_is_logged_and_reported_and_the_work_stays(line):
    work = line.session.document
    try:
        raise KeyError("surprise")
    except KeyError:
        app.report(*sys.exc_info())
    line.wait()
    assert "surprise" in (line.folder / "data" / "errors.log").read_text()
    assert "still open" in line.dialog().text()
    assert line.session.document is work


def test_a_project_named_on_the_command_line_opens_unchanged(line):
    line.window.opening.open_arguments(parse_window([str(line.save())]))
    line.wait()
    assert not line.window.isWindowModified()


def test_reading_again_keeps_the_model(line):
    line.set("degree", 3)
    line.save()
    line.push("Read as")
    line.push("Open")
    assert (line.session.document.fit.model.degree, line.undo_name) == (3, "Undo")


def test_typed_unknowns_are_unsaved_work(line):
    line.page("Predict").values.setPlainText("4.5")
    assert line.window.isWindowModified()


def test_the_window_closes_only_once_its_exports_are_written(line):
    go, paths = threading.Event(), [line.folder / name for name in "abc"]
    for path in paths:
        line.window.exporting.write(path, lambda path=path: go.wait() and path.touch())
    line.window.close()
    assert line.window.isVisible()
    go.set()
    line.wait()
    assert all(path.exists() for path in paths)
    assert not line.window.isVisible()


def test_the_present_data_can_take_a_projects_settings(line):
    line.set("degree", 2)
    project = line.save()
    line.open(line.write("other.csv", x=[0, 1, 2, 3, 5], y=[0, 1, 4, 9, 25]))
    with choosing(project):
        line.menu("File", "Take settings")
    np.testing.assert_allclose(line.coefficients, [0, 0, 1], atol=1e-12)
    assert line.undo_name == "Undo apply settings"


def test_the_series_that_are_drawn_are_taken_out_before_the_gui_thread_has_the_data(user, monkeypatch):
    threads, extract = set(), Split._extracted
    monkeypatch.setattr(Split, "_extracted", lambda *given: threads.add(threading.current_thread()) or extract(*given))
    x, run = np.tile(np.arange(10.0), 3), np.repeat([1, 2, 3], 10)
    user.load(x=x, y=x * run + np.random.default_rng(0).normal(0, 0.1, 30), run=run)
    assert len(user.session.split) == 3
    assert threads and threading.main_thread() not in threads
