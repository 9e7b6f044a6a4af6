"""The search on random problems, and its time beside `curve_fit`: python -m tests.benchmarks.nonlinear [SEED [EACH]]

A search succeeds if its SSE is no more than that of `curve_fit` started at the true values.
"""

import sys
import time
import warnings

import numpy as np
from scipy.optimize import curve_fit
from scipy.signal import lfilter

from core.models.library import LIBRARY
from core.models.peak_shapes import fit_peaks, peaks_curve
from core.solver.nonlinear.descent import descend
from core.solver.nonlinear.search import search
from tests.core.solver.nonlinear.problems import SHAPES, UNTUNED_SHAPES, random_problem
from tests.core.solver.nonlinear.support import sample_of


def timed(work, *arguments, **options):
    start = time.process_time()
    result = work(*arguments, **options)
    return result, 1e3 * (time.process_time() - start)


def scipy_sse(function, sample, start):
    def curve(x, *values):
        return function((x,), np.array(values))

    try:
        values = curve_fit(curve, sample.x[0], sample.y, start, sample.w**-0.5)[0]
    except RuntimeError:
        values = start
    return np.nan_to_num(sample.w @ (sample.y - curve(sample.x[0], *values)) ** 2, nan=np.inf)


def success(shapes, seed, each):
    rows = []
    for name in shapes:
        for number in range(each):
            function, sample, truth = random_problem(name, seed + number)
            least, scipy_time = timed(scipy_sse, function, sample, truth)
            found, own_time = timed(search, function, sample)
            blind = scipy_sse(function, sample, np.ones(len(truth)))
            rows.append((found.sse <= least * (1 + 1e-6), blind <= least * (1 + 1e-6), own_time, scipy_time))
            if not rows[-1][0]:
                print(f"  missed: {name}, seed {seed + number}, {len(sample)} points, SSE × {found.sse / least:.6g}")
    solved, blind, own_times, scipy_times = np.array(rows).T
    print(f"{solved.sum():.0f} of {len(rows)} solved; curve_fit from its default start solves {blind.sum():.0f}")
    print(f"median {np.median(own_times):.0f} ms, 95% within {np.quantile(own_times, 0.95):.0f} ms;", end=" ")
    print(f"curve_fit from the true values {np.median(scipy_times):.1f} ms")


def counting(seed, each):
    """Of 0 to 5 peaks, some of them overlapping, in five kinds of noise."""
    random = np.random.default_rng(seed)
    noises = {
        "plain": lambda e, signal: 0.02 * e,
        "correlated": lambda e, signal: lfilter([0.009], [1, -0.9], e),
        "smoothed": lambda e, signal: np.convolve(e, np.full(7, 0.0075), "same"),
        "counts": lambda e, signal: random.poisson(500 * signal + 5) / 500 - signal,
        "proportional": lambda e, signal: 0.03 * (signal + 0.05) * e,
    }
    for name, noise in noises.items():
        errors = []
        for count in np.resize([0, 1, 0, 2, 3, 5], each):
            x = np.linspace(0, 100, random.choice([150, 400, 1500]))
            centres = (np.arange(count) + random.uniform(0.3, 0.7, count)) * 100 / max(count, 1)
            peaks = np.array([random.uniform(0.4, 1, count), centres, random.uniform(3, 12, count)]).T
            signal = peaks_curve(int(count)).function()((x,), np.append(0, peaks))
            curve, _ = fit_peaks(sample_of(x, signal + noise(random.normal(size=len(x)), signal)))
            errors.append(len(curve.derived) - count)
        over, under = np.count_nonzero(np.array(errors) > 0), np.count_nonzero(np.array(errors) < 0)
        print(f"peaks in {name} noise: of {each}, {over} with too many and {under} with too few")


def speed():
    random = np.random.default_rng(0)
    for function, truth in (
        (LIBRARY["exponential"].function(), np.array([5.0, 2, 1])),
        (peaks_curve(2).function(), np.array([1, 5, 4, 1, 3, 5.5, 1.5])),
    ):
        for count in (100, 2000):
            x = np.linspace(0, 10, count)
            y = function((x,), truth) + random.normal(0, 0.1, count)
            values, times = descend(function, sample_of(x, y), truth).values, []
            for _ in range(50):
                y[count // 3] += 0.05
                found, spent = timed(descend, function, sample_of(x, y), values)
                values, times = found.values, [*times, spent]
            print(f"a drag frame, {len(truth)} parameters, {count} points: {np.median(times):.2f} ms")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    first_seed, repeats = [*map(int, sys.argv[1:]), *(1000, 20)[len(sys.argv) - 1 :]]
    for group in (SHAPES, UNTUNED_SHAPES):
        success(group, first_seed, repeats)
    counting(first_seed, repeats)
    speed()
