"""The search for the lowest minima on a few points: draw candidates, descend from the best, and redraw the winner."""

from __future__ import annotations

import math

import numpy as np

from core.arrays import Floats
from core.formula.tree import variables_in
from core.solver.nonlinear.batch import Batch, Scored, joined
from core.solver.nonlinear.candidates import Drawing
from core.solver.nonlinear.condensed import condensed, interest, spacing, strongest_frequencies
from core.solver.nonlinear.constraints import Constraints
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.natural import components
from core.solver.sample import Sample

FEW_POINTS = 200
_POINTS_FOR_EACH_PARAMETER = 16
_CANDIDATES_FOR_EACH_PARAMETER, _MOST_CANDIDATES = 100, 500
MOST_ROUNDS = 24
_DISTINCT = 1e-5  # scores closer than this share are taken for one minimum
_PROGRESS = 1e-3  # the share of the score that a round must gain to count as fruitful
_PATIENCE = 4  # fruitless rounds, at most
_EXACT_SCORE = 1e-26  # the rounding of y, squared
_REDRAWN_SHARE = 0.4  # of the winner's parameters: enough to leave its valley, and yet keep most of the fit


class Exploration:
    """`ordered` is in order of x, and has at most some tens of thousands of points."""

    def __init__(self, function: Function, ordered: Sample, constraints: Constraints, averaged: bool = True) -> None:
        self.function, self.ordered, self.region = function, ordered, constraints.region(function)
        size = max(FEW_POINTS, _POINTS_FOR_EACH_PARAMETER * len(self.region.free))
        self.few = condensed(ordered, size, averaged and not function.angles)
        # A wave faster than the points can show is an alias, unless the user has said where to look.
        directed = {*constraints.starts, *(n for n, ends in constraints.bounds.items() if math.isfinite(ends[1]))}
        free = {function.parameters[index] for index in self.region.free} - directed
        names = [set(variables_in(angle.tree)) - set(function.inputs) for angle in function.angles]
        waves = tuple(angle for angle, own in zip(function.angles, names, strict=True) if own <= free)
        neighbours = tuple(x[len(x) // 2] + np.array([0, spacing(x)]) for x in ordered.x) if waves else ()
        self.batch = Batch(function, self.few, self.region, waves, neighbours)
        self.random = np.random.default_rng(0)
        self._starts = np.array([constraints.starts.get(name, math.nan) for name in function.parameters])

    def minima(self, seeds: Floats | None = None, rounds: int = MOST_ROUNDS) -> Scored:
        """The lowest distinct ones, in order. `seeds` are candidates that are descended from whatever their score."""
        unknowns = len(self.region.nonlinear)
        if not unknowns:
            return self.batch.scored(self.region.clipped(np.zeros((1, len(self._starts)))))
        count, followed = min(_CANDIDATES_FOR_EACH_PARAMETER * unknowns, _MOST_CANDIDATES), min(4 + 4 * unknowns, 24)
        starts = [self.batch.scored(self.drawn(count)).best(followed, _DISTINCT).values]
        if not np.isnan(self._starts).all():
            kept = np.tile(self.region.clipped(self._starts), (count, 1))
            starts.append(self.batch.scored(self._drawn(kept)).best(2, _DISTINCT).values)
        found = self._followed(np.concatenate(starts if seeds is None else [*starts, seeds]))
        fruitless = 0
        for _ in range(rounds if found.scores[0] < math.inf else MOST_ROUNDS):
            defined = found.scores[0] < math.inf
            if fruitless >= (min(unknowns - 1, _PATIENCE) if defined else _PATIENCE) or found.scores[0] < _EXACT_SCORE:
                break
            fresh = self.batch.scored(self.drawn(count // 2)).best(followed // 3, _DISTINCT)
            redrawn = self._redrawn(found.values[0], count).best(followed, _PROGRESS) if defined else fresh
            more = self._followed(joined(fresh, redrawn).values)
            fruitless = 0 if more.scores[0] < found.scores[0] * (1 - _PROGRESS) else fruitless + 1
            found = joined(found, more).best(8, _DISTINCT)
        return found

    def drawn(self, count: int) -> Floats:
        return self._drawn(np.full((count, len(self._starts)), math.nan))

    def _drawn(self, kept: Floats, winner: Floats | None = None) -> Floats:
        """Places and frequencies are drawn where the data depart from a level, or from the winner's curve."""

        def deviations(points: Sample) -> Floats:
            return points.y - (np.median(points.y) if winner is None else self.function(points.x, winner))

        frequencies = None
        if self.function.angles:
            frequencies = strongest_frequencies(self.ordered, self.ordered.y, 8)
            if winner is not None:
                left = strongest_frequencies(self.ordered, deviations(self.ordered), len(frequencies))
                frequencies = np.array([left, frequencies[: len(left)]]).T.ravel()
        shares = interest(self.few, deviations(self.few))
        return Drawing(self.function, self.few, self.region, kept, shares, frequencies, self.random).candidates()

    def _redrawn(self, winner: Floats, count: int) -> Scored:
        """The winner with one component of a sum, or some parameters at random, drawn again."""
        nonlinear = self.region.nonlinear
        redrawn = self.random.random((count, len(winner))) < _REDRAWN_SHARE
        redrawn[np.arange(count), self.random.choice(nonlinear, count)] = True
        parts = [own for alike in components(self.function) for own in alike if np.isin(own, nonlinear).any()]
        if len(parts) > 1:
            masks = np.array([np.isin(np.arange(len(winner)), own) for own in parts])
            redrawn[: count // 2] = masks[self.random.integers(len(parts), size=count // 2)]
        return self.batch.scored(self._drawn(np.where(redrawn, math.nan, winner), winner))

    def _followed(self, starts: Floats) -> Scored:
        """All of them a little way, and the best to the end."""
        early = self.batch.descended(starts, 4 + 2 * min(len(self.region.nonlinear), 4))
        return self.batch.descended(early.best(5, _DISTINCT).values, 25).best(5, _DISTINCT)
