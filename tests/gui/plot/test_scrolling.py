import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from gui.plot import scrolling
from tests.user import CTRL

Phase = Qt.ScrollPhase


@pytest.fixture
def chosen(line):
    """The user, with row 4 selected."""
    line.click(line.point(4))
    return line


def weight(user):
    return user.session.document.weight[4]


def width(user):
    return np.ptp(user.canvas.frame.x_range)


def test_zooming_out_does_not_weight_a_point_that_drifts_under_the_pointer(chosen):
    at, before = chosen.point(4) - QPoint(30, 0), width(chosen)
    for _ in range(12):
        chosen.turn_wheel(at, -1)
    assert (chosen.point(4) - at).manhattanLength() < 4
    assert (weight(chosen), width(chosen)) == (1, pytest.approx(before / 0.8**12))


def test_nor_do_repeated_strokes_on_a_trackpad(chosen):
    at = chosen.point(4) - QPoint(30, 0)
    for _ in range(6):
        for notches, phase in (0, Phase.ScrollBegin), (-2, Phase.ScrollUpdate), (0, Phase.ScrollEnd):
            chosen.turn_wheel(at, notches, phase=phase)
    assert weight(chosen) == 1


def test_a_burst_ends_when_the_pointer_moves_away_or_rests(chosen, monkeypatch):
    chosen.turn_wheel(chosen.point(4) - QPoint(60, 0), -1)
    chosen.turn_wheel(chosen.point(4), 2)
    assert weight(chosen) == pytest.approx(2)
    at = chosen.point(4) - QPoint(30, 0)
    chosen.turn_wheel(at, -10)
    monkeypatch.setattr(scrolling, "BURST_SECONDS", 0)
    chosen.turn_wheel(at, 2)
    assert weight(chosen) == pytest.approx(4)


def test_a_stroke_that_began_on_the_point_weights_it_but_its_momentum_does_not(chosen):
    at, frame = chosen.point(4), chosen.canvas.frame
    chosen.turn_wheel(at, 0, phase=Phase.ScrollBegin)
    chosen.turn_wheel(at, 1, phase=Phase.ScrollUpdate)
    chosen.turn_wheel(at + QPoint(0, 40), 1, phase=Phase.ScrollUpdate)
    chosen.turn_wheel(at, 0.1, right=3, phase=Phase.ScrollUpdate)
    chosen.turn_wheel(at, 5, phase=Phase.ScrollMomentum)
    assert (weight(chosen), chosen.canvas.frame) == (pytest.approx(2), frame)


@pytest.mark.parametrize("how", [{"right": 2}, {"phase": Phase.ScrollMomentum}, {"modifiers": CTRL}])
def test_sideways_momentum_and_ctrl_scrolling_move_the_view_even_on_a_selected_point(chosen, how):
    frame = chosen.canvas.frame
    chosen.turn_wheel(chosen.point(4), 1, **how)
    assert weight(chosen) == 1
    assert chosen.canvas.frame.x_range != frame.x_range
    assert (chosen.canvas.frame.y_range == frame.y_range) == ("right" in how)


def test_up_is_heavier_where_the_system_inverts_scrolling(chosen):
    chosen.turn_wheel(chosen.point(4), -2, inverted=True)
    assert weight(chosen) == pytest.approx(2)


def test_a_pinch_zooms_about_the_fingers(chosen):
    at, before = chosen.point(4), width(chosen)
    under = chosen.place(at)
    chosen.pinch(at, 0.25)
    assert (weight(chosen), width(chosen)) == (1, pytest.approx(before / 1.25))
    assert chosen.place(at) == pytest.approx(under)
