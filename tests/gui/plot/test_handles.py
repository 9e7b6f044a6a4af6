import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint

from gui.plot.handles import Handle, RangeEdges

SCALES = [(1, 1), (1e-15, 1e-34), (1e14, 1e30)]


def listen(draggable):
    heard = []
    for name in "began", "finished", "cancelled":
        getattr(draggable, name).connect(lambda name=name: heard.append(name))
    draggable.moved.connect(lambda *place: heard.append(place))
    return heard


def load(user, x=1, y=1):
    user.load(x=x * np.arange(1.0, 11), y=y * np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 11]))
    return user.session.document, user.canvas.frame


def test_pyqtgraphs_own_items_work_in_the_view_box(user):
    document, frame = load(user)
    (box,) = (item for item in user.canvas.scene().items() if isinstance(item, pg.ViewBox))
    region, target = pg.LinearRegionItem((2, 4)), pg.TargetItem((8, 3))
    box.addItem(region)
    box.addItem(target)
    user.wait()
    user.drag(user.pixel(4, 9), user.pixel(5, 9))
    user.drag(user.pixel(3, 9), user.pixel(4, 9))
    user.drag(user.pixel(8, 3), user.pixel(9, 4))
    assert (*region.getRegion(), *target.pos()) == pytest.approx((3, 6, 9, 4), abs=0.05)
    assert (user.session.document, user.canvas.frame) == (document, frame)


@pytest.mark.parametrize("sideways", [True, False])
@pytest.mark.parametrize(("x", "y"), SCALES)
def test_a_handle_is_dragged_at_any_scale_and_wins_over_a_point(user, x, y, sideways):
    document, frame = load(user, x, y)
    heard = listen(handle := Handle(user.canvas, 5 * x, 5 * y))
    handle.sideways = sideways
    user.drag(user.pixel(5 * x, 5 * y), user.pixel(7 * x, 3 * y))
    assert (heard[0], heard[-1], len(heard)) == ("began", "finished", 5)
    np.testing.assert_allclose(heard[-2], (7 * x, 5 * y) if sideways else (5 * x, 3 * y), rtol=0.01)
    assert (user.session.document, user.canvas.frame) == (document, frame)


@pytest.mark.parametrize(("x", "y"), SCALES)
def test_an_edge_is_dragged_at_any_scale_and_past_the_other(user, x, y):
    before = load(user, x, y)
    heard = listen(RangeEdges(user.canvas, 2.5 * x, 4.5 * x))
    user.drag(user.pixel(2.5 * x, 9 * y), user.pixel(7 * x, 9 * y))
    assert (heard[0], heard[-1]) == ("began", "finished")
    assert heard[-2] == (4.5 * x, pytest.approx(7 * x, rel=0.01, abs=0))
    assert (user.session.document, user.canvas.frame) == before


def test_between_the_edges_the_plot_takes_the_mouse_and_they_follow_the_view(user):
    _, frame = load(user)
    heard = listen(edges := RangeEdges(user.canvas, 2.5, 6.5))
    user.drag(user.pixel(4, 9), user.pixel(5, 9))
    user.click(user.pixel(4, 9))
    assert user.canvas.frame != frame and len(user.session.document) == 11
    assert edges.item.getRegion() == pytest.approx([user.pixel(x, 0).x() for x in (2.5, 6.5)], abs=1)
    assert not heard


def test_a_handle_is_clicked_and_its_drag_cancelled(user):
    document, _ = load(user)
    heard, at = listen(handle := Handle(user.canvas, 3, 8)), user.pixel(3, 8)
    handle.clicked.connect(lambda: heard.append("clicked"))
    user.drag(at, at + QPoint(3, 2))
    user.press(at)
    user.move(at + QPoint(50, 0))
    user.keys("Esc")
    user.release(at + QPoint(50, 0))
    assert [each for each in heard if isinstance(each, str)] == ["clicked", "began", "cancelled"]
    assert (handle.place, user.session.document) == ((3, 8), document)
    assert (handle.item.pos().toPoint() - at).manhattanLength() <= 1
