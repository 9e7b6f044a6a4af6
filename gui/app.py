"""Starts the window, and stands by for the unexpected."""

import ctypes
import gc
import os
import signal
import sys
import traceback
from argparse import Namespace
from contextlib import suppress
from datetime import datetime
from functools import partial
from types import TracebackType
from typing import cast

from PySide6.QtCore import QMessageLogContext, QSettings, QTimer, QtMsgType, qInstallMessageHandler, qWarning
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from core import __version__
from core.errors import Refusal
from core.failures import OUT_OF_MEMORY
from core.memory import share_one_heap
from gui.dialogs.prompts import complain
from gui.failed_start import explain_failed_start
from gui.files.recovery import data_folder
from gui.preloading import preload
from gui.theme import apply_theme, chosen_theme
from resources import FOLDER

_MOST_LOG_BYTES = 1_000_000
_SWITCH_SECONDS = 0.0001  # the GUI thread waits this long for the interpreter each time that a worker has it
_COLLECT_EVERY_MS = 1000
_IMPORT_SIZED = 15_000  # so many new objects are a library's, there for good
_WORTH_COLLECTING = 500  # new objects
_PASSES_BEFORE_OLDER = 3  # collections of one generation before the next is looked at


def launch(options: Namespace) -> int:
    gc.disable()  # already now, since it would only slow the imports
    from gui.window import Window

    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Tugfit")  # or the taskbar shows Python's icon
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in the terminal ends it; unsaved work has its copy
    app = cast(QApplication, QApplication.instance() or _new_application())
    prepare(app)
    sys.excepthook = report
    window = Window()
    try:
        window.opening.open_arguments(options)
    except Refusal as refusal:
        QTimer.singleShot(0, partial(complain, window, refusal))
    window.show()
    gc.freeze()
    QTimer.singleShot(0, window.offer_recovery)
    preload()
    return app.exec()


def _new_application() -> QApplication:
    """Without a display or one of its libraries Qt ends the process, and the reason is in its earlier messages."""
    messages: list[str] = []

    def note(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        messages.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:
            explain_failed_start("\n".join(messages))
            os._exit(1)

    qInstallMessageHandler(note)
    app = QApplication(["tugfit"])
    qInstallMessageHandler(None)
    for message in messages:
        qWarning(message)
    return app


def prepare(app: QApplication) -> None:
    app.setOrganizationName("Tugfit")
    app.setApplicationName("Tugfit")
    app.setDesktopFileName("tugfit")
    app.setWindowIcon(QIcon(str(FOLDER / "icons" / "tugfit.png")))
    app.setStyle("Fusion")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)

    apply_theme(chosen_theme())
    app.styleHints().colorSchemeChanged.connect(lambda: apply_theme(chosen_theme()))
    sys.setswitchinterval(_SWITCH_SECONDS)
    share_one_heap()
    # The cycle collector must not run on a worker, where it would destroy Qt objects in the wrong thread.
    gc.disable()
    collector = QTimer(app, interval=_COLLECT_EVERY_MS)
    collector.timeout.connect(_collect)
    collector.start()


def _collect() -> None:
    young, middle, old = gc.get_count()
    if young > _IMPORT_SIZED:
        # Each full collection would spend 30 ms on them.
        gc.collect(0)
        gc.freeze()
    elif young > _WORTH_COLLECTING:
        gc.collect(2 if old > _PASSES_BEFORE_OLDER else 1 if middle > _PASSES_BEFORE_OLDER else 0)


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
    cause = "Tugfit met an unexpected error."
    if isinstance(error, MemoryError):
        cause, details, where = OUT_OF_MEMORY, "", ""
    if sys.stderr:
        sys.stderr.write(details)

    def tell() -> None:
        shown = [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
        if shown and not any(isinstance(widget, QMessageBox) for widget in shown):
            complain(QApplication.activeWindow() or shown[0], f"{cause} Your work is still open.{where}", details)

    QTimer.singleShot(0, tell)  # the error may have come in the middle of a paint
