import numpy as np
import pytest

from core.document import edits
from core.document.column import Heading
from core.document.renaming import with_columns_renamed
from core.fitting.pipeline import fit_document
from core.fitting.renaming import under_new_names
from core.text.equation import equation_text


def renamed(document):
    return with_columns_renamed(document, {"a": Heading("depth", "m"), "y": Heading("level", "V")})


def test_a_result_under_new_names_reads_as_a_new_fit_would(result):
    document = renamed(result.document)
    if (carried := under_new_names(result, document)) is None:
        assert document.fit.model != result.fit.model  # a formula that names the column
        return
    for fresh in fit_document(document), fit_document(document, previous=carried):
        assert equation_text(carried) == equation_text(fresh)
        np.testing.assert_equal(*([(p.label, p.unit, p.value) for p in each.parameters] for each in (carried, fresh)))


@pytest.mark.parametrize("changes", [{"y": "high"}, {"x": ("u",)}, {"degree": 2}, {"robust": True}])
def test_any_other_change_needs_a_fit(fit_of, changes):
    result = fit_of()
    assert under_new_names(result, edits.change_fit(renamed(result.document), **changes)) is None
