"""A fit as shapes: its curve and bands, and the curves that it is compared with."""

import math
from collections.abc import Sequence

import numpy as np

from core.analysis.prediction.intervals import prediction_half_width
from core.arrays import Floats
from core.fitting.result import Result
from core.formatting import percent
from core.records import replace
from core.scene.contour import contour_shapes
from core.scene.points import CROWD
from core.scene.projection import Projection
from core.scene.shapes import PIN_COLORS, STALE, Band, Frame, Label, Line, Marks, Shape, pin_color
from core.text.pins import distinct_names

_DASHES = ("solid", "dash", "dashdot", "dot")
_NOT_IN_A_CURVE = {"derive", "area", "errors", "level", "fdr"}  # settings that leave it where it is
_PIXELS_A_STEP = 3
_MOST_STEPS_A_PIXEL = 8
_FADING = 0.75  # of its opacity, for a band that fills the plot
_MOST_TERMS = 200  # that are drawn one by one
_DRAWS = 10  # from the posterior
_PHASES = 24  # at which a wave too fine to draw is sampled for its envelope


@np.errstate(all="ignore")
def curve_shapes(
    projection: Projection,
    frame: Frame,
    pinned: Sequence[Result] = (),
    ghost: tuple[Result, str] | None = None,
    bands: bool = True,
    fresh: bool = True,
) -> list[Shape]:
    """Everything under the points. A curve that is not `fresh` is drawn faint."""
    result, view = projection.result, projection.view
    if result is None:
        return []
    if projection.mode == "contour":
        return contour_shapes(projection, frame, fresh)
    if projection.mode == "observed":
        x = np.linspace(*frame.x_range, 100)
        y = projection.vertical.place(projection.horizontal.value(x))
        return [Line(x, y, "curve", 2, alpha=1 if fresh else STALE, label="Observed = predicted")]

    ends = _ends(result, projection)
    x, dense = _steps(result, projection, frame, ends)
    inputs, place = projection.inputs_at(projection.horizontal.value(x)), projection.vertical.place
    y = result.predict(inputs)
    shapes: list[Shape] = []
    if bands and fresh and not dense and (view.confidence or view.prediction):
        error, critical, level = result.curve.error_at(inputs), result.critical_value, percent(result.fit.level)
        if view.prediction:
            half_width = prediction_half_width(result, inputs, y, error)
            shapes.append(
                _faded(_band(projection, x, y - half_width, y + half_width, 0.09, f"{level} prediction"), frame)
            )
        if view.confidence:
            name, half_width = f"{level} {'posterior' if result.fit.bayes else 'confidence'}", critical * error
            shapes.append(_faded(_band(projection, x, y - half_width, y + half_width, 0.18, name), frame))
    if (view.apart if result.fit.model.addable else view.basis) and not dense:
        shapes += _terms(projection, result, x)
    if result.fit.bayes and view.draws and fresh and not dense:
        shapes += [Line(x, place(drawn), "curve", alpha=0.35) for drawn in result.curve.draws(inputs, _DRAWS)]

    others = {number: each for number, each in enumerate(pinned) if _is_another_curve(each, result)}
    name, *names = distinct_names([result, *others.values()])
    for (number, other), label in zip(others.items(), names, strict=True):
        dash = _DASHES[number // PIN_COLORS % len(_DASHES)]
        shapes.append(Line(x, place(other.predict(inputs)), pin_color(number), 1.5, dash, label=label))
    if result.ordinary and not dense:
        shapes.append(Line(x, place(result.ordinary.predict(inputs)), "muted", 1.5, alpha=0.7, label="Least squares"))
    if ghost:
        shapes += ghost_shapes(projection, frame, *ghost)
    alpha = 1 if fresh else STALE
    if dense:
        shapes.append(_envelope(projection, result, x, alpha, name))
    else:
        # Where the curve extrapolates, it is thin and dashed.
        low, high = np.fmax(ends, -np.inf)
        shapes.append(Line(x, np.where((x <= low) | (x >= high), place(y), np.nan), "curve", 1.0, "dash", alpha))
        shapes.append(Line(x, np.where((x >= low) & (x <= high), place(y), np.nan), "curve", 2.5, "solid", alpha, name))
    if len(centers := projection.horizontal.place(result.basis.landmarks)):
        foot = frame.place(0, frame.top + frame.height - 4)[1]
        shapes.append(Marks(centers, np.full(len(centers), foot), "triangle", "curve", 3.5, alpha=0.7))
    return shapes


@np.errstate(all="ignore")
def ghost_shapes(projection: Projection, frame: Frame, ghost: Result, label: str) -> list[Shape]:
    """The curve as it would be without some points, or with them."""
    if projection.mode in ("contour", "observed"):
        return []
    x, dense = _steps(ghost, projection, frame, _ends(ghost, projection))
    if dense:
        return []
    y = projection.vertical.place(ghost.predict(projection.inputs_at(projection.horizontal.value(x))))
    corner = frame.place(frame.left + frame.width / 2 - 70, frame.top + 22)
    return [Line(x, y, "ink", 1.0, "dash", 0.9), Label(*corner, f"╌ {label}", "ink")]


def stacked(projection: Projection, cloud: list[Shape], curves: list[Shape], points: list[Shape]) -> list[Shape]:
    """In the order of painting. Points lie on the curves, unless they are so many that they would bury them."""
    if projection.mode == "contour":
        return [*curves, *cloud, *points]
    if sum(len(shape.x) for shape in points if isinstance(shape, Marks)) <= CROWD:
        return [*cloud, *curves, *points]
    lines = [shape for shape in curves if isinstance(shape, Line | Label)]
    return [*cloud, *(shape for shape in curves if shape not in lines), *points, *lines]


def comparable(one: Result, other: Result) -> bool:
    """Whether two fits belong on the same axes."""
    return one.fit.y == other.fit.y and [c.name for c in one.inputs] == [c.name for c in other.inputs]


def _is_another_curve(pin: Result, result: Result) -> bool:
    return comparable(pin, result) and bool(pin.fit.differences(result.fit) - _NOT_IN_A_CURVE)


def _ends(result: Result, projection: Projection) -> Floats:
    """Of the fitted points, along the plot."""
    span = result.spans[projection.inputs.index(projection.along)]
    return np.asarray(projection.horizontal.place(np.array([span.low, span.high])))


def _steps(result: Result, projection: Projection, frame: Frame, ends: Floats) -> tuple[Floats, bool]:
    """Where to evaluate the curve, and whether it turns too often to be drawn as a line."""
    count, basis = max(frame.width / _PIXELS_A_STEP, 2), result.basis
    low, high = projection.horizontal.value(np.array(frame.x_range))
    if (high - low) / basis.cycle > frame.width / 2:
        return np.linspace(*frame.x_range, int(count)), True
    count = max(count, min((high - low) / basis.drawing_step, _MOST_STEPS_A_PIXEL * frame.width))
    x = np.linspace(*frame.x_range, math.ceil(count))
    within = ends[(ends > x[0]) & (ends < x[-1])]
    # The middle keeps the dashes apart even where all the data lie within one step.
    return np.sort(np.concatenate([x, within, within.mean(keepdims=True) if len(within) else []])), False


def _band(projection: Projection, x: Floats, low: Floats, high: Floats, alpha: float, label: str) -> Band:
    axis = projection.vertical
    return Band(x, axis.floored(low), axis.place(high), "curve", alpha, label)


def _faded(band: Band, frame: Frame) -> Band:
    """The more of the plot it covers the fainter it is, or that of a poor model would tint everything."""
    bottom, top = frame.y_range
    heights = np.fmax(np.minimum(band.high, top) - np.maximum(band.low, bottom), 0)
    covered = float(heights.sum()) / len(heights) / (top - bottom)
    return replace(band, alpha=round(band.alpha * (1 - _FADING * covered**2), 2))


def _envelope(projection: Projection, result: Result, x: Floats, alpha: float, label: str) -> Band:
    """The least and greatest y of a wave that is too fine for the pixels."""
    phases = np.linspace(0, result.basis.cycle, _PHASES, endpoint=False)
    y = result.predict(((projection.horizontal.value(x)[:, None] + phases).ravel(),)).reshape(len(x), -1)
    return _band(projection, x, y.min(axis=1), y.max(axis=1), 0.55 * alpha, label)


def _terms(projection: Projection, result: Result, x: Floats) -> list[Shape]:
    try:
        terms = result.basis.parts_to_draw(projection.inputs_at(projection.horizontal.value(x)), result.values)
    except np.linalg.LinAlgError:
        return []
    alpha = 0.9 if result.fit.model.addable else 0.55  # peaks are few, and are what is being measured
    return [
        Line(x, projection.vertical.place(term), pin_color(i), alpha=alpha)
        for i, term in enumerate(terms[:_MOST_TERMS])
    ]
