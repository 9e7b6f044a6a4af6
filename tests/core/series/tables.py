"""Tables with several series."""

import numpy as np

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.files.importing import read_table
from core.files.opening import document_of


def stacked(runs, **settings):
    """From an x and a y for each series, which are named a, b, c…"""
    x, y = (np.concatenate(each) for each in zip(*runs, strict=True))
    names = [chr(ord("a") + k % 26) * (k // 26 + 1) for k in range(len(runs))]
    labels = np.repeat(names, [len(run[0]) for run in runs]).astype(np.dtypes.StringDType())
    columns = [Column.of("g", np.full(len(x), np.nan), labels=labels), Column.of("x", x), Column.of("y", y)]
    return Document.of(columns, Fit(group="g").with_changes(**settings))


def read(text, **settings):
    document = document_of(read_table(text.encode()), "data.csv")
    return Document.of(document.columns, document.fit.with_changes(**settings), document.source)


def decays(count, points=12, seed=0):
    random = np.random.default_rng(seed)
    xs = [np.sort(random.uniform(0, 10, points + k % 3)) for k in range(count)]
    return [
        (x, random.uniform(4, 9) * np.exp(-x / 3) + random.normal(1, 0.3) + random.normal(0, 0.1, len(x))) for x in xs
    ]


def plate(count, seed=0):
    """Dose–response curves, of which every seventh is dead and every fifth falls."""
    random, dose = np.random.default_rng(seed), np.append(0, np.geomspace(1e-3, 100, 9))
    runs = []
    for k in range(count):
        share = dose / (dose + 10 ** random.uniform(-2, 1))
        runs.append((dose, 5 + 90 * (k % 7 != 6) * (1 - share if k % 5 == 4 else share) + random.normal(0, 3, 10)))
    return runs
