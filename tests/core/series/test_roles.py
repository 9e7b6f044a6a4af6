import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.series.split import Split


@pytest.mark.parametrize("role", [{"x": ("t", "a")}, {"x": ("t",), "weighting": "sigma", "weight_column": "a"}])
def test_a_replicate_has_no_other_role(role):
    fit = Fit(y="a", outputs=("a", "b"), replicates=("v", "v"), **role)
    with pytest.raises(Refusal, match="“a” cannot be a replicate"):
        Split(Document.of([Column.of(name, np.arange(1.0, 6)) for name in "tab"], fit))
