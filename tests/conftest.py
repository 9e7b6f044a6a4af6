import os

# Before NumPy and Qt load: no display is needed, and the user's own settings and recovery files are left alone.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["QT_QPA_PLATFORM"] = os.environ.get("TUGFIT_TEST_PLATFORM", "offscreen")
if os.name == "nt":  # offscreen, Qt does not ask Windows for its fonts
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%SystemRoot%\Fonts"))

import pytest


@pytest.fixture(scope="session")
def application(qapp):
    from gui.app import prepare

    prepare(qapp)
    return qapp


@pytest.fixture
def short_stretches(monkeypatch):
    """Of one block each and on three threads, so that a modest table has several."""
    monkeypatch.setattr("core.stretches._COLUMNS", 1)
    monkeypatch.setattr("core.stretches._THREADS", 3)


@pytest.fixture
def own_folders(application, tmp_path, monkeypatch):
    from PySide6.QtCore import QSettings

    from gui import app
    from gui.files import recovery

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    for module in (recovery, app):
        monkeypatch.setattr(module, "data_folder", lambda: tmp_path / "data")


@pytest.fixture
def user(own_folders, qtbot, tmp_path):
    """A user at a new window."""
    import gc

    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    from gui.window import Window
    from tests.user import User

    yield User(Window(), tmp_path)
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, Window):
            widget.leave()
            widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
