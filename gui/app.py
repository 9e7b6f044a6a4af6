"""Starts the window, and stands by for the unexpected."""

import ctypes
import gc
import signal
import sys
import traceback
from argparse import Namespace
from contextlib import suppress
from datetime import datetime
from functools import partial
from types import TracebackType
from typing import cast

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from core import __version__
from core.errors import Refusal
from gui.dialogs.prompts import complain
from gui.files.recovery import data_folder
from gui.theme import apply_theme
from resources import FOLDER

_MOST_LOG_BYTES = 1_000_000
_MALLOC_OPTIONS = {-8: 1, -3: 4_000_000, -1: 8_000_000}  # glibc's M_ARENA_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD
_IMPORT_SIZED = 15_000


def launch(options: Namespace) -> int:
    gc.disable()  # already now, since it would only slow the imports
    from gui.window import Window

    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Tugfit")  # or the taskbar shows Python's icon
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in the terminal ends it; unsaved work has its copy
    app = cast(QApplication, QApplication.instance() or QApplication(["tugfit"]))
    prepare(app)
    sys.excepthook = report
    window = Window()
    try:
        window.opening.open_arguments(options)
    except Refusal as refusal:
        QTimer.singleShot(0, partial(complain, window, str(refusal)))
    window.show()
    gc.freeze()
    QTimer.singleShot(0, window.offer_recovery)
    return app.exec()


def prepare(app: QApplication) -> None:
    app.setOrganizationName("Tugfit")
    app.setApplicationName("Tugfit")
    app.setDesktopFileName("tugfit")
    app.setWindowIcon(QIcon(str(FOLDER / "icons" / "tugfit.png")))
    app.setStyle("Fusion")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)

    def use_theme() -> None:
        apply_theme(str(QSettings().value("theme", "system")))

    use_theme()
    app.styleHints().colorSchemeChanged.connect(use_theme)
    # The GUI thread waits this long for the interpreter each time that a worker has it.
    sys.setswitchinterval(0.0005)
    if sys.platform == "linux":
        # Or each worker thread keeps its own heap of freed columns: 30 MB at a million points.
        for option, value in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(option, value)
    # The cycle collector must not run on a worker, where it would destroy Qt objects in the wrong thread.
    gc.disable()
    collector = QTimer(app, interval=1000)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young > _IMPORT_SIZED:
        # So many new objects are a library's, there for good. Each full collection would spend 30 ms on them.
        gc.collect(0)
        gc.freeze()
    elif young > 500:
        gc.collect(2 if old > 3 else 1 if middle > 3 else 0)


def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Log an unexpected error and say so, once at a time. The work stays open."""
    details, log = "".join(traceback.format_exception(kind, error, trace)), data_folder() / "errors.log"
    where = ""
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        full = log.exists() and log.stat().st_size > _MOST_LOG_BYTES
        with log.open("w" if full else "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{datetime.now().isoformat(' ', 'seconds')}  Tugfit {__version__}\n{details}\n")
        where = f"\n\nThe details are in {log}"
    if sys.stderr:
        sys.stderr.write(details)
    cause = "There is not enough memory for that." if kind is MemoryError else "Tugfit met an unexpected error."

    def tell() -> None:
        shown = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
        if shown and not any(isinstance(widget, QMessageBox) for widget in shown):
            complain(QApplication.activeWindow() or shown[0], f"{cause} Your work is still open.{where}", details)

    QTimer.singleShot(0, tell)  # the error may have come in the middle of a paint
