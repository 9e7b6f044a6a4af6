import numpy as np
import pytest

from core.analysis.review import review
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.source import Source
from core.fitting.pipeline import fit_document


@pytest.fixture
def standards(qapp):
    """A student's eight points, with error bars and a change of each kind."""
    x = np.array([0.5, 1, 2, 4, 6, 8, 10, 12])
    y = np.array([0.052, 0.108, 0.199, 0.415, 0.601, 0.93, 1.004, 1.19])
    columns = [Column.of("conc", x, unit="mg/L"), Column.of("signal", y, unit="AU"), Column.of("sd", 0.01 + x / 500)]
    fit = Fit(("conc",), "signal", weighting="sigma", weight_column="sd")
    document = edits.exclude(Document.of(columns, fit, Source("standards.csv")), np.array([5]), "a bubble")
    document = edits.set_weights(edits.set_values(document, np.array([3]), {"signal": 0.4}), np.array([1]), 3.0)
    return review(fit_document(edits.add_rows(document, 1, {"conc": 9.0, "signal": 0.9})))
