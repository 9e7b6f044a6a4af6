import os
import re
import shutil
import subprocess
import sys

import environment
import pytest
import qt_libraries

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks Qt's libraries")


def test_the_lock_file_names_only_the_public_index():
    hosts = re.findall(r'://([^/"]*)', (environment.ROOT / "uv.lock").read_text("utf-8"))
    assert set(hosts) == {"pypi.org", "files.pythonhosted.org"}


def test_a_failed_step_stops_the_set_up_and_is_named():
    with pytest.raises(SystemExit, match=r"This step failed: .*exit"):
        environment.call(sys.executable, "-c", "exit(3)")


def test_a_step_leaves_standard_output_to_the_program(capfd):
    environment.call(sys.executable, "-c", "print('progress')")
    assert not capfd.readouterr().out


@pytest.fixture
def system(monkeypatch):
    """A Linux that lacks one library until a package manager has run. Returns the commands that were run."""

    def make(programs, user):
        ran = []
        monkeypatch.setattr(shutil, "which", lambda name: name if name in (*programs, "fc-list") else None)
        monkeypatch.setattr(os, "geteuid", lambda: user)
        monkeypatch.setattr(subprocess, "run", lambda command, **_: ran.append(" ".join(command)))
        monkeypatch.setattr(qt_libraries, "_loads", lambda name: bool(ran) or name != "libxcb-cursor.so.0")
        return ran

    return make


@linux
def test_root_gets_the_missing_library_installed(system):
    ran = system(["apt-get"], user=0)
    qt_libraries.provide(x11=True)
    assert ran == ["apt-get update", "apt-get install -y --no-install-recommends libxcb-cursor0"]


@linux
def test_the_tests_need_no_window_libraries(system):
    ran = system(["apt-get"], user=0)
    qt_libraries.provide(x11=False)
    assert not ran


@linux
@pytest.mark.parametrize(
    ("manager", "advice"),
    [
        ("apt-get", "sudo apt-get update && sudo apt-get install -y --no-install-recommends libxcb-cursor0"),
        ("dnf", "sudo dnf install -y 'libxcb-cursor.so.0()(64bit)'"),
        ("pacman", "Qt needs libxcb-cursor.so.0."),
    ],
)
def test_a_user_who_may_not_install_is_told_how(system, manager, advice):
    ran = system([manager], user=1000)
    with pytest.raises(SystemExit, match=re.escape(advice)):
        qt_libraries.provide(x11=True)
    assert not ran
