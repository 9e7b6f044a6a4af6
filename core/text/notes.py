"""What a user should know about a fit, in plain words."""

import numpy as np

from core.analysis.outliers.influence import InfluenceSummary
from core.document.display import cell_text
from core.fitting.estimate import NO_DOF
from core.fitting.points import sigma_source
from core.fitting.result import Result
from core.formatting import counted, isolated, listed, short

_ILL_CONDITIONED = 1e7  # about half of a coefficient's digits are then lost
_TOO_FEW_TO_SIMPLIFY = 3  # points: the cure is then more of them
_OVERFITTING = 3  # times the RMSE, that the leave-one-out error has to exceed
_NOTICEABLE = 0.1  # of the SD of y, likewise
_MORE_THAN_A_LINE = 2.5  # parameters, without which no fit is said to overfit
_POINTS_PER_PARAMETER = 10  # nor is one that has more than these
_MOST_NAMED = 6  # terms in a sentence


@np.errstate(all="ignore")
def warnings_of(result: Result, found: InfluenceSummary | None = None) -> list[str]:
    """Reasons to doubt the fit, the gravest first."""
    count, dof = result.count, result.spare
    linear = result.fit.model.linear
    notes = [] if linear else list(result.found.notes)
    if not np.isfinite(result.values).all():
        notes.append("Some coefficients are too large to write in these units. The curve itself is right.")
    if result.undetermined:
        notes.append(_undetermined(result))
    elif dof < NO_DOF:
        cure = "Add points." if count <= _TOO_FEW_TO_SIMPLIFY else f"That is overfitting. {_simplify(result)}"
        notes.append(f"The curve passes through every point, so nothing is left to estimate its errors. {cure}")
    elif found and _overfits(result, found):
        notes.append(
            f"Overfitting: a point left out is missed {short(found.loo_rmse / result.rmse, 2)} times as far "
            f"as one fitted. {_simplify(result)}"
        )
    if not result.resolved.penalised and result.condition > _ILL_CONDITIONED:
        notes.append("The data can hardly tell some terms apart, so trust the curve but not its coefficients.")
    if exceeds_sigma(result):
        notes.append(
            f"The points scatter {short((result.sse / dof) ** 0.5, 2)} times as much as their σ allows, "
            "so the errors are too small. Check the model and the outliers, or take the noise from the scatter."
        )
    return [*notes, *(result.found.notes if linear else ()), *result.notes]


def exceeds_sigma(result: Result) -> bool:
    """Whether χ² is so far above its mean that no quantile, and so no slow import, is needed to tell."""
    dof = result.spare
    return result.fit.known_noise and dof >= 1 and result.sse > max(dof + 7 * dof**0.5 + 5, 2 * dof)


def is_too_flexible(result: Result, found: InfluenceSummary | None) -> bool:
    """Whether the warnings advise a simpler model."""
    exact = result.spare < NO_DOF or bool(result.undetermined)
    return result.count > _TOO_FEW_TO_SIMPLIFY if exact else bool(found and _overfits(result, found))


def _simplify(result: Result) -> str:
    return "Use fewer terms, or raise λ." if result.fit.model.linear else "Fix a parameter, or choose a simpler model."


def _overfits(result: Result, found: InfluenceSummary) -> bool:
    flexible = result.effective_parameters > max(_MORE_THAN_A_LINE, result.count / _POINTS_PER_PARAMETER)
    missed = found.loo_rmse > max(_OVERFITTING * result.rmse, _NOTICEABLE * result.spread)
    return flexible and result.sse > 0 and missed


def _undetermined(result: Result) -> str:
    terms, rank = len(result.values), result.rank
    if all(span.low == span.high for span in result.spans):
        return "All the points share one x, so they give a level but no shape. Add a point at another x."
    if not result.fit.model.linear:
        names = listed([result.raw_coefficients[term].name for term in result.undetermined])
        problem = f"cannot tell {names} apart" if len(result.undetermined) > 1 else f"say nothing of {names}"
        return f"The data {problem}: other values give the same curve. Fix one, add points, or simplify the model."
    if rank < result.count and len(result.undetermined) <= _MOST_NAMED and result.fit.model.removable_terms:
        names = listed([f"“{result.raw_coefficients[term].name}”" for term in result.undetermined])
        problem = f"The terms {names} depend on each other" if len(result.undetermined) > 1 else f"{names} is zero"
        return f"{problem} at these points, so this is the smallest of many equally good fits. Remove a term."
    return (
        f"The points determine only {rank} of the {counted(terms, 'term')}, so this is the smallest of many "
        "equally good fits. Use fewer terms, add points, or raise λ."
    )


def error_basis(result: Result, intervals: bool = True) -> str:
    """What the errors rest on, and any intervals that are shown."""
    fit = result.resolved
    if fit.known_noise:
        source = "Poisson statistics" if fit.weighting == "counts" else "the known σ"
    elif fit.bayes:
        source = "the noise SD"
    else:
        source = "the robust scatter" if fit.robust else "the scatter"
    if result.has_posterior_errors:
        kind = "Posterior SD"
    else:
        kind = "Sampling error of the shrunken estimate" if fit.ridge else "Standard error"
    estimated = listed([f"the {each.label}" for each in result.shape_parameters if not each.fixed])
    profiled = "" if fit.model.linear or not intervals else " Intervals are from the profile of the SSE."
    return f"{kind}, from {source}{estimated and f', with the uncertainty of {estimated}'}.{profiled}"


def scatter_note(result: Result) -> str:
    """How the noise departs from the textbook's, if it clearly does, and whether the errors allow for that."""
    scatter = result.scatter
    if not scatter.covariance:
        return ""
    signs = {"changes in size": scatter.uneven, "runs together along x": scatter.correlated}
    found = " and ".join(sign for sign, shown in signs.items() if shown)
    if result.allowed_for.covariance:
        return f"The scatter {found}, and the errors allow for that."
    return f"The scatter {found}, which these textbook errors ignore."


def range_text(result: Result, digits: int = 8) -> str:
    x = result.inputs[0]
    low, high = (None if end is None else cell_text(x, end, digits) for end in result.fit.x_range)
    name = isolated(x.name)
    return f"{low} ≤ {name} ≤ {high}" if low and high else f"{name} ≥ {low}" if low else f"{name} ≤ {high}"


def remarks_of(result: Result) -> list[str]:
    """Facts about how the numbers were got, where they are not the usual."""
    remarks = [note] if (note := scatter_note(result)) else []
    if result.fit.weighting == "scatter" and not result.weights_from:
        remarks.append("The scatter is even, as far as these points show, so the weights are equal.")
    if source := sigma_source(result.document, result.fit):
        remarks.append(f"σ is taken as that of {source}, and carried through {result.fit.y}.")
    if result.fit.has_range:
        remarks.append(f"Only the points with {range_text(result)} are fitted.")
    if result.fit.sigma_x:
        remarks.append(f"The errors in x, from {result.fit.sigma_x}, count as well as those in y.")
    if result.fit.robust:
        remarks.append("The fit is robust: its metrics count each point by its robust weight.")
    if not result.fit.intercept:
        remarks.append("There is no constant term, so R² is uncentred.")
    return remarks
