"""How often 95% intervals hold the truth.

python -m tests.benchmarks.coverage [trials]
"""

import sys

import numpy as np

from core.analysis.prediction.calibration import solve_for
from core.analysis.prediction.intervals import predict
from tests.core.fitting.support import errors_of, fitted

CASES = ("equal", "weights", "known σ", "1/x2", "robust", "bayes", "period")
AT = 6.0


def hits(case, random, count):
    """Whether the last coefficient (or the period), the curve, a new point and an x read back are each covered."""
    x = np.linspace(1, 10, count)
    spread = (lambda at: 0.1 * at) if case in ("weights", "known σ", "1/x2") else (lambda at: 0.3 + 0 * at)
    truth = (lambda at: np.sin(2 * at)) if case == "period" else (lambda at: 1 + 2 * at)
    settings = {
        "weights": {"w": 5 / spread(x) ** 2},
        "known σ": {"sigma": spread(x)},
        "1/x2": {"weighting": "1/x2"},
        "robust": {"robust": True},
        "bayes": {"bayes": True},
        "period": {"kind": "fourier", "harmonics": 1},
    }.get(case, {})
    result = fitted(x, truth(x) + spread(x) * random.standard_normal(count), **settings)
    found, new = predict(result, (np.array([AT]),)), truth(AT) + spread(AT) * random.standard_normal()
    covered = [abs(found.y[0] - truth(AT)) <= found.confidence[0], abs(found.y[0] - new) <= found.prediction[0]]
    if case == "period":
        return [
            abs(result.resolved.model.period - np.pi) <= result.critical_value * result.shape_parameters[0].error,
            *covered,
            np.nan,
        ]
    roots = solve_for(result, [new])[0]
    read_back = (np.abs(roots.x - AT) <= result.critical_value * roots.se).any()
    return [abs(result.values[1] - 2) <= result.critical_value * errors_of(result)[1], *covered, read_back]


def coverage(case, trials, count):
    random = np.random.default_rng(1)
    return np.mean([hits(case, random, count) for _ in range(trials)], axis=0)


def main():
    trials = int(sys.argv[1]) if sys.argv[1:] else 1000
    print("case | n | slope or period | curve | new point | x from y")
    for case in CASES:
        for count in (40,) if case == "period" else (8, 40):
            print(case, count, *(f"{share:.1%}" for share in coverage(case, trials, count)), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
