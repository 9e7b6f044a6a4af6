"""Choosing a model: error against size and against λ, a ranking of the families, and tests between fits."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from core.analysis.outliers.influence import per_point, whole_sample
from core.arrays import Floats
from core.document.document import Document
from core.document.settings import MAX_CENTERS, MAX_DEGREE, MAX_HARMONICS, Fit
from core.errors import Refusal
from core.fitting.bases import count_terms
from core.fitting.metrics import metrics_of
from core.fitting.pipeline import fit_document, guarded
from core.fitting.result import Result
from core.solver import distributions
from core.solver.problem import Problem
from core.solver.ridge import MOST_FOR_LOO, prediction_error, ridge_range

SIZE_SETTING = {"polynomial": "degree", "fourier": "harmonics", "rbf": "centers"}


@dataclass(frozen=True, eq=False)
class Score:
    fit: Fit
    resolved: Fit
    parameters: float
    rmse: float
    loo_rmse: float  # the root of GCV on large data
    margin: float  # the standard error of loo_rmse
    aicc: float
    bic: float


@np.errstate(all="ignore")
def score(result: Result) -> Score:
    metrics = metrics_of(result, probabilities=False)
    loo = math.sqrt(metrics["gcv"])
    margin = loo / math.sqrt(2 * result.count)
    if result.count <= MOST_FOR_LOO:
        squares = per_point(result, "deleted")[0][whole_sample(result).w > 0] ** 2
        loo = float(np.sqrt(squares.sum() / result.problem.triangle.weight))
        margin = float(loo * squares.std() / squares.mean() / math.sqrt(4 * len(squares))) if loo else 0.0
    parameters = result.solution.parameters
    return Score(result.fit, result.resolved, parameters, metrics["rmse"], loo, margin, metrics["aicc"], metrics["bic"])


def _scores(document: Document, fits: Iterable[Fit]) -> Iterator[Score]:
    for fit in fits:
        try:
            yield score(fit_document(document, fit, refined=False))
        except Refusal:
            continue


def size_path(result: Result) -> list[Score]:
    """The same fit at each degree, number of harmonics or number of centres."""
    fit, resolved = result.fit, result.resolved
    sizes: Iterable[int] = ()
    if fit.kind == "polynomial":
        sizes = range(not fit.intercept, min(max(12, fit.degree + 3), MAX_DEGREE) + 1)
    elif fit.kind == "fourier":
        sizes = range(1, min(max(8, fit.harmonics + 3), MAX_HARMONICS) + 1)
        fit = fit.with_changes(period=resolved.period)
    elif fit.kind == "rbf":
        most = min(max(24, 2 * result.basis.terms), 200, MAX_CENTERS)
        sizes = np.unique(np.geomspace(2, most, 12).round().astype(int)).tolist()
    fits = [fit.with_changes(**{SIZE_SETTING[fit.kind]: size}) for size in sizes]
    most_terms = math.inf if resolved.penalised else max(result.count, result.basis.terms)
    limit = min(most_terms, max(201, result.basis.terms))
    return list(_scores(result.document, (each for each in fits if count_terms(each, result.count) <= limit)))


@dataclass(frozen=True, eq=False)
class RidgePath:
    ridges: Floats  # as the user gives them
    rmse: Floats
    loo_rmse: Floats
    coefficients: Floats  # (ridges, terms), each times its term's spread


@guarded()
def ridge_path(result: Result) -> RidgePath:
    problem = Problem(result.basis, result.problem.triangle, result.resolved.with_changes(ridge=None, bayes=False))
    ridges = np.geomspace(*ridge_range(problem), 60 if result.basis.terms < 100 else 15)
    sample = result.reduction.sample if result.reduction else None
    working = np.array([problem.solve(float(ridge)).coefficients for ridge in ridges])
    return RidgePath(
        ridges / problem.weight_unit,
        np.sqrt(problem.spectrum.sse(ridges) / problem.triangle.weight),
        prediction_error(problem, sample)(ridges),
        np.array([penalised_sizes(result, coefficients) for coefficients in working]),
    )


@np.errstate(all="ignore")
def penalised_sizes(result: Result, working: Floats) -> Floats:
    """The coefficients on the scale that the penalty sees, on which they can be compared and shrink as λ grows."""
    basis = result.basis
    if result.fit.penalty not in ("scaled", "curvature") or result.fit.kind == "rbf":
        return (basis.to_user @ working)[result.shown]
    sizes = np.linalg.solve(basis.from_scaled, working[: basis.terms])
    if result.fit.kind == "fourier":
        sizes[-2 * result.fit.harmonics :] = (basis.to_user @ working)[-2 * result.fit.harmonics :]
    return np.asarray(sizes[result.shown], float)


def suggest(document: Document) -> list[Score]:
    """Fits from all three families, by prediction error, but with the simplest that predicts as well first."""
    base = document.fit.with_changes(kind="polynomial", ridge=0.0, bayes=False, penalty="scaled", period=None, trend=0)
    found: list[Score] = []

    def climb(fits: Iterable[Fit]) -> None:
        """Score ever larger fits until three in a row bring nothing."""
        least, since = math.inf, 0
        for each in _scores(document, fits):
            found.append(each)
            least, since = (each.loo_rmse, 0) if each.loo_rmse < least - each.margin / 4 else (least, since + 1)
            if since > 3:
                break

    climb(
        base.with_changes(degree=degree)
        for degree in range(16)
        if count_terms(base.with_changes(degree=degree), 0) <= 100
    )
    for trend in (0, 1, 2):
        for tried in _scores(document, [base.with_changes(kind="fourier", harmonics=2, trend=trend)]):
            climb(tried.resolved.with_changes(harmonics=harmonics) for harmonics in range(1, 11))
    found += _scores(document, [base.with_changes(kind="rbf", centers=None, width=None, ridge=None, kernel="gaussian")])
    ranked = sorted((each for each in found if math.isfinite(each.loo_rmse)), key=lambda each: each.loo_rmse)
    if not ranked:
        raise Refusal("There are too few points to compare models by how well they predict.")
    rounding = 1e-12 * max(each.rmse for each in ranked)
    good = [each for each in ranked if each.loo_rmse <= ranked[0].loo_rmse + ranked[0].margin + rounding]
    # A period or a width found from the data is a parameter too, and leave-one-out does not see it.
    simplest = min(good, key=lambda each: each.parameters + 2 * (each.fit.kind != "polynomial"))
    leaders = [next((each for each in ranked if each.fit.kind == kind), simplest) for kind in SIZE_SETTING]
    shown = {simplest, *ranked[:5], *leaders}
    return [simplest, *(each for each in ranked if each in shown and each is not simplest)]


def f_test(one: Result, other: Result) -> tuple[float, float] | None:
    """F and its probability, if one of two unpenalised fits to the same points contains the other."""
    small, large = sorted((one, other), key=lambda result: result.solution.parameters)
    extra, dof = large.problem.rank - small.problem.rank, large.count - large.problem.rank
    data = {"x", "y", "weighting", "weight_column", "carry_sigma"}
    if any(r.resolved.penalised or r.fit.robust for r in (one, other)) or one.fit.differences(other.fit) & data:
        return None
    if extra < 1 or dof < 1 or not large.solution.sse or len(one.inputs) != len(other.inputs):
        return None
    x = whole_sample(large).subset(max(500, 3 * large.basis.size)).x
    # Between the points too, or any fit with enough terms would seem to contain every other.
    between = np.random.default_rng(0).random((len(x), len(x[0])))
    x = tuple(np.r_[v, s.low + (s.high - s.low) * u] for v, s, u in zip(x, large.basis.spans, between, strict=True))
    inner, outer = (r.basis.design(x) @ r.problem.whiten for r in (small, large))
    defined = np.isfinite(inner).all(axis=1) & np.isfinite(outer).all(axis=1)
    inner, outer = inner[defined], np.linalg.qr(outer[defined])[0]
    if np.linalg.norm(inner - outer @ (outer.T @ inner)) > 1e-7 * np.linalg.norm(inner):
        return None
    f = max(small.solution.sse - large.solution.sse, 0) / extra / (large.solution.sse / dof)
    return f, distributions.f_tail(f, extra, dof)
