import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QAbstractSpinBox

from core.analysis.review import review
from core.document import edits
from core.document.presentation import FigureStyle
from core.document.view import View
from core.fitting.pipeline import fit_document
from gui.export import KINDS, ExportOptions
from gui.export import dialog as export_dialog
from gui.export.dialog import ExportDialog
from gui.state.worker import Worker


@pytest.fixture
def open_dialog(qtbot):
    made = []

    def opened(reviewed):
        made.append(dialog := ExportDialog(reviewed, View(), None))
        dialog.show()
        return dialog

    yield opened
    for dialog in made:
        dialog.reject()
        dialog.deleteLater()


def test_the_keyboard_alone_chooses_and_accepts(qtbot, open_dialog, standards):
    dialog = open_dialog(standards)
    assert (dialog.ending, dialog.options) == (".png", ExportOptions())
    qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Down)
    for _ in range(30):
        if dialog.focusWidget().accessibleName() != "Width":
            qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Tab)
    for key in Qt.Key.Key_Up, *[Qt.Key.Key_Tab] * 3, Qt.Key.Key_Space, Qt.Key.Key_Return:
        qtbot.keyClick(dialog.focusWidget(), key)
    assert dialog.result() == dialog.DialogCode.Accepted
    assert (dialog.ending, dialog.view.figure) == (".svg", FigureStyle(residuals=True, width_mm=170))


def test_the_preview_follows_the_size(qtbot, open_dialog, standards):
    dialog = open_dialog(standards)
    dialog.figure_editor.fields["height_mm"].setValue(160)
    qtbot.waitUntil(lambda: not dialog.paper.stale)
    assert dialog.paper.image.width() == dialog.paper.image.height() > 0


def test_every_kind_has_a_preview(qtbot, open_dialog, standards):
    dialog = open_dialog(standards)
    for number, (label, _) in enumerate(KINDS):
        dialog.kinds.setCurrentRow(number)
        qtbot.waitUntil(lambda: not dialog.paper.stale or bool(dialog.text.toPlainText()))
        assert dialog.paper.isVisible() == label.startswith(("Figure", "Report"))
        assert dialog.figure_editor.isVisible() == label.startswith("Figure")
        assert dialog.heading_editor.isVisible() == label.startswith("Report")
    assert "double curve(double x)" in dialog.text.toPlainText()


def test_an_impossible_export_is_explained_before_a_name_is_asked_for(qtbot, open_dialog, standards):
    document = edits.change_fit(standards.result.document, kind="rbf", centers=300, width=1.0, ridge=1.0)
    dialog = open_dialog(review(fit_document(document)))
    dialog.kinds.setCurrentRow([ending for _, ending in KINDS].index(".formula.txt"))
    qtbot.waitUntil(lambda: not dialog.go.isEnabled())
    assert "a spreadsheet takes" in dialog.status.text()
    dialog.kinds.setCurrentRow(0)
    assert dialog.go.isEnabled()


def test_it_fits_a_small_screen_and_names_its_controls(open_dialog, standards):
    dialog = open_dialog(standards)
    assert dialog.minimumSizeHint().width() <= 1000 and dialog.minimumSizeHint().height() <= 540
    assert all(
        each.accessibleName()
        for kind in (QAbstractSpinBox, QAbstractScrollArea)
        for each in dialog.findChildren(kind)
        if each.isVisible()
    )
    assert all(button.text() or button.accessibleName() for button in dialog.findChildren(QAbstractButton))


def test_closing_it_does_not_wait_for_a_preview_but_the_window_does(line, monkeypatch):
    begun, go = threading.Event(), threading.Event()
    monkeypatch.setattr(export_dialog, "preview", lambda *_: begun.set() or (go.wait(30) and ""))
    line.window.commands["export"].trigger()
    assert begun.wait(30)
    QTest.keyClick(line.dialog(), Qt.Key.Key_Escape)
    (worker,) = Worker.at_work_in(line.window)
    assert line.dialog() is None
    assert worker.parent() is line.window
    go.set()
    line.wait()
