"""What a user should know about a fit, in plain words."""

import numpy as np

from core.analysis.outliers.influence import InfluenceSummary
from core.fitting.automatic.centers import COUNTS
from core.fitting.points import sigma_source
from core.fitting.result import Result
from core.formatting import counted, listed, short


@np.errstate(all="ignore")
def warnings_of(result: Result, found: InfluenceSummary | None = None) -> list[str]:
    """Reasons to doubt the fit, the gravest first."""
    problem, count, parameters = result.problem, result.count, result.solution.parameters
    notes = []
    if not np.isfinite(result.values).all():
        notes.append("Some coefficients are too large to write in these units. The curve itself is right.")
    if result.undetermined:
        notes.append(_undetermined(result))
    elif count - parameters < 1e-6:
        cure = "Add points." if count <= 3 else "That is overfitting: use fewer terms, or raise λ."
        notes.append(f"The curve passes through every point, so nothing is left to estimate its errors. {cure}")
    elif found and _overfits(result, found):
        notes.append(
            f"Overfitting: a point left out is missed {short(found.loo_rmse / result.rmse, 2)} times as far "
            "as one fitted. Use fewer terms, or raise λ."
        )
    if not result.resolved.penalised and not result.undetermined:
        sizes = problem.singular_values
        if sizes[0] > 1e7 * sizes[-1]:
            notes.append("The data can hardly tell some terms apart, so trust the curve but not its coefficients.")
    dof = count - parameters
    # So far above its mean that no quantile, and so no slow import, is needed to know that χ² is too large.
    if result.fit.known_noise and dof >= 1 and result.solution.sse > max(dof + 7 * dof**0.5 + 5, 2 * dof):
        notes.append(
            f"The points scatter {short((result.solution.sse / dof) ** 0.5, 2)} times as much as their σ allows, "
            "so the errors are too small. Check the model and the outliers, or take the noise from the scatter."
        )
    if result.fit.kind == "rbf" and result.fit.centers is None and result.resolved.centers == COUNTS[-1]:
        notes.append("The best number of centres is at the top of its range. Type a larger one for finer detail.")
    if result.period and result.period.note:
        notes.append(result.period.note)
    return [*notes, *result.notes]


def _overfits(result: Result, found: InfluenceSummary) -> bool:
    triangle, sse = result.problem.triangle, result.solution.sse
    spread = float(np.sum(triangle.r[1:, -1] ** 2))
    flexible = result.solution.parameters > 2.5 and result.solution.parameters > result.count / 10
    return flexible and sse > 0 and found.loo_rmse**2 * triangle.weight > max(9 * sse, 0.01 * spread)


def _undetermined(result: Result) -> str:
    terms, rank = len(result.values), result.problem.rank
    if all(span.low == span.high for span in result.basis.spans):
        return "All the points share one x, so they give a level but no shape. Add a point at another x."
    if rank < result.count and len(result.undetermined) <= 6 and result.fit.kind in ("custom", "fourier"):
        names = listed([f"“{result.terms[term]}”" for term in result.undetermined])
        problem = f"The terms {names} depend on each other" if len(result.undetermined) > 1 else f"{names} is zero"
        return f"{problem} at these points, so this is the smallest of many equally good fits. Remove a term."
    return (
        f"The points determine only {rank} of the {counted(terms, 'term')}, so this is the smallest of many "
        "equally good fits. Use fewer terms, add points, or raise λ."
    )


def error_basis(result: Result) -> str:
    """What the errors and intervals rest on."""
    fit = result.resolved
    if fit.known_noise:
        source = "the known σ"
    elif fit.bayes:
        source = "the noise SD"
    else:
        source = "the robust scatter" if fit.robust else "the scatter"
    kind = "Posterior SD" if fit.bayes else "Sampling error of the shrunken estimate" if fit.ridge else "Standard error"
    period = ", with the period’s uncertainty" if result.period and result.period.estimated else ""
    return f"{kind}, from {source}{period}."


def remarks_of(result: Result) -> list[str]:
    """Facts about how the numbers were got, where they are not the usual."""
    remarks = []
    if source := sigma_source(result.document, result.fit):
        remarks.append(f"σ is taken as that of {source}, and carried through {result.fit.y}.")
    if result.fit.robust:
        remarks.append("The fit is robust: its metrics count each point by its robust weight.")
    if not result.fit.intercept:
        remarks.append("There is no constant term, so R² is uncentred.")
    return remarks
