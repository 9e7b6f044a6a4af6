"""The one path from a document to its result, for the window and the command alike."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

from core.arrays import BLOCK, Rows
from core.bad_rows import BadRows
from core.document.document import Document
from core.document.naming import inputs_of, variables_of
from core.document.settings import WEIGHTINGS_BY_CURVE, Fit
from core.errors import Refusal
from core.fitting.estimate import Estimator
from core.fitting.noise import (
    assessed,
    holding_noise,
    poisson_level,
    rough_count_weights,
    scatter_level,
    with_robust_weights,
)
from core.fitting.orthogonal import with_errors_in_x
from core.fitting.points import NO_POINTS, sample_of
from core.fitting.result import Result
from core.models.model import MAX_TERMS, MAX_WORK, Data, Found, ModelBasis
from core.records import replace
from core.solver.basis import Basis
from core.solver.chebyshev import Chebyshev
from core.solver.noise.model import NoiseLevel
from core.solver.problem import Problem, Solution
from core.solver.refine import refine, worth_refining
from core.solver.robust.mm_estimate import MANY_TERMS, representative, reweight, robust_weights, scaled_residuals
from core.solver.robust.s_estimate import Start, resistant_fit
from core.solver.sample import Sample
from core.solver.triangle import Reduction, reduce, reduce_together

# Settings on which no basis, and no search for one, depends.
UNSEARCHED = {
    "ridge", "penalty", "gamma", "bayes", "prior_sd", "noise_sd", "rescale", "errors", "level", "fdr", "outputs",
    "share", "derive", "area",
}  # fmt: skip
_WORSE_RETUNED = 4  # times the SSE: settings that cannot follow the distrusted points would only confirm the distrust
_MOST_TOGETHER = 16  # y columns in one factorisation, whose cost grows as the square of its width
_UNSWAYED_RIDGE = 0.1  # of an automatic λ, which outliers inflate until its bias hides them
_LARGEST_X = 1e305  # leaves room to take differences, and to draw a margin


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
    document: Document,
    fit: Fit | None = None,
    previous: Result | Reduction | None = None,
    refined: bool = True,
    found: Found | None = None,
    assess: bool = True,
) -> Result:
    """Fit from the document alone. `previous`, and what a search has `found`, only save work.

    But an answer that is not `refined` lacks its last digits, and takes its model of the noise from `previous`.
    Without `assess`, the noise is taken to be plain.
    """
    try:
        return _fitted(document, fit or document.fit, previous, refined, found, assess)
    except BadRows as bad:
        raise BadRows(bad.before, document.table_rows(bad.rows), bad.after) from None


def _fitted(
    document: Document, fit: Fit, previous: Result | Reduction | None, refined: bool, found: Found | None, assess: bool
) -> Result:
    data = usable_data(document, fit)
    weights_from = _level_for_weights(document, fit, data) if fit.weighting in WEIGHTINGS_BY_CURVE else None
    if weights_from:
        data, found = replace(data, sample=weights_from.evened(data.sample)), None
    found = found or _search(fit, data, previous)
    reduction = (previous.ordinary or previous).reduction if isinstance(previous, Result) else previous
    basis = _basis(found, data, reduction.basis if reduction else None)
    result = _least_squares(Estimator.of(document, fit, found, basis), data.sample, reduction)
    if fit.sigma_x:
        result = with_errors_in_x(result, data.sample, refit)
    elif refined and not fit.robust:
        result = _refined(result, data.sample)
    result, sample = replace(result, weights_from=weights_from), result.sample
    assert sample is not None
    if refined and assess:
        result = with_noise(result, sample)
    if fit.robust:
        result = with_robust_weights(replace(_robust(result, sample), weights_from=weights_from), result.scatter)
    if not refined and isinstance(previous, Result):
        result = holding_noise(result, previous)
    if fit.derive or fit.area:
        _ = result.derived  # a mistake in one is refused now, and not when it is shown
    return result


@guarded()
def reduced_together(documents: Sequence[Document]) -> dict[int, Reduction]:
    """For long series that have the first one's x and weights, and so can share its factorisation."""
    model, alike = documents[0].fit.model, dict[int, Data]()
    if len(documents) < 2 or model.searches or len(documents[0]) <= BLOCK or documents[0].fit.group:
        return {}
    with suppress(Refusal):
        first = alike[0] = usable_data(documents[0], documents[0].fit)
        for index, document in enumerate(documents[1:_MOST_TOGETHER], 1):
            data = usable_data(document, document.fit)
            if replace(data.sample, y=first.sample.y).same_as(first.sample):
                alike[index] = data
        reductions = reduce_together(_basis(Found(model), first), [data.sample for data in alike.values()])
        return dict(zip(alike, reductions, strict=True))
    return {}


def refit(result: Result, sample: Sample, previous: Reduction | None = None) -> Result:
    """The least-squares fit of some of a result's points. The basis is held, but an automatic λ is found again."""
    estimator = Estimator.of(result.document, result.fit, result.found, result.basis)
    return _least_squares(estimator.converged(sample), sample, previous)


def refit_without(result: Result, rows: Rows, previous: Reduction | None) -> Result:
    """`refit` for the points that are left, by downdating where a linear model allows it."""
    assert result.reduction
    sample = result.reduction.sample.without(rows)
    if result.basis.anchor is None and (triangle := result.reduction.downdated(rows)):
        return Estimator.of(result.document, result.fit, result.found, result.basis).estimate(triangle, sample)
    return refit(result, sample, previous or result.reduction)


def without_rows(result: Result, rows: Rows) -> Result:
    """The fit of the other points, under the same λ. For a nonlinear model it is one Gauss–Newton step."""
    assert result.reduction
    return Estimator.holding(result).estimate(result.reduction.without(rows), step=True)


def with_noise(ordinary: Result, sample: Sample) -> Result:
    """A least-squares fit with its own model of the noise, and the resistant start that this rests on."""
    return assessed(
        ordinary, sample, resistant_start(ordinary, sample, _UNSWAYED_RIDGE if ordinary.fit.ridge is None else 1)
    )


def resistant_start(ordinary: Result, sample: Sample, ridge_share: float = 1.0) -> Start:
    """A curve that follows the majority of the points, under a share of the fit's λ."""
    if start := ordinary.basis.resistant_start(sample, ordinary.fit.known_noise):
        return start
    problem, ridge = ordinary.problem, (ordinary.resolved.ridge or 0.0) * ordinary.problem.weight_unit
    solution = ordinary.solution if ridge_share == 1 else problem.solve(ridge * ridge_share)
    return resistant_fit(problem, solution, sample, ordinary.fit.known_noise)


def retuned(ordinary: Result, sample: Sample, trusted: Sample) -> Result:
    """The least-squares fit of the whole sample, with the automatic settings that its trusted points call for."""
    document, fit = ordinary.document, ordinary.fit
    found = fit.model.search(data_of(document, fit, trusted))
    estimator = Estimator.of(document, fit, found, _basis(found, data_of(document, fit, sample), ordinary.basis))
    try:
        if fit.ridge is None or fit.bayes:
            estimator = Estimator.holding(_least_squares(estimator, trusted))
        result = _least_squares(estimator.converged(sample), sample, ordinary.reduction, ordinary.problem)
    except Refusal:
        return ordinary  # the trusted points are too few for the model
    return result if result.sse < _WORSE_RETUNED * ordinary.sse else ordinary


def data_of(document: Document, fit: Fit, sample: Sample) -> Data:
    return Data(sample, inputs_of(document, fit), partial(variables_of, document, fit), fit.intercept, fit.robust)


def usable_data(document: Document, fit: Fit) -> Data:
    data = data_of(document, fit, sample_of(document, fit))
    if not data.sample.count:
        for column in map(document.column, (*fit.x, fit.y)):
            if len(document) and np.isnan(column.values.array).all():
                raise Refusal(f"There are no numbers in the column “{column.name}”. Choose another.")
        raise Refusal("No included point lies within the range. Widen it." if fit.has_range else NO_POINTS)
    for name, (low, high) in zip(data.inputs, data.sample.ranges, strict=True):
        if max(-low, high) > _LARGEST_X:
            raise Refusal(f"The values of “{name}” are too large to compute with. Use other units, or exclude them.")
    return data


def _level_for_weights(document: Document, fit: Fit, data: Data) -> NoiseLevel | None:
    sample = data.sample
    if fit.weighting == "counts":
        data = replace(data, sample=rough_count_weights(sample))
    found = fit.model.search(data)
    first = _least_squares(Estimator.of(document, fit, found, _basis(found, data)), data.sample)
    return (
        poisson_level(first, sample, refit) if fit.weighting == "counts" else scatter_level(with_noise(first, sample))
    )


def _search(fit: Fit, data: Data, previous: Result | Reduction | None) -> Found:
    if (
        fit.model.searches
        and isinstance(previous, Result)
        and fit.differences(previous.fit) <= UNSEARCHED
        and previous.sample is not None
        and previous.sample.same_as(data.sample)
    ):
        return (previous.ordinary or previous).found
    return fit.model.search(data)


def _basis(found: Found, data: Data, earlier: Basis | None = None) -> ModelBasis:
    """An `earlier` one is kept if it is the same, with all that it has worked out."""
    basis, count = found.basis(data), data.sample.count
    if basis.terms > MAX_TERMS or count * basis.size**2 > MAX_WORK:
        most = min(MAX_TERMS, int(math.sqrt(MAX_WORK / count) * basis.terms / basis.size))
        raise Refusal(f"{basis.terms:,} terms are too many for {count:,} points: the limit is {most:,}.")
    if basis.terms == 1 and not data.intercept:
        raise Refusal("Without the constant this model has no terms. Add a term, or keep the constant.")
    return earlier if isinstance(earlier, ModelBasis) and earlier == basis else basis


def _least_squares(
    estimator: Estimator, sample: Sample, previous: Reduction | None = None, earlier: Problem | None = None
) -> Result:
    reduction = reduce(estimator.basis, sample, previous)
    return replace(estimator.estimate(reduction.triangle, sample, earlier=earlier), sample=sample, reduction=reduction)


def _refined(result: Result, sample: Sample) -> Result:
    basis, old = result.basis, result.solution
    unique = not result.resolved.penalised and not result.problem.undetermined.size
    if not (unique and isinstance(basis, Chebyshev) and worth_refining(basis, sample.count)):
        return result
    if (better := refine(basis, sample.used(), old)) is None:
        return result
    coefficients, values, sse = better
    noise = math.sqrt(sse / result.dof) if 0 < result.dof < math.inf else result.noise
    solution = replace(old, coefficients=coefficients, sse=sse)
    return replace(result, solution=solution, values=values[result.shown], noise=noise)


def _robust(ordinary: Result, sample: Sample) -> Result:
    tuned = ordinary
    if ordinary.resolved != ordinary.fit:
        # Outliers mislead the automatic settings too, so those are found again without them.
        basis, coefficients, scale, _ = _rough_robust_fit(ordinary, sample)
        weights = robust_weights(scaled_residuals(basis, coefficients, sample), scale)
        tuned = retuned(ordinary, sample, sample.reweighted(weights)) if weights @ sample.w else ordinary
    return replace(_reweighted(tuned, sample), ordinary=ordinary)


def _rough_robust_fit(ordinary: Result, sample: Sample) -> Start:
    """Enough to tell which points to trust. With many terms each round is dear, and the start has to do."""
    if ordinary.basis.size > MANY_TERMS:
        return ordinary.start or resistant_start(ordinary, sample)
    rough = _reweighted(ordinary, representative(sample))
    assert rough.robustness
    return Start(rough.basis, rough.solution.coefficients, rough.robustness.scale, 0.0)


def _reweighted(ordinary: Result, sample: Sample) -> Result:
    start = (ordinary.fit.ridge is not None and ordinary.start) or resistant_start(ordinary, sample)
    estimator = Estimator.holding(ordinary)
    assert isinstance(start.basis, ModelBasis)
    estimator, latest = replace(estimator, basis=start.basis), ordinary

    def solve(points: Sample) -> tuple[Reduction, Solution]:
        nonlocal estimator, latest
        estimator = estimator.converged(points)
        reduction = reduce(estimator.basis, points)
        latest = estimator.estimate(reduction.triangle)
        return reduction, latest.solution

    reduction, robustness = reweight(start, sample, solve, ordinary.solution.parameters)
    robust = estimator.estimate(reduction.triangle, None, robustness, earlier=latest.problem)
    return replace(robust, sample=sample, reduction=reduction)
