"""How often planted outliers are found, and how often clean data are flagged.

python -m tests.benchmarks.outliers [trials] [model ...]
"""

import sys

import numpy as np

from core.analysis.outliers.detection import find_outliers
from core.fitting.pipeline import fit_document
from tests.core.fitting.support import table

MODELS = ("line", "cubic", "fourier", "rbf", "weights", "known σ", "3 inputs")
PLACINGS = ("random", "one-sided", "clustered", "at one end", "high leverage")
SIZES = (12, 20, 30, 100, 1000)


def flags(model, x, noise, random):
    """The rows flagged in a model's true curve over x, which runs from 0 to 10, plus noise in SD."""
    sd = random.uniform(0.3, 3, len(noise))
    if model == "3 inputs":
        document = table(x, [1, -2, 0.5] @ x + noise)
    else:
        x = x[0]
        document = {
            "line": lambda: table(x, 2 * x + noise),
            "cubic": lambda: table(x, 0.2 * (x - 1) * (x - 5) * (x - 9) + noise, degree=3),
            "fourier": lambda: table(x, 5 * np.sin(1.5 * x) + noise, kind="fourier", harmonics=2, period=np.pi / 0.75),
            "rbf": lambda: table(x, 10 * np.sin(0.7 * x) + noise, kind="rbf"),
            "weights": lambda: table(x, 2 * x + sd * noise, w=7 / sd**2),
            "known σ": lambda: table(x, 2 * x + sd * noise, sigma=sd),
        }[model]()
    return find_outliers(fit_document(document, refined=False)).rows


def found_share(model, placing, trials, count=30):
    """A fifth of the points are moved by 8 SD."""
    random, planted, found = np.random.default_rng(1), count // 5, 0
    for _ in range(trials):
        x, noise = np.sort(random.uniform(0, 10, count))[None], random.standard_normal(count)
        x = np.vstack([x, random.uniform(0, 10, (2, count))])
        rows = random.choice(count, planted, replace=False)
        if placing == "clustered":
            rows = np.arange(planted) + random.integers(3, count - planted - 2)
        elif placing in ("at one end", "high leverage"):
            rows = np.arange(count - planted, count)
            x[0] = random.uniform(0, 10, count) if placing == "high leverage" else x[0]
            x[0, rows] = random.uniform(12, 15, planted) if placing == "high leverage" else x[0, rows]
        noise[rows] += 8 * (random.choice([-1, 1], planted) if placing == "random" else 1)
        found += np.isin(rows, flags(model, x, noise, random)).sum()
    return found / (planted * trials)


def false_alarm_share(model, count, trials):
    random = np.random.default_rng(2)
    sets = ((random.uniform(0, 10, (3, count)), random.standard_normal(count)) for _ in range(trials))
    return np.mean([len(flags(model, x, noise, random)) > 0 for x, noise in sets])


def main():
    trials = int(sys.argv[1]) if sys.argv[1:] else 200
    print("model", *(f"found, {p}" for p in PLACINGS), *(f"flagged, n = {n}" for n in SIZES), sep=" | ")
    for model in sys.argv[2:] or MODELS:
        shares = [found_share(model, placing, trials) for placing in PLACINGS]
        shares += [false_alarm_share(model, count, trials) for count in SIZES]
        print(f"{model:9}", *(f"{share:6.1%}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
