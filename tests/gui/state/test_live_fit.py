"""Speed never changes an answer: after any edits, each way to a result agrees with a cold fit of the document."""

import numpy as np
import pytest

from core.arrays import BLOCK
from core.document import edits
from core.fitting.pipeline import fit_document
from gui.state.live_fit import LiveFit
from tests.benchmarks.data import document as make_document
from tests.benchmarks.width import FAMILIES
from tests.core.fitting.support import errors_of


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.usefixtures("short_stretches")
def test_any_sequence_of_edits_equals_a_full_fit(family):
    random, live_fit = np.random.default_rng(7), LiveFit()
    documents = [make_document(3 * BLOCK + 5, errors="textbook", **FAMILIES[family])]
    live_fit.adopt(fit_document(documents[0]))
    at = (np.linspace(0, 10, 50),)
    for step in range(40):
        last = documents[-1]
        rows = np.sort(random.choice(len(last), random.choice([1, 5, 200]), replace=False))
        new = {"x": random.uniform(1, 9, len(rows)), "y": random.normal(size=len(rows))}
        choices = [
            edits.set_values(last, rows, new),
            edits.add_rows(last, len(rows), new),
            edits.scale_weights(last, rows, 3),
            edits.exclude(last, rows),
            edits.include(last, rows),
            edits.delete(last, rows),
            documents[random.integers(len(documents))],  # an undo
        ]
        documents.append(document := choices[random.integers(len(choices))])
        full, incremental = fit_document(document), live_fit.incremental(document, share=100)
        if incremental.basis == full.basis:  # else an outermost point went, and a quick result holds the old range
            np.testing.assert_allclose(incremental.predict(at), full.predict(at), rtol=0, atol=1e-9)
            np.testing.assert_allclose(errors_of(incremental), errors_of(full), rtol=1e-7)
        if step % 4 == 0:
            live_fit.adopt(fit_document(document, previous=live_fit.base))
            np.testing.assert_array_equal(live_fit.base.values, full.values)


@pytest.mark.parametrize(("spike", "at_once"), [(0, True), (1e6, False)])
def test_scattered_rows_leave_a_large_fit_at_once_unless_their_stretches_must_be_refactored(spike, at_once):
    rows, live_fit = np.arange(0, 100_000, 5000), LiveFit()
    document = make_document(100_000, errors="textbook", degree=3)
    document = edits.set_values(document, rows[:1], {"y": spike})
    live_fit.adopt(fit_document(document))
    assert (live_fit.incremental(edits.exclude(document, rows), share=0.05) is not None) == at_once
