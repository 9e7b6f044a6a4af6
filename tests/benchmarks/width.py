"""Every feature through the real window: the longest that it holds the GUI thread, and the time until all is at rest.

python -m tests.benchmarks.width COUNT FAMILY LAYOUT    prints milliseconds as JSON
python -m tests.benchmarks.width COUNT JOB              the same for one of the JOBS
"""

import gc
import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.document.document import Document
from gui.state.worker import Worker
from tests.benchmarks import corners, data
from tests.benchmarks.frames import open_window, wander
from tests.user import LEFT, PLAIN, SHIFT

FAMILIES = {
    "polynomial": {"degree": 10},
    "fourier": {"kind": "fourier", "harmonics": 3, "trend": 1, "period": 4.83},
    "rbf": {"kind": "rbf", "centers": 12, "width": 1.5, "ridge": 1e-6},
}


class Stopwatch:
    def __init__(self, user):
        self.user, self.times = user, {}
        gc.freeze()  # as the launch does

    def busy(self):
        user = self.user
        return user.session.fitter.busy or any(worker.job for worker in user.window.findChildren(Worker))

    def time(self, name, *events, until=lambda: False):
        """Each event is followed by its paint. A wait for a worker to let go of the interpreter counts as held.

        But time in which this process did not run at all does not, so that a busy machine matters less.
        """
        first, held, idle, events = time.perf_counter(), 0.0, 0, list(events)
        while idle < 3 and (events or not until()):
            start, spent = time.perf_counter(), time.process_time()
            if sent := bool(events):
                events.pop(0)()
            QApplication.processEvents()
            idle = 0 if sent or self.busy() else idle + 1
            time.sleep(0.001 * (not idle))
            held = max(held, min(time.perf_counter() - start, time.process_time() - spent))
        self.times[name] = round(1e3 * held, 1), round(1e3 * (time.perf_counter() - first))

    def key(self, text):
        return lambda: QTest.keySequence(self.user.canvas, QKeySequence(text))

    def moves(self, start, count=10):
        return [lambda frame=frame: self.user.move(wander(start, frame)) for frame in range(count)]

    def drag(self, start, modifiers=PLAIN, end=None):
        user = self.user
        steps = [lambda: user.move(end)] if end else self.moves(start)
        release = partial(QTest.mouseRelease, user.canvas.viewport(), LEFT, PLAIN, end or wander(start, 9))
        return lambda: user.press(start, modifiers), *steps, release

    def page(self, name):
        drawer = self.user.window.drawer
        self.time(f"open {name}", push(drawer.tabs.buttons[name]))
        page = drawer.currentWidget()
        for part, button in getattr(page, "parts", page).tabs.buttons.items():
            self.time(f"{name}: {part}", push(button))
        return page

    def export_dialog(self):
        self.time("export dialog", self.key("Ctrl+E"))
        dialog = self.user.dialog()
        rows = range(1, dialog.kinds.count())
        for row in rows:
            self.time(f"export dialog: {dialog.kinds.item(row).text()}", partial(dialog.kinds.setCurrentRow, row))
        self.time("close the export dialog at work", partial(dialog.kinds.setCurrentRow, 4), dialog.reject)
        self.user.activate()


def push(button):
    return lambda: QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))


def features(user, folder):
    watch, window, session, view = Stopwatch(user), user.window, user.session, user.canvas.viewport()
    time_, empty = watch.time, QPoint(130, 24)
    key, moves, drag = watch.key, watch.moves, watch.drag
    point = user.point(len(session.document) // 3)
    time_("hover", lambda: user.move(point + QPoint(1, 0)), lambda: user.move(point))
    time_("press and drag", lambda: user.press(point), *moves(point))
    time_("release", lambda: QTest.mouseRelease(view, LEFT, PLAIN, wander(point, 9)))
    time_("weight", *[lambda: user.turn_wheel(wander(point, 9), 1)] * 3)
    time_("exclude", key("X"))
    time_("undo", key("Ctrl+Z"))
    time_("add", lambda: QTest.mouseClick(view, LEFT, PLAIN, empty))
    time_("delete", key("Del"))
    time_("next point", key("]"))
    outermost = int(np.argmax(user.values("x")))
    session.select(np.array([outermost]))
    time_("drag the outermost", *drag(user.point(outermost)))
    time_("box-select", *drag(empty, SHIFT, QPoint(400, view.height() - 60)))
    time_("drag a large selection", *drag(user.point(int(session.selection[0]))))
    time_("exclude a large selection", key("X"))
    time_("undo a large edit", key("Ctrl+Z"), key("Ctrl+Z"))
    time_("select all", key("Ctrl+A"))
    time_("pan and zoom", key("Esc"), *drag(empty), lambda: user.turn_wheel(empty, 2), key("Home"))

    def sliders():
        for name, setting in window.model.settings.items():
            if setting.isVisible() and f"{name} slider" not in watch.times:
                slider, at = setting.slider, [QPoint(x, 6) for x in range(40, 80, 4)]
                steps = [lambda to=to, slider=slider: QTest.mouseMove(slider, to) for to in at]
                press = lambda slider=slider, to=at[0]: QTest.mousePress(slider, LEFT, PLAIN, to)  # noqa: E731
                time_(f"{name} slider", press, *steps, lambda slider=slider: QTest.mouseRelease(slider, LEFT))
                user.keys("Ctrl+Z")

    sliders()
    for name, setting in window.model.settings.items():
        if setting.auto.isVisible():
            time_(f"automatic {name}", push(setting.auto))
            user.keys("Ctrl+Z")
    for name in ("robust", "bayes"):
        time_(name, push(window.model.switches[name]))
        sliders()
        user.keys("Ctrl+Z")
    time_("open the table", key("Ctrl+1"))
    table = window.drawer.points.view
    time_("sort the table", lambda: table.sortByColumn(5, Qt.SortOrder.DescendingOrder))
    time_("select all in the table", table.selectAll)
    session.select(np.array([], int))
    for name in "Outliers", "Compare", "Predict", "Matrices":
        watch.page(name)
    time_("autosave", window.saving.autosave.update)
    time_("save", lambda: window.saving.save_to(folder / "work.tugfit"))
    user.keys("Ctrl+5")
    time_("open a project", lambda: window.opening.open(folder / "work.tugfit"))
    return watch.times


def opened(watch, folder, kind, count):
    corners.FILES[kind](path := folder / f"{kind}.csv", count)
    watch.time(f"open {kind}", lambda: watch.user.window.opening.open(path))


def change(watch, name, **settings):
    watch.time(name, lambda: watch.user.session.change_fit(name, **settings))


def nonlinear(watch, folder, count):
    user, window = watch.user, watch.user.window
    opened(watch, folder, "decay", count)
    change(watch, "equal weights", weighting="equal", sigma_x="")
    for name in "gallery", "gallery with Robust":
        more = push(window.model.family.buttons["others"])
        watch.time(f"{name}, first fit", more, until=lambda: window.model.gallery.cards["polynomial"].picture)
        watch.time(f"{name}, the rest")
        gallery = window.model.gallery
        watch.time(f"choose from the {name}", push(gallery.cards["exponential"]))
        user.activate()
        watch.time("Robust, nonlinear", push(window.model.switches["robust"]))
    watch.time("drag a point, nonlinear", *watch.drag(user.point(count // 3)))
    watch.time("drag a parameter", *watch.drag(user.handle("tau")))
    user.keys("Ctrl+Z", "Esc")
    watch.time("Range", watch.key("Ctrl+R"))
    edge = QPoint(user.pixel(window.fit_range.edges.place[0], 0).x(), 30)
    watch.time("drag the range", *watch.drag(edge))
    page = watch.page("Predict")
    user.push(page.tabs.buttons["x"])
    unknowns = "\n".join(f"S{number} {2 + number / 1000} {2.01 + number / 1000}" for number in range(1000))
    watch.time("1,000 unknowns", lambda: page.values.setPlainText(unknowns))
    watch.page("Compare")
    watch.export_dialog()
    change(watch, "errors in x", weighting="sigma", weight_column="sy", sigma_x="sx")
    watch.time("drag a point, errors in x", *watch.drag(user.point(count // 3)))


def peaks(watch, folder, count):
    user = watch.user
    opened(watch, folder, "spectrum", count)
    change(watch, "peaks", kind="peaks")
    watch.time("drag a point, peaks", *watch.drag(user.point(count // 3)))
    watch.time("drag a peak", *watch.drag(user.handle(next(iter(user.window.handles.shown)))))
    user.keys("Ctrl+Z", "Esc")
    user.push("Add a peak")
    watch.time("add a peak", partial(QTest.mouseClick, user.canvas.viewport(), LEFT, PLAIN, user.pixel(480, 3)))
    change(watch, "spline", kind="spline")
    watch.time("drag a point, spline", *watch.drag(user.point(count // 3)))


def several(watch, shared):
    user = watch.user
    watch.time("drag a point of a series", *watch.drag(user.point(len(user.session.document) // 3)))
    watch.time("next series", user.window.commands["next_series"].trigger)
    watch.page("Series")
    change(watch, "share a parameter", share=(shared,))
    watch.time("drag a point, shared", *watch.drag(user.point(len(user.session.document) // 3)))
    watch.export_dialog()


def series(watch, folder, count):
    opened(watch, folder, "ten runs", count)
    change(watch, "split into series", x=("x",), y="y", group="run")
    change(watch, "a decay for each series", kind="exponential")
    several(watch, "tau")


def plate(watch, folder, count):
    opened(watch, folder, "wells", count)
    change(watch, "a line for each well", kind="polynomial", outputs=tuple(f"well{n}" for n in range(count)))
    change(watch, "a decay for each well", kind="exponential")
    change(watch, "dose-response for each well", kind="dose-response")
    several(watch, "hill")


def columns(watch, folder, count):
    window = watch.user.window
    opened(watch, folder, "columns", count)
    watch.time("Read as…", window.commands["read_as"].trigger)
    watch.time("read again", watch.user.dialog().accept)
    watch.user.activate()
    watch.time("drag a point among many columns", *watch.drag(watch.user.point(10)))
    watch.user.keys("Esc")
    watch.time("add a point", partial(QTest.mouseClick, watch.user.canvas.viewport(), LEFT, PLAIN, QPoint(130, 24)))
    watch.time("the table of many columns", watch.key("Ctrl+1"))
    watch.time("save many columns", lambda: window.saving.save_to(folder / "work.tugfit"))
    watch.time("open many columns", lambda: window.opening.open(folder / "work.tugfit"))


JOBS = {job.__name__: job for job in (nonlinear, peaks, series, plate, columns)}


def main(count, *case):
    with tempfile.TemporaryDirectory() as folder:
        if case[0] in JOBS:
            watch = Stopwatch(user := open_window(Document.empty()))
            JOBS[case[0]](watch, Path(folder), int(count))
            times = watch.times
        else:
            family, layout = case
            times = features(user := open_window(data.document(int(count), layout, **FAMILIES[family])), Path(folder))
        print(json.dumps(times))
        user.window.leave()


if __name__ == "__main__":
    main(*sys.argv[1:])
