"""The least-squares minimum from the data alone. It depends on neither the order of the rows nor chance."""

from __future__ import annotations

import math

import numpy as np

from core.arrays import Floats, blocks
from core.bad_rows import BadRows
from core.errors import Refusal
from core.records import replace
from core.solver.nonlinear.condensed import in_order
from core.solver.nonlinear.constraints import NO_CONSTRAINTS, Constraints
from core.solver.nonlinear.descent import CLOSE, EXACT, descend
from core.solver.nonlinear.doubts import follows_rounding, reined_in, rival_among, runaways, unlimited
from core.solver.nonlinear.exploration import MOST_ROUNDS, Exploration
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.natural import natural
from core.solver.nonlinear.outcome import Outcome
from core.solver.sample import Sample

MANY_POINTS = 16_000  # beyond these, minima are compared on a subset, and only the best meets every point
_PRECISE_POINTS = 100_000
# A few are usual, but under a model that misses the points the steps overshoot, and close in slowly.
_LAST_STEPS, _LAST_STEPS_ON_MANY = 500, 150
_CONTENDING = 1.5  # how many times the best score a minimum may have on few points, and yet be tried on many


@np.errstate(all="ignore")
def search(
    function: Function,
    sample: Sample,
    constraints: Constraints = NO_CONSTRAINTS,
    seeds: Floats | None = None,
    rounds: int = MOST_ROUNDS,
) -> Outcome:
    """`seeds` are rows of values to try as well, such as a model's own guesses. `rounds` caps the redrawing."""
    if not sample.count:
        raise Refusal("There are no points to fit.")
    ordered = in_order(sample, MANY_POINTS)
    if not function.parameters:
        return _finished(function, sample, ordered, constraints, np.empty((1, 0)))
    # A bound would stop a parameter being solved for exactly, so it is first seen whether the best fit needs it.
    linear = function.linear_among(tuple(name for name in function.parameters if name not in constraints.fixed))
    region = constraints.region(function)
    loose = replace(constraints, bounds={n: ends for n, ends in constraints.bounds.items() if n not in linear})
    exploration = Exploration(function, ordered, loose)
    values, scores = exploration.minima(seeds if seeds is None else region.clipped(seeds), rounds)
    if loose != constraints:
        values[0] = natural(function, exploration.few, exploration.region, values[0])
        if not region.holds(values[0]):
            exploration = Exploration(function, ordered, constraints)
            values, scores = exploration.minima(region.clipped(values))
    if scores[0] == math.inf:
        raise _undefined(function, sample, exploration.drawn(50))
    spare = max(len(exploration.few) - len(region.free), 1)
    return _finished(
        function, sample, ordered, constraints, values[scores <= scores[0] * (_CONTENDING + 4 / spare)][:4]
    )


def finish(function: Function, sample: Sample, constraints: Constraints, candidates: Floats) -> Outcome:
    """What `search` does once it has candidates, for a model that finds them in its own way."""
    with np.errstate(all="ignore"):
        return _finished(function, sample, in_order(sample, MANY_POINTS), constraints, candidates)


def _finished(
    function: Function, sample: Sample, ordered: Sample, constraints: Constraints, candidates: Floats
) -> Outcome:
    region, whole = constraints.region(function), sample.count <= MANY_POINTS
    steps = 60 if len(ordered) <= 2000 else 20
    minima = sorted((descend(function, ordered, v, constraints, steps, 0.01) for v in candidates), key=lambda m: m.sse)
    minima = [each for each in minima if not follows_rounding(function, ordered, each)] or minima
    best = minima[0]
    # Standard errors shrink as points are added, so the same digits need a looser share of one.
    tolerance = EXACT if whole else CLOSE * max(1, sample.count / _PRECISE_POINTS)
    for _ in range(2):  # again only if the descent has left the natural form, as across a phase of π
        start = natural(function, ordered, region, best.values)
        if best is not minima[0] and np.array_equal(start, best.values):
            break
        best = descend(
            function,
            ordered if whole else sample,
            start,
            constraints,
            _LAST_STEPS if whole else _LAST_STEPS_ON_MANY,
            tolerance,
        )
    if follows_rounding(function, ordered, replace(best, sse=minima[0].sse)):
        # The last descent has run on along an endless valley, so it is stopped where it began.
        best = descend(function, sample, minima[0].values, constraints, 0)
        best = replace(best, converged=not follows_rounding(function, ordered, minima[0]))
    if best.sse == math.inf:
        raise _undefined(function, sample, candidates)
    best, rough = (replace(m, values=reined_in(function, ordered, region, m.values)) for m in (best, minima[0]))
    runaway = runaways(function, ordered, constraints, best if whole else rough)
    rival = rival_among(function, ordered, constraints, minima)
    loose = () if runaway else unlimited(function, ordered, constraints, best if whole else rough)
    return replace(best, runaway=runaway, unlimited=loose, rival=rival, converged=best.converged or bool(runaway))


def _undefined(function: Function, sample: Sample, candidates: Floats) -> Refusal:
    """Names the rows that fail for the candidate that has the fewest."""
    few = sample.subset(1000)
    values = candidates[np.argmax(np.isfinite(function(few.x, candidates)).sum(axis=1))]
    defined = np.concatenate([np.isfinite(function(sample[block].x, values)) for block in blocks(len(sample))])
    rows = np.flatnonzero(~defined & (sample.w > 0))
    if not len(rows):
        return Refusal("The formula's values or slopes are too large to compute. Change it, or rescale the data.")
    return BadRows("The formula is undefined in", rows, "Change it, or exclude the points.")
