"""Fits with no window, Tugfit's and the peers'.

python -m tests.benchmarks.solvers COUNT [peers]    prints the median milliseconds as JSON
"""

import json
import sys
import timeit

import numpy as np

from tests.benchmarks import data

NONLINEAR = ("decay", "two peaks")


def tugfit(count):
    from core.analysis.outliers.influence import per_point
    from core.analysis.review import review
    from core.fitting.pipeline import fit_document
    from core.models.library import LIBRARY
    from core.models.peak_shapes import fit_peaks
    from core.solver.sample import Sample

    document = data.document(count, degree=10)
    fit, result = document.fit, fit_document(document)
    decay, peaks = (Sample((x,), y, np.ones(count)) for x, y in (data.points(count, "sorted", s) for s in NONLINEAR))
    return {
        "cold": lambda: fit_document(document, assess=False),
        "noise": lambda: fit_document(document),
        "influence": lambda: per_point(fit_document(document, assess=False), "leverage", "cooks_distance"),
        "ridge": lambda: fit_document(document, fit.with_changes(ridge=None), assess=False),
        "decay": lambda: LIBRARY["exponential"].fit(decay[:]),
        "two peaks": lambda: fit_peaks(peaks[:], 2),
        "period": lambda: fit_document(document, fit.with_changes(kind="fourier", trend=1)),
        "centres": lambda: fit_document(document, fit.with_changes(kind="rbf")),
        "robust": lambda: fit_document(document, fit.with_changes(robust=True)),
        "flags": lambda: review(result),
    }


def peers(count):
    import statsmodels.api as sm
    from scipy.optimize import curve_fit
    from sklearn.linear_model import RidgeCV

    x, y = data.points(count)
    decay, peaks = (data.points(count, "sorted", shape) for shape in NONLINEAR)
    return {
        "decay": lambda: curve_fit(data.decay, *decay, np.multiply(data.DECAY, 1.05)),
        "two peaks": lambda: curve_fit(data.two_peaks, *peaks, np.multiply(data.TWO_PEAKS, 1.05)),
        "cold": lambda: np.polynomial.Polynomial.fit(x, y, 10),
        "influence": lambda: sm.OLS(y, np.vander(x / 5 - 1, 11)).fit().get_influence().cooks_distance,
        "ridge": lambda: RidgeCV(np.geomspace(1e-8, 1e4, 50)).fit(np.vander(x / 5 - 1, 11)[:, :-1], y),
    }


if __name__ == "__main__":
    works = (peers if "peers" in sys.argv else tugfit)(int(sys.argv[1]))
    print(json.dumps({name: 1e3 * np.median(timeit.repeat(work, number=1, repeat=5)) for name, work in works.items()}))
