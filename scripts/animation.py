"""Records the README's animation from the real window. It needs ImageMagick, and no display.

uv run scripts/animation.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSplitter

from gui.app import prepare
from gui.window import Window
from resources.examples import EXAMPLES

_TARGET = Path(__file__).parents[1] / "docs" / "drag.gif"
_STEP, _REST = 9, 110  # hundredths of a second
_ARROW = [QPoint(*corner) for corner in ((0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12))]
_LEFT = Qt.MouseButton.LeftButton


class Recorder:
    def __init__(self, window: Window, folder: Path) -> None:
        self.window, self.folder, self.viewport = window, folder, window.canvas.viewport()
        self.frames: list[str] = []  # as ImageMagick's arguments
        self.pointer = QPoint()

    def settle(self) -> None:
        """Lets the background work finish, which QTest.qWait does not."""
        while True:
            loop = QEventLoop()
            QTimer.singleShot(250, loop.quit)
            loop.exec()
            if not self.window.session.fitter.busy:
                return

    def open(self, file: str) -> None:
        self.window.opening.open_example(next(example for example in EXAMPLES if example.file == file))
        self.settle()

    def record(self, delay: int) -> None:
        self.settle()
        picture, path = self.window.grab(), self.folder / f"{len(self.frames)}.png"
        with QPainter(picture) as painter:
            painter.translate(self.viewport.mapTo(self.window, self.pointer))
            painter.setPen(Qt.GlobalColor.white)
            painter.setBrush(Qt.GlobalColor.black)
            painter.drawPolygon(_ARROW)
        picture.save(str(path))
        self.frames += ["-delay", str(delay), str(path)]

    def pixel(self, x: float, y: float) -> QPoint:
        frame = self.window.canvas.frame
        return QPoint(round(frame.pixel_x(x)), round(frame.pixel_y(y)))

    def glide(self, end: QPoint, steps: int, rest: int = _STEP) -> None:
        start = self.pointer
        for step in range(1, steps + 1):
            self.pointer = start + (end - start) * float(1 - np.cos(np.pi * step / steps)) / 2
            QTest.mouseMove(self.viewport, self.pointer)
            self.record(rest if step == steps else _STEP)

    def tug(self, start: QPoint, by: QPoint) -> None:
        """There and back. Esc then leaves all as it was, with nothing to save."""
        self.glide(start, 4, _REST // 3)
        QTest.mousePress(self.viewport, _LEFT, pos=start)
        self.glide(start + by, 8, _REST)
        self.glide(start, 4)
        QTest.keyClick(self.window.canvas, Qt.Key.Key_Escape)
        QTest.mouseRelease(self.viewport, _LEFT, pos=start)
        QTest.keyClick(self.window.canvas, Qt.Key.Key_Escape)


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QStandardPaths.setTestModeEnabled(True)  # the user's own settings and recovery files are left alone
    app = QApplication(sys.argv)
    prepare(app)
    QSettings().clear()
    window = Window()
    window.showNormal()
    window.resize(1200, 600)
    window.findChildren(QSplitter)[0].setSizes([245, 655, 300])
    with tempfile.TemporaryDirectory() as folder:
        recorder = Recorder(window, Path(folder))
        recorder.open("puromycin-both.csv")
        x, y = window.session.projection.places(np.array([8]))
        recorder.pointer = recorder.pixel(0.8, 80)
        recorder.record(_REST // 2)
        recorder.tug(recorder.pixel(x[0], y[0]), QPoint(20, 150))
        recorder.open("peaks.csv")
        recorder.record(_REST)
        recorder.tug(recorder.pixel(*window.handles.shown["height2"].place), QPoint(0, 45))
        # One palette and no dithering, so that a frame stores only the pixels that have changed.
        palette = f"{folder}/palette.gif"
        subprocess.run(
            ["convert", *recorder.frames[2::12], "-append", "+dither", "-colors", "128", palette], check=True
        )
        options = ["+dither", "-remap", palette, "-layers", "optimize"]
        subprocess.run(["convert", *recorder.frames, *options, str(_TARGET)], check=True)
    window.leave()


if __name__ == "__main__":
    main()
