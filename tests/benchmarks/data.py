"""Seeded data for the benchmarks."""

import numpy as np

LAYOUTS = ("sorted", "shuffled", "clustered")
DECAY, TWO_PEAKS = (5, 2.2, 1), (1, 5, 4, 1, 3, 5.5, 1.5)


def decay(x, height, tau, level):
    return height * np.exp(-x / tau) + level


def two_peaks(x, level, *peaks):
    return level + sum(h * np.exp(-np.log(16) * ((x - c) / w) ** 2) for h, c, w in (peaks[:3], peaks[3:]))


SHAPES = {
    "wave": lambda x: np.sin(1.3 * x) + 0.3 * x,
    "decay": lambda x: decay(x, *DECAY),
    "two peaks": lambda x: two_peaks(x, *TWO_PEAKS),
    "quick wave": lambda x: np.sin(2 * x) + 0.3 * x,  # which degree 10 misses slightly
}


def points(count, layout="shuffled", shape="wave", seed=0):
    """A shape with noise, and one point in ten thousand far out."""
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, count)
    if layout == "clustered":
        x = random.choice(np.linspace(0, 10, 14), count) + random.normal(0, 0.15, count)
    elif layout == "sorted":
        x.sort()
    y = SHAPES[shape](x) + random.normal(0, 0.2, count)
    y[count // 3 :: 10_000] += 3
    return x, y


def document(count, layout="shuffled", shape="wave", **settings):
    from core.document.column import Column
    from core.document.document import Document
    from core.document.settings import Fit

    x, y = points(count, layout, shape)
    return Document.of([Column.of("x", x), Column.of("y", y)], Fit().with_changes(**settings))


def write_csv(path, count, shape="wave"):
    np.savetxt(path, np.transpose(points(count, shape=shape)), "%.9g", ",", header="x,y", comments="")
    return path


def stacked(count, series, **settings):
    """The same points, dealt out to several series that lie one above another."""
    from core.document.column import Column
    from core.document.document import Document

    table, run = document(count, **settings), np.arange(count) % series * 1.0
    x, y = (table.column(name).values.array for name in (table.fit.x[0], table.fit.y))
    columns = [Column.of("x", x), Column.of("y", y + run), Column.of("run", run)]
    return Document.of(columns, table.fit.with_changes(x=("x",), y="y", group="run"))


def write_plate(path, curves=384):
    """A dose-response curve in each column: eight doses in triplicate."""
    random, dose = np.random.default_rng(0), np.repeat(np.geomspace(1e-9, 1e-4, 8), 3)[:, None]
    potency, slope = 10 ** random.uniform(-7.5, -5.5, curves), random.uniform(0.7, 1.6, curves)
    response = 5 + 90 / (1 + (potency / dose) ** slope) + random.normal(0, 4, (len(dose), curves))
    header = ",".join(["dose", *(f"well{number}" for number in range(curves))])
    np.savetxt(path, np.c_[dose, response], "%.6g", ",", header=header, comments="")
    return path
