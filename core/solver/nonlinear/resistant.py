"""A high-breakdown start for a formula: the bisquare S-estimate, from fits that each leave many points out."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Mask
from core.solver.nonlinear.batch import Batch
from core.solver.nonlinear.condensed import in_order
from core.solver.nonlinear.constraints import NO_CONSTRAINTS, Constraints
from core.solver.nonlinear.doubts import reined_in
from core.solver.nonlinear.exploration import FEW_POINTS, Exploration
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.natural import natural
from core.solver.nonlinear.spikes import GROSS, spikes
from core.solver.robust.noise_floor import least_noise, reading_noise
from core.solver.robust.s_estimate import BREAKDOWN_TUNING, EXACT_SCALE, ROUGH_SCALE, bisquare_weights, m_scales
from core.solver.sample import Sample

_MOST_POINTS = 1000
_SUBSETS = 40
_NEARLY = 1.2  # times the least scale; a curve within that follows the majority too
_CLEARLY = 10.0  # of the Cauchy loss, which is what one point costs at 150 scales


class ResistantStart(NamedTuple):
    coefficients: Floats  # the parameters' values
    scale: float  # of √w·r about them
    floor: float  # the least scale that rounding, or a known σ, allows


@np.errstate(all="ignore")
def resistant_start(
    function: Function,
    sample: Sample,
    ordinary: Floats,
    constraints: Constraints = NO_CONSTRAINTS,
    known_noise: bool = False,
) -> ResistantStart:
    """Values that follow the majority of the points. `ordinary` are those of least squares."""
    few = in_order(sample, _MOST_POINTS)
    floor = least_noise(few, known_noise, only_approximates=False)
    exploration = Exploration(function, in_order(few, FEW_POINTS * 3 // 4), constraints, averaged=False)
    small, large = exploration.batch, exploration.batch.on(few)
    count, size = len(small.sample), len(small.region.free)

    def scales(batch: Batch, residuals: Floats, steps: int = ROUGH_SCALE) -> Floats:
        defined = np.isfinite(residuals).all(axis=1, keepdims=True)
        return np.where(defined, m_scales(residuals, size, floor / batch.unit, steps), math.inf)

    def improved(batch: Batch, candidates: Floats, keep: int, steps: int) -> Floats:
        candidates = candidates[np.argsort(scales(batch, batch.residuals(candidates))[:, 0], kind="stable")[:keep]]
        for _ in range(steps):
            residuals = batch.residuals(candidates)
            weights = bisquare_weights(residuals / (BREAKDOWN_TUNING * scales(batch, residuals)))
            candidates = batch.descended(candidates, 1, np.sqrt(np.nan_to_num(weights)), damping=1e-5).values
        return candidates

    def best_from(starts: Floats, rivals: Floats) -> Floats:
        kept = _subsets(count, size, exploration.random)
        partial = small.descended(starts[np.arange(len(kept)) % len(starts)], 6, kept.astype(float)).values
        finalists = improved(small, np.vstack([starts, partial]), 8, 2)
        return improved(large, improved(large, np.vstack([rivals, finalists]), 3, 5), 1, 0)

    best = reweighted = ordinary[None]
    if len(few) > size > 0:
        reweighted = improved(large, best, 1, 2)
        best = best_from(best, reweighted)
        residuals = large.residuals(best)
        gross = np.abs(residuals[0]) > GROSS * scales(large, residuals)[0]
        # Outliers may have drawn least squares to another minimum, so the search is made again without them.
        doubted = [rows for rows in (gross, spikes(few)) if rows.any() and len(few) - rows.sum() > size]
        if doubted:
            others = [Exploration(function, few[~rows], constraints).minima(rounds=1).values[:2] for rows in doubted]
            best = best_from(np.vstack(others), best)
    finalists = np.vstack([best, reweighted, ordinary])
    residuals = large.residuals(finalists)
    floors = [max(floor, reading_noise(few, each * large.unit / np.sqrt(few.w), floor)) for each in residuals]
    # A flat line can meet most of a rounded record exactly, so they are compared at the coarsest reading.
    floor = max(floors)
    chosen = _most_explaining(residuals, scales(large, residuals, EXACT_SCALE)[:, 0])
    floor = floors[chosen]
    values = reined_in(function, few, small.region, natural(function, few, small.region, finalists[chosen]))
    return ResistantStart(values, float(scales(large, residuals, EXACT_SCALE)[chosen, 0]) * large.unit, floor)


def _most_explaining(residuals: Floats, scales: Floats) -> int:
    """The first curve, unless another has nearly its scale and a clearly smaller Cauchy loss.

    The scale sees only the majority of the points, so it can hardly tell a narrow peak from its bare baseline.
    """
    losses = np.log1p(np.square(residuals / scales[0])).sum(axis=1)
    better = (scales <= _NEARLY * scales[0]) & (losses < losses[0] - _CLEARLY)
    return int(np.argmin(np.where(better, losses, math.inf)))


def _subsets(count: int, size: int, random: np.random.Generator) -> Mask:
    """Most are a few points spread along x. The rest are all but a stretch of x, for outliers that come in a run."""
    kept, number, spread = np.zeros((_SUBSETS, count), bool), _SUBSETS * 3 // 4, min(size + 1, count - 1)
    places = ((np.arange(spread) + random.random((number, spread))) * count / spread).astype(np.intp)
    kept[np.arange(number)[:, None], places] = True
    starts = np.linspace(0, 1, _SUBSETS - number, endpoint=False)[:, None]
    kept[number:] = (np.arange(count) / count - starts) % 1 > 0.35
    return kept
