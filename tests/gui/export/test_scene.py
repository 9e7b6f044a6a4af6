"""A figure shows what the screen does."""

import numpy as np

from core.scene.shapes import Line, Marks
from gui.export.content import Content
from gui.state import fits


def content(user):
    return Content(user.session.fitter.findings.review, user.session.view)


def test_a_pin_has_one_colour_on_screen_and_paper_even_after_one_that_cannot_be_fitted(line):
    fit = line.session.document.fit
    fits.pin(line.session, fit.with_changes(kind="custom", terms="ln(-x)"), fit.with_changes(degree=3))
    line.wait()
    assert len(line.session.fitter.pins.results) == 1
    screen, paper = (
        {shape.label: shape.color for shape in shapes if isinstance(shape, Line) and shape.label}
        for shapes in (line.canvas.shapes, content(line).fit_shapes(line.canvas.frame, 1))
    )
    assert screen == paper and len(screen) == 2


def test_the_residuals_are_the_same_on_screen_and_paper(line):
    plot, x, y = line.window.residuals, line.values("x"), line.values("y")
    for shapes in plot.shapes, content(line).residual_shapes(plot.frame, 1):
        (dots,) = (shape for shape in shapes if isinstance(shape, Marks))
        np.testing.assert_allclose(dots.y, y - np.polyval(np.polyfit(x, y, 1), x))


def test_the_caption_explains_triangles_only_where_there_are_some(line):
    assert content(line).caption(600, 400) == ""
    line.push("RBF")
    assert content(line).caption(600, 400) == "Triangles mark the centres."
