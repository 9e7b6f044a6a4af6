"""Takes the README's picture from the real window: xvfb-run -s "-screen 0 1400x800x24" uv run scripts/screenshot.py"""

import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui.app import prepare
from gui.window import Window
from resources.examples import EXAMPLES


def pause() -> None:
    """Lets the background work finish, which QTest.qWait does not."""
    loop = QEventLoop()
    QTimer.singleShot(2000, loop.quit)
    loop.exec()


def main() -> None:
    QStandardPaths.setTestModeEnabled(True)  # the user's own settings and recovery files are left alone
    app = QApplication(sys.argv)
    prepare(app)
    QSettings().clear()
    window = Window()
    window.showNormal()
    window.resize(1366, 700)
    window.opening.open_example(next(example for example in EXAMPLES if example.file == "motorcycle.csv"))
    pause()
    frame, viewport = window.canvas.frame, window.canvas.viewport()
    x, y = window.session.projection.places(np.array([121]))
    start = QPoint(round(frame.pixel_x(x[0])), round(frame.pixel_y(y[0])))
    QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(viewport, end := start + QPoint(40, 215))
    QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=end)
    QTest.mouseMove(viewport, end + QPoint(1, 0))
    pause()
    window.grab().save(str(Path(__file__).parents[1] / "docs" / "screenshot.png"))
    window.leave()


if __name__ == "__main__":
    main()
