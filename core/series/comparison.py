"""Whether series differ: the extra-sum-of-squares F test, and the differences between two."""

import math
from collections.abc import Sequence

import numpy as np

from core.document.column import Column
from core.document.document import Document
from core.document.edits import unused_name
from core.errors import Refusal
from core.fitting.estimate import NO_DOF
from core.fitting.metrics import aicc, is_exact
from core.fitting.pipeline import fit_document
from core.fitting.result import Result
from core.records import Record
from core.series.sharing import SharedResult
from core.solver import distributions
from core.solver.parameter import Parameter


class Comparison(Record):
    """Of a simpler model against wholly separate fits."""

    shared: tuple[str, ...]  # the labels of what it shares; none means one curve for all
    f: float
    df: tuple[float, float]
    p: float
    delta_aicc: float  # the simpler model's less that of the separate fits
    differs: bool  # at the fit's level
    allows_for_noise: bool = False  # that is uneven or correlated
    patterned: bool = False  # the residuals are, and so count as far more noise than there may be


def compare(separate: Sequence[Result], results: Sequence[Result]) -> Comparison | None:
    """None where the test has no meaning: for unlike quantities, penalised fits, or no scatter to test against."""
    first = results[0]
    units = {tuple(column.unit for column in (*each.inputs, each.output)) for each in separate}
    if len(separate) < 2 or any(each.resolved.penalised for each in separate) or all(map(is_exact, separate)):
        return None
    if not isinstance(first, SharedResult):
        try:
            results = [_one_curve(separate)] if len(units) == 1 else []
        except Refusal:
            return None
    count = sum(each.count for each in separate)
    (sse, parameters), (simple_sse, fewer) = _totals(separate), _totals(results)
    extra, dof = parameters - fewer, count - parameters
    if not results or extra < NO_DOF or dof < NO_DOF:
        return None
    scatter = sum(
        each.noise**2 * each.spare if each.robustness and 0 < each.dof < math.inf else each.sse for each in separate
    )
    allowing = any(each.allowed_for.covariance for each in separate)
    variance, freedom = _effective_variance(separate, first.fit.share) if allowing else (scatter / dof, dof)
    if math.isnan(variance):
        return None
    f = max(simple_sse - sse, 0) / extra / variance
    p = distributions.f_tail(f, extra, freedom)

    def criterion(sse: float, parameters: float) -> float:
        deviance, estimated = (sse, parameters) if first.fit.known_noise else (count * math.log(sse), parameters + 1)
        return aicc(deviance, estimated, count)

    patterned = allowing and any(each.scatter.patterned or each.scatter.bent for each in separate)
    labels = tuple(each.label for each in first.raw_coefficients if each.shared and not each.fixed)
    delta = criterion(simple_sse, fewer) - criterion(sse, parameters)
    return Comparison(labels, f, (extra, freedom), p, delta, p < 1 - first.fit.level, allowing, patterned)


@np.errstate(all="ignore")
def _effective_variance(separate: Sequence[Result], names: Sequence[str]) -> tuple[float, float]:
    """That of plain noise which would leave the tested parameters as uncertain, and its degrees of freedom.

    This is the first-order correction of Rao and Scott (1981), with Satterthwaite's degrees of freedom.
    """
    variances, dofs = [], []
    for result in separate:
        tested = [each.name in names or not names for each in result.raw_coefficients]
        gradients = result.basis.to_user[result.shown][tested]
        textbook, found = gradients @ result.error_root, gradients @ result.curve.covariance_root
        known = result.error_dof > 0 and np.isfinite(textbook).all() and np.isfinite(found).all()
        if known and (sizes := np.hypot.reduce(textbook, axis=1, keepdims=True, initial=0)).any():
            sizes[sizes == 0] = 1
            spread, _, rank, _ = np.linalg.lstsq(textbook / sizes, found / sizes)
            variances.append(float(np.sum(spread**2) / rank))
            dofs.append(min(result.error_dof, result.count))
    if not 0 < (total := sum(variances)) < math.inf:
        return math.nan, math.nan
    return total / len(variances), 1 / sum((each / total) ** 2 / dof for each, dof in zip(variances, dofs, strict=True))


def _totals(results: Sequence[Result]) -> tuple[float, int]:
    return sum(each.sse for each in results), round(sum(each.effective_parameters for each in results))


def _one_curve(separate: Sequence[Result]) -> Result:
    """Through the points of all, weighted as their own fits weight them."""
    first = separate[0]
    samples = [each.reduction.sample.used() for each in separate if each.reduction]
    arrays = zip(*((*sample.x, sample.y, sample.w) for sample in samples), strict=True)
    *inputs, y, w = map(np.concatenate, arrays)
    columns = [Column.of(c.name, values, header=c.header) for c, values in zip(first.inputs, inputs, strict=True)]
    output, weights = (unused_name(first.document, name) for name in ("the y", "the weight"))
    fit = first.fit.with_changes(
        y=output, weighting="weight", weight_column=weights, robust=False, derive=(), area=None, x_range=(None, None)
    )
    return fit_document(Document.of([*columns, Column.of(output, y), Column.of(weights, w)], fit), refined=False)


@np.errstate(all="ignore")
def differences(result: Result, reference: Result) -> list[Parameter]:
    """Each of a series' own parameters, less the same one of another series.

    Separate fits have noises of their own, and so Welch and Satterthwaite's degrees of freedom.
    """
    together = isinstance(result, SharedResult)
    mine, theirs = ({each.name: each for each in _compared(one, together)} for one in (result, reference))
    common = _common_errors(result), _common_errors(reference)
    found = []
    for name, a in mine.items():
        if (b := theirs.get(name)) is None or a.shared or a.fixed:
            continue
        variance, dof = np.float64(a.error) ** 2 + np.float64(b.error) ** 2, a.dof
        if together:
            variance -= 2 * common[0][name] @ common[1][name]
        elif a.dof < math.inf:
            dof = 1 / sum((one.error**2 / variance) ** 2 / np.float64(one.dof) for one in (a, b))
        error = float(np.sqrt(variance))
        found.append(a._replace(value=a.value - b.value, error=error, dof=float(dof), tested=True, profile=None))
    return found


def _compared(result: Result, together: bool) -> list[Parameter]:
    return (
        result.raw_coefficients if together else [*result.raw_coefficients, *result.shape_parameters, *result.derived]
    )


def _common_errors(result: Result) -> dict[str, np.ndarray]:
    """The part of each parameter's error that comes from the shared values."""
    if not isinstance(result, SharedResult):
        return {}
    root = result.basis.to_user[result.shown] @ result.curve.covariance_root[:, result.rank - len(result.shared) :]
    return {each.name: row for each, row in zip(result.raw_coefficients, root, strict=True)}
