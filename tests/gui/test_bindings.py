"""Some releases of PySide6 lose references to Python's constants, until Python 3.11 frees one and crashes."""

import sys

import pytest
from PySide6.QtCore import QObject, Signal

CALLS = 300


class Sender(QObject):
    changed = Signal(object)


@pytest.mark.parametrize("constant", [None, True, False])
def test_calls_and_signals_keep_their_references(application, constant):
    sender = Sender()
    sender.changed.connect(lambda _: None)
    before = sys.getrefcount(constant)
    for _ in range(CALLS):
        sender.setObjectName("")
        sender.changed.emit(constant)
        sender.signalsBlocked()
        sender.parent()
    lost = before - sys.getrefcount(constant)
    assert lost < CALLS / 2
