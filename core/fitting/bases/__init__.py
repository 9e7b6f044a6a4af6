"""The model families."""

import math

from core.document.document import Document
from core.document.naming import inputs_of, terms_of
from core.document.settings import MAX_CENTERS, Fit
from core.errors import Refusal
from core.fitting.bases.custom import Custom
from core.fitting.bases.fourier import Fourier
from core.fitting.bases.polynomial import Polynomial
from core.fitting.bases.radial import Radial, place_centers
from core.solver.basis import Basis, Span
from core.solver.sample import Sample

__all__ = ["Basis", "Custom", "Fourier", "Polynomial", "Radial", "Span", "build_basis", "count_terms", "spans_of"]

MAX_TERMS = MAX_CENTERS + 1
MAX_WORK = 1e11  # points × terms², which bounds both the time of a fit and the memory of its triangles


def spans_of(sample: Sample) -> tuple[Span, ...]:
    return tuple(Span(*extent) for extent in sample.ranges)


def count_terms(fit: Fit, points: int) -> int:
    """How many terms the fit will have, at most, without building it."""
    if fit.kind == "polynomial":
        return math.comb(len(fit.x) + fit.degree, fit.degree)
    if fit.kind == "fourier":
        return fit.trend + 1 + 2 * fit.harmonics
    if fit.kind == "rbf":
        return 1 + (fit.centers if isinstance(fit.centers, int) else min(points, MAX_CENTERS))
    return fit.terms.count(";") + 2


def build_basis(document: Document, fit: Fit, sample: Sample, searched: bool = False) -> Basis:
    """The basis of a fit whose period, width and centres are known."""
    spans = spans_of(sample)
    basis: Basis
    if fit.kind == "polynomial":
        if (terms := count_terms(fit, sample.count)) > MAX_TERMS:
            raise Refusal(
                f"{len(fit.x)} inputs at degree {fit.degree} give {terms:,} terms, and the limit is {MAX_TERMS:,}. "
                "Lower the degree."
            )
        basis = Polynomial(spans, fit.degree)
    elif fit.kind == "fourier":
        assert fit.period is not None
        basis = Fourier(spans, fit.harmonics, fit.period, fit.trend, searched)
    elif fit.kind == "rbf":
        assert fit.centers is not None and fit.width is not None
        basis = Radial(spans, place_centers(sample, spans, fit.centers), fit.width, fit.kernel)
    else:
        basis = Custom(spans, inputs_of(document, fit), terms_of(document, fit)).standardised(sample)
    if basis.terms > MAX_TERMS or sample.count * basis.size**2 > MAX_WORK:
        most = min(MAX_TERMS, int(math.sqrt(MAX_WORK / sample.count) * basis.terms / basis.size))
        raise Refusal(f"{basis.terms:,} terms are too many for {sample.count:,} points: the limit is {most:,}.")
    if basis.terms == 1 and not fit.intercept:
        raise Refusal("Without the constant this model has no terms. Add a term, or keep the constant.")
    return basis
