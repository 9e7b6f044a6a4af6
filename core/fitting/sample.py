"""The points as a fit sees them: inputs, output and weight."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core import formula
from core.arrays import Floats, Mask, Rows, blocks
from core.document.document import INCLUDED, Document
from core.document.naming import formula_of, inputs_of
from core.document.settings import Fit
from core.errors import Refusal
from core.text.numbers import name_rows

Inputs = tuple[Floats, ...]

NO_POINTS = "There are no points to fit. Add or include some."


@dataclass(frozen=True, eq=False)
class Sample:
    x: Inputs
    y: Floats
    w: Floats  # 0 in every row that the fit does not use, whose x and y may be NaN

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: slice | Rows | Mask) -> Sample:
        return Sample(tuple(values[rows] for values in self.x), self.y[rows], self.w[rows])

    def same_as(self, other: Sample) -> bool:
        """Bit for bit."""
        if (len(self), len(self.x)) != (len(other), len(other.x)):
            return False
        pairs = zip((self.w, self.y, *self.x), (other.w, other.y, *other.x), strict=True)
        return all((mine.view(np.uint64) == theirs.view(np.uint64)).all() for mine, theirs in pairs)

    def reweighted(self, factors: Floats | Mask) -> Sample:
        return Sample(self.x, self.y, self.w * factors)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.w > 0))

    def used(self) -> Sample:
        return self if self.count == len(self) else self[self.w > 0]

    def used_blocks(self) -> Iterator[Sample]:
        return (self[block].used() for block in blocks(len(self)))

    @cached_property
    def ranges(self) -> tuple[tuple[float, float], ...]:
        """The least and the greatest used value of each input."""
        return tuple(map(self._extent, self.x))

    @cached_property
    def y_range(self) -> tuple[float, float]:
        return self._extent(self.y)

    def _extent(self, values: Floats) -> tuple[float, float]:
        used = values if self.count == len(self) else values[self.w > 0]
        return float(used.min()), float(used.max())

    def fingerprints(self) -> NDArray[np.uint64]:
        """A number for each row that looks random, but depends only on its values."""
        mixed = np.zeros(len(self), np.uint64)
        for values in (*self.x, self.y):
            mixed ^= np.ascontiguousarray(values).view(np.uint64)
            mixed ^= mixed >> np.uint64(31)
            mixed *= np.uint64(0x9E3779B97F4A7C15)
        return mixed

    def drawn(self, size: int) -> Mask:
        """About `size` of the used rows: the same points whatever the order of the rows."""
        chosen = self.w > 0
        if self.count <= size:
            return chosen
        limit = np.uint64(2**64 * size // self.count)
        drawn = chosen & np.concatenate([self[block].fingerprints() < limit for block in blocks(len(self))])
        # Points that repeat exactly are drawn or passed over together, which can leave too few.
        return drawn if np.count_nonzero(drawn) > size // 2 else chosen

    def subset(self, size: int) -> Sample:
        """The `drawn` points, in order of x."""
        part = self[np.flatnonzero(self.drawn(size))]
        order = np.lexsort((part.w, part.y, *part.x[::-1]))
        return part[order[:: max(1, len(order) // size)]]


def sample_of(document: Document, fit: Fit, rows: Rows | None = None) -> Sample:
    """The fit's points, in all rows or in some."""
    x = tuple(document.column(name).values.take(rows) for name in inputs_of(document, fit))
    y = document.column(fit.y).values.take(rows)
    by_hand = document.weight.take(rows)
    usable = (document.status.take(rows) == INCLUDED) & (by_hand > 0)
    for values in (*x, y):
        usable &= np.isfinite(values)
    w = by_hand
    if fit.weighting != "equal":
        given = given_weights(document, fit, rows)
        usable &= ~np.isnan(given)
        if (bad := np.flatnonzero(usable & ((given < 0) | np.isinf(given)))).size:
            raise Refusal(_bad_weight(fit, bad if rows is None else rows[bad]))
        w = given * by_hand
    return Sample(x, y, w if usable.all() else np.where(usable, w, 0.0))


@np.errstate(all="ignore")
def given_weights(document: Document, fit: Fit, rows: Rows | None = None) -> Floats:
    """The weights before any by hand: NaN where one is missing, negative or infinite where it is impossible."""
    if fit.weighting == "equal":
        return np.broadcast_to(1.0, len(document) if rows is None else len(rows))
    if fit.weighting == "weight":
        return document.column(fit.weight_column).values.take(rows)
    if fit.weighting == "sigma":
        sigma = document.column(fit.weight_column).values.take(rows)
        if source := sigma_source(document, fit):
            tree = formula_of(document, document.column(fit.y))
            values = {name: document.column(name).values.take(rows) for name in formula.variables_in(tree)}
            # A point added on the plot has no source value: its σ is taken as it stands.
            sigma = sigma * np.nan_to_num(formula.slope(tree, values, source), nan=1.0)
        return np.asarray(1 / (sigma * np.abs(sigma)))
    column = fit.x[0] if "x" in fit.weighting else fit.y
    return weights_by_rule(fit.weighting, document.column(column).values.take(rows))


def weights_by_rule(weighting: str, values: Floats) -> Floats:
    return 1 / (values * values if weighting.endswith("2") else values)


def sigma_source(document: Document, fit: Fit) -> str:
    """The column inside a formula y to which the known σ belongs, if σ is to be carried through the formula."""
    column = document.column(fit.y)
    if fit.weighting != "sigma" or not fit.carry_sigma or not column.formula:
        return ""
    sources = formula.variables_in(formula_of(document, column))
    measured = [name for name in sources if name not in fit.x]
    return measured[0] if len(measured) == 1 else ""


def skipped_rows(document: Document, fit: Fit) -> Rows:
    """The rows that would be included, but lack a number that the fit needs."""
    names = [*inputs_of(document, fit), fit.y, *fit.weight_columns]
    lacking = np.zeros(len(document), bool)
    for name in names:
        lacking |= ~np.isfinite(document.column(name).values.array)
    return np.flatnonzero(lacking & (document.status.array == INCLUDED))


def _bad_weight(fit: Fit, rows: Rows) -> str:
    where = name_rows(rows)
    if fit.weighting == "weight":
        return f"A weight cannot be negative, as it is in {where}. Correct it or exclude the point."
    if fit.weighting == "sigma":
        return f"σ must be above 0, and is not in {where}. Correct it or exclude the point."
    axis, need = fit.weighting[2], "other than 0" if fit.weighting.endswith("2") else "above 0"
    return f"{fit.weighting} weighting needs {axis} {need}, and it is not in {where}. Exclude it, or weight otherwise."
