"""Of the values that give one and the same curve, the natural ones.

The formula's own conditions come first, then positive widths and rates, then positive amplitudes. Phases lie in
(−π, π], and like components are in rising order. Each rewriting is kept only if it is seen to leave the curve alone.
"""

from __future__ import annotations

import math
from collections import defaultdict
from functools import lru_cache
from itertools import combinations

import numpy as np

from core.arrays import Floats
from core.formula.tree import Node, Variable, evaluate, substituted, terms_in, variables_in
from core.solver.nonlinear.batch import Batch
from core.solver.nonlinear.constraints import Region
from core.solver.nonlinear.function import Function
from core.solver.sample import Sample

_SAME_CURVE = 1e-7  # the difference, as a share of the curve's size
_MOST_PAIRED = 12  # parameters, beyond which they are changed one at a time


@np.errstate(all="ignore")
def natural(function: Function, few: Sample, region: Region, values: Floats) -> Floats:
    # Between the points too, where two curves that both meet them would differ.
    places = np.linspace(0, len(few) - 1, 97)
    x = tuple(np.interp(places, np.arange(len(few)), each) for each in few.x)
    y = function(x, values)
    curve = Sample(x, y, np.isfinite(y).astype(float)).used()
    if not len(curve):
        return values
    batch, periods = Batch(function, curve, region), _periods(function, curve, values)
    limit = len(curve) * _SAME_CURVE**2 * min(1.0, 1e3 * np.ptp(curve.y) / batch.unit + 1e-6) ** 2
    for _ in range(len(values)):
        if not any(oddness := _oddness(function, region, periods, values)):
            break
        others, scores = batch.scored(_rewritings(region, periods, values))
        same = [other for other in others[scores <= limit] if region.holds(other)]
        best = min(same, key=lambda other: _oddness(function, region, periods, other), default=values)
        if _oddness(function, region, periods, best) >= oddness:
            break
        values = best
    wrapped = values.copy()
    for index, period in periods.items():
        wrapped[index] -= period * math.ceil(values[index] / period - 0.5)
    for tidy in (_in_order(function, region, wrapped), wrapped, _in_order(function, region, values)):
        misses = (function(curve.x, tidy) - curve.y) / batch.unit
        if region.holds(tidy) and misses @ misses <= limit:
            return tidy
    return values


def _periods(function: Function, curve: Sample, values: Floats) -> dict[int, float]:
    """The parameters that only shift a wave, and the change in each that shifts it by a whole turn."""
    periods = {}
    for angle in function.angles:
        for index, rates in enumerate(angle.linearised(curve.x, values)[1]):
            shifts = angle.linear_among((function.parameters[index],)) and np.ptp(rates) <= 1e-12 * abs(rates[0])
            if shifts and 0 < abs(rates[0]) < math.inf:
                periods[index] = 2 * math.pi / abs(float(rates[0]))
    return periods


def _oddness(function: Function, region: Region, periods: dict[int, float], values: Floats) -> tuple[int, int, int]:
    named = dict(zip(function.parameters, values, strict=True))
    unmet = sum(not evaluate(condition, named) > 0 for condition in function.conditions)
    negative = values < 0
    negative[list(periods)] = False
    return unmet, int(negative[region.nonlinear].sum()), int(negative[region.linear].sum())


def _rewritings(region: Region, periods: dict[int, float], values: Floats) -> Floats:
    """With one or two signs changed or two values swapped, and each of those with a wave shifted by half a turn."""
    indices, rows = region.nonlinear.tolist(), [values]
    pairs = [list(pair) for pair in combinations(indices, 2)] if len(indices) <= _MOST_PAIRED else []
    for changed in [*([index] for index in indices), *pairs]:
        rows.append(values.copy())
        rows[-1][changed] *= -1
    for pair in pairs:
        rows.append(values.copy())
        rows[-1][pair] = values[pair[::-1]]
    turns = [np.eye(len(values))[index] * period / 2 for index, period in periods.items()]
    return np.concatenate([np.array(rows) + turn for turn in (0, *turns)])


def _in_order(function: Function, region: Region, values: Floats) -> Floats:
    """With like components sorted by their nonlinear parameters."""
    ordered, linear = values.copy(), set(region.linear.tolist())
    for alike in components(function):
        loose = [list(own) for own in alike if (region.lower[list(own)] < region.upper[list(own)]).all()]
        ranked = sorted(loose, key=lambda own: [values[index] for index in own if index not in linear])
        for place, own in zip(loose, ranked, strict=True):
            ordered[place] = values[own]
    return ordered


@lru_cache(maxsize=64)
def components(function: Function) -> tuple[tuple[tuple[int, ...], ...], ...]:
    """The parameters of each part of a sum that shares none with the rest, in groups of parts that have one form."""
    parts: list[tuple[list[Node], list[str]]] = []
    for term in terms_in(function.tree):
        terms, names = [term], [name for name in variables_in(term) if name in function.parameters]
        for part in [part for part in parts if set(part[1]) & set(names)]:
            parts.remove(part)
            terms, names = part[0] + terms, list(dict.fromkeys(part[1] + names))
        parts.append((terms, names))
    forms = defaultdict(list)
    for terms, names in parts:
        unnamed = {name: Variable(f"#{place}") for place, name in enumerate(names)}
        if names:
            forms[tuple(substituted(t, unnamed) for t in terms)].append(tuple(map(function.parameters.index, names)))
    return tuple(map(tuple, forms.values()))
