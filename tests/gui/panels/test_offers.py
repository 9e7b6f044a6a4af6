"""What is offered beside the first fit."""

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.core.files.importing.support import FIXTURES
from tests.user import CTRL, LEFT

X = np.array([1.0, 2, 4, 7])


def titles(offers):
    return [card.text() + ("*" if card.isChecked() else "") for card in offers.cards if card.isVisible()]


def test_nothing_is_offered_without_a_choice(user):
    user.load(t=X, mass=X**2, sd=X / 9)
    assert not (user.window.data.columns.isVisible() or user.window.data.tables.isVisible())


def test_a_click_chooses_a_column_and_more_make_series(user):
    user.load(t=X, a=X**2, b=3 * X, c=-X)
    offers = user.window.data.columns
    assert titles(offers) == ["a*", "b", "c"]
    assert offers.cards[2].picture.points[:, 1].tolist() == [1, 5 / 6, 0.5, 0]
    user.push(offers.cards[1])
    np.testing.assert_allclose(user.coefficients, [0, 3], atol=1e-12)
    QTest.mouseClick(offers.cards[2], LEFT, CTRL)
    user.wait()
    assert (titles(offers), user.session.document.fit.outputs) == (["a", "b*", "c*"], ("b", "c"))
    user.keys("Ctrl+Z")
    assert titles(offers) == ["a", "b*", "c"]


def test_many_columns_come_a_page_at_a_time(user):
    user.load(t=X, **{f"A{well}": well * X for well in range(1, 9)})
    offers = user.window.data.columns
    user.push(offers.later)
    assert titles(offers) == ["A5*", "A6*", "A7*", "A8*"]  # wells open as series
    user.push(offers.cards[3])
    np.testing.assert_allclose(user.coefficients, [0, 8], atol=1e-12)


def test_other_tables_are_offered_and_keep_the_model(user):
    user.paste("a,b\n1,2\n2,4\n3,6\n4,8\n5,10\n\n\nc,d\n1,7\n2,28\n4,112\n3,63\n")
    offers = user.window.data.tables
    assert titles(offers) == ["Table 1*", "Table 2"]
    user.set("degree", 2)
    user.push(offers.cards[1])
    assert titles(offers) == ["Table 1", "Table 2*"]
    np.testing.assert_allclose(user.coefficients, [0, 0, 7], atol=1e-9)


def test_other_sheets_are_offered_until_other_data_are_opened(user):
    user.open(FIXTURES / "cooling.xlsx")
    user.push(user.window.data.tables.cards[1])
    assert titles(user.window.data.tables) == ["Data", "Second*"]
    user.load(x=X, y=X)
    assert not user.window.data.tables.isVisible()


def test_an_excluded_total_is_one_click_from_being_restored(user):
    user.paste("x,y\n1,3\n2,5\n4,9\n7,17\n")
    assert "the total of the rows above" in user.notice
    np.testing.assert_allclose(user.coefficients, [1, 2])
    user.push("Restore 1 row")
    np.testing.assert_allclose(user.coefficients, np.polyfit(X, [3, 5, 9, 17], 1)[::-1])
    assert not user.window.notice.restore.isVisible()


def test_so_is_a_code_in_one_of_several_columns(user):
    user.paste("x,a,b\n1,3,4\n2,-999,5\n3,4,7\n4,9,2\n")
    user.push("Restore 1 cell")
    assert user.values("a").tolist() == [3, -999, 4, 9]


def test_an_unnamed_sigma_is_offered(user):
    user.paste("1 30 2\n2 50 3\n4 90 2.5\n")
    user.push("Use column 3")
    assert user.session.document.fit.weight_columns == ("column 3",)


def test_a_paste_from_excel_takes_the_full_values(user):
    cells = "".join(f'<Row><Cell><Data ss:Type="Number">{n / 3}</Data></Cell></Row>' for n in (1, 2, 4))
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    xml = f'<Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet><Table>{cells}</Table></Worksheet></Workbook>'
    copied = QMimeData()
    copied.setText("0.33\n0.67\n1.33\n")
    copied.setData('application/x-qt-windows-mime;value="XML Spreadsheet"', xml.encode())
    QApplication.clipboard().setMimeData(copied)
    user.keys("Ctrl+V")
    QApplication.clipboard().clear()
    assert user.values("column 1").tolist() == [1 / 3, 2 / 3, 4 / 3]


def test_an_ampersand_in_a_name_makes_no_shortcut(user):
    user.load(**{"t": X, "sales": X**2, "R&D": 3 * X, "staff": -X})
    assert titles(user.window.data.columns) == ["sales*", "R&D", "staff"]
    user.keys("Alt+D")
    QTest.qWait(200)  # a button that a shortcut presses comes up after 100 ms
    assert user.session.document.fit.y == "sales"
