from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextDocument

from core.document.view import View
from gui.export import report


def test_the_preview_of_a_long_report_lays_out_only_its_start_and_looks_the_same(qapp, standards, monkeypatch):
    low, high = standards.result.sample.y_range
    view = View(unknowns="\n".join(f"S {(low + high) / 2}" for _ in range(200)), average_unknowns=False)
    cut = report.first_page(standards, view, 0.5)
    assert report._Pages(standards, view, report._ROWS_ON_A_PAGE).count < report._Pages(standards, view).count
    monkeypatch.setattr(report, "_ROWS_ON_A_PAGE", None)
    above_the_footer = cut.rect().adjusted(0, 0, 0, -cut.height() // 20)
    assert cut.copy(above_the_footer) == report.first_page(standards, view, 0.5).copy(above_the_footer)


def test_text_is_laid_out_to_its_end_before_its_pages_are_counted(qapp):
    text = QTextDocument()
    text.setPlainText("A line of text.\n" * 2000)
    text.setPageSize(QSizeF(400, 400))
    assert not text.lastBlock().layout().lineCount()
    report._lay_out(text)
    assert text.lastBlock().layout().lineCount() == 1
