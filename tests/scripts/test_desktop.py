import shutil
import subprocess
import sys
import time

import pytest

from resources.desktop import linux

TOOLS = ("desktop-file-validate", "update-mime-database", "xdg-mime", "gio")
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not all(map(shutil.which, TOOLS)), reason="needs a Linux desktop's tools"
)


@pytest.fixture
def share(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "share"


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.parametrize("name", ["plain", "USB stick µ", 'it\'s "100%" $5 \\ `x`'])
def test_the_entry_starts_the_program_wherever_it_is(tmp_path, share, name):
    (folder := tmp_path / name).mkdir()
    (folder / "tugfit").write_text('#!/bin/sh\ntouch "$1.opened"\n')
    (folder / "tugfit").chmod(0o755)
    linux.install(folder)
    entry = share / "applications" / "tugfit.desktop"
    assert output("desktop-file-validate", entry) == ""
    output("gio", "launch", entry, tmp_path / "my fit.tugfit")
    deadline = time.monotonic() + 10
    while not (tmp_path / "my fit.tugfit.opened").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_projects_open_in_tugfit_until_it_is_removed(tmp_path, share):
    (project := tmp_path / "fit.tugfit").write_bytes(b"PK\x03\x04")
    linux.install(tmp_path)
    assert "application/x-tugfit" in output("gio", "info", "--attributes=standard::content-type", project)
    assert output("xdg-mime", "query", "default", "application/x-tugfit") == "tugfit.desktop"
    linux.remove()
    assert not list(share.rglob("*tugfit*"))
