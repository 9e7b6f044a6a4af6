import threading

import pytest
from PySide6.QtCore import QObject

from core.errors import Refusal
from core.progress import checkpoint
from gui.state.worker import Worker


@pytest.fixture
def worker(application):
    parent = QObject()
    yield Worker(parent)


def test_the_newest_request_wins_and_stops_the_running_one(worker, qtbot):
    answers = []

    def endless():
        while True:
            checkpoint()

    worker.submit(endless, answers.append)
    worker.submit(lambda: "skipped", answers.append)
    worker.submit(lambda: "newest", answers.append)
    qtbot.waitUntil(lambda: worker.job is None)
    assert answers == ["newest"]


def test_a_patient_request_lets_the_running_one_answer(worker, qtbot):
    answers, go = [], threading.Event()
    worker.submit(lambda: go.wait() and "first", answers.append)
    worker.submit(lambda: (stage for stage in "ab"), answers.append, patient=True)
    go.set()
    qtbot.waitUntil(lambda: worker.job is None)
    assert answers == ["first", "a", "b"]


def test_a_refusal_comes_back_and_a_fault_is_raised_on_the_gui_thread(worker, qtbot):
    refusals = []

    def refuse():
        raise Refusal("No.")

    worker.submit(refuse, print, refusals.append)
    qtbot.waitUntil(lambda: worker.job is None)
    with qtbot.captureExceptions() as raised:
        worker.submit(lambda: 1 / 0, print)
        qtbot.waitUntil(lambda: worker.job is None)
    assert ([str(each) for each in refusals], raised[0][0]) == (["No."], ZeroDivisionError)
