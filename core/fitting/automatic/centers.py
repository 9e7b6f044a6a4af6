"""The number of radial centres and their width, by leave-one-out error."""

from functools import partial

import numpy as np

from core.arrays import Floats
from core.document.settings import Fit
from core.fitting.bases import MAX_WORK, Radial, spans_of
from core.fitting.bases.radial import place_centers
from core.solver.problem import Problem
from core.solver.ridge import prediction_error, ridge_range
from core.solver.sample import Sample
from core.solver.search import rounded, scan
from core.solver.triangle import reduce

COUNTS = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192)
_MOST_POINTS = 1500


def find_centers(sample: Sample, fit: Fit) -> tuple[int | str, float]:
    """The centres and the width, each as given or as found."""
    spans, proxy = spans_of(sample), _proxy(sample)
    inputs, (low, high) = len(spans), sample.y_range
    across = 2 * spans[0].half if inputs == 1 else 2.0
    distinct = np.unique(np.stack(proxy.x), axis=1).shape[1]
    between = (np.linspace(spans[0].low, spans[0].high, 200),) if inputs == 1 else proxy.x
    # The choice of basis should not jump about while λ, or its kind, is being explored.
    trial = Fit(kind="rbf", ridge=None, intercept=fit.intercept)

    def errors(centers: tuple[tuple[float, ...], ...], widths: Floats) -> Floats:
        found = []
        for width in widths:
            basis = Radial(spans, centers, float(width), fit.kernel)
            problem = Problem(basis, reduce(basis, proxy).triangle, trial)
            ridges = np.geomspace(*ridge_range(problem), 40)
            scores = np.nan_to_num(prediction_error(problem, proxy)(ridges), nan=np.inf)
            curve = basis.design(between) @ problem.solve(float(ridges[scores.argmin()])).coefficients
            # Leave-one-out cannot see a curve that swings wildly where there are no points.
            swing = max(curve.max() - high, low - curve.min()) / (high - low or 1)
            found.append(scores.min() * max(1, 4 * swing))
        return np.array(found)

    def best_width(count: int | str, zooms: int) -> tuple[float, float]:
        centers = place_centers(sample if isinstance(count, str) else proxy, spans, count)
        if len(centers[0]) > COUNTS[-1]:
            # So many centres are slow to try, and once they overlap their number hardly bears on the best width.
            centers = place_centers(proxy, spans, COUNTS[-1])
        spacing = across / max(len(centers[0]) ** (1 / inputs) - 1, 1)
        score = partial(errors, centers)
        widest = across if isinstance(count, str) or count == fit.centers else 3 * spacing
        if fit.width or fit.kernel in ("cubic", "thin-plate"):
            width = fit.width or across / 4  # these kernels have no width to speak of: λ makes up for any
        else:
            width = scan(score, spacing, max(widest, 2 * spacing), 4 if widest < across else 8, zooms)[0]
        return width, float(score(np.array([width]))[0])

    count: int | str = fit.centers or min(COUNTS[0], distinct)
    if fit.centers is None:
        least, since = np.inf, 0
        # More centres must lower the error by more than luck would, which is much with few points.
        worthwhile = 1 - float(np.clip(4 / len(proxy), 0.015, 0.15))
        for candidate in COUNTS:
            if candidate > 1.5 * distinct or sample.count * (candidate + 1) ** 2 > MAX_WORK:
                break
            error = best_width(candidate, zooms=0)[1]
            since += 1
            if error < least * worthwhile:
                count, least, since = candidate, error, 0
            if least < 1e-6 * (high - low) or (since >= 3 and not _patterned(proxy, least)):
                break
    return count, fit.width or rounded(best_width(count, zooms=1)[0], 9)


def _patterned(proxy: Sample, error: float) -> bool:
    """Whether neighbours agree much better than the fit predicts them, so that finer centres may still help."""
    return len(proxy.x) == 1 and bool(error > 1.2 * np.sqrt(np.mean(np.diff(proxy.y) ** 2) / 2))


def _proxy(sample: Sample) -> Sample:
    """Few points that stand for many: the weighted means of narrow bins, or a subset for several inputs."""
    if sample.count <= _MOST_POINTS or len(sample.x) > 1:
        return sample.subset(_MOST_POINTS)
    span, sums = spans_of(sample)[0], np.zeros((3, _MOST_POINTS + 1))
    for block in sample.used_blocks():
        u = span.unit(block.x[0])
        bins = ((u + 1) * (_MOST_POINTS / 2)).astype(np.intp)
        for total, values in zip(sums, (block.w, block.w * u, block.w * block.y), strict=True):
            total += np.bincount(bins, values, len(total))
    w, u, y = sums[:, sums[0] > 0]
    return Sample((span.middle + span.half * u / w,), y / w, w) if len(w) > 100 else sample.subset(_MOST_POINTS)
