"""Read as…, by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.user import LEFT, PLAIN

SIDE_BY_SIDE = "Run 7,,,,\nt,U,,,\n1,3,,f,gain\n2,5,,10,21\n3,7,,20,41\n4,9,,40,81\n5,11,,,\n"


def opened(user, text):
    (path := user.folder / "data.csv").write_text(text, encoding="utf-8")
    user.open(path)


def at(view, line, field):
    return view.visualRect(view.model().index(line - 1, field - 1)).center()


def drag(user, start, end):
    view = user.dialog().file
    user.drag(at(view, *start), at(view, *end), plot=view)


def click(user, line):
    view = user.dialog().file
    user.click(at(view, line, 1), plot=view)


def margin(user):
    model = user.dialog().file.model()
    return [model.headerData(row, Qt.Orientation.Vertical).rstrip(" 0123456789") for row in range(model.rowCount())]


def test_three_actions_put_a_reading_right(user):
    opened(user, SIDE_BY_SIDE)
    user.push("Read as")
    assert margin(user) == ["", "header", *["data"] * 5]
    drag(user, (4, 4), (6, 5))
    assert margin(user) == ["", "", "header", "data", "data", "data", ""]
    user.push("Open")
    assert (user.session.document.fit.x, user.session.document.fit.y) == (("f",), "gain")
    np.testing.assert_allclose(user.coefficients, [1, 2])


def test_the_choice_is_saved_and_can_be_reset(user):
    opened(user, SIDE_BY_SIDE)
    user.push("Read as")
    drag(user, (6, 5), (3, 4))
    user.push("Open")
    user.open(user.save())
    user.push("Read as")
    assert (user.dialog().options.lines, user.dialog().options.fields) == ((3, None), (4, None))
    user.push("Reset")
    user.push("Open")
    assert user.session.document.fit.y == "U"


def test_a_click_makes_a_line_the_header_and_another_undoes_it(user):
    opened(user, "10,20\n1,3\n2,5\n4,9\n")
    user.push("Read as")
    click(user, 1)
    assert margin(user) == ["header", "data", "data", "data"]
    click(user, 1)
    assert margin(user) == ["data"] * 4
    click(user, 1)
    user.push("Open")
    np.testing.assert_allclose(user.coefficients, [1, 2])


def test_a_block_can_be_chosen_by_keyboard(user):
    opened(user, SIDE_BY_SIDE)
    user.push("Read as")
    view = user.dialog().file
    view.setCurrentIndex(view.model().index(3, 3))
    for key in Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Right:
        QTest.keyClick(view, key, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(view, Qt.Key.Key_Space)
    user.wait()
    assert user.cells(user.dialog().table, 1) == [21, 41, 81]


def test_a_choice_without_numbers_cannot_be_opened(user):
    opened(user, SIDE_BY_SIDE)
    user.push("Read as")
    drag(user, (1, 1), (2, 2))
    assert "no numbers" in user.dialog().message.text()
    user.push("Open")
    drag(user, (3, 1), (7, 2))
    assert user.cells(user.dialog().table, 1) == [3, 5, 7, 9, 11]


def test_transpose_is_one_switch_and_pasted_data_are_read_again_without_a_question(user):
    user.paste("x\t2\t1\t4\ny\t5\t3\t9\n")
    user.push("Read as")
    user.push("Transpose")
    user.push("Open")
    assert user.dialog() is None
    np.testing.assert_allclose(user.coefficients, [1, 2])
    assert user.window.isWindowModified()


def test_reading_again_asks_before_edited_points_are_lost(user):
    user.paste("x\ty\n1\t3\n2\t5\n4\t9\n")
    user.click(user.point(1))
    user.keys("X")
    edited = user.session.document
    user.push("Read as")
    user.push("Open")
    assert user.dialog() is not None
    assert user.session.document is edited


@pytest.mark.parametrize("accept", [True, False])
def test_a_doubtful_reading_opens_the_preview_once(user, accept):
    opened(user, "\n".join(" ".join(str(2 * n + 1) for n in range(first, first + 5)) for first in range(1, 40, 5)))
    assert "wrapped" in user.dialog().message.text()
    if accept:
        user.push("Unwrap")
    user.push("Open" if accept else "Cancel")
    assert (user.dialog(), len(user.session.document)) == (None, 40 if accept else 8)


def test_a_drag_reaches_the_end_of_a_long_and_wide_file(user):
    opened(user, "\n".join(",".join(str(row * row + place % 7) for place in range(140)) for row in range(700)))
    user.push("Read as")
    view = user.dialog().file
    QTest.mousePress(view.viewport(), LEFT, PLAIN, at(view, 3, 2))
    view.scrollTo(last := view.model().index(view.model().rowCount() - 1, view.model().columnCount() - 1))
    user.move(view.visualRect(last).center(), view)
    user.release(view.visualRect(last).center(), view)
    assert (user.dialog().options.lines, user.dialog().options.fields) == ((3, None), (2, None))
    assert "698 rows" in user.dialog().message.text()
