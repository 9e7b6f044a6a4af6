"""A high-breakdown start: the bisquare S-estimate, by the fast-S algorithm (Salibián-Barrera and Yohai 2006)."""

import math

import numpy as np

from core.arrays import EPSILON, Floats
from core.fitting.sample import Sample
from core.fitting.solver import Problem, Solution
from core.progress import checkpoint

_BREAKDOWN_TUNING = 1.547645  # half of the points may be outliers
_MOST_POINTS = 1000


def bisquare_weights(scaled: Floats) -> Floats:
    return np.asarray(np.square(1 - np.minimum(np.square(scaled), 1)))


def bisquare_loss(scaled: Floats) -> Floats:
    inside = 1 - np.minimum(np.square(scaled), 1)
    return np.asarray(1 - inside * inside * inside)


def least_noise(sample: Sample) -> float:
    """The scatter, for weight 1, that rounding alone explains: of floating point, or of a coarse instrument."""
    few = sample.subset(_MOST_POINTS)
    spread = float(np.subtract(*np.quantile(few.y, [0.75, 0.25])))
    offset = max(max(abs(low), abs(high)) / (high - low or math.inf) for low, high in sample.ranges)
    floor = 64 * EPSILON * (float(np.quantile(np.abs(few.y), 0.75)) + spread * offset)
    levels, counts = np.unique(few.y, return_counts=True)
    if len(levels) <= len(few) / 2 and np.count_nonzero(counts > 1) > 1:
        floor = max(floor, float(np.diff(levels[counts > 1]).min()) / math.sqrt(12) * _stepped(few))
    return (floor or 1e-150) * math.sqrt(np.median(few.w))


def _stepped(few: Sample) -> bool:
    """Whether y repeats because it is coarse, rather than because whole points repeat."""
    return bool(np.unique(np.stack([*few.x, few.y]), axis=1).shape[1] > 1.5 * len(np.unique(few.y)))


def resistant_fit(problem: Problem, ordinary: Solution, sample: Sample, floor: float) -> tuple[Floats, float]:
    """Working coefficients that follow the majority of the points, and the scale of √w·r about them."""
    few = sample.subset(max(_MOST_POINTS, 5 * problem.rank))
    # In the ordinary solution's own directions the design is well conditioned, and the penalty diagonal.
    active = ordinary.filters > 1e-6
    directions, root = ordinary.inverse[:, active], np.sqrt(few.w)
    design = problem.basis.design(few.x) @ directions * root[:, None]
    y = (few.y - problem.offset) * root
    count, size = design.shape
    penalty = np.maximum(1 - ordinary.filters[active], 1e-22) / sample.count  # for each point
    parameters = min(math.ceil(ordinary.parameters - 1e-6), count)
    share = max(1 - parameters / count, 1 / count) / 2

    def solve(rows: Floats, targets: Floats, points: float) -> Floats:
        """A stack of penalised least-squares problems, by QR."""
        checkpoint()
        stack = np.zeros((len(rows), size + 1, rows.shape[1] + size))
        stack[:, :size, : rows.shape[1]], stack[:, size, : rows.shape[1]] = rows.transpose(0, 2, 1), targets
        stack[:, :size, rows.shape[1] :] = np.diag(np.sqrt(penalty * points))
        r = np.linalg.qr(stack.transpose(0, 2, 1), mode="r")
        return np.asarray(np.linalg.solve(r[:, :size, :size], r[:, :size, size:])[:, :, 0])

    def reweighted(weights: Floats) -> Floats:
        roots = np.sqrt(weights / np.maximum(weights.mean(axis=1, keepdims=True), 1e-300))
        return np.concatenate([solve(design * part[:, :, None], y * part, count) for part in _batches(roots, size)])

    def scales(residuals: Floats, steps: int) -> Floats:
        half = min((count + parameters) // 2, count - 1)
        scale = np.maximum(np.partition(np.abs(residuals), half, axis=1)[:, half : half + 1] / 0.675, floor)
        for _ in range(steps):
            loss = bisquare_loss(residuals / (_BREAKDOWN_TUNING * scale)).mean(axis=1, keepdims=True)
            scale = np.maximum(scale * np.sqrt(loss / share), floor)
        return scale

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
    return coefficients, float(scales(y - best @ design.T, 30)[0, 0])


def _batches(stack: Floats, size: int) -> list[Floats]:
    """Parts of a stack of problems, small enough that other threads get their turn."""
    step = max(1, int(1e7 / ((stack.shape[1] + size) * size**2 or 1)))
    return [stack[start : start + step] for start in range(0, len(stack), step)]


def _subsets(count: int, size: int, number: int) -> Floats:
    """Seeded subsets of sorted points: half wholly at random, half with one point from each stretch of x."""
    random = np.random.default_rng(0)
    anywhere = np.argpartition(random.random((number // 2, count)), size - 1, axis=1)[:, :size]
    spread = ((np.arange(size) + random.random((number // 2, size))) * count / size).astype(np.intp)
    return np.vstack([anywhere, spread])
