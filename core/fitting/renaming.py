"""A finished fit under its columns' new names, so that renaming costs no fit."""

from core.document.document import Document
from core.document.naming import inputs_of
from core.document.settings import Fit
from core.fitting.result import Result
from core.records import replace

_NAMING_COLUMNS = ("x", "y", "weight_column", "sigma_x")


def under_new_names(result: Result, document: Document) -> Result | None:
    """None unless the document's fit reads the same numbers in the same way."""
    before, fit = result.document, document.fit
    old, new = _arrays_read(before, result.fit), _arrays_read(document, fit)
    same_numbers = len(old) == len(new) and all(a is b for a, b in zip(old, new, strict=True))
    if not same_numbers or not fit.differences(result.fit) <= set(_NAMING_COLUMNS):
        return None
    resolved = replace(result.resolved, **{key: getattr(fit, key) for key in _NAMING_COLUMNS})
    ordinary = result.ordinary and replace(result.ordinary, document=document, fit=fit, resolved=resolved)
    return replace(result, document=document, fit=fit, resolved=resolved, ordinary=ordinary)


def _arrays_read(document: Document, fit: Fit) -> list[object]:
    names = *inputs_of(document, fit), fit.y, *fit.weight_columns
    return [document.status, document.weight, *(document.column(name).values for name in names)]
