import threading
from contextlib import contextmanager
from unittest import mock

from PySide6.QtWidgets import QApplication

from gui.files.reader import Reader


@contextmanager
def slow_read(user, path):
    """Opens a file whose reading lasts until the end of the block, or until the function that this yields is called."""
    go, submit = threading.Event(), Reader.submit

    def held(reader, work, *rest):
        submit(reader, lambda: go.wait() and work(), *rest)

    def finish():
        go.set()
        user.window.findChild(Reader).join()
        for _ in range(3):
            QApplication.processEvents()

    with mock.patch.object(Reader, "submit", held):
        user.window.opening.open(path)
    try:
        yield finish
    finally:
        finish()
    if not user.session.gesture:
        user.wait()
