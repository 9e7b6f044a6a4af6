"""During a drag of a few points the flags rest on the resistant fit from before it."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from core.analysis.outliers import detection
from core.document import edits
from core.fitting.pipeline import fit_document
from gui.state import fitter
from gui.state.drag_flags import HeldStart
from tests.benchmarks.data import document as make_document
from tests.user import LEFT, PLAIN


@pytest.fixture
def reviews(monkeypatch):
    """The results whose noise the outlier test has judged anew."""
    judged, with_noise = [], detection.with_noise
    monkeypatch.setattr(detection, "with_noise", lambda *given: judged.append(given[0]) or with_noise(*given))
    return judged


@pytest.mark.parametrize("start", ["line", "decay"])
def test_a_ring_follows_a_moving_point_without_a_full_review(start, request, reviews, qtbot, monkeypatch):
    user = request.getfixturevalue(start)
    monkeypatch.setattr(fitter, "_REST_MS", 60_000)
    at, own = user.point(5), user.session.fitter
    reviews.clear()
    user.press(at)
    user.move(at + QPoint(0, -300))
    qtbot.waitUntil(lambda: own.flagged.tolist() == [5])
    user.move(at + QPoint(0, -1))
    qtbot.waitUntil(lambda: not len(own.flagged))
    assert not reviews
    QTest.mouseRelease(user.canvas.viewport(), LEFT, PLAIN, at + QPoint(0, -1))
    assert not own.reviewed  # so nothing is exported yet
    user.wait()
    assert own.reviewed


def test_a_drag_at_rest_is_reviewed_in_full(line, reviews):
    at = line.point(5)
    line.press(at)
    line.move(at + QPoint(0, -300))
    line.wait()
    assert reviews[-1].document is line.session.document
    assert line.session.gesture and line.session.fitter.flagged.tolist() == [5]
    line.release(at)


def test_the_start_is_lent_only_while_the_majority_and_the_model_stay():
    document = make_document(50, degree=5)
    held = HeldStart(document, fit_document(document).start)

    def lent(changed):
        return held.lent_to(fit_document(changed, refined=False))

    def moved(count):
        return edits.set_values(document, np.arange(count), {"x": np.linspace(1, 9, count), "y": np.full(count, 9.0)})

    assert lent(moved(5)).start is held.start
    assert lent(moved(6)) is None
    assert lent(edits.change_fit(document, degree=2)) is None
