import subprocess
import sys
from pathlib import Path

import pytest

from gui.files.recovery import abandoned

# A real window in a process of its own, which clicks some points and says when a copy of them is on disk.
WORKER = """
import sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
from PySide6.QtCore import QSettings
from core.files.project import open_project
from gui import app
from gui.files import recovery
from gui.window import Window
from tests.user import User

folder, count = Path(sys.argv[1]), int(sys.argv[2])
recovery.data_folder = lambda: folder / "data"
application = QApplication([])
app.prepare(application)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
others = set(folder.glob("data/recovery/*.tugfit"))
user = User(Window(), folder)
for number in range(count):
    user.click(user.pixel(1 + number, 2 + number))
# On a slow machine the first copy is made between two clicks.
while count not in (len(open_project(path).document) for path in set(folder.glob("data/recovery/*.tugfit")) - others):
    application.processEvents()
    time.sleep(0.02)
print("saved", flush=True)
application.exec()
"""


@pytest.fixture
def at_work(tmp_path):
    started = []

    def start(points):
        command = [sys.executable, "-c", WORKER, str(tmp_path), str(points)]
        started.append(subprocess.Popen(command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE, text=True))
        assert started[-1].stdout.readline() == "saved\n"
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_work_survives_a_kill_and_a_living_window_keeps_its_own(user, at_work):
    victim, _living = at_work(3), at_work(5)
    assert not list(abandoned())
    victim.kill()
    victim.wait()
    user.window.offer_recovery()
    user.push("Restore")
    assert user.dialog() is None
    assert user.values("x") == pytest.approx([1, 2, 3], abs=0.02)
    assert user.coefficients == pytest.approx([1, 1], abs=0.05)
    assert user.window.isWindowModified()
    user.save()
    assert len(list(user.folder.glob("data/recovery/*.tugfit"))) == 1


def test_two_lost_windows_both_come_back(user, at_work):
    for process in at_work(2), at_work(4):
        process.kill()
        process.wait()
    user.window.offer_recovery()
    user.push("Later")
    user.push("Later")
    spawned, spawn = [], user.window.spawn
    user.window.spawn = lambda: spawned.append(spawn()) or spawned[-1]
    user.window.offer_recovery()
    user.push("Restore")
    user.push("Restore")
    type(user)(spawned[0], user.folder)
    assert sorted(len(window.session.document) for window in (user.window, *spawned)) == [2, 4]


def test_a_window_that_closes_in_good_order_leaves_nothing(user):
    user.click(user.pixel(3, 3))
    user.window.saving.autosave.update()
    user.wait()
    assert list(user.folder.glob("data/recovery/*.tugfit"))
    user.window.close()
    user.push("Don’t save")
    assert not list(user.folder.glob("data/recovery/*"))
