"""A user who clicks, drags and types at random."""

import random

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabWidget,
)

from core.document.changes import changes_of
from core.scene.projection import Projection
from gui.export.dialog import ExportDialog
from gui.plot.plot import Plot
from gui.state.session import Change
from tests.slow_reads import slow_read
from tests.user import CTRL, LEFT, PLAIN, SHIFT, choosing

KEYS = "X Del + - [ ] N R Left Up Esc Home "
KEYS += "Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+A Ctrl+P Ctrl+R Ctrl+L Ctrl+1 Ctrl+2 Ctrl+3 Ctrl+4 Ctrl+5 Ctrl+6 Ctrl+]"
TEXTS = ["0", "1", "2", "5", "12", "0.3", "1e-34", "1e9", "-1", "2,5", "abc", "", "x^2; sin(x)", "ln(x)", "1/x; z"]
FORMULAS = ["a*x^b", "a + b*exp(-x/k)", "a/(x - b", "a*z + b"]
NAMES = ["Time", "x", "y", "z", "a", "tau", "<b>T & p", "=1+1", "two words", "1", "", "y2"]
LIMITS = ["2:8", ":5", "3:", "8:2", "1e9:", ":", "", "4:4", "abc"]
QUANTITIES = ["r = 1/b1", "r = 1/tau", "d = slope*2", "s = center1 + Km", "r = ", "", "1/0"]
UNKNOWNS = ["3.1", "S1 3.2 3.4 x5", "S1 2,5", "blank 0", "1e300", "<b> -4", "n/a", "S2 3 x0", "x5"]
ANSWERS = {"Rename": NAMES, "Derived": QUANTITIES, "Area": LIMITS, "Fit range": LIMITS, "Bound": LIMITS}
MODELS = [
    "exponential",
    "exponential",
    "gaussian",
    "michaelis-menten",
    "peaks",
    "two-lines",
    "polynomial",
    "dose-response",
]
INTERRUPTIONS = ["exclude_why", "exclude_why", "export", "read_as", "menu", "list"]
# Commands that a run draws seldom, since they would put its data away or take long.
SELDOM = {"new", "open", "paste", "refit", "recent", "examples", "guide", "gestures", "numbers", "about", "theme"}
EXCLUDED = {
    "close": "It would end the run. tests/gui/files closes windows with and without unsaved work.",
    "new_window": "The run drives one window. tests/gui/files/test_recovery.py opens a second.",
}


def commands_in(menu, path=()):
    """Each entry's path of labels, with its action. Menus that are filled as they open are opened."""
    for action in menu.actions():
        here = (*path, action.objectName() or action.text().replace("&", "").lower())
        if inner := action.menu():
            inner.aboutToShow.emit()
            yield from commands_in(inner, here)
        elif not action.isSeparator():
            yield here, action


class Monkey:
    def __init__(self, user, seed, other_file):
        self.user, self.random, self.other_file = user, random.Random(seed), other_file
        self.seeds = random.Random(-seed - 1)
        self.first = user.session.table  # of the file that is open
        self.template = user.save("template.tugfit")
        self.saves = 0
        user.session.changed.connect(self._note_opening)

    def _note_opening(self, change):
        if Change.LOADED in change:
            self.first = self.user.session.table

    def visible(self, kind, within=None):
        found = [
            w
            for w in (within or self.user.window.centralWidget()).findChildren(kind)
            if w.isVisible() and w.isEnabled()
        ]
        return self.random.choice(found) if found else None

    def anywhere(self, widget):
        return QPoint(self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1)))

    def spot(self):
        """Usually a point, or its handle."""
        user = self.user
        session = user.session
        projection = session.projection
        if session.others and self.random.random() < 0.5:
            projection = Projection(session.split[self.random.choice(session.others)], session.view, None)
        if not len(projection.document):
            return self.anywhere(user.canvas)
        x, y = projection.places(np.array([self.random.randrange(len(projection.document))]))
        if self.random.random() < 0.3 or not user.canvas.frame.holds(x, y).all():
            return self.anywhere(user.canvas)
        return user.pixel(x[0], y[0]) + QPoint(self.random.choice([0, 0, 0, 18]), 0)

    def click(self):
        QTest.mouseClick(self.user.canvas.viewport(), LEFT, self.random.choice([PLAIN, PLAIN, CTRL]), self.spot())

    def hover(self):
        self.user.move(self.spot())

    def drag(self):
        plot = self.user.canvas if self.random.random() < 0.8 else self.visible(Plot)
        at = self.spot() if plot is self.user.canvas else self.anywhere(plot)
        self.drag_from(at, plot, self.random.choice([PLAIN, PLAIN, SHIFT]))

    def drag_from(self, at, plot, modifiers=PLAIN):
        self.user.press(at, modifiers, plot)
        for _ in range(2):
            at += QPoint(self.random.randint(-90, 90), self.random.randint(-90, 90))
            self.user.move(at, plot)
            QApplication.processEvents()
            if self.random.random() < 0.1:
                self.key()
        QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, at)

    def model(self):
        self.user.snatch_model(self.random.choice(MODELS))

    def add_peak(self):
        if (button := self.user.window.model.summary.add).isVisible():
            QTest.mouseClick(button, LEFT)
            self.click()

    def parameter(self):
        """Its menu: copying, fixing and bounding."""
        results = self.user.window.results
        table = self.random.choice([results.coefficients, results.coefficients, results.derived.table])
        if lines := table.model().rowCount():
            self.user.open_menu(table, self.random.randrange(lines))
            self.reply()

    def rename(self):
        user = self.user
        if user.session.styles and self.random.random() < 0.4:
            user.double_click(user.canvas.viewport(), user.legend(self.random.randrange(len(user.session.styles))))
        else:
            user.axis_title(self.random.random() < 0.5)
        self.reply()

    def unknowns(self):
        page = self.user.page("Predict")
        QTest.mouseClick(page.tabs.buttons[self.random.choice("xxy")], LEFT)
        self.type_into(page.values, UNKNOWNS)

    def advice(self):
        """A button that the window offers as a remedy."""
        window = self.user.window
        parts = window.notice, window.results.scatter, window.results.remedies, window.results.comparison.below
        offered = [button for part in parts for button in part.findChildren(QAbstractButton) if button.isVisible()]
        if offered := [button for button in offered if button is not window.notice.reading]:
            self.press(self.random.choice(offered))

    def tug(self):
        """A parameter's handle, or an edge of the range."""
        user, frame = self.user, self.user.canvas.frame
        places = [handle.place for handle in user.window.handles.shown.values()]
        places += [(x, sum(frame.y_range) / 2) for x in user.window.fit_range.edges.place]
        if places := [place for place in places if frame.holds(*place)]:
            at = user.pixel(*self.random.choice(places))
            if self.random.random() < 0.7:
                self.drag_from(at, user.canvas)
            else:
                QTest.mouseClick(user.canvas.viewport(), LEFT, PLAIN, at)

    def tug_value(self):
        table = self.user.window.results.coefficients
        if lines := table.model().rowCount():
            self.drag_from(self.user.cell(table, self.random.randrange(lines), 1), table)

    def legend(self):
        if styles := self.user.session.styles:
            at = self.user.legend(self.random.randrange(len(styles)), symbol=self.random.random() < 0.4)
            QTest.mouseClick(self.user.canvas.viewport(), LEFT, PLAIN, at)

    def share(self):
        table = self.user.window.results.coefficients
        if len(self.user.session.split) > 1 and (lines := table.model().rowCount()):
            at = self.user.cell(table, self.random.randrange(lines), table.model().columnCount() - 1)
            QTest.mouseClick(table.viewport(), LEFT, PLAIN, at)

    def wheel(self):
        self.user.turn_wheel(self.spot(), self.random.randint(-4, 4))

    def key(self):
        self.user.canvas.setFocus()
        QTest.keySequence(self.user.canvas, QKeySequence(self.random.choice(KEYS.split())))

    def button(self):
        self.press(self.visible(QAbstractButton))

    def press(self, button):
        if getattr(button, "menu", lambda: None)():  # Qt would wait there for it to close
            return
        with choosing(self.other_file):
            QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))
        self.reply()

    def slider(self):
        if slider := self.visible(QSlider):
            QTest.mousePress(slider, LEFT, PLAIN, self.anywhere(slider))
            QTest.mouseMove(slider, QPoint(self.random.randrange(slider.width() // 2), 5))
            QTest.mouseRelease(slider, LEFT)

    def field(self):
        if not (field := self.visible(QLineEdit)):  # a named model has no settings
            return
        field.selectAll()
        QTest.keyClicks(field, self.random.choice(FORMULAS + TEXTS if field.objectName() == "terms" else TEXTS))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def type_into(self, field, texts):
        if isinstance(field, QPlainTextEdit):
            QTest.keyClicks(field, self.random.choice(texts))
            QTest.keyClick(field, Qt.Key.Key_Return)
        else:
            field.selectAll()
            QTest.keyClick(field, Qt.Key.Key_Delete)
            QTest.keyClicks(field, self.random.choice(texts))

    def choice(self, within=None):
        if not (choice := self.visible(QComboBox, within)):
            return
        index = self.random.randrange(choice.count())
        if not choice.itemText(index).endswith(("…", "clipboard")):
            choice.setCurrentIndex(index)
            choice.activated.emit(index)

    def table(self):
        view = self.visible(QAbstractItemView)
        QTest.mouseClick(view.viewport(), LEFT, PLAIN, self.anywhere(view.viewport()))
        if view.objectName() == "points" and view.currentIndex().flags() & Qt.ItemFlag.ItemIsEditable:
            view.model().setData(view.currentIndex(), self.random.choice(TEXTS))

    def commands(self):
        return {path: action for path, action in commands_in(self.user.window.menuBar()) if path[-1] not in EXCLUDED}

    def command(self):
        commands = self.commands()
        path = self.random.choice([path for path in commands if commands[path].isEnabled()])
        if SELDOM.isdisjoint(part.removeprefix("open ") for part in path) or self.random.random() < 0.05:
            self.run(path[-1], commands[path])

    def run(self, key, action):
        """With a file and a clipboard to suit it."""
        self.saves += 1
        saved = self.user.folder / f"{self.saves}.tugfit"
        files = {"save": saved, "save_as": saved, "take_settings": self.template}
        QApplication.clipboard().setText("x\ty\n1\t2.1\n2\t3.9\n4\t4.4\n7\t5")
        with choosing(files.get(key, self.other_file)):
            action.trigger()
            if key in ("export", "save", "save_as", "open", "refit", "take_settings", "read_as") or "series" in key:
                self.user.wait()
        self.reply()

    def export(self):
        self.run("export", self.user.window.commands["export"])

    def reply(self):
        """To whatever has opened."""
        user = self.user
        if (menu := QApplication.activePopupWidget()) and menu.actions():
            QTest.mouseClick(menu, LEFT, PLAIN, menu.actionGeometry(self.random.choice(menu.actions())).center())
        if not (QApplication.activePopupWidget() or user.dialog()):
            user.window.activateWindow()
            return
        if isinstance(dialog := user.dialog(), ExportDialog):
            self.style(dialog)
        elif dialog and (fields := [each for each in dialog.findChildren(QLineEdit) if each.parent() is dialog]):
            texts = next((each for title, each in ANSWERS.items() if dialog.windowTitle().startswith(title)), TEXTS)
            for field in fields:
                self.type_into(field, texts)
            QTest.keyClick(fields[0], Qt.Key.Key_Return)
        self.dismiss_all()

    def style(self, dialog):
        """Tries the controls of a figure, and then exports something."""
        editor = dialog.findChild(QTabWidget)
        for _ in range(4):
            editor.setCurrentIndex(self.random.randrange(editor.count()))
            self.choice(editor)
            if (button := self.visible(QAbstractButton, editor)) and button.text():  # a swatch has none
                QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))
            if (field := self.visible(QLineEdit, editor)) and isinstance(field.parent(), QDoubleSpinBox):
                QTest.keyClick(field.parent(), self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
            elif field:
                self.type_into(field, LIMITS + NAMES)
        self.user.wait()
        kinds = dialog.kinds
        kinds.setCurrentRow(self.random.choice([row for row in range(kinds.count()) if not kinds.isRowHidden(row)]))
        self.saves += 1
        with choosing(self.user.folder / f"export {self.saves}"):
            QTest.mouseClick(dialog.go, LEFT)

    def inputs(self):
        panel = self.user.window.data
        menu = self.random.choice([panel.more_x, panel.more_y]).menu()
        menu.aboutToShow.emit()
        self.random.choice(menu.actions()).trigger()

    def interrupt(self):
        """Opens a dialog or a menu, if the one that is drawn is on offer."""
        window, opener = self.user.window, self.random.choice(INTERRUPTIONS)
        if opener == "menu":
            window.context_menu.popup(window.mapToGlobal(self.anywhere(window)))
        elif opener == "list":
            window.data.weighting.showPopup()
        else:
            window.commands[opener].trigger()
        QApplication.processEvents()

    def dismiss(self):
        """Gives a reason, or presses Esc."""
        if shown := QApplication.activePopupWidget() or self.user.dialog():
            if shown.windowTitle().startswith("Exclude") and self.random.random() < 0.5:
                QTest.keyClicks(shown.findChild(QLineEdit), "spilt")
                QTest.keyClick(shown, Qt.Key.Key_Return)
            else:
                QTest.keyClick(shown.focusWidget() or shown, Qt.Key.Key_Escape)
        self.user.wait()

    def dismiss_all(self):
        if popup := QApplication.activePopupWidget():  # the gallery, whose pictures are not waited for
            QTest.keyClick(popup.focusWidget() or popup, Qt.Key.Key_Escape)
        self.user.wait()
        while QApplication.activePopupWidget() or self.user.dialog():
            self.dismiss()
        self.user.activate()

    def interrupted_drag(self):
        """The dialog or menu gets the release, so the plot never does."""
        self.dismiss_all()  # a real mouse cannot reach the plot past a menu that some button has opened
        user, at = self.user, self.spot()
        user.press(at)
        user.move(at + QPoint(25, -40))
        self.interrupt()
        shown = QApplication.activePopupWidget() or user.dialog() or user.canvas.viewport()
        QTest.mouseRelease(shown, LEFT, PLAIN, QPoint(-5, -5))
        self.dismiss_all()
        before = user.session.document
        user.hover(self.anywhere(user.canvas))
        assert user.session.document is before is user.session.committed

    def interrupted_read(self):
        user, source = self.user, self.user.session.document.source
        user.wait()
        with slow_read(user, self.other_file):
            self.interrupt()
            shown = QApplication.activePopupWidget() or user.dialog()
        assert not shown or user.session.document.source is source
        if shown:
            self.dismiss()
        if user.dialog() and user.dialog().text().startswith("Save"):
            user.push(self.random.choice(["Cancel", "Cancel", "Don’t save"]))
        self.dismiss_all()
        if user.session.document.source is not source:
            assert not changes_of(user.session.document) and not user.window.commands["undo"].isEnabled()

    def act(self):
        """Each step has a seed of its own. What is on offer depends on timing, which must not shift later draws."""
        self.random = random.Random(self.seeds.random())
        acts = [self.click, self.hover, self.drag, self.wheel, self.key, self.button] * 4
        acts += [self.slider, self.field, self.choice, self.table, self.command] * 2 + [self.inputs]
        acts += [self.command, self.advice, self.add_peak, self.parameter, self.unknowns]
        acts += [self.random.choice([self.rename, self.rename, self.export])]
        acts += [self.tug, self.tug, self.tug_value, self.model, self.legend, self.share]
        acts += [self.interrupted_drag, self.interrupted_read]
        self.random.choice(acts)()
        QApplication.processEvents()
        if self.user.dialog():  # a late answer to an earlier step
            self.dismiss_all()
