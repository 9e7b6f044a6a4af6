"""The one path from a document to its result, for the window and the command alike."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.fitting.automatic.centers import find_centers
from core.fitting.automatic.period import Period, find_period
from core.fitting.bases import Polynomial, build_basis
from core.fitting.estimate import estimate
from core.fitting.points import NO_POINTS, sample_of
from core.fitting.refine import refine, worth_refining
from core.fitting.result import Result
from core.solver.problem import Problem, Solution
from core.solver.robust.mm_estimate import reweight
from core.solver.sample import Sample
from core.solver.triangle import Reduction, reduce, reduce_together


@contextmanager
def guarded() -> Iterator[None]:
    """Overflow gives infinities, which results show as undefined, or else a plain refusal."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (np.linalg.LinAlgError, ArithmeticError):
        raise Refusal("The numbers are too large or too small for this model. Try other settings or units.") from None


@guarded()
def fit_document(
    document: Document, fit: Fit | None = None, previous: Result | Reduction | None = None, refined: bool = True
) -> Result:
    """Fit from the document alone. `previous` only saves work: it never changes the answer."""
    fit = fit or document.fit
    sample = _usable_sample(document, fit)
    settled, period = _settle_basis(fit, sample, previous)
    reduction = (previous.ordinary or previous).reduction if isinstance(previous, Result) else previous
    result = _least_squares(document, fit, settled, period, sample, reduction)
    if fit.robust:
        return _robust(result, sample)
    return _refined(result, sample) if refined else result


@guarded()
def fit_outputs(document: Document, outputs: Sequence[str]) -> list[Result]:
    """The document's fit for several y columns. Those whose rows and weights agree share one factorisation."""
    fits = [document.fit.with_changes(y=name) for name in outputs]
    shared: dict[int, Reduction] = {}
    if len(fits) > 1 and not document.fit.searches:
        samples = [_usable_sample(document, fit) for fit in fits]
        for index, sample in enumerate(samples):
            if index not in shared:
                group = [i for i in range(index, len(fits)) if np.array_equal(samples[i].w, sample.w)]
                basis = build_basis(document, fits[index], sample)
                shared.update(zip(group, reduce_together(basis, [samples[i] for i in group]), strict=True))
    return [fit_document(document, fit, shared.get(index)) for index, fit in enumerate(fits)]


def _usable_sample(document: Document, fit: Fit) -> Sample:
    sample = sample_of(document, fit)
    if fit.kind == "fourier" and len(fit.x) > 1:
        raise Refusal("A Fourier series takes one input. Keep one x column, or choose another model.")
    if not sample.count:
        for column in map(document.column, (*fit.x, fit.y)):
            if len(document) and np.isnan(column.values.array).all():
                raise Refusal(f"There are no numbers in the column “{column.name}”. Choose another.")
        raise Refusal(NO_POINTS)
    return sample


def _settle_basis(fit: Fit, sample: Sample, previous: object = None) -> tuple[Fit, Period | None]:
    """The fit with its period, or its centres and width, filled in."""
    if not fit.searches:
        return fit, None
    same_points = isinstance(previous, Result) and previous.sample is not None and previous.sample.same_as(sample)
    if isinstance(previous, Result) and same_points and fit.differences(previous.fit) <= UNSEARCHED:
        found = previous.ordinary or previous
        return hold_basis(fit, found.resolved), found.period
    if fit.kind == "fourier":
        period = find_period(sample, fit)
        return fit.with_changes(period=period.value), period
    centers, width = find_centers(sample, fit)
    return fit.with_changes(centers=centers, width=width), None


# Settings on which no search for a basis depends.
UNSEARCHED = {"ridge", "penalty", "gamma", "bayes", "prior_sd", "noise_sd", "rescale", "level", "fdr", "outputs"}


def hold_basis(fit: Fit, resolved: Fit) -> Fit:
    return fit.with_changes(period=resolved.period, centers=resolved.centers, width=resolved.width)


def _least_squares(
    document: Document, fit: Fit, settled: Fit, period: Period | None, sample: Sample, previous: Reduction | None = None
) -> Result:
    basis = build_basis(document, settled, sample, searched=bool(period and period.estimated))
    reduction = reduce(basis, sample, previous)
    result = estimate(document, fit, Problem(basis, reduction.triangle, settled), sample)
    return replace(result, period=period, sample=sample, reduction=reduction)


def _refined(result: Result, sample: Sample) -> Result:
    basis, old = result.basis, result.solution
    plain = not result.resolved.penalised and not result.problem.undetermined.size
    if not (plain and isinstance(basis, Polynomial) and worth_refining(basis, sample.count)):
        return result
    if (better := refine(basis, sample.used(), old)) is None:
        return result
    coefficients, values, sse = better
    noise = math.sqrt(sse / result.dof) if 0 < result.dof < math.inf else result.noise
    solution = replace(old, coefficients=coefficients, sse=sse)
    return replace(result, solution=solution, values=values[result.shown], noise=noise)


def retuned(ordinary: Result, sample: Sample, trusted: Sample) -> Result:
    """The least-squares fit of the whole sample, with the automatic settings that its trusted points call for."""
    document, fit = ordinary.document, ordinary.fit
    settled, period = _settle_basis(fit, trusted)
    basis = build_basis(document, settled, sample)
    tuned = estimate(document, fit, Problem(basis, reduce(basis, trusted).triangle, settled), trusted)
    result = _least_squares(document, fit, tuned.resolved, period, sample)
    # Settings that cannot follow the other points even when given them would only confirm the distrust.
    return result if result.solution.sse < 4 * ordinary.solution.sse else ordinary


def _robust(ordinary: Result, sample: Sample) -> Result:
    document, fit, start = ordinary.document, ordinary.fit, ordinary

    def reweighted(start: Result) -> Result:
        def solve(reduction: Reduction) -> Solution:
            problem = Problem(start.basis, reduction.triangle, start.resolved)
            return problem.solve((start.resolved.ridge or 0.0) * problem.weight_unit)

        reduction, robustness = reweight(start.problem, start.solution, sample, solve)
        result = estimate(document, fit, Problem(start.basis, reduction.triangle, start.resolved), None, robustness)
        return replace(result, period=start.period, ordinary=ordinary, sample=sample, reduction=reduction)

    if ordinary.resolved != fit:
        # Outliers mislead the automatic settings too, so those are found again without them.
        first = reweighted(ordinary).reduction
        assert first is not None
        start = retuned(ordinary, sample, first.sample)
    return reweighted(start)
