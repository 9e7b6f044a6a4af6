"""Where each row lies on the plot, and what a place on the plot means for the table."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from core.arrays import Floats, Rows
from core.document.column import Column
from core.document.document import DELETED, Document
from core.document.view import View
from core.fitting.points import given_weights
from core.fitting.result import Result
from core.records import Record
from core.scene.shapes import EMPTY_RANGE, Axis, Range, padded_range
from core.solver.sample import Inputs

_SIDE_MARGIN, _END_MARGIN = 0.06, 0.1  # beside the points, and above and below them, as shares of their range
_EMPTY_DECADES = 0.0, 2.0  # a log axis with nothing on it runs from 1 to 100
_MOST_BARS = 100_000  # points, up to which the first view has room for their error bars
_ROOM_AT_ZERO = 0.25  # of the margin: about a symbol's width


class Projection(Record, eq=False):
    document: Document
    view: View
    result: Result | None  # needed to place points only where there are several inputs
    titles: tuple[str, str] = ("", "")  # of axes that several series lie on
    others: tuple[Document, ...] = ()  # the other series on them

    @cached_property
    def inputs(self) -> tuple[Column, ...]:
        document, result = self.document, self.result
        names = [column.name for column in result.inputs] if result else document.fit.x
        return tuple(map(document.column, names))

    @property
    def output(self) -> Column:
        return self.document.column(self.document.fit.y)

    @cached_property
    def mode(self) -> str:
        if len(self.inputs) == 1 or self.result is None:
            return "curve"
        return "slice" if self.view.mode == "contour" and len(self.inputs) != 2 else self.view.mode

    @cached_property
    def along(self) -> Column:
        return next((column for column in self.inputs if column.name == self.view.along), self.inputs[0])

    @property
    def upward(self) -> Column:
        return next(c for c in self.inputs if c is not self.along) if self.mode == "contour" else self.output

    @cached_property
    def held(self) -> dict[str, float]:
        """Where the slice cuts each other input."""
        if self.result is None:
            return {}
        chosen = dict(self.view.held)
        spans = zip(self.inputs, self.result.spans, strict=True)
        return {c.name: chosen.get(c.name, span.middle) for c, span in spans if c is not self.along}

    @cached_property
    def horizontal(self) -> Axis:
        if self.mode == "observed":
            return Axis(f"Predicted {self.output.title}", self.view.log_x)
        return _axis(self.along, self.view.log_x, self.titles[0])

    @cached_property
    def vertical(self) -> Axis:
        axis = _axis(self.upward, self.view.log_y, self.titles[1])
        return Axis(f"{axis.title}, adjusted to the slice", axis.log, axis.clock) if self.mode == "slice" else axis

    @property
    def follows_fit(self) -> bool:
        """Whether the points move when the fit does."""
        return self.mode in ("slice", "observed")

    @property
    def shows_first_input(self) -> bool:
        """Whether the horizontal axis is the one that the fit range and the errors in x are on."""
        return self.mode != "observed" and self.along.name == self.document.fit.x[0]

    def inputs_at(self, x: Floats) -> Inputs:
        """The model's inputs along the horizontal axis."""
        return tuple(x if c is self.along else np.full(len(x), self.held[c.name]) for c in self.inputs)

    @np.errstate(all="ignore")
    def values(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]:
        """The points, in the axes' units. Deleted ones are NaN."""
        x, y = self.along.values.take(rows), self.upward.values.take(rows)
        if self.follows_fit and self.result:
            fitted = self.result.predict(tuple(column.values.take(rows) for column in self.inputs))
            x, y = (fitted, y) if self.mode == "observed" else (x, y - fitted + self.result.predict(self.inputs_at(x)))
        deleted = self.document.status.take(rows) == DELETED
        return x, np.where(deleted, np.nan, y) if deleted.any() else y

    def places(self, rows: Rows | slice | None = None) -> tuple[Floats, Floats]:
        x, y = self.values(rows)
        return self.horizontal.place(x), self.vertical.place(y)

    def with_others(self) -> list[Projection]:
        """That of each series on these axes."""
        return [self, *(Projection(document, self.view, None) for document in self.others)]

    def extent(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The ranges that show every point with its error bar. The curve has no say."""
        ends = [each._ends() for each in self.with_others()]
        x, y = (np.concatenate(axis) for axis in zip(*ends, strict=True))
        x_range, y_range = _shown_range(x, _SIDE_MARGIN, self.horizontal), _shown_range(y, _END_MARGIN, self.vertical)
        unknown_x, unknown_y = self.view.log_x and x_range == EMPTY_RANGE, self.view.log_y and y_range == EMPTY_RANGE
        return _EMPTY_DECADES if unknown_x else x_range, _EMPTY_DECADES if unknown_y else y_range

    def _ends(self) -> tuple[Floats, Floats]:
        x, y = self.values()
        if (sigma := self.sigmas(None)) is not None and len(y) <= _MOST_BARS:
            heights = np.concatenate([y, y - sigma, y + sigma])
        else:
            heights = y
        x, heights = self.horizontal.place(x), self.vertical.place(heights)
        missing = np.isnan(y)
        return _finite_ends(x[~missing] if missing.any() else x), _finite_ends(heights)

    @np.errstate(all="ignore")
    def sigmas(self, rows: Rows | None) -> Floats | None:
        """Half the height of each error bar, where σ is known and y is on the plot."""
        if self.document.fit.weighting != "sigma" or self.mode == "contour":
            return None
        weights = given_weights(self.document, self.document.fit, rows) * self.document.weight.take(rows)
        return np.asarray(np.where(weights > 0, weights, np.nan) ** -0.5)

    def sigmas_of_x(self, rows: Rows) -> Floats | None:
        """Half the width of each horizontal error bar, where errors in x are known."""
        name = self.document.fit.sigma_x
        return self.document.column(name).values.take(rows) if name and self.shows_first_input else None

    def new_point(self, x: float, y: float) -> dict[str, float] | None:
        """The values of a point added at a place, if a place says enough."""
        if self.mode not in ("curve", "slice") or (len(self.inputs) > 1 and self.result is None):
            return None
        return self.held | {self.along.name: self.horizontal.value(x), self.output.name: self.vertical.value(y)}

    def moved(self, rows: Rows, right: float, up: float) -> dict[str, Floats]:
        """The values of points shifted on the plot. Where a sideways move has no clear meaning, there is none."""
        x, y = self.values(rows)
        changes = {}
        if up:
            rise = y * (10.0 ** np.clip(up, -100, 100) - 1) if self.vertical.log else up
            changes[self.upward.name] = self.upward.values.take(rows) + rise
        if right and not self.follows_fit:
            changes[self.along.name] = x * 10.0 ** np.clip(right, -100, 100) if self.horizontal.log else x + right
        return changes


def _shown_range(places: Floats, margin: float, axis: Axis) -> Range:
    """An amount that is never negative has no negative numbers on its axis, but for room to draw a point at 0."""
    low, high = padded_range(places, margin)
    least = float(np.fmin.reduce(places, initial=np.inf))
    if axis.log or axis.clock or not low < 0 <= least < np.fmax.reduce(places, initial=0):
        return low, high
    return min(0.0, least - (least - low) * _ROOM_AT_ZERO), high


def _finite_ends(values: Floats) -> Floats:
    ends = np.array([np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)])
    return ends if np.isfinite(ends).all() else values[np.isfinite(values)]


def _axis(column: Column, log: bool, title: str) -> Axis:
    return Axis(column.name if column.clock and not log else title or column.title, log, column.clock)
