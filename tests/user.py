"""Drives the real window with mouse and key events, and reads what it shows."""

import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeySequence, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QDialog, QFileDialog, QLineEdit

from core.scene.projection import Projection
from gui.state.worker import Worker
from resources.examples import EXAMPLES

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@contextmanager
def choosing(path):
    """The system's file dialogs answer with this path."""
    before = QFileDialog.getOpenFileName, QFileDialog.getSaveFileName, QFileDialog.getOpenFileNames
    QFileDialog.getOpenFileNames = lambda *_: ([str(path)], "")
    QFileDialog.getOpenFileName = QFileDialog.getSaveFileName = lambda *_: (str(path), "")
    try:
        yield
    finally:
        QFileDialog.getOpenFileName, QFileDialog.getSaveFileName, QFileDialog.getOpenFileNames = before


class User:
    def __init__(self, window, folder):
        self.window, self.folder = window, folder
        self.session, self.canvas = window.session, window.canvas
        window.showNormal()
        window.resize(1366, 740)
        self.activate()

    def activate(self):
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        self.wait()

    def wait(self, seconds=120):
        """Until all background work is done and shown."""
        deadline, idle = time.monotonic() + seconds, 0
        while idle < 3:
            assert time.monotonic() < deadline, "the window never came to rest"
            QApplication.processEvents()
            busy = self.session.fitter.busy or any(w.job for w in self.window.findChildren(Worker))
            idle = 0 if busy else idle + 1
            time.sleep(0.001 * busy)

    # Getting data in

    def write(self, name, **columns):
        path = self.folder / name
        np.savetxt(path, np.transpose(list(columns.values())), "%.17g", ",", header=",".join(columns), comments="")
        return path

    def open(self, path):
        with choosing(path):
            self.keys("Ctrl+O")

    def load(self, **columns):
        self.open(self.write("data.csv", **columns))

    def example(self, word):
        title = next(example.title for example in EXAMPLES if word in example.title)
        self.menu("Examples", title)

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.keys("Ctrl+V")

    def save(self, name="work.tugfit"):
        with choosing(self.folder / name):
            self.keys("Ctrl+Shift+S")
        return self.folder / name

    def export(self, kind, name):
        if not self.dialog():
            self.keys("Ctrl+E")
        dialog = self.dialog()
        dialog.kinds.setCurrentItem(dialog.kinds.findItems(kind, Qt.MatchFlag.MatchExactly)[0])
        with choosing(self.folder / name):
            QTest.mouseClick(dialog.go, LEFT)
            self.activate()
        return self.folder / name

    # The mouse

    def pixel(self, x, y, plot=None):
        """By pyqtgraph's own mapping, which is independent of the one that paints."""
        plot = plot or self.canvas
        return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

    def place(self, pixel):
        at = self.canvas.box.mapSceneToView(self.canvas.mapToScene(pixel))
        return at.x(), at.y()

    def point(self, row, series=None):
        session = self.session
        projection = session.projection if series is None else Projection(session.split[series], session.view, None)
        x, y = projection.places(np.array([row]))
        return self.pixel(x[0], y[0])

    def legend(self, series, symbol=False):
        self.canvas.viewport().repaint()
        box, count = self.canvas.legend_box, len(self.canvas.legend(self.canvas.shapes))
        return QPoint(
            round(box.left()) + (15 if symbol else 36),
            round(box.top() + 4 + (series + 0.5) * (box.height() - 8) / count),
        )

    def share(self, line):
        table = self.window.results.coefficients
        self.click_cell(table, line, table.model().columnCount() - 1)

    def click(self, at, modifiers=PLAIN, plot=None):
        QTest.mouseClick((plot or self.canvas).viewport(), LEFT, modifiers, at)
        self.wait()

    def double_click(self, widget, at):
        QTest.mouseClick(widget, LEFT, PLAIN, at)
        QTest.mouseDClick(widget, LEFT, PLAIN, at)
        QTest.mouseRelease(widget, LEFT, PLAIN, at)
        self.wait()

    def axis_title(self, vertical):
        canvas = self.canvas
        at = QPoint(12, canvas.height() // 2) if vertical else QPoint(canvas.width() // 2, canvas.height() - 10)
        self.double_click(canvas.viewport(), at)

    def open_menu(self, view, line):
        at = self.cell(view, line, 0)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.viewport().mapToGlobal(at))
        QApplication.sendEvent(view.viewport(), event)

    def right_click(self, view, line, entry):
        """On a table's row, and then on the entry of its menu that starts so."""
        self.open_menu(view, line)
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text().startswith(entry))
        QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(action).center())
        self.wait()
        if not self.dialog():
            self.activate()

    def hover(self, at):
        QTest.mouseMove(self.canvas.viewport(), at + QPoint(1, 0))
        QTest.mouseMove(self.canvas.viewport(), at)
        self.wait()

    def press(self, at, modifiers=PLAIN, plot=None):
        QTest.mousePress((plot or self.canvas).viewport(), LEFT, modifiers, at)

    def move(self, to, plot=None):
        QTest.mouseMove((plot or self.canvas).viewport(), to)

    def release(self, at, plot=None):
        QTest.mouseRelease((plot or self.canvas).viewport(), LEFT, PLAIN, at)
        self.wait()

    def drag(self, start, end, modifiers=PLAIN, plot=None):
        self.press(start, modifiers, plot)
        for step in (1, 2, 3):
            self.move(start + (end - start) * (step / 3), plot)
            QApplication.processEvents()
        self.release(end, plot)

    def turn_wheel(self, at, notches, right=0, phase=Qt.ScrollPhase.NoScrollPhase, inverted=False, modifiers=PLAIN):
        viewport, none = self.canvas.viewport(), Qt.MouseButton.NoButton
        turn, on_screen = QPoint(round(120 * right), round(120 * notches)), QPointF(viewport.mapToGlobal(at))
        event = QWheelEvent(QPointF(at), on_screen, QPoint(), turn, none, modifiers, phase, inverted)
        QApplication.sendEvent(viewport, event)

    def pinch(self, at, growth):
        viewport, kind, at = self.canvas.viewport(), Qt.NativeGestureType.ZoomNativeGesture, QPointF(at)
        device = QPointingDevice.primaryPointingDevice()
        event = QNativeGestureEvent(kind, device, 2, at, at, viewport.mapToGlobal(at), growth, QPointF())
        QApplication.sendEvent(viewport, event)
        self.wait()

    def wheel(self, at, notches):
        self.turn_wheel(at, notches)
        self.wait()

    def push(self, button, within=None):
        """A button, or the visible one whose text starts so."""
        if isinstance(button, str):
            buttons = (within or self.dialog() or self.window).findChildren(QAbstractButton)
            button = next(b for b in buttons if b.isVisible() and b.text().replace("&", "").startswith(button))
        QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))
        self.wait()
        if not self.dialog() and self.window.isVisible():
            self.activate()

    def open_gallery(self):
        QTest.mouseClick(self.window.model.family.buttons["others"], LEFT)
        self.wait()
        return self.window.model.gallery

    def pick_model(self, kind):
        self.push(self.open_gallery().cards[kind])

    def snatch_model(self, kind):
        """From the gallery, without waiting for its pictures."""
        panel = self.window.model
        QTest.mouseClick(panel.family.buttons["others"], LEFT)
        QTest.mouseClick(panel.gallery.cards[kind], LEFT)
        self.activate()

    def handle(self, name):
        return self.pixel(*self.window.handles.shown[name].place)

    def choose(self, choice, label):
        choice.showPopup()
        view = choice.view()
        assert choice.findText(label) >= 0, label
        view.setCurrentIndex(choice.model().index(choice.findText(label), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.wait()

    def cell(self, view, line, column):
        return view.visualRect(view.model().index(line, column)).center()

    def click_cell(self, view, line, column, modifiers=PLAIN):
        view.scrollTo(view.model().index(line, column))
        QTest.mouseClick(view.viewport(), LEFT, modifiers, self.cell(view, line, column))
        self.wait()

    def menu(self, *path):
        actions = self.window.menuBar().actions()
        for text in path:
            action = next(a for a in actions if a.text().replace("&", "").startswith(text))
            if menu := action.menu():
                menu.aboutToShow.emit()
                actions = menu.actions()
        assert action.isEnabled(), path
        action.trigger()
        self.wait()

    # The keyboard

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.wait()

    def type(self, field, text, enter=True):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.wait()

    def set(self, setting, value):
        self.type(self.window.findChild(QLineEdit, setting), str(value))
        self.canvas.setFocus()

    def answer(self, text, second=None):
        if second is not None:
            self.type(self.dialog().findChildren(QLineEdit)[1], second, enter=False)
        self.type(self.dialog().findChild(QLineEdit), text)
        if not self.dialog():
            self.activate()

    # What is shown

    def dialog(self):
        return next((d for d in reversed(self.window.findChildren(QDialog)) if d.isVisible()), None)

    def page(self, name):
        if self.window.drawer.tabs.key != name:
            self.push(self.window.drawer.tabs.buttons[name])
        return self.window.drawer.currentWidget()

    def cells(self, view, column, role=Qt.ItemDataRole.EditRole):
        model = (self.window.findChild(QAbstractItemView, view) if isinstance(view, str) else view).model()
        return [model.index(line, column).data(role) for line in range(model.rowCount())]

    @property
    def coefficients(self):
        return np.array(self.cells("coefficients", 1))

    @property
    def metrics(self):
        return dict(zip(self.cells("metrics", 0), self.cells("metrics", 1), strict=True))

    @property
    def copied(self):
        """The clipboard's cells."""
        return [line.split("\t") for line in QApplication.clipboard().text().splitlines()]

    @property
    def verdict(self):
        return self.window.results.comparison.verdict.text()

    @property
    def notice(self):
        return self.window.notice.label.text()

    @property
    def undo_name(self):
        return self.window.commands["undo"].text().replace("&", "")

    def values(self, name):
        return self.session.document.column(name).values.array
