"""On a screen of 1024 × 600, no page or dialog has text that is cut off or overprinted."""

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QLabel, QWidget

from gui.drawer.drawer import PAGES
from gui.widgets.segments import SegmentedButtons
from gui.window import Window
from tests.gui.clipping import faults
from tests.user import User

SCREEN = QSize(1024, 600)
EXAMPLES = ["Phone calls", "Nottingham", "Treated and untreated", "Stack loss"]


@pytest.fixture
def small(user):
    user.window.resize(SCREEN)
    user.wait()
    return user


def walk(user, skipped=()):
    """Opens each page of the drawer, and each part of it."""
    yield "the plot"
    for name in PAGES:
        if user.window.drawer.tabs.buttons[name].isVisible():
            page = user.page(name)
            yield name
            for tabs in page.findChildren(SegmentedButtons):
                for key, part in tabs.buttons.items():
                    if part.isVisible() and not part.isChecked() and key not in skipped:
                        user.push(part)
                        yield f"{name}, {key}"


def test_the_check_finds_text_that_is_cut_off_or_overprinted(application):
    top = QWidget()
    for text, place in ("A long sentence", (0, 0, 20, 20)), ("b", (10, 10, 20, 20)), ("c", (90, 50, 20, 20)):
        QLabel(text, top).setGeometry(*place)
    top.setFixedSize(100, 100)
    top.show()
    assert faults(top) == ["A long sentence: too narrow", "c: runs off the side", "A long sentence overprints b"]
    top.close()


@pytest.mark.parametrize("example", EXAMPLES)
def test_every_page_fits(small, example):
    small.example(example)
    window, found = small.window, {}
    for place in walk(small, () if example == "Stack loss" else ["Suggested"]):  # it takes many fits
        found |= dict.fromkeys(faults(window), place)
        assert window.size() == SCREEN, place
        assert small.canvas.width() >= SCREEN.width() / 2, place
    assert not found


@pytest.mark.parametrize("example", ["Nottingham", "Treated and untreated"])
def test_only_the_column_of_results_scrolls_and_nothing_within_it(small, example):
    small.example(example)
    for area in small.window.results.findChildren(QAbstractScrollArea):
        assert not area.verticalScrollBar().isVisible() and not area.horizontalScrollBar().isVisible()
    small.push(small.window.results.intervals)
    assert not faults(small.window)


def test_the_panels_give_way_as_the_window_narrows(user):
    user.example("Motorcycle")
    user.window.centralWidget().setSizes([300, 700, 360])
    user.window.resize(SCREEN)
    user.wait()
    assert user.canvas.width() >= SCREEN.width() / 2
    assert not faults(user.window)


def test_units_that_a_scroll_bar_pushes_out_of_their_column_get_room(small):
    small.example("Weight loss")
    small.push(small.window.results.intervals)
    small.push(small.window.results.metrics.parent().more)
    assert not faults(small.window)


def test_the_first_screen_fits(small):
    assert not faults(small.window)


@pytest.mark.parametrize(
    "path",
    [
        ("File", "Read as"),
        ("File", "Export"),
        ("Edit", "Type a range"),
        ("Edit", "Derive"),
        ("Edit", "Area"),
        ("Help", "Guide"),
    ],
    ids=lambda path: path[1],
)
def test_every_dialog_fits(small, path):
    small.load(x=np.arange(9.0), y=np.arange(9.0) ** 1.1)
    small.menu(*path)
    dialog = small.dialog()
    dialog.resize(dialog.size().boundedTo(SCREEN))  # as a screen of that size would
    small.wait()
    assert dialog.size().boundedTo(SCREEN) == dialog.size()
    assert not faults(dialog)
    dialog.reject()


def test_the_gallery_fits(small):
    small.example("Weight loss")
    gallery = small.open_gallery()
    assert gallery.size().boundedTo(SCREEN) == gallery.size()
    assert not faults(gallery.window())


def test_the_panels_widen_for_a_wide_font(user, tmp_path):
    usual, wide = QApplication.font(), QApplication.font()
    wide.setLetterSpacing(wide.SpacingType.PercentageSpacing, 120)
    QApplication.setFont(wide)
    try:
        other = User(Window(), tmp_path)
        other.example("Nottingham")
        assert not faults(other.window)
    finally:
        QApplication.setFont(usual)


def test_a_table_gives_up_its_spare_margins_before_it_scrolls(small):
    small.example("Treated and untreated")
    table = small.window.results.coefficients
    table.setFixedWidth(table.width() - 8)
    small.wait()
    assert not table.horizontalScrollBar().maximum() and not faults(small.window)
