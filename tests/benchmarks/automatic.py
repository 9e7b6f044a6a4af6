"""How often the automatic period is right, and how close the automatic RBF comes to the truth.

python -m tests.benchmarks.automatic [trials]
"""

import sys

import numpy as np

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


def series(random, wave=sine, count=100, cycles=10, noise=0.1, times="uneven", slope=0.0, outliers=0, origin=0.0):
    length = PERIOD * cycles * random.uniform(0.9, 1.1)
    x = np.linspace(0, length, count) if times == "even" else np.sort(random.uniform(0, length, count))
    if times == "gappy":
        x = (x // (length / 4) + x % (length / 4) / (length / 4) * 0.3) * length / 4
    elif times == "grid with holes":
        x = np.sort(random.choice(8 * count, count, replace=False)) * length / (8 * count)
    elif times == "jittered":
        x = (np.arange(count) + random.uniform(-0.1, 0.1, count)) * length / count
    y = wave(x / PERIOD + random.random()) + slope * x + noise * random.standard_normal(count)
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
    "unfitted trend": ({"slope": 0.1}, {}),
    "square": ({"wave": square, "times": "even", "count": 200}, {"harmonics": 7}),
    "sawtooth": ({"wave": sawtooth}, {"harmonics": 5}),
    "pulses": ({"wave": pulses, "count": 300, "noise": 0.05}, {"harmonics": 8}),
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


def radial_error(shape, count, random, noise=0.05):
    """The RMS distance from the true curve between the points, in units of the noise."""
    u, scale = np.sort(random.random(count)), 10 ** random.uniform(-9, 9)
    result = fitted(scale * (3 + u), SHAPES[shape](u) + noise * random.standard_normal(count), kind="rbf")
    grid = np.linspace(u[0], u[-1], 500)
    return np.sqrt(np.mean((result.predict((scale * (3 + grid),)) - SHAPES[shape](grid)) ** 2)) / noise


def main():
    trials, random = int(sys.argv[1]) if sys.argv[1:] else 40, np.random.default_rng(1)
    for case in PERIODIC:
        print(f"period, {case:20} {np.mean([period_is_right(case, random) for _ in range(trials)]):.0%} right")
    noise = [fitted(*series(random, np.zeros_like), kind="fourier").found.estimated for _ in range(trials)]
    print(f"period claimed in pure noise {np.mean(noise):.0%}")
    for shape in SHAPES:
        errors = {n: [radial_error(shape, n, random) for _ in range(trials // 4)] for n in (30, 200, 3000)}
        print(f"RBF, {shape:9}", *(f"n = {n}: {np.median(e):.2f} (worst {max(e):.2f})" for n, e in errors.items()))


if __name__ == "__main__":
    main()
