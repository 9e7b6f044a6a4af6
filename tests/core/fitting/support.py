"""Documents for tests and benchmarks, from arrays or from the examples."""

import numpy as np

from core.document.column import Column
from core.document.document import Document
from core.document.edits import change_fit
from core.document.settings import Fit
from core.files.importing import ReadOptions, read_table
from core.files.opening import document_of
from core.fitting.pipeline import fit_document
from resources import FOLDER


def table(x, y, w=None, sigma=None, **settings):
    """`x` is one input, or a row for each of several."""
    inputs = np.array(x, float, ndmin=2)
    names = ("x",) if len(inputs) == 1 else tuple(f"x{number + 1}" for number in range(len(inputs)))
    columns = [*map(Column.of, names, inputs), Column.of("y", np.array(y, float))]
    for weighting, values in ("weight", w), ("sigma", sigma):
        if values is not None:
            columns.append(Column.of(weighting, np.broadcast_to(values, len(y)).astype(float)))
            settings |= {"weighting": weighting, "weight_column": weighting}
    return Document.of(columns, Fit(x=names).with_changes(**settings))


def fitted(x, y, **settings):
    return fit_document(table(x, y, **settings))


def example(name, **settings):
    document = document_of(read_table(FOLDER / "examples" / f"{name}.csv", ReadOptions()), name)
    return change_fit(document, **settings)


def errors_of(result):
    return np.array([each.error for each in result.raw_coefficients])
