import subprocess
import sys
from importlib import import_module
from pathlib import Path

from gui.preloading import USED_LATER, preload

LOADS = """
import linecache
from gui.loading import load_qt
load_qt()
import gui.theme
print(gui.theme.__file__ in linecache.cache)
"""


def printed(script):
    folder = Path(__file__).parents[2]
    return set(subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).split())


def test_qt_reads_the_source_of_no_later_module():
    assert printed(LOADS) == {"False"}


def test_modules_are_preloaded_in_turn_once_the_window_is_idle(qtbot, monkeypatch):
    loaded = []
    monkeypatch.setattr("gui.preloading.import_module", loaded.append)
    preload(["first", "second"])
    assert not loaded
    qtbot.waitUntil(lambda: loaded == ["first", "second"])


def test_each_preloaded_module_exists_and_is_left_out_of_the_launch():
    assert printed("import sys, gui.app, gui.window; print(*sys.modules)").isdisjoint(USED_LATER)
    assert all(map(import_module, USED_LATER))
