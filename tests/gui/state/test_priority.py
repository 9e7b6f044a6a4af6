import threading

from PySide6.QtCore import QObject

from core.progress import checkpoint
from gui.state import worker
from gui.state.worker import Worker, ahead_of_workers


def started(owner, passed):
    busy = Worker(owner)
    busy.submit(lambda: (checkpoint(), passed.set()), lambda _: None)
    return busy


def test_workers_wait_for_the_outermost_block_of_the_gui_thread(qapp, monkeypatch):
    monkeypatch.setattr(worker, "_LONGEST_PAUSE", 60)
    owner, passed = QObject(), threading.Event()
    with ahead_of_workers():
        with ahead_of_workers():
            busy = started(owner, passed)
        assert not passed.wait(0.05)
    busy.join()
    assert passed.is_set()


def test_the_gui_thread_may_itself_wait_for_a_worker(qapp):
    owner, passed = QObject(), threading.Event()
    with ahead_of_workers():
        busy = started(owner, passed)
        assert passed.wait(30)
    busy.join()
