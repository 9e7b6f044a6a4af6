"""Seeded data for the benchmarks."""

import numpy as np

LAYOUTS = ("sorted", "shuffled", "clustered")


def points(count, layout="shuffled", seed=0):
    """A wave on a trend, with noise, and one point in ten thousand far out."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, count)
    if layout == "clustered":
        x = random.choice(np.linspace(0, 10, 14), count) + random.normal(0, 0.15, count)
    elif layout == "sorted":
        x.sort()
    y = np.sin(1.3 * x) + 0.3 * x + random.normal(0, 0.2, count)
    y[count // 3 :: 10_000] += 3
    return x, y


def document(count, layout="shuffled", **settings):
    from core.document.column import Column
    from core.document.document import Document
    from core.document.settings import Fit

    x, y = points(count, layout)
    return Document.of([Column.of("x", x), Column.of("y", y)], Fit().with_changes(**settings))


def decay(count):
    from core.document.column import Column
    from core.document.document import Document
    from core.document.settings import Fit

    x, y = points(count)
    y += 5 * np.exp(-x / 2.5) - np.sin(1.3 * x) - 0.3 * x
    return Document.of([Column.of("x", x), Column.of("y", y)], Fit().with_changes(kind="exponential"))


def write_csv(path, count, layout="shuffled"):
    np.savetxt(path, np.transpose(points(count, layout)), "%.9g", ",", header="x,y", comments="")
    return path
