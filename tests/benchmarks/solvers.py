"""Fits with no window, Tugfit's and the peers'.

python -m tests.benchmarks.solvers COUNT [peers]    prints the median milliseconds as JSON
"""

import json
import sys
import timeit

import numpy as np

from tests.benchmarks import data


def tugfit(count):
    from core.analysis.outliers.influence import per_point
    from core.analysis.review import review
    from core.fitting.pipeline import fit_document

    document = data.document(count, degree=10)
    fit, result = document.fit, fit_document(document)
    return {
        "cold": lambda: fit_document(document),
        "influence": lambda: per_point(fit_document(document), "leverage", "cooks_distance"),
        "ridge": lambda: fit_document(document, fit.with_changes(ridge=None)),
        "period": lambda: fit_document(document, fit.with_changes(kind="fourier", trend=1)),
        "centres": lambda: fit_document(document, fit.with_changes(kind="rbf")),
        "robust": lambda: fit_document(document, fit.with_changes(robust=True)),
        "flags": lambda: review(result),
    }


def peers(count):
    import statsmodels.api as sm
    from sklearn.linear_model import RidgeCV

    x, y = data.points(count)
    return {
        "cold": lambda: np.polynomial.Polynomial.fit(x, y, 10),
        "influence": lambda: sm.OLS(y, np.vander(x / 5 - 1, 11)).fit().get_influence().cooks_distance,
        "ridge": lambda: RidgeCV(np.geomspace(1e-8, 1e4, 50)).fit(np.vander(x / 5 - 1, 11)[:, :-1], y),
    }


if __name__ == "__main__":
    works = (peers if "peers" in sys.argv else tugfit)(int(sys.argv[1]))
    print(json.dumps({name: 1e3 * np.median(timeit.repeat(work, number=1, repeat=5)) for name, work in works.items()}))
