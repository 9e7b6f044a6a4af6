"""Whole processes, Tugfit's and the peers'. Each is started by the benchmark command, which times it.

python -m tests.benchmarks.processes NAME [FILE]
"""

import os
import sys


def launch(file):
    """Until the canvas has been painted with a fit on it."""
    import gc

    import main

    # As in the launch itself.
    gc.disable()
    main.load_qt()
    from gui.plot.canvas import Canvas

    paint = Canvas.paintEvent

    def painted(canvas, event):
        paint(canvas, event)
        if canvas.session.fitter.fresh:
            os._exit(0)

    Canvas.paintEvent = painted
    sys.argv = ["tugfit", file]
    main.main()


def empty_window():
    import pyqtgraph as pg
    import PySide6  # noqa: F401

    class Window(pg.PlotWidget):
        def paintEvent(self, event):
            super().paintEvent(event)
            os._exit(0)

    app = pg.mkQApp()
    window = Window()
    window.show()
    app.exec()


def pandas_and_statsmodels(file):
    import numpy as np
    import pandas as pd
    import statsmodels.api as sm

    table = pd.read_csv(file)
    fit = sm.OLS(table["y"].to_numpy(), np.vander(table["x"].to_numpy() / 5 - 1, 11)).fit()
    print(fit.params, fit.bse, fit.rsquared)


def polars_and_numpy(file):
    import numpy as np
    import polars as pl

    table = pl.read_csv(file)
    print(np.polynomial.Polynomial.fit(table["x"].to_numpy(), table["y"].to_numpy(), 10))


def pandas_and_curve_fit(file):
    import numpy as np
    import pandas as pd
    from scipy.optimize import curve_fit

    table = pd.read_csv(file)
    print(curve_fit(lambda x, a, tau, c: a * np.exp(-x / tau) + c, table["x"], table["y"], [4.5, 2, 1.1]))


def lmfit_loop(file):
    import lmfit
    import numpy as np

    dose, *responses = np.loadtxt(file, delimiter=",", skiprows=1).T
    model = lmfit.Model(lambda x, low, high, middle, slope: low + (high - low) / (1 + 10 ** ((middle - x) * slope)))
    for response in responses:
        print(model.fit(response, x=np.log10(dose), low=5, high=95, middle=-6.5, slope=1).params["middle"])


def memory(file):
    """Megabytes at the peak, after opening, dragging and panning; then the growth over a thousand edits."""
    from gui.loading import load_qt

    load_qt()
    from PySide6.QtCore import QPoint
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from core.document.document import Document
    from tests.benchmarks.frames import open_window
    from tests.user import LEFT

    def megabytes(field):
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith(field)) * 1024 / 1e6

    user = open_window(Document.empty())
    user.open(file)
    user.set("degree", 10)
    row = len(user.session.document) // 3
    for _ in range(3):
        user.drag(user.point(row), user.point(row) + QPoint(10, 10))
    user.drag(QPoint(120, 20), QPoint(150, 40))
    peak, before = megabytes("VmHWM"), megabytes("VmRSS")
    for edit in range(1000):
        user.press(user.point(row))
        user.move(user.point(row) + QPoint(0, 10 - 20 * (edit % 2)))
        QTest.mouseRelease(user.canvas.viewport(), LEFT)
        QApplication.processEvents()
    user.wait()
    print([peak, megabytes("VmRSS") - before])
    user.window.leave()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
