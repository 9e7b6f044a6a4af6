"""No work is lost, and nothing acts on another document than the one that it was begun on."""

import errno
import os
import shutil
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from core.command.run import run
from core.document.changes import changes_of
from core.errors import Refusal
from core.files import atomic
from core.files.project import open_project
from gui import app
from gui.files import recovery
from tests.slow_reads import slow_read
from tests.user import choosing


def degree_in(path):
    return open_project(path).document.fit.model.degree


@pytest.fixture
def saved(line):
    line.set("degree", 2)
    return line.save()


def change_elsewhere(path):
    assert run([str(path), "--degree", "5", "--save", str(path)], export=None) == 0


def test_saving_asks_before_it_replaces_a_change_made_elsewhere(line, saved):
    change_elsewhere(saved)
    for answer in "Cancel", "Save as":
        line.keys("Ctrl+S")
        assert "changed by another" in line.dialog().text()
        assert (degree_in(saved), line.window.isWindowModified()) == (5, True)
        with choosing(line.folder / "mine.tugfit"):
            line.push(answer)
    assert (degree_in(saved), degree_in(line.folder / "mine.tugfit")) == (5, 2)


def test_a_change_made_elsewhere_can_be_replaced(line, saved):
    line.keys("Ctrl+N")
    line.open(saved)
    change_elsewhere(saved)
    line.save()
    line.push("Replace")
    line.keys("Ctrl+S")
    assert (degree_in(saved), line.dialog(), line.window.isWindowModified()) == (2, None, False)


@pytest.mark.parametrize(("spoil", "word"), [(change_elsewhere, "changed"), (Path.unlink, "deleted")])
@pytest.mark.parametrize("keys", ["Ctrl+W", "Ctrl+N"])
def test_work_whose_file_has_changed_is_not_taken_for_saved(line, saved, spoil, word, keys):
    spoil(saved)
    line.keys(keys)
    assert word in line.dialog().text()
    with choosing(saved):
        line.push("Save as")
    assert degree_in(saved) == 2
    assert not line.window.isVisible() if keys == "Ctrl+W" else not len(line.session.document)


def test_a_file_that_was_only_copied_back_or_saved_twice_has_not_changed(line, saved):
    Path(shutil.copyfile(saved, line.folder / "copy")).replace(saved)
    for degree in 3, 4:
        line.session.change_fit("Change degree", degree=degree)
        line.window.saving.save()
    line.window.close()
    line.wait()
    assert (degree_in(saved), line.window.isVisible()) == (4, False)


def test_an_export_spares_data_files_but_replaces_its_own(line):
    other = line.write("other.csv", a=[1, 2], b=[3, 4])
    raw = other.read_bytes()
    line.export("Table of points", "other.csv")
    assert "raw data" in line.dialog().text()
    QTest.keyClick(line.dialog(), Qt.Key.Key_Return)
    line.activate()
    assert other.read_bytes() == raw
    line.export("Table of points", "other.csv")
    line.push("Replace")
    assert other.read_bytes() != raw
    line.export("Table of points", "other.csv")
    assert line.dialog() is None


def test_the_data_of_a_moved_project_is_never_replaced(line, saved):
    (moved := line.folder / "moved").mkdir()
    for name in "data.csv", saved.name:
        (line.folder / name).rename(moved / name)
    line.open(moved / saved.name)
    line.push("Don’t save")
    line.export("Table of points", "moved/data.csv")
    assert "is the input" in line.dialog().text()


def test_a_failed_export_keeps_the_window_open_and_says_why(line):
    go = threading.Event()

    def fail():
        go.wait()
        raise Refusal("The disk is full.")

    line.window.exporting.write(line.folder / "a", fail)
    line.window.close()
    go.set()
    line.wait()
    assert line.dialog().text() == "The disk is full."
    line.push("OK")
    line.export("Equation, C", "later.c")
    assert line.window.isVisible()


@pytest.fixture
def renames_fail(monkeypatch):
    """For so many times, as when a virus scanner holds the file."""

    def start(times):
        replace, failures = os.replace, iter(range(times))

        def held(*names):
            if next(failures, None) is not None:
                raise PermissionError(errno.EACCES, "Access is denied")
            replace(*names)

        monkeypatch.setattr(os, "replace", held)

    return start


def test_a_rename_that_fails_for_a_moment_loses_no_save(line, renames_fail):
    renames_fail(3)
    assert degree_in(line.save()) == 1


def test_recovery_copies_resume_by_themselves(line, renames_fail, monkeypatch, qtbot):
    monkeypatch.setattr(atomic, "_RENAME_PATIENCE_SECONDS", 0)
    renames_fail(1)
    line.set("degree", 2)
    with qtbot.waitSignal(line.session.said) as said:
        line.window.saving.autosave.update()
    assert "not protected" in said.args[0]
    qtbot.waitUntil(lambda: any(line.folder.glob("data/recovery/*.tugfit")))


@pytest.mark.parametrize("changed", [False, True])
def test_recovered_work_knows_its_project(line, saved, changed):
    line.set("degree", 3)
    crashed = recovery.Copy.at(line.folder / "data" / "recovery" / "crashed.tugfit")
    crashed.write(line.session.project, saved.name, line.window.saving.file)
    crashed.lock.unlock()
    line.keys("Ctrl+N")
    line.push("Don’t save")
    if changed:
        change_elsewhere(saved)
    line.window.offer_recovery()
    line.push("Restore")
    assert line.window.windowTitle().startswith(saved.name)
    line.keys("Ctrl+S")
    assert (degree_in(saved), bool(line.dialog())) == (5 if changed else 3, changed)


@pytest.fixture
def other(line):
    return line.write("other.csv", u=range(20), v=[7 * u for u in range(20)])


def test_a_reason_goes_to_the_document_that_it_was_asked_for(line, other):
    line.click(line.point(2))
    with slow_read(line, other):
        line.window.commands["exclude_why"].trigger()
    line.answer("spilt")
    assert (line.session.document.source.name, line.session.document.reason(2)) == ("data.csv", "spilt")
    line.push("Don’t save")
    assert (line.session.document.source.name, line.session.document.reasons) == ("other.csv", ())


def test_an_export_is_named_after_the_document_that_it_shows(line, other, monkeypatch):
    with slow_read(line, other):
        line.window.commands["export"].trigger()
    dialog = line.dialog()
    dialog.kinds.setCurrentItem(dialog.kinds.findItems("Equation, text", Qt.MatchFlag.MatchExactly)[0])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _window, _title, suggestion, _kind: (suggestion, ""))
    line.push(dialog.go)
    assert "from data.csv" in (line.folder / "data-fit.txt").read_text("utf-8")
    assert line.session.document.source.name == "other.csv"


def test_a_read_waits_for_a_menu(line, other):
    with slow_read(line, other):
        line.window.context_menu.popup(QPoint(300, 300))
    assert line.session.document.source.name == "data.csv"
    QTest.keyClick(line.window.context_menu, Qt.Key.Key_Escape)
    line.wait()
    assert line.session.document.source.name == "other.csv"


def test_a_read_waits_for_a_file_dialog(line, other):
    with slow_read(line, other) as finish:

        def answer():
            finish()
            line.dialog().findChild(QLineEdit).setText(str(line.folder / "first.tugfit"))
            line.dialog().accept()

        QTimer.singleShot(0, answer)
        line.window.commands["save_as"].trigger()
    assert open_project(line.folder / "first.tugfit").document.source.name == "data.csv"
    assert line.window.windowTitle().startswith("other.csv")


def test_a_read_waits_for_a_drag(line, other):
    start = line.point(2)
    with slow_read(line, other):
        line.press(start)
        line.move(start + QPoint(0, -40))
    assert line.dialog() is None
    line.release(start + QPoint(0, -40))
    assert "Save your work on “data.csv”" in line.dialog().text()


def test_a_slow_read_does_not_replace_what_was_opened_after_it(line, other):
    with slow_read(line, other):
        line.window.commands["new"].trigger()
    assert not len(line.session.document)


def test_a_name_that_is_too_long_gets_a_plain_message(line):
    long = line.folder / ("n" * 300)
    for act in (
        lambda: line.save(long.name),
        lambda: line.open(long),
        lambda: line.export("Table of points", long.name),
    ):
        act()
        # The cause is in the system's words, and Windows only calls the name wrong or the file absent.
        assert (long.name if os.name == "nt" else "too long") in line.dialog().text()
        line.push("OK")


def test_running_out_of_memory_gets_a_plain_message(line, monkeypatch, capsys):
    def exhaust(*_):
        raise MemoryError

    line.window.exporting.write(line.folder / "a", exhaust)
    line.wait()
    assert "not enough memory" in line.dialog().text()
    line.push("OK")
    app.report(MemoryError, MemoryError(), None)
    line.wait()
    assert "not enough memory" in line.dialog().text()
    assert not capsys.readouterr().err


@pytest.mark.parametrize("number", range(1, 6))
def test_the_focus_follows_a_page_that_opens(line, number):
    line.keys(f"Ctrl+{number}")
    assert line.window.drawer.isAncestorOf(QApplication.focusWidget())
    line.keys(f"Ctrl+{number}")
    assert line.canvas.hasFocus()


def test_a_formula_typed_after_a_click_on_custom_changes_no_point(line):
    line.click(line.point(2))
    line.push("Custom")
    line.keys("Ctrl+A", "X", "+", "Return")
    assert not changes_of(line.session.document)


def test_a_project_that_nothing_has_touched_is_not_read_again_before_it_is_replaced(line, saved, monkeypatch):
    monkeypatch.setattr("gui.files.recovery.fingerprint", lambda _: pytest.fail("It was read."))
    line.keys("Ctrl+N")
    assert not len(line.session.document)


def test_a_change_that_keeps_the_date_and_the_size_is_noticed_before_the_work_is_replaced(line, saved):
    before = saved.stat()
    change_elsewhere(saved)
    os.utime(saved, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert saved.stat().st_size == before.st_size
    line.keys("Ctrl+N")
    assert "changed by another" in line.dialog().text()
