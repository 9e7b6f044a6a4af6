"""Refits within a frame that need a new basis: the range or a fixed value has changed, or the model is nonlinear.

They go on from the latest result, with no search. Of many points they take an even share, weighted to stand for all.
"""

import numpy as np

from core.document.document import Document
from core.errors import Refusal
from core.fitting.estimate import Estimator
from core.fitting.noise import holding_noise
from core.fitting.pipeline import UNSEARCHED, data_of, guarded
from core.fitting.points import NO_POINTS, sample_of
from core.fitting.result import Result
from core.models.model import input_symbols
from core.records import replace
from core.solver.triangle import reduce

MOST_POINTS = 2000
_MOST_CANDIDATES = 20_000  # rows that are looked at, so that a narrow range still has points


def can_follow(latest: Result, document: Document) -> bool:
    fit = document.fit
    return (
        document.source is latest.document.source
        and fit.differences(latest.fit) <= UNSEARCHED | {"model", "x_range"}
        and fit.model.continues(latest.fit.model)
        and not fit.sigma_x
        # An automatic count may have changed which parameters there are.
        and {*fit.model.fixed_values, *fit.model.bounds} <= set(latest.basis.names(input_symbols(len(fit.x))))
    )


@guarded()
def follow(latest: Result, document: Document) -> Result:
    fit, stride = document.fit, len(document) // _MOST_CANDIDATES + 1
    sample = sample_of(document, fit, np.arange(0, len(document), stride) if stride > 1 else None).used()
    if not len(sample):
        raise Refusal(NO_POINTS)
    thinning = (len(sample) - 1) // MOST_POINTS + 1
    sample, share = sample[::thinning], stride * thinning
    sample = latest.weights_from.evened(sample) if latest.weights_from else sample
    data, robustness = data_of(document, fit, sample), latest.robustness
    if robustness:
        weights = robustness.weights(latest.weighted_residuals(sample))
        sample = sample.reweighted(weights) if weights.any() else sample
        robustness = replace(robustness, count=len(sample) * share)
    found = latest.found.continued(fit.model, replace(data, sample=sample))
    basis = found.basis(data)
    triangle = reduce(basis, sample).triangle
    triangle = replace(triangle, r=triangle.r * share**0.5, totals=triangle.totals * share)
    result = Estimator.of(document, fit, found, basis).estimate(triangle, None, robustness)
    return holding_noise(replace(result, ordinary=latest.ordinary if fit == latest.fit else None), latest)
