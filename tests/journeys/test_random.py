"""Thousands of random gestures and commands raise nothing, and undoing them all restores the first document."""

import os
import random
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLineEdit, QSlider

from core.document.changes import changes_of
from core.errors import Refusal
from core.scene.projection import Projection
from core.series.fits import fit_series
from core.series.split import Split
from gui.plot.plot import Plot
from tests.slow_reads import slow_read
from tests.user import CTRL, LEFT, PLAIN, SHIFT

KEYS = "X Del + - [ ] N R Left Up Esc Home "
KEYS += "Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+A Ctrl+P Ctrl+R Ctrl+L Ctrl+1 Ctrl+2 Ctrl+3 Ctrl+4 Ctrl+5 Ctrl+6 Ctrl+]"
TEXTS = ["0", "1", "2", "5", "12", "0.3", "1e-34", "1e9", "-1", "2,5", "abc", "", "x^2; sin(x)", "ln(x)", "1/x; z"]
FORMULAS = ["a*x^b", "a + b*exp(-x/k)", "a/(x - b", "a*z + b"]
TOGGLES = ["log_x", "log_y", "basis", "sticks", "residuals", "prediction", "unpin", "zoom_in", "zoom_out"]
MODELS = ["exponential", "exponential", "gaussian", "michaelis-menten", "peaks", "two-lines", "polynomial"]
INTERRUPTIONS = ["exclude_why", "exclude_why", "export", "read_as", "menu", "list"]
OPENS_A_DIALOG = ("Read as", "Open", "Paste", "Try an", "Copy", "+", "Save", "Export", "Add…", "Area", "More…")


class Monkey:
    def __init__(self, user, seed, other_file):
        self.user, self.random, self.other_file = user, random.Random(seed), other_file
        self.first = user.session.table, user.coefficients  # of the file that is open

    def visible(self, kind):
        found = [w for w in self.user.window.centralWidget().findChildren(kind) if w.isVisible() and w.isEnabled()]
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
        """From the gallery, without waiting for its pictures."""
        panel = self.user.window.model
        QTest.mouseClick(panel.family.buttons["others"], LEFT)
        QTest.mouseClick(panel.gallery.cards[self.random.choice(MODELS)], LEFT)
        self.user.activate()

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
        button = self.visible(QAbstractButton)
        if not button.text().startswith(OPENS_A_DIALOG):
            QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))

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

    def choice(self):
        choice = self.visible(QComboBox)
        index = self.random.randrange(choice.count())
        if not choice.itemText(index).endswith(("…", "clipboard")):
            choice.setCurrentIndex(index)
            choice.activated.emit(index)

    def table(self):
        view = self.visible(QAbstractItemView)
        QTest.mouseClick(view.viewport(), LEFT, PLAIN, self.anywhere(view.viewport()))
        if view.objectName() == "points" and view.currentIndex().flags() & Qt.ItemFlag.ItemIsEditable:
            view.model().setData(view.currentIndex(), self.random.choice(TEXTS))

    def view(self):
        self.user.window.commands[self.random.choice(TOGGLES)].trigger()
        key, quantity = self.random.choice(["size_by", "color_by"]), self.random.choice(["", "", "cooks_distance"])
        self.user.session.change_view(**{key: quantity})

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
            self.first = user.session.table, user.coefficients

    def act(self):
        acts = [self.click, self.hover, self.drag, self.wheel, self.key, self.button] * 4
        acts += [self.slider, self.field, self.choice, self.table, self.view] * 2 + [self.inputs]
        acts += [self.tug, self.tug, self.tug_value, self.model, self.legend, self.share]
        acts += [self.interrupted_drag, self.interrupted_read]
        self.random.choice(acts)()
        QApplication.processEvents()


def load_log(user, x, y, z):
    """With dates, names, gaps, and σ carried through a formula."""
    lines = [
        f"2024-03-{1 + int(a):02} {int(a % 1 * 24):02}:00,s{n},{b},{c}"
        for n, (a, b, c) in enumerate(zip(x, y, z, strict=True))
    ]
    user.paste("\n".join(["when,name,y,z", *lines[:5], "2024-03-04 01:00,lost,,1", *lines[5:]]))
    user.choose(user.window.data.weighting, "Known σ")
    user.choose(user.window.data.y_column, "Formula…")
    user.answer("ln(y)")
    user.session.load(user.session.project)


def load_groups(user, x, y, z):
    run = np.arange(len(x)) % 3
    user.load(x=x, y=y + 3 * run, z=z, run=run)
    assert len(user.session.split) == 3


def load_runs(user, x, y, z):
    user.load(t1=x, y1=y, t2=x[::-1] + z, y2=y[::-1] + 1, t3=10 * z, y3=z * z)
    assert len(user.session.split) == 3


@pytest.mark.parametrize(
    ("seed", "count", "steps"), [(1, 12, 1000), (2, 60, 500), (3, 6000, 400), (4, 25, 600), (5, 45, 400), (6, 12, 400)]
)
def test_random_use(user, seed, count, steps):
    load = partial({4: load_log, 5: load_groups, 6: load_runs}[seed], user) if seed > 3 else user.load
    seed += int(os.environ.get("TUGFIT_TEST_SEED", 0))
    random_ = np.random.default_rng(seed)
    x = random_.uniform(0.5, 10, count)
    load(x=x, y=3 + np.sin(x) + random_.normal(0, 0.2, count), z=random_.uniform(0.1, 1, count))
    monkey = Monkey(user, seed, user.write("other.csv", x=x, y=np.cos(x), z=x / 10))

    for step in range(steps):
        monkey.act()
        assert user.session.gesture or user.session.document is user.session.committed
        if step % 50 == 49:
            user.wait()
            try:
                result = fit_series(Split(user.session.table)).results.get(user.session.active)
            except Refusal:
                result = None
            np.testing.assert_array_equal(user.coefficients, result.values if result else [])

    user.canvas.setFocus()
    while user.window.commands["undo"].isEnabled():
        QTest.keySequence(user.canvas, QKeySequence("Ctrl+Z"))
    user.wait()
    first, coefficients = monkey.first
    assert user.session.table is first
    user.session.activate(0)
    user.wait()
    np.testing.assert_array_equal(user.coefficients, coefficients)
