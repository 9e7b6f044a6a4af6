import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.files.project import open_project
from tests.user import LEFT, PLAIN, SHIFT

SHOWN = Qt.ItemDataRole.DisplayRole


def type_cells(user, text):
    for letter in text:
        key = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(letter, letter)
        QTest.keyClick(QApplication.focusWidget(), key)
        QApplication.processEvents()
    user.wait()


def test_points_can_be_typed_from_nothing(user):
    table = user.page("Points").view
    user.click_cell(table, 0, 1)
    type_cells(user, "-1\t1\t20\t43\t0,5\t4e0\n")
    assert user.values("x").tolist() == [-1, 20, 0.5]
    np.testing.assert_allclose(user.coefficients, [3, 2])
    assert user.canvas.frame.holds(20, 43)


def test_a_value_is_edited_exactly_and_a_word_is_refused(line):
    table = line.page("Points").view
    line.click_cell(table, 2, 2)
    type_cells(line, "0.00123\n")
    assert line.values("y")[2] == 0.00123
    line.click_cell(table, 2, 2)
    type_cells(line, "abc\n")
    assert (line.values("y")[2], "not a number" in line.notice) == (0.00123, True)


def test_the_selection_is_linked_both_ways_through_a_sort(line):
    table = line.page("Points").view
    header = table.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(header.viewport(), LEFT, PLAIN, QPoint(header.sectionViewportPosition(1) + 20, 8))
        line.wait()
    assert line.cells(table, 0, SHOWN)[:2] == ["12", "11"]
    line.click_cell(table, 0, 1)
    line.click_cell(table, 2, 1, SHIFT)
    assert line.session.selection.tolist() == [9, 10, 11]
    line.click(line.point(0))
    assert [index.row() for index in table.selectionModel().selectedRows()] == [11]


def test_copy_has_every_digit_and_paste_grows_the_table(line):
    table = line.page("Points").view
    line.click_cell(table, 0, 1)
    line.click_cell(table, 1, 2, SHIFT)
    line.keys("Ctrl+C")
    copied = [[float(cell) for cell in text.split("\t")] for text in QApplication.clipboard().text().splitlines()]
    assert copied == [[1, line.values("y")[0]], [2, line.values("y")[1]]]
    line.click_cell(table, 11, 1)
    line.paste("12\t8,5\n13\t9,25\n")
    assert line.values("y")[-2:].tolist() == [8.5, 9.25]
    line.paste("1\toops\n")
    assert ("oops" in line.notice, line.values("x")[11]) == (True, 12)


def test_a_tick_excludes_and_a_note_records_why(line):
    table = line.page("Points").view
    QTest.mouseClick(
        table.viewport(), LEFT, PLAIN, table.visualRect(table.model().index(1, 0)).topLeft() + QPoint(9, 9)
    )
    line.click_cell(table, 3, 9)
    type_cells(line, "spilt\n")
    assert line.cells(table, 9, SHOWN)[1:4] == ["excluded", "", "excluded: spilt"]
    assert line.session.fitter.result.count == 10


def test_skipped_rows_are_counted_and_listed(user):
    user.paste("x,y\n1,3\n2,n.d.\n3,7\n4,\n5,11\n6,13\n")
    user.push("2 rows skipped")
    table = user.window.drawer.points.view
    assert user.cells(table, 0, SHOWN)[:2] == ["2", "4"]
    assert "n.d." in user.cells(table, 9, SHOWN)[0]


def test_leverage_in_the_table_is_that_of_the_hat_matrix(line):
    design = np.c_[np.ones(12), line.values("x")]
    leverage = [float(text) for text in line.cells("points", 6)]
    assert leverage == pytest.approx(np.diag(design @ np.linalg.pinv(design)))


def test_enter_moves_on_and_never_overwrites(user):
    table = user.page("Points").view
    user.click_cell(table, 0, 1)
    type_cells(user, "1\t2\n2\t4\n3\n6\n")
    assert (user.values("x").tolist(), user.values("y").tolist()) == ([1, 2, 3], [2, 4, 6])
    user.click_cell(table, 0, 2)
    type_cells(user, "7\n8\n")
    assert user.values("y").tolist() == [7, 8, 6]


def test_a_pasted_column_that_starts_with_a_gap_does_not_slip(line):
    line.click_cell(line.page("Points").view, 0, 2)
    line.paste("\n20\n30\n")
    np.testing.assert_array_equal(line.values("y")[:3], [np.nan, 20, 30])


def test_a_value_that_is_still_being_typed_is_saved(line):
    line.click_cell(line.page("Points").view, 0, 2)
    type_cells(line, "99")
    assert open_project(line.save()).document.column("y").values[0] == 99


def test_a_point_typed_under_the_skipped_rows_is_listed(user):
    user.paste("x,y\n1,3\n2,\n3,7\n5,11\n")
    user.push("1 row skipped")
    user.click_cell(user.window.drawer.points.view, 1, 1)
    type_cells(user, "20\n41\n")
    assert (user.values("x")[4:].tolist(), user.values("y")[4:].tolist()) == ([20], [41])


def test_the_sort_arrow_goes_when_its_column_does(user):
    user.load(x=[1, 2, 4], y=[3, 1, 2], z=[5, 9, 7])
    table = user.page("Points").view
    table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    user.choose(user.window.data.y_column, "z")
    assert table.horizontalHeader().sortIndicatorSection() == -1


def test_the_tables_announce_new_values(line, qtbot):
    models = line.page("Points").view.model(), line.window.results.coefficients.model()
    with qtbot.waitSignals([model.dataChanged for model in models]):
        line.canvas.setFocus()
        line.keys("]", "+")


def test_typing_goes_to_the_table_that_was_just_opened_and_survives_a_refit(line):
    line.keys("Ctrl+1", "7")
    line.session.refit()
    line.wait()
    line.keys("5", "Return")
    assert line.values("x")[0] == 75


def test_a_note_may_start_with_a_shortcut_letter(line):
    view = line.page("Points").view
    line.click_cell(view, 2, view.model().columnCount() - 1)
    line.keys("R", "U", "N", "Return")
    assert line.session.document.reason(2).lower() == "run"
