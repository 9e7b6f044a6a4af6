"""Many candidates at once on a few points, by variable projection (Golub and Pereyra 1973; Kaufman 1975).

Normal equations are used here, for speed. They only choose where the final descent starts.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.formula.program import Program
from core.progress import checkpoint
from core.solver.nonlinear.constraints import Region, names_of
from core.solver.nonlinear.function import Function
from core.solver.sample import Inputs, Sample

_CACHED_NUMBERS = 16_000  # in one array, so that the work stays in the processor's cache
_RIDGE = 1e-14
_SETTLED = 1e-7  # a gain in the SSE, as a share of it, at which a candidate stops


class Scored(NamedTuple):
    values: Floats  # (candidates, parameters)
    scores: Floats  # the SSE in the batch's unit; infinite where the formula is undefined

    def best(self, count: int, apart: float = 0.0) -> Scored:
        """In order. Of scores that agree to within the share `apart`, only the first is kept."""
        order = np.argsort(self.scores, kind="stable")
        order = order[: max(1, np.count_nonzero(self.scores < math.inf))]
        if apart:
            scores = self.scores[order]
            order = order[np.append(True, scores[1:] > scores[:-1] * (1 + apart))]
        return Scored(self.values[order[:count]], self.scores[order[:count]])


def joined(*parts: Scored) -> Scored:
    return Scored(np.concatenate([part.values for part in parts]), np.concatenate([part.scores for part in parts]))


class Batch:
    """`neighbours` are two inputs a gap apart. A candidate is refused if one of `waves` turns over half-way between."""

    def __init__(
        self,
        function: Function,
        sample: Sample,
        region: Region,
        waves: tuple[Function, ...] = (),
        neighbours: Inputs = (),
    ) -> None:
        self.function, self.sample, self.region = function, sample, region
        self._waves, self._neighbours = waves, neighbours
        root = np.sqrt(sample.w)
        self.unit = float(np.abs(sample.y * root).max()) or 1.0  # of √w·r, so that no square overflows
        self._root = root / self.unit
        self._basis = function.program(names_of(function, region.linear))
        self._jacobian = function.program(names_of(function, region.free))

    def on(self, sample: Sample) -> Batch:
        return Batch(self.function, sample, self.region, self._waves, self._neighbours)

    @np.errstate(all="ignore")
    def residuals(self, values: Floats) -> Floats:
        """√w·r, in the batch's unit."""
        return (self.sample.y - self.function(self.sample.x, values)) * self._root

    @np.errstate(all="ignore")
    def scored(self, values: Floats) -> Scored:
        """With the best linear parameters for each."""
        values, residuals = self.projected(values)
        return Scored(values, _squares(residuals))

    @np.errstate(all="ignore")
    def projected(self, values: Floats, factors: Floats | None = None) -> tuple[Floats, Floats]:
        """With the best linear parameters, and √w·r. `factors` multiply √w in the fit, and have a row for each."""
        size = max(1, _CACHED_NUMBERS // len(self.sample))
        if len(values) > size:
            parts = [
                self.projected(values[start : start + size], None if factors is None else factors[start : start + size])
                for start in range(0, len(values), size)
            ]
            return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        checkpoint()
        values, linear = values.copy(), self.region.linear
        values[:, linear] = 0
        rows = self._rows(self._basis, values)
        residuals = rows[:, -1]
        if len(linear):
            gram, gradient, scales = _normal_equations(rows if factors is None else rows * factors[:, None])
            solved = _solve(gram, gradient, _RIDGE) / scales
            values[:, linear] = solved
            residuals = residuals - (solved[:, None] @ rows[:, :-1])[:, 0]
        for wave in self._waves:
            angles = wave(self._neighbours, values)
            residuals[np.abs(angles[:, 1] - angles[:, 0]) > math.pi * (1 + 1e-9)] = np.nan
        return values, residuals

    @np.errstate(all="ignore")
    def descended(self, values: Floats, steps: int, factors: Floats | None = None, damping: float = 1e-2) -> Scored:
        """After damped steps, each candidate with its own damping."""
        region, free = self.region, self.region.free
        values, residuals = self.projected(values, factors)
        scores = _squares(residuals if factors is None else residuals * factors)
        dampings, linear = np.full(len(values), damping), len(region.linear)
        bounded = np.isfinite(region.lower[free]).any() or np.isfinite(region.upper[free]).any()
        moving = np.flatnonzero(scores < math.inf)
        for _ in range(steps if len(region.nonlinear) else 0):
            if not len(moving):
                break
            trial, own = values[moving], None if factors is None else factors[moving]
            rows = self._rows(self._jacobian, trial)
            gram, gradient, scales = _normal_equations(rows if own is None else rows * own[:, None])
            if bounded:
                loose = np.where(gradient < 0, trial[:, free] > region.lower[free], trial[:, free] < region.upper[free])
                gram, gradient = gram * loose[:, None] * loose[:, :, None], gradient * loose
            diagonal = np.full(gradient.shape, _RIDGE)
            diagonal[:, linear:] += dampings[moving, None]
            step = _solve(gram, gradient, diagonal)
            trial[:, free] += step / scales
            trial, residuals = self.projected(region.clipped(trial) if bounded else trial, own)
            reached, before = _squares(residuals if own is None else residuals * own), scores[moving]
            better = reached < before
            values[moving[better]], scores[moving[better]] = trial[better], reached[better]
            settled = np.where(dampings[moving] < 1e-4, np.abs(before - reached) < _SETTLED * before, False)
            dampings[moving] *= np.where(better, 0.1, 12)
            moving = moving[~settled & (dampings[moving] < 1e6)]
        return Scored(values, scores)

    def _rows(self, program: Program, values: Floats) -> Floats:
        rows = self.function.stacked(program, self.sample.x, values)
        np.subtract(self.sample.y, rows[:, -1], out=rows[:, -1])
        rows *= self._root
        return rows


def _squares(residuals: Floats) -> Floats:
    return np.asarray(np.fmin(np.einsum("ij,ij->i", residuals, residuals), math.inf))


def _normal_equations(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Of columns scaled to length 1, and their scales."""
    products = rows[:, :-1] @ rows.transpose(0, 2, 1)
    squares = np.einsum("ijj->ij", products[:, :, :-1])
    sizes = np.ones(squares.shape)
    extreme = np.flatnonzero(((squares < 1e-280) | (squares > 1e280)).any(axis=1))
    if len(extreme):  # as exp(−x) is, for years: its square is beyond the range of numbers
        scaled = rows[extreme]
        sizes[extreme] = np.maximum(np.abs(scaled[:, :-1]).max(axis=2), 1e-300)
        scaled[:, :-1] /= sizes[extreme, :, None]
        products[extreme] = scaled[:, :-1] @ scaled.transpose(0, 2, 1)
    norms = np.sqrt(np.where(squares > 0, squares, math.inf))
    products /= norms[:, :, None]
    products[:, :, :-1] /= norms[:, None]
    products[~np.isfinite(products.sum(axis=(1, 2)))] = 0
    return products[:, :, :-1], products[:, :, -1], norms * sizes


def _solve(gram: Floats, gradient: Floats, diagonal: Floats | float) -> Floats:
    gram = gram.copy()
    np.einsum("ijj->ij", gram)[...] += diagonal
    if gram.shape[1] == 1:
        return np.asarray(gradient / gram[:, 0])
    return np.asarray(np.linalg.solve(gram, gradient[:, :, None])[:, :, 0])
