from gui.widgets.folding import Folding
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, number_heading


def test_folded_rows_are_not_made_in_a_hurry_and_keep_their_width(application, qtbot):
    sheet, made = Sheet("Numbers"), set()
    qtbot.addWidget(folding := Folding(sheet, 2))
    folding.show()

    def make(line):
        made.add(line)
        return [Cell("a"), Cell("1" * (20 if line == 5 else 1), 1.0)]

    headings = [Cell(""), number_heading("")]
    sheet.fill(headings, 6, make)
    made.clear()
    sheet.fill(headings, 6, make, hurried=True)
    assert made == {0, 1}
    assert sheet.columnWidth(1) > sheet.text_width("1" * 20)
