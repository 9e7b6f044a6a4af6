"""How often 95% intervals hold the truth, and how often the errors depart from the textbook's.

python -m tests.benchmarks.coverage [trials] [--seed N] [word in a case's name ...]
"""

import argparse
from collections.abc import Callable

import numpy as np

from core.analysis.prediction.calibration import solve_for
from core.analysis.prediction.intervals import predict
from core.records import Record, field
from tests.benchmarks.noises import STANDARDS, autoregressive, drifting, white
from tests.core.fitting.support import fitted


def line(x):
    return 1 + 2 * x


def even(count):
    return np.linspace(1, 10, count)


def share_of(curve, share):
    return lambda x: share * curve(x)


def decay(x):
    return 100 * np.exp(-x / 3) + 2


def saturation(x):
    return 10 * x / (30 + x)


class Case(Record):
    x: np.ndarray
    curve: Callable = line
    sd: Callable = lambda x: 0.3 + 0 * x
    noise: Callable = white
    settings: dict = field(default_factory=dict)
    parameter: tuple[str, float] | None = ("x", 2)
    at: float | None = None  # by default, a new place in each trial

    def drawn(self, random, x):
        if self.settings.get("weighting") == "counts":
            return random.poisson(self.curve(x)).astype(float)
        return self.curve(x) + self.sd(x) * self.noise(random, len(x))


def _log(count, noise, **more):
    return Case(even(count), noise=noise, **more)


def _ar(correlation):
    return lambda random, count: autoregressive(random, count, correlation)


def _smooth(count, **more):
    return Case(even(count), np.sin, **{"settings": {"kind": "rbf"}, "parameter": None} | more)


PAIRS, FIVE_PERCENT = np.repeat(STANDARDS, 2), share_of(line, 0.05)
DECAY = {"curve": decay, "settings": {"kind": "exponential"}, "parameter": ("tau", 3)}
SATURATION = {"curve": saturation, "settings": {"kind": "michaelis-menten"}, "parameter": ("Km", 30)}
CASES = {
    **{f"equal, {count}": Case(even(count)) for count in (8, 40)},
    "weights, 8": Case(even(8), sd=FIVE_PERCENT, settings={"w": 5 / line(even(8)) ** 2}),
    "known σ, 8": Case(even(8), sd=FIVE_PERCENT, settings={"sigma": FIVE_PERCENT(even(8))}),
    "1/x², 8": Case(even(8), sd=lambda x: 0.1 * x, settings={"weighting": "1/x2"}),
    "Bayesian, 8": Case(even(8), settings={"bayes": True}),
    **{f"robust, {count}": Case(even(count), settings={"robust": True}) for count in (5, 6, 8, 40)},
    "period, 40": Case(
        even(40), lambda x: np.sin(2 * x), settings={"kind": "fourier", "harmonics": 1}, parameter=("P", np.pi)
    ),
    "plateau, 20": Case(
        even(20), lambda x: 0.05 * (x - 5.5) ** 3, settings={"degree": 3}, parameter=("x^3", 0.05), at=5
    ),
    "5% of y, 20 standards": Case(PAIRS, sd=FIVE_PERCENT),
    "5% of y, 20 standards, at the top": Case(PAIRS, sd=FIVE_PERCENT, at=1000),
    "5% of y, 10 standards": Case(STANDARDS, sd=FIVE_PERCENT),
    "5% of y, 30 evenly spaced": Case(np.linspace(1, 1000, 30), sd=FIVE_PERCENT),
    "5% of y, weights from the scatter": Case(PAIRS, sd=FIVE_PERCENT, settings={"weighting": "scatter"}),
    "5% of y, robust": Case(PAIRS, sd=FIVE_PERCENT, settings={"robust": True}),
    "quiet, then loud, 100": Case(even(100), sd=lambda x: np.where(x < 6, 0.1, 1)),
    "AR(1) 0.45, 100": _log(100, _ar(0.45)),
    "AR(1) 0.45, 5,000": _log(5000, _ar(0.45)),
    "AR(1) 0.95, 100": _log(100, _ar(0.95)),
    "AR(1) 0.95, 500": _log(500, _ar(0.95)),
    "drift under white noise, 500": _log(500, drifting),
    "decay, equal, 30": Case(even(30), **DECAY),
    "decay, 5% of y, 30": Case(even(30), sd=share_of(decay, 0.05), **DECAY),
    "decay, AR(1) 0.8, 200": _log(200, _ar(0.8), **DECAY),
    "decay, counts, 60": Case(
        2 * even(60), decay, settings={"kind": "exponential", "weighting": "counts"}, parameter=("tau", 3)
    ),
    "saturation, 5% of y, 20": Case(PAIRS, sd=share_of(saturation, 0.05), **SATURATION),
    **{f"RBF, {count:,}": _smooth(count) for count in (100, 3000)},
    "RBF, AR(1) 0.8, 300": _smooth(300, noise=_ar(0.8)),
    "spline, 100": _smooth(100, settings={"kind": "spline"}),
}
COLUMNS = "parameter", "curve", "new point", "x from y", "departs"


def hits(case, random):
    """Whether each of `COLUMNS` holds in one trial. The curve and the new point count at many places."""
    result = fitted(case.x, case.drawn(random, case.x), **case.settings)
    middles = (case.x[1:] + case.x[:-1]) / 2
    at = random.choice(middles, 50) if case.at is None else np.full(50, float(case.at))
    found, new = predict(result, (at,)), np.array([case.drawn(random, place[None])[0] for place in at])
    covered = np.nan
    if case.parameter:
        name, truth = case.parameter
        low, high = next(each.interval for each in result.parameters if each.name == name)
        covered = low <= truth <= high
    # A reading that the curve does not reach within the data has no x, and is not counted.
    roots = [(place, each) for place, each in zip(at, solve_for(result, new[:4]), strict=False) if len(each.x)]
    read_back = [any(low <= place <= high for low, high in each.intervals) for place, each in roots]
    return [
        covered,
        np.mean(np.abs(found.y - case.curve(at)) <= found.confidence),
        np.mean(np.abs(found.y - new) <= found.prediction),
        np.mean(read_back) if read_back else np.nan,
        result.allowed_for.covariance is not None,
    ]


def coverage(name, trials, seed=1):
    random = np.random.default_rng(seed)
    found = np.ma.masked_invalid([hits(CASES[name], random) for _ in range(trials)])
    return dict(zip(COLUMNS, found.mean(axis=0).filled(np.nan), strict=True))


def options_for(usual_trials):
    parser = argparse.ArgumentParser()
    parser.add_argument("trials", nargs="?", type=int, default=usual_trials)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_intermixed_args()
    options.chosen = lambda names: [name for name in names if any(word in name for word in options.words)]
    return options


def main():
    options = options_for(400)
    print("case", *COLUMNS, sep=" | ")
    for name in options.chosen(CASES):
        shares = coverage(name, options.trials, options.seed).values()
        print(name, *("—" if np.isnan(share) else f"{share:.1%}" for share in shares), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
