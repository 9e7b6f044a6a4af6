"""Imports what the launch has left out, so that no first click has to wait for it."""

from collections.abc import Sequence
from importlib import import_module

from PySide6.QtCore import QTimer

# Each takes less than the 50 ms that the GUI thread may be held. The first is wanted by np.median and np.unique.
USED_LATER = (
    "numpy.ma",
    "gui.drawer.outliers",
    "gui.drawer.compare",
    "gui.drawer.predict",
    "gui.drawer.matrices",
    "gui.drawer.series",
    "gui.export.dialog",
    "gui.dialogs.preview",
)
_PAUSE_MS = 250  # before each, in which the window answers and the first fit gets on


def preload(modules: Sequence[str] = USED_LATER) -> None:
    def load_first() -> None:
        import_module(modules[0])
        preload(modules[1:])

    if modules:
        QTimer.singleShot(_PAUSE_MS, load_first)
