import re
import unicodedata
from datetime import datetime

import numpy as np
import pytest

from core.document import edits
from core.document.column import Clock, Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.view import View
from core.fitting.pipeline import fit_document
from core.formatting import with_error
from core.scene.cloud import draw_cloud
from core.scene.curves import curve_shapes
from core.scene.projection import Projection
from core.scene.shapes import EXCLUDED_LEVEL, Axis, Band, Frame, Line, Segments
from core.scene.ticks import ticks_of

FRAME = Frame(0, 0, 400, 300, (0.0, 10.0), (0.0, 10.0))


def projected(view=None, fit=None, **columns):
    document = Document.of([Column.of(name, np.array(v, float)) for name, v in columns.items()], fit or Fit())
    return Projection(document, view or View(), fit_document(document))


def _read(label):
    """Such as −2.5×10⁻⁹, 10⁸ or 0.25."""
    factor, power = re.fullmatch(r"(.*?)(?:×?10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?", label).groups("0")
    text = {"": "1", "−": "−1"}.get(factor, factor) + "e" + unicodedata.normalize("NFKC", power)
    return float(text.replace("−", "-"))


@pytest.mark.parametrize("seed", range(40))
def test_ticks_are_in_range_distinct_and_say_where_they_are(seed):
    random = np.random.default_rng(seed)
    width = 10 ** random.uniform(-35, 12)
    low = width * random.choice([0, -0.4, 3, -1e4, 1e8])
    ticks = ticks_of(Axis("x"), (low, low + width), 600, 80)
    assert len(set(ticks.labels)) == len(ticks.labels) >= 2
    offset = float(ticks.title[1:].replace("−", "-").replace(" ", "") or 0)
    said = [_read(label) - offset for label in ticks.labels]
    np.testing.assert_allclose(said, ticks.places, rtol=0, atol=width * 1e-4)
    assert low - width * 1e-6 <= ticks.places[0] < ticks.places[-1] <= low + width * 1.000001


def test_log_and_date_ticks():
    assert ticks_of(Axis("", log=True), (-0.1, 3.2), 300, 80).labels == ["1", "10", "100", "1000"]
    clock = Clock(datetime(2024, 3, 1, 11, 47), "min")
    ticks = ticks_of(Axis("t", clock=clock), (0, 150), 400, 80)
    assert (ticks.labels, ticks.places) == (["12:00", "13:00", "14:00"], [13, 73, 133])
    assert "2024-03-01" in ticks.title


def test_a_lone_point_among_many_is_plain_to_see_and_can_be_picked():
    x, y = np.random.default_rng(0).uniform(0, 3, (2, 200_000))
    x[777], y[777], x[5], y[5] = 8, 8, 6, 9
    document = edits.exclude(projected(x=x, y=y).document, np.array([5]))
    cloud = draw_cloud(document, Projection(document, View(), None).places, FRAME)
    levels = cloud.picture.levels
    assert np.count_nonzero(levels[55:66, 315:326]) >= 20
    assert levels[30, 240] == EXCLUDED_LEVEL
    assert cloud.near(8.05, 8, 5).tolist() == [777]
    assert levels[FRAME.pixel_y(y).astype(int).clip(0, 299), FRAME.pixel_x(x).astype(int)].all()


def test_few_points_in_view_become_symbols():
    x = np.linspace(0, 1000, 100_001)
    projection = projected(x=x, y=x * 0 + 5)
    cloud = draw_cloud(projection.document, projection.places, FRAME)
    assert cloud.picture is None
    assert cloud.rows.tolist() == list(range(1000))


def test_a_move_on_a_log_axis_multiplies():
    projection = projected(View(log_y=True), x=[1, 2, 3], y=[10, 100, 1000])
    moved = projection.moved(np.array([0, 2]), 0.5, 1)
    assert (moved["x"].tolist(), moved["y"].tolist()) == ([1.5, 3.5], [100, 10_000])


def test_points_adjusted_to_a_slice_keep_their_residuals():
    a, b, noise = np.random.default_rng(1).normal(size=(3, 30))
    projection = projected(View(held=(("b", 2.0),)), Fit(x=("a", "b")), a=a, b=b, y=1 + a + 3 * b + noise)
    beta = np.linalg.lstsq(np.c_[a * 0 + 1, a, b], 1 + a + 3 * b + noise)[0]
    np.testing.assert_allclose(projection.values()[1], 1 + a + 3 * b + noise + beta[2] * (2 - b))
    assert projection.moved(np.array([0]), 1, 1).keys() == {"y"}


def test_contours_lie_at_their_levels():
    a, b = np.random.default_rng(1).uniform(0, 10, (2, 30))
    projection = projected(View(mode="contour"), Fit(x=("a", "b")), a=a, b=b, y=a + 2 * b)
    lines = [shape for shape in curve_shapes(projection, FRAME) if isinstance(shape, Segments) and len(shape.x0)]
    assert len(lines) > 3
    for line in lines:
        heights = np.r_[line.x0 + 2 * line.y0, line.x1 + 2 * line.y1]
        np.testing.assert_allclose(heights, round(heights[0]), atol=1e-9)


def test_the_curve_is_dashed_beyond_the_data_and_a_stale_one_has_no_band():
    projection = projected(x=[2, 4, 6, 7], y=[1, 3, 2, 5])
    lines = {shape.dash: shape for shape in curve_shapes(projection, FRAME) if isinstance(shape, Line)}
    solid, dashed = (line.x[np.isfinite(line.y)] for line in (lines["solid"], lines["dash"]))
    assert (solid.min(), solid.max()) == (2, 7)
    assert not ((dashed > 2) & (dashed < 7)).any()
    assert not any(isinstance(shape, Band) for shape in curve_shapes(projection, FRAME, fresh=False))


@pytest.mark.parametrize(
    ("value", "error", "shown"),
    [
        (1.23456, 0.0123, ("1.235", "0.012")),
        (-0.0001, 0.5, ("0.00", "0.50")),
        (6.62607e-34, 1.5e-37, ("6.6261e−34", "1.5e−37")),
        (1760000000.25, 0.0996, ("1.76000000025e9", "1.0e−1")),
        (2.0, 0.0, ("2", "0")),
        (2.5, float("nan"), ("2.5", "—")),
    ],
)
def test_values_are_rounded_to_suit_their_errors(value, error, shown):
    assert with_error(value, error) == shown
