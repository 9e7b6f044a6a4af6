"""How often planted outliers are found, and how often clean data are flagged.

python -m tests.benchmarks.outliers [trials] [--seed N] [word in a case's name ...]
"""

import numpy as np

from core.analysis.outliers.detection import find_outliers
from core.fitting.pipeline import fit_document
from tests.benchmarks.coverage import CASES, Case, even, options_for
from tests.core.fitting.support import fitted, table

MODELS = ("line", "cubic", "fourier", "rbf", "exponential", "weights", "known σ", "3 inputs")
PLACINGS = ("random", "one-sided", "clustered", "at one end", "high leverage")
SIZES = (12, 30, 300)
# Noise of other kinds, in which one point slips.
NOISY = [name for name in CASES if any(word in name for word in ("5% of y", "AR(1)", "loud", "drift", "counts"))]
NOISY = [name for name in NOISY if not any(word in name for word in ("top", "robust", "5,000"))]
BENDS = {
    "parabola": lambda x: 0.3 * x**2,
    "decay": lambda x: 100 * np.exp(-x / 2),
    "saturation": lambda x: 100 * x / (8 + x),
    "sudden droop": lambda x: 10 * x - np.exp(x - 7),
}


def outliers(model, x, noise, random):
    """In a model's true curve over x, which runs from 0 to 10, plus noise in SD."""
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
            "exponential": lambda: table(x, 60 * np.exp(-x / 3) + 5 + noise, kind="exponential"),
            "weights": lambda: table(x, 2 * x + sd * noise, w=7 / sd**2),
            "known σ": lambda: table(x, 2 * x + sd * noise, sigma=sd),
        }[model]()
    return find_outliers(fit_document(document))


def found_shares(model, placing, trials, seed=1, count=30):
    """A fifth of the points are moved by 8 SD. The share of them that is flagged, and of sets that show no sign."""
    random, planted, found, silent = np.random.default_rng(seed), count // 5, 0, 0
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
        shown = outliers(model, x, noise, random)
        found += np.isin(rows, shown.rows).sum()
        silent += not np.isin(rows, [*shown.rows, *shown.group]).any() and not shown.verdict
    return found / (planted * trials), silent / trials


def false_alarm_share(model, count, trials, seed=1):
    random = np.random.default_rng(seed + 1)
    sets = ((random.uniform(0, 10, (3, count)), random.standard_normal(count)) for _ in range(trials))
    return np.mean([len(outliers(model, x, noise, random).rows) > 0 for x, noise in sets])


def slip_shares(case, trials, seed=1):
    """Of clean sets with a flag, and of slips of 8 local SD that are found."""
    random, found = np.random.default_rng(seed), []
    counts = case.settings.get("weighting") == "counts"
    for _ in range(trials):
        y, row = case.drawn(random, case.x), random.integers(len(case.x))
        clean = find_outliers(fitted(case.x, y, **case.settings)).rows
        y[row] += 8 * (np.sqrt(case.curve(case.x[row])) if counts else case.sd(case.x)[row] * random.choice([-1, 1]))
        found.append([len(clean) > 0, row in find_outliers(fitted(case.x, y, **case.settings)).rows])
    return np.mean(found, axis=0)


def spike_share(kind, count, size, trials, seed=1):
    """How often one point that is `size` SD off a wave is flagged, under a smoother."""
    random, found = np.random.default_rng(seed), 0
    for _ in range(trials):
        x = random.uniform(0, 10, count)
        y = 10 * np.sin(random.uniform(0.5, 1) * x) + random.standard_normal(count) + size * (np.arange(count) == 0)
        found += 0 in find_outliers(fitted(x, y, kind=kind)).rows
    return found / trials


def bend_shares(shape, count, trials, seed=1):
    """A line through a curve: the share of sets with a flag, and with advice."""
    random, case = np.random.default_rng(seed), Case(even(count), BENDS[shape], lambda x: 0.5)
    found = [find_outliers(fitted(case.x, case.drawn(random, case.x))) for _ in range(trials)]
    return np.mean([[len(each.rows) > 0, bool(each.verdict)] for each in found], axis=0)


def leverage_share(trials, seed=1):
    """How often the robust fit resists 25 bad leverage points among 100, with 8 inputs."""
    random, resisted = np.random.default_rng(seed), 0
    for _ in range(trials):
        x, moved = random.standard_normal((8, 100)), random.integers(8)
        y = 3 * x.sum(axis=0) + random.standard_normal(100)
        x[moved, :25] += 10
        resisted += abs(fitted(x, y, robust=True).values[1 + moved] - 3) < 1
    return resisted / trials


def main():
    options = options_for(200)
    trials, seed = options.trials, options.seed

    def show(name, shares):
        print(name, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)

    print(
        "model",
        *(f"found, {p}" for p in PLACINGS),
        "silent, clustered",
        *(f"flagged, n = {n}" for n in SIZES),
        sep=" | ",
    )
    for name in options.chosen(f"equal: {model}" for model in MODELS):
        model = name.removeprefix("equal: ")
        found, silent = zip(*(found_shares(model, placing, trials, seed) for placing in PLACINGS), strict=True)
        show(model, [*found, silent[2], *(false_alarm_share(model, count, trials, seed) for count in SIZES)])
    print("noise | clean sets flagged | slips found")
    for name in options.chosen(f"slip: {name}" for name in NOISY):
        show(name, slip_shares(CASES[name.removeprefix("slip: ")], trials, seed))
    print("smoother, n | one spike found, of 8 SD | 20 SD | 50 SD")
    for name in options.chosen(f"spike: {kind}, {count}" for kind in ("rbf", "spline") for count in (30, 100, 400)):
        kind, count = name.removeprefix("spike: ").split(", ")
        show(name, [spike_share(kind, int(count), size, trials, seed) for size in (8, 20, 50)])
    print("bend | flagged, n = 12 | advised | flagged, n = 30 | advised")
    for name in options.chosen(f"bend: {shape}" for shape in BENDS):
        show(
            name, [each for count in (12, 30) for each in bend_shares(name.removeprefix("bend: "), count, trials, seed)]
        )
    for name in options.chosen(["robust fit, 8 inputs"]):
        show(name, [leverage_share(trials, seed)])


if __name__ == "__main__":
    main()
