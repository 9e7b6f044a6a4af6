"""Every feature through the real window: the longest that it holds the GUI thread, and the time until all is at rest.

python -m tests.benchmarks.width COUNT FAMILY LAYOUT    prints milliseconds as JSON
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.state.worker import Worker
from tests.benchmarks import data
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

    def busy(self):
        user = self.user
        return user.session.fitter.busy or any(worker.job for worker in user.window.findChildren(Worker))

    def time(self, name, *events):
        """Each event is followed by its paint."""
        first, held, idle, events = time.perf_counter(), 0.0, 0, list(events)
        while idle < 3:
            start = time.perf_counter()
            if sent := bool(events):
                events.pop(0)()
            QApplication.processEvents()
            held = max(held, time.perf_counter() - start)
            idle = 0 if sent or self.busy() else idle + 1
            time.sleep(0.001 * (not idle))
        self.times[name] = round(1e3 * held, 1), round(1e3 * (time.perf_counter() - first))


def features(user, folder):
    watch, window, session, view = Stopwatch(user), user.window, user.session, user.canvas.viewport()
    time_, empty = watch.time, QPoint(130, 24)

    def key(text):
        return lambda: QTest.keySequence(user.canvas, QKeySequence(text))

    def push(button):
        return lambda: QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))

    def moves(start, count=10):
        return [lambda frame=frame: user.move(wander(start, frame)) for frame in range(count)]

    def drag(start, modifiers=PLAIN, end=None):
        steps = [lambda: user.move(end)] if end else moves(start)
        end = end or wander(start, 9)
        return lambda: user.press(start, modifiers), *steps, lambda: QTest.mouseRelease(view, LEFT, PLAIN, end)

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
    for number, name in enumerate(("Outliers", "Compare", "Predict", "Matrices"), 2):
        time_(f"open {name}", key(f"Ctrl+{number}"))
        for part, button in list(window.drawer.currentWidget().tabs.buttons.items())[1:]:
            time_(f"{name}: {part}", push(button))
    time_("autosave", window.saving.autosave.update)
    time_("save", lambda: window.saving.save_to(folder / "work.tugfit"))
    user.keys("Ctrl+5")
    time_("open a project", lambda: window.opening.open(folder / "work.tugfit"))
    return watch.times


if __name__ == "__main__":
    count, family, layout = sys.argv[1:]
    user = open_window(data.document(int(count), layout, **FAMILIES[family]))
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(features(user, Path(folder))))
    user.window.leave()
