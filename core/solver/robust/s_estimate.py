"""A high-breakdown start: the bisquare S-estimate, by the fast-S algorithm (Salibián-Barrera and Yohai 2006)."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Rows
from core.progress import checkpoint
from core.solver.basis import Basis
from core.solver.problem import Problem, Solution
from core.solver.robust.noise_floor import arithmetic_noise, reading_noise, spread
from core.solver.sample import Sample

_BREAKDOWN_TUNING = 1.547645  # half of the points may be outliers
_MOST_POINTS = 1000  # the start only has to be roughly right
_APPROXIMATION = 1e-3  # of the interquartile range of y: what a basis that only approximates may miss by
_NORMAL_MAD = 0.675  # the median size of a normal deviate


def bisquare_weights(scaled: Floats) -> Floats:
    return np.asarray(np.square(1 - np.minimum(np.square(scaled), 1)))


def bisquare_loss(scaled: Floats) -> Floats:
    inside = 1 - np.minimum(np.square(scaled), 1)
    return np.asarray(1 - inside * inside * inside)


class Start(NamedTuple):
    basis: Basis
    coefficients: Floats  # working ones, which follow the majority of the points
    scale: float  # of √w·r about them
    floor: float  # the least scale that rounding, or a known σ, allows


def resistant_fit(problem: Problem, ordinary: Solution, sample: Sample, known_noise: bool) -> Start:
    few = sample.subset(max(_MOST_POINTS, 5 * problem.rank))
    floor = max(arithmetic_noise(few), float(known_noise))
    if problem.basis.only_approximates:
        floor = max(floor, _APPROXIMATION * spread(few.y) * math.sqrt(np.median(few.w)))
    # In the ordinary solution's own directions the design is well conditioned, and the penalty diagonal.
    active = ordinary.filters > 1e-6
    directions, root = ordinary.inverse[:, active], np.sqrt(few.w)
    design = problem.basis.design(few.x) @ directions * root[:, None]
    y = (few.y - problem.offset) * root
    count, size = design.shape
    penalty = np.maximum(1 - ordinary.filters[active], 1e-22) / sample.count  # for each point
    parameters = min(math.ceil(ordinary.parameters - 1e-6), count)
    # Half of the points beyond those that any curve can meet may be outliers, even if that is one of four.
    share = (max(count - parameters, 1) + 0.5) / (2 * count)

    def solve(rows: Floats, targets: Floats, points: float) -> Floats:
        """A stack of penalised least-squares problems, by QR."""
        checkpoint()
        stack = np.zeros((len(rows), size + 1, rows.shape[1] + size))
        stack[:, :size, : rows.shape[1]], stack[:, size, : rows.shape[1]] = rows.transpose(0, 2, 1), targets
        stack[:, :size, rows.shape[1] :] = np.diag(np.sqrt(penalty * points))
        r = np.asarray(np.linalg.qr(stack.transpose(0, 2, 1), mode="r"))
        return np.asarray(np.linalg.solve(r[:, :size, :size], r[:, :size, size:])[:, :, 0])

    def reweighted(weights: Floats) -> Floats:
        roots = np.sqrt(weights / np.maximum(weights.mean(axis=1, keepdims=True), 1e-300))
        return np.concatenate([solve(design * part[:, :, None], y * part, count) for part in _batches(roots, size)])

    def scales(residuals: Floats, steps: int) -> Floats:
        half = (count + parameters - 1) // 2
        scale = np.maximum(np.partition(np.abs(residuals), half, axis=1)[:, half : half + 1] / _NORMAL_MAD, floor)
        for _ in range(steps):
            loss = bisquare_loss(residuals / (_BREAKDOWN_TUNING * scale)).mean(axis=1, keepdims=True)
            scale = np.maximum(scale * np.sqrt(loss / share), floor)
        return np.asarray(scale)

    def improve(candidates: Floats, keep: int, steps: int) -> Floats:
        candidates = candidates[np.argsort(scales(y - candidates @ design.T, 2)[:, 0], kind="stable")[:keep]]
        for _ in range(steps):
            residuals = y - candidates @ design.T
            candidates = reweighted(bisquare_weights(residuals / (_BREAKDOWN_TUNING * scales(residuals, 3))))
        return candidates

    # Least absolute deviations is a good start where terms are many, and few random subsets are clean.
    steady = np.zeros((1, size))
    for _ in range(8):
        misses = np.abs(y - steady @ design.T)
        steady = reweighted(1 / np.maximum(misses, max(np.median(misses) / 2, floor)))
    subsets = _subsets(count, max(parameters, 1), 200 if size <= 16 else 40 if size <= 60 else 2)
    elemental = [solve(design[part], y[part], parameters) for part in _batches(subsets, size)]
    best = improve(np.vstack([improve(np.vstack(elemental), 8 if size <= 30 else 1, 2), steady]), 9, 1)
    best = improve(improve(best, 2, 6), 1, 0)
    coefficients = directions @ best[0]
    coefficients[0] += problem.offset
    residuals = y - best @ design.T
    floor = max(floor, reading_noise(few, residuals[0] / root, floor))
    return Start(problem.basis, coefficients, float(scales(residuals, 30)[0, 0]), floor)


def _batches(stack: NDArray[Any], size: int) -> list[NDArray[Any]]:
    """Parts of a stack of problems, small enough that other threads get their turn."""
    step = max(1, int(1e7 / ((stack.shape[1] + size) * size**2 or 1)))
    return [stack[start : start + step] for start in range(0, len(stack), step)]


def _subsets(count: int, size: int, number: int) -> Rows:
    """Seeded subsets of sorted points: half wholly at random, half with one point from each stretch of x."""
    random = np.random.default_rng(0)
    anywhere = np.argpartition(random.random((number // 2, count)), size - 1, axis=1)[:, :size]
    spread = ((np.arange(size) + random.random((number // 2, size))) * count / size).astype(np.intp)
    return np.vstack([anywhere, spread])
