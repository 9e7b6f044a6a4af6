"""How often the automatic period is right, and how close the automatic RBF comes to the truth.

python -m tests.benchmarks.automatic [trials] [--seed N] [word in a case's name ...]
"""

from functools import partial

import numpy as np

from core.analysis.prediction.intervals import predict
from tests.benchmarks.coverage import options_for
from tests.benchmarks.noises import autoregressive
from tests.core.fitting.support import fitted

PERIOD = 1.7


def sine(turns):
    return np.sin(2 * np.pi * turns)


def square(turns):
    return np.sign(sine(turns))


def sawtooth(turns):
    return 2 * (turns % 1) - 1


def pulses(turns):
    return np.exp(8 * (sine(turns) - 1))


def overtone(turns):
    return 0.3 * sine(turns) + sine(2 * turns)


def series(
    random, wave=sine, count=100, cycles=10, noise=0.1, times="uneven", slope=0.0, outliers=0, origin=0.0, drift=0.0
):
    length = PERIOD * cycles * random.uniform(0.9, 1.1)
    x = np.linspace(0, length, count) if times == "even" else np.sort(random.uniform(0, length, count))
    if times == "gappy":
        x = (x // (length / 4) + x % (length / 4) / (length / 4) * 0.3) * length / 4
    elif times == "grid with holes":
        x = np.sort(random.choice(8 * count, count, replace=False)) * length / (8 * count)
    elif times == "jittered":
        x = (np.arange(count) + random.uniform(-0.1, 0.1, count)) * length / count
    y = wave(x / PERIOD + random.random()) + slope * x + noise * random.standard_normal(count)
    if drift:
        y += drift * autoregressive(random, count, 0.98)
    y[random.choice(count, outliers, replace=False)] += 15
    return x + origin, y


# Each case's data, and the settings of its fit.
PERIODIC = {
    "even": ({"times": "even"}, {}),
    "uneven": ({}, {}),
    "jittered": ({"times": "jittered", "cycles": 30}, {}),
    "gappy": ({"times": "gappy", "cycles": 30}, {}),
    "grid with holes": ({"times": "grid with holes", "cycles": 150}, {}),
    "exact": ({"noise": 0, "times": "even"}, {"harmonics": 5}),
    "8 points": ({"count": 8, "cycles": 2, "noise": 0.02}, {"harmonics": 1}),
    "14 points": ({"count": 14, "cycles": 3}, {}),
    "1.3 cycles": ({"cycles": 1.3}, {}),
    "2.5 points a cycle": ({"cycles": 40, "times": "even"}, {}),
    "2,000 cycles": ({"count": 10_000, "cycles": 2000}, {}),
    "trend": ({"slope": 2}, {"trend": 1}),
    "unfitted trend": ({"slope": 0.1}, {"trend": 0}),
    "found trend": ({"slope": 2}, {}),
    "found trend, 2.2 cycles": ({"slope": 0.8, "cycles": 2.2, "count": 200, "noise": 0.2}, {}),
    "found trend, 10 harmonics": ({"slope": 0.5, "cycles": 3.2, "count": 200, "noise": 0.2}, {"harmonics": 10}),
    "drifting noise": ({"times": "even", "count": 500, "cycles": 40, "drift": 3}, {}),
    "square, 2 cycles": ({"wave": square, "times": "even", "count": 400, "cycles": 2.2, "noise": 0.01}, {}),
    "square": ({"wave": square, "times": "even", "count": 200}, {"harmonics": 7}),
    "sawtooth": ({"wave": sawtooth}, {"harmonics": 5}),
    "pulses": ({"wave": pulses, "count": 300, "noise": 0.05}, {"harmonics": 8}),
    "pulses, 20 harmonics": ({"wave": pulses, "count": 600, "noise": 0.05}, {"harmonics": 20}),
    "sine, 12 harmonics": ({"count": 400, "cycles": 4}, {"harmonics": 12}),
    "strong overtone": ({"wave": overtone}, {}),
    "weak": ({"count": 1000, "noise": 3}, {"harmonics": 1}),
    "weak, 3 harmonics": ({"count": 1000, "noise": 3}, {}),
    "outliers": ({"outliers": 5}, {"harmonics": 1}),
    "outliers, robust": ({"outliers": 6, "count": 40, "cycles": 4}, {"robust": True, "harmonics": 2}),
    "timestamps": ({"origin": 1.7e9}, {}),
}

SHAPES = {
    "line": lambda u: u,
    "sine": lambda u: sine(1.5 * u),
    "12 waves": lambda u: sine(12 * u),
    "peak": lambda u: np.exp(-(((u - 0.4) / 0.03) ** 2)),
    "Runge": lambda u: 1 / (1 + 100 * (u - 0.5) ** 2),
    "decay": lambda u: np.exp(-8 * u),
    "step": lambda u: np.tanh(40 * (u - 0.5)),
}


def period_is_right(case, random):
    """Right means that the phase drifts by less than a quarter of a cycle over the data, and the period by 5%."""
    data, settings = PERIODIC[case]
    x, y = series(random, **data)
    period = fitted(x, y, kind="fourier", **settings).resolved.model.period
    return abs(PERIOD / period - 1) < min(0.25 * PERIOD / np.ptp(x), 0.05)


NOISES = {
    "white noise": lambda random: random.standard_normal(200),
    "AR(1) noise, 0.8": lambda random: autoregressive(random, 200, 0.8),
    "a random walk": lambda random: np.cumsum(random.standard_normal(500)),
}


def period_is_claimed(noise, random):
    y = NOISES[noise](random)
    return fitted(np.arange(len(y)), y, kind="fourier").found.estimated


def radial_fit(shape, count, random, noise=0.05, correlation=0):
    """The RMS distance from the true curve in units of the noise, the share that the band holds, and p."""
    u, scale = np.sort(random.random(count)), 10 ** random.uniform(-9, 9)
    result = fitted(scale * (3 + u), SHAPES[shape](u) + noise * autoregressive(random, count, correlation), kind="rbf")
    grid = np.linspace(u[0], u[-1], 500)
    found = predict(result, (scale * (3 + grid),))
    misses = np.abs(found.y - SHAPES[shape](grid))
    return np.sqrt(np.mean(misses**2)) / noise, np.mean(misses <= found.confidence), result.effective_parameters


def main():
    options = options_for(40)
    trials, random = options.trials, np.random.default_rng(options.seed)
    lines = {f"period, {case}": partial(period_is_right, case) for case in PERIODIC}
    lines |= {f"period claimed in {noise}": partial(period_is_claimed, noise) for noise in NOISES}
    for name in options.chosen(lines):
        print(f"{name:36} {np.mean([lines[name](random) for _ in range(trials)]):.0%}", flush=True)
    lines = {f"RBF, {shape}, n = {n}": partial(radial_fit, shape, n) for shape in SHAPES for n in (100, 300, 3000)}
    for each in 0.45, 0.8:
        lines[f"RBF, sine, n = 300, AR(1) {each}"] = partial(radial_fit, "sine", 300, noise=0.3, correlation=each)
    for name in options.chosen(lines):
        error, covered, size = np.mean([lines[name](random) for _ in range(trials // 2)], axis=0)
        print(f"{name:36} error {error:.2f} SD, band {covered:.1%}, {size:.0f} parameters", flush=True)


if __name__ == "__main__":
    main()
