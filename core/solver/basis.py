"""The columns of a design matrix, in a form that is safe to compute with."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from core.arrays import Floats
from core.records import Record
from core.solver.row_space import RowSpace
from core.solver.sample import Inputs


class Span(Record):
    """The range of one input, and its map to u in [−1, 1]."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return self.low / 2 + self.high / 2

    @property
    def half(self) -> float:
        return self.high / 2 - self.low / 2 or abs(self.low) or 1.0

    def unit(self, x: Floats) -> Floats:
        return (x - self.middle) / self.half

    def holds(self, x: Floats) -> bool:
        return bool(self.low <= x.min() and x.max() <= self.high)

    @property
    def far_from_zero(self) -> bool:
        """Whether 0 lies farther from the range than the range is long."""
        return abs(self.middle) > 3 * self.half

    def mapped(self, origin: float, unit: float) -> Span:
        """The span of (x − origin)/unit."""
        middle, half = (self.middle - origin) / unit, self.half / unit
        return Span(middle - half, middle + half)


class Basis(ABC):
    """Well-conditioned *working* columns that span the user's terms. The first is always the constant 1.

    A model without a constant keeps that column, and the solver constrains the coefficients instead.
    """

    spans: tuple[Span, ...]
    only_approximates: ClassVar[bool] = False  # so that even exact data leave residuals, most of all at the ends

    @property
    @abstractmethod
    def terms(self) -> int:
        """How many terms the user sees, the constant among them."""

    @property
    def size(self) -> int:
        """How many working columns there are. Those past `terms` only serve `sensitivity` or `anchor`."""
        return self.terms

    @property
    def breadth(self) -> int:
        """How many numbers `combined`, `curve_and_variance` and `weighted_rows` hold for each of many points."""
        return self.size

    @abstractmethod
    def fill(self, x: Inputs, out: Floats) -> None:
        """Write the working columns at x into the rows of `out`, (size, points)."""

    @abstractmethod
    def second_derivative(self, x: Floats) -> Floats:
        """The second derivative in u of each term's working column, (terms, points), for one input."""

    @property
    @abstractmethod
    def to_user(self) -> Floats:
        """The matrix (terms, size) that turns working coefficients into the user's."""

    @property
    def from_scaled(self) -> Floats:
        """The matrix (terms, terms) that turns the coefficients that `scaled` penalises into working ones."""
        return np.eye(self.terms)

    def scaled(self, working: Floats) -> Floats:
        """The coefficients that `scaled` penalises, on which they can be compared and shrink as λ grows."""
        return np.asarray(np.linalg.solve(self.from_scaled, working[: self.terms]), float)

    @property
    def term_sizes(self) -> Floats:
        """How far each of the user's terms varies over the data."""
        return np.asarray(1 / np.abs(np.einsum("ij,ji->i", self.to_user[:, : self.terms], self.from_scaled)))

    @property
    def knots(self) -> Floats:
        """Places on the first input between which every column is smooth and turns about once."""
        return np.linspace(self.spans[0].low, self.spans[0].high, 2 * self.terms + 1)

    @property
    def row_space(self) -> RowSpace | None:
        """A small space that holds the design's rows throughout the spans, if there is one."""
        return None

    def sensitivity(self, coefficients: Floats) -> Floats | None:
        """The curve's derivative in a searched nonlinear parameter, as working coefficients, if there is one."""
        return None

    @property
    def held(self) -> tuple[int, ...]:
        """The terms whose working coefficients stay 0."""
        return ()

    @property
    def anchor(self) -> Floats | None:
        """Working coefficients of a part of the curve that is given: for a nonlinear model, the curve at its values."""
        return None

    def values_of(self, working: Floats) -> Floats:
        """The user's coefficients."""
        return self.to_user @ working

    def carried_over(self, earlier: Basis, coefficients: Floats) -> Floats:
        """An earlier iteration's curve in these columns, which differ from its own only for a nonlinear model."""
        return coefficients

    def design(self, x: Inputs) -> Floats:
        """The working design matrix, (points, size)."""
        out = np.empty((self.size, len(x[0])))
        self.fill(x, out)
        return out.T

    def design_along(self, x: Inputs, directions: Floats) -> Floats:
        """The design times working coefficients: one set of them, or one in each column."""
        return self.design(x) @ directions

    def combined(self, x: Inputs, coefficients: Floats) -> Floats:
        """The curve that has these working coefficients."""
        return self.design_along(x, coefficients)

    def curve_and_variance(self, x: Inputs, coefficients: Floats, root: Floats) -> tuple[Floats, Floats]:
        """For working coefficients whose covariance is root·rootᵀ."""
        design = self.design(x).T
        coordinates = root.T @ design
        return coefficients @ design, np.einsum("ij,ij->j", coordinates, coordinates)

    def weighted_rows(self, x: Inputs, outputs: Floats, w: Floats) -> Floats:
        """[√w·X | √w·outputs], or any fewer rows whose columns have the same inner products."""
        columns = np.empty((self.size + len(outputs), len(w)))
        self.fill(x, columns[: self.size])
        columns[self.size :] = outputs
        if (w != 1).any():
            columns *= np.sqrt(w)
        return columns.T

    def user_design(self, x: Inputs) -> Floats:
        """The design matrix in the user's terms, (points, terms)."""
        return self.design(x)[:, : self.terms] @ np.linalg.inv(self.to_user[:, : self.terms])
