"""The extra-sum-of-squares F test, between two fits of which one contains the other."""

import numpy as np

from core.analysis.outliers.influence import whole_sample
from core.fitting.result import Result
from core.solver import distributions

_PROBES = 500  # places at which the two models' terms are compared
_CONTAINED = 1e-7  # the share of the smaller model's terms that the larger may miss, through rounding


def f_test(one: Result, other: Result) -> tuple[float, float] | None:
    """F and its probability, for unpenalised fits to the same points."""
    smaller, larger = sorted((one, other), key=lambda result: result.rank)
    extra, dof = larger.rank - smaller.rank, larger.count - larger.rank
    if any(each.resolved.penalised or each.fit.robust for each in (one, other)) or extra < 1 or dof < 1:
        return None
    if one.fit.y != other.fit.y or not np.array_equal(whole_sample(one).w, whole_sample(other).w):
        return None
    if not larger.sse or not _contains(larger, smaller):
        return None
    f = max(smaller.sse - larger.sse, 0) / extra / (larger.sse / dof) / larger.design_effect
    return f, distributions.f_tail(f, extra, min(dof, larger.error_dof))


@np.errstate(all="ignore")
def _contains(larger: Result, smaller: Result) -> bool:
    """Whether the larger model's terms span the smaller's."""
    if not (larger.fit.model.linear and smaller.fit.model.linear):
        return larger.fit.x == smaller.fit.x and larger.fit.model.contains(smaller.fit.model)
    at = whole_sample(larger).subset(max(_PROBES, 3 * larger.basis.size)).x
    # Between the points too, or any fit with enough terms would seem to contain every other.
    between = np.random.default_rng(0).random((len(at), len(at[0])))
    probes = {
        column.name: np.r_[values, span.low + (span.high - span.low) * shares]
        for column, values, span, shares in zip(larger.inputs, at, larger.spans, between, strict=True)
    }
    if any(column.name not in probes for column in smaller.inputs):
        return False
    inner, outer = (
        each.basis.design_along(tuple(probes[column.name] for column in each.inputs), each.problem.whiten)
        for each in (smaller, larger)
    )
    defined = np.isfinite(inner).all(axis=1) & np.isfinite(outer).all(axis=1)
    inner, outer = inner[defined], np.linalg.qr(outer[defined])[0]
    return bool(np.linalg.norm(inner - outer @ (outer.T @ inner)) <= _CONTAINED * np.linalg.norm(inner))
