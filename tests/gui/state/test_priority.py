import threading

from PySide6.QtCore import QObject

from core.progress import checkpoint
from gui.state import worker
from gui.state.worker import Worker, gui_priority


def started(owner, passed):
    busy = Worker(owner)
    busy.submit(lambda: (checkpoint(), passed.set()), lambda _: None)
    return busy


def test_workers_wait_until_the_gui_thread_has_handled_its_events(qapp, monkeypatch):
    monkeypatch.setattr(worker, "_LONGEST_PAUSE", 60)
    owner, passed = QObject(), threading.Event()
    qapp.processEvents()
    gui_priority.claim()
    busy = started(owner, passed)
    assert not passed.wait(0.05)
    qapp.processEvents()
    assert passed.wait(30)
    busy.join()


def test_the_gui_thread_may_itself_wait_for_a_worker(qapp):
    owner, passed = QObject(), threading.Event()
    gui_priority.claim()
    busy = started(owner, passed)
    assert passed.wait(30)
    busy.join()


def test_a_window_sees_only_its_own_workers_at_work(qapp, qtbot):
    mine, other, release = QObject(), QObject(), threading.Event()
    inner = QObject(mine)
    first, second, foreign, _idle = Worker(inner), Worker(mine), Worker(other), Worker(mine)
    for each in first, second, foreign:
        each.submit(release.wait, lambda _: None)
    assert set(Worker.at_work_in(mine)) == {first, second}
    release.set()
    qtbot.waitUntil(lambda: not (Worker.at_work_in(mine) or foreign.job))


def test_each_claim_renews_the_pause(qapp, monkeypatch):
    owner, passed = QObject(), threading.Event()
    gui_priority.claim()
    monkeypatch.setattr(worker, "_LONGEST_PAUSE", 60)
    gui_priority.claim()
    busy = started(owner, passed)
    assert not passed.wait(0.2)
    busy.join()


def test_a_worker_that_is_waited_for_does_not_pause(qapp, monkeypatch):
    monkeypatch.setattr(worker, "_LONGEST_PAUSE", 3600)
    owner, passed = QObject(), threading.Event()
    gui_priority.claim()
    joining = threading.Thread(target=started(owner, passed).join, daemon=True)
    joining.start()
    assert passed.wait(30)
    joining.join()
