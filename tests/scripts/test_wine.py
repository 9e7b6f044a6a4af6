import os
import shutil
import sys

import pytest
import wine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Wine is for Linux")


@pytest.fixture
def computer(tmp_path, monkeypatch):
    """A user's computer with no micromamba, and a `wine` of some version that only shows what it was given."""

    def make(version):
        (programs := tmp_path / "bin").mkdir()
        (programs / "cat").symlink_to(shutil.which("cat"))
        if version:
            script = f'[ "$1" = --version ] && echo "wine-{version}" && exit\necho "$WINEPREFIX $*" >&2\nexit 3\n'
            (programs / "wine").write_text(f"#!/bin/sh\n{script}")
            (programs / "wine").chmod(0o755)
        monkeypatch.setenv("PATH", str(programs))
        monkeypatch.setattr(os, "geteuid", lambda: 1000)
        monkeypatch.setattr(wine, "_FOLDER", tmp_path)

    yield make
    wine._launcher.cache_clear()
    wine._prefix.cache_clear()


@pytest.mark.parametrize(
    ("version", "need"),
    [(None, "Wine 10 or later"), ("8.0 (Debian 8.0~repack-4)", "Wine 10 or later"), ("10.0", "needs micromamba")],
)
def test_what_is_missing_is_named(computer, version, need):
    computer(version)
    with pytest.raises(SystemExit, match=need):
        wine.synced_windows_python("bundle")


def test_a_program_runs_apart_from_the_users_own_wine_and_its_failure_is_passed_on(computer, tmp_path, capfd):
    computer("11.2")
    (tmp_path / "prefix").mkdir()
    (tmp_path / "prefix" / "ready").touch()
    assert wine.run("tugfit.exe", "fit") == 3
    assert capfd.readouterr().out == f"{tmp_path / 'prefix'} tugfit.exe fit\n"
    with pytest.raises(SystemExit, match=r"failed under Wine: tugfit\.exe"):
        wine.call_windows("tugfit.exe")
