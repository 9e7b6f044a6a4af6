"""Frames of the real window, from the mouse event to the finished paint, and those of a bare pyqtgraph script.

python -m tests.benchmarks.frames tugfit|nonlinear|series|bare COUNT    prints the median milliseconds as JSON
"""

import json
import sys
import time
from importlib import import_module

import numpy as np
from PySide6.QtCore import QPoint, QSettings, QStandardPaths
from PySide6.QtWidgets import QApplication

from tests.benchmarks import data


def median_ms(step, frames):
    times = []
    for frame in range(frames):
        start = time.perf_counter()
        step(frame)
        QApplication.processEvents()
        times.append(time.perf_counter() - start)
        # A mouse reports at about 125 Hz, and background work goes on in between.
        while time.perf_counter() < start + 0.008:
            QApplication.processEvents()
            time.sleep(0.0005)
    return 1e3 * float(np.median(times[1:]))


def open_window(document):
    from core.files.project import Project
    from gui.app import prepare
    from gui.preloading import USED_LATER
    from gui.window import Window
    from tests.user import User

    prepare(QApplication.instance() or QApplication([]))
    # The user's own settings and recovery files are left alone.
    QStandardPaths.setTestModeEnabled(True)
    QSettings().clear()
    user = User(Window(), None)
    for module in USED_LATER:  # as in the two seconds after a launch
        import_module(module)
    user.session.load(Project(document))
    user.wait()
    return user


def wander(start, frame):
    return start + QPoint(8 + frame % 20, 8 + frame % 37)


def tugfit(count):
    user = open_window(data.document(count, degree=10))
    point, empty = user.point(count // 3), QPoint(120, 20)
    user.hover(point)
    user.press(point)
    times = {"drag": median_ms(lambda frame: user.move(wander(point, frame)), 200)}
    assert user.session.dragging_points
    assert user.session.fitter.fresh
    user.release(point)
    user.keys("Esc")
    user.press(empty)
    times["pan"] = median_ms(lambda frame: user.move(wander(empty, frame)), 100)
    user.release(empty)
    times["zoom"] = median_ms(lambda frame: user.turn_wheel(empty, 1 - 2 * (frame % 2)), 100)
    user.window.leave()
    return times


def nonlinear(count):
    """A decay, while a point, a parameter's handle and an edge of the range are dragged."""
    user, times = open_window(data.document(count, shape="decay", kind="exponential")), {}
    starts = {
        "drag": lambda: user.point(count // 3),
        "tug": lambda: user.handle("tau"),
        "range": lambda: user.pixel(user.window.fit_range.edges.place[0], 1),
    }
    for name, start in starts.items():
        if name == "range":
            user.keys("Ctrl+R")
        at, seen = start(), set()
        user.hover(at)
        user.press(at)

        def step(frame, at=at, seen=seen):
            user.move(wander(at, frame))
            assert user.session.gesture and user.session.fitter.fresh
            seen.add(user.coefficients[0])

        times[name] = median_ms(step, 100)
        assert len(seen) > 1
        user.release(at)
        user.keys("Ctrl+Z", "Esc")
    user.window.leave()
    return times


def series(count):
    """Ten series in one table, while a point of one is dragged, with nothing shared and with one coefficient."""
    user, times = open_window(data.stacked(count, 10, degree=10)), {}
    for name, share in ("drag", ()), ("shared", ("x^10",)):
        user.session.change_fit("Share", share=share)
        user.canvas.viewport().repaint()
        user.wait()
        user.session.select(np.array([count // 30]))
        point = user.point(count // 30)
        user.hover(point)
        user.press(point)
        times[name] = median_ms(lambda frame, point=point: user.move(wander(point, frame)), 200)
        assert user.session.dragging_points and user.session.fitter.fresh
        user.release(point)
    user.window.leave()
    return times


def bare(count):
    import pyqtgraph as pg

    pg.mkQApp()
    (x, y), grid = data.points(count), np.linspace(0, 10, 300)
    plot, dots, curve = pg.PlotWidget(), pg.ScatterPlotItem(size=7, pen=None), pg.PlotCurveItem()
    plot.addItem(dots)
    plot.addItem(curve)
    plot.resize(820, 520)
    plot.setRange(xRange=(0, 10), yRange=(-2, 7))
    plot.show()

    def drag(frame):
        y[count // 3] += 0.001
        dots.setData(x, y)
        curve.setData(grid, np.polynomial.Polynomial.fit(x, y, 10)(grid))
        QApplication.processEvents()  # the scene asks for its paint one round later

    def moved(change):
        def step(frame):
            change(1 - 2 * (frame % 2))
            QApplication.processEvents()

        return step

    frames, box = 200 if count < 10_000 else 4, plot.getViewBox()
    return {
        "drag": median_ms(drag, frames),
        "pan": median_ms(moved(lambda sign: box.translateBy(x=0.1 * sign)), frames),
        "zoom": median_ms(moved(lambda sign: box.scaleBy((0.8**sign, 0.8**sign))), frames),
    }


if __name__ == "__main__":
    print(
        json.dumps(
            {"tugfit": tugfit, "nonlinear": nonlinear, "series": series, "bare": bare}[sys.argv[1]](int(sys.argv[2]))
        )
    )
