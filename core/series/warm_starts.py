"""Many like series start from the minima of a few, which spares each a search of its own."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from core.arrays import Floats
from core.document.document import Document
from core.errors import Refusal
from core.fitting.pipeline import guarded, usable_data
from core.formula.tree import evaluate
from core.models.model import Data, Found
from core.models.nonlinear import Minimum
from core.records import replace
from core.solver.nonlinear.descent import EXACT, descend
from core.solver.nonlinear.doubts import unit_covariance_root
from core.solver.nonlinear.many import Many
from core.solver.nonlinear.natural import natural
from core.solver.nonlinear.search import finish
from core.solver.nonlinear.shared import FEW_POINTS_EACH, FEW_SAMPLES
from core.solver.sample import Sample

_SEARCHED = 5  # series, evenly spread, whose minima the others start from
_MOST_NONLINEAR = 2  # parameters: with more, a good minimum is often not the best
_STEPS = 40
# A minimum is believed only if it is plainly a good one. Any other series is searched as if it were alone.
_UNEXPLAINED = 0.1  # of the variation in y
_NOISIER = 2.5  # times the scatter of the searched series
_PRECISE = 0.3  # an error below this share of a value leaves nothing to doubt


@guarded()
def warm_starts(documents: Sequence[Document]) -> dict[int, Found]:
    """What a search would find, for those of the documents that need none."""
    if len(documents) <= FEW_SAMPLES or (model := documents[0].fit.model).linear or model.has_automatic_settings:
        return {}
    data = _small_data(documents)
    found: dict[int, Found] = {}
    for index in list(data)[:: len(data) // _SEARCHED + 1]:
        with suppress(Refusal):
            found[index] = model.search(data[index])
    clear = {index: each for index, each in found.items() if isinstance(each, Minimum) and not each.notes}
    if not clear or not _has_one_minimum(like := next(iter(clear.values()))):
        return found
    samples = {
        index: each.sample.used()
        for index, each in data.items()
        if index not in found and like.curve.origin(each.sample) == like.origin
    }
    if not samples:
        return found
    many = Many(like.function, list(samples.values()), like.constraints.region(like.function))
    reached = [many.descended(np.tile(each.outcome.values, (len(samples), 1)), _STEPS) for each in clear.values()]
    values, sse = (np.array(each) for each in zip(*reached, strict=True))
    variance = np.median([each.outcome.sse / _spare(like, data[index].sample) for index, each in clear.items()])
    for place, (index, sample) in enumerate(samples.items()):
        best = int(np.argmin(sse[:, place]))
        deviations = sample.y - sample.w @ sample.y / sample.w.sum()
        most = min(_UNEXPLAINED * (sample.w @ deviations**2), _NOISIER**2 * variance * _spare(like, sample))
        if sse[best, place] < most and (minimum := _finished(like, sample, values[best, place])):
            found[index] = minimum
    return found


def _small_data(documents: Sequence[Document]) -> dict[int, Data]:
    data = {}
    for index, document in enumerate(documents):
        if len(document) <= FEW_POINTS_EACH:
            with suppress(Refusal):
                data[index] = usable_data(document, document.fit)
    return data


def _has_one_minimum(like: Minimum) -> bool:
    """Waves and corners have many that fit nearly as well."""
    nonlinear = like.constraints.region(like.function).nonlinear
    return len(nonlinear) <= _MOST_NONLINEAR and not like.function.angles and not like.curve.solve


def _spare(like: Minimum, sample: Sample) -> int:
    return max(sample.count - len(like.function.parameters) + len(like.constraints.fixed), 1)


def _finished(like: Minimum, sample: Sample, values: Floats) -> Minimum | None:
    function, constraints = like.function, like.constraints
    region = constraints.region(function)
    errors = np.hypot.reduce(unit_covariance_root(function, sample, region, values), axis=1)
    outcome = descend(function, sample, values, constraints, tolerance=EXACT)
    errors *= (outcome.sse / _spare(like, sample)) ** 0.5
    doubtful = (errors > _PRECISE * np.abs(values))[region.nonlinear].any()
    named = dict(zip(function.parameters, values, strict=True))
    usual = all(evaluate(each, named) > 0 for each in function.conditions) and (values[region.nonlinear] > 0).all()
    rewritten = not usual or not (function.conditions or (values > 0).all())
    if doubtful or (rewritten and not np.array_equal(natural(function, sample, region, values), values)):
        outcome = finish(function, sample, constraints, values[None])
    if not outcome.converged or outcome.on_bound or outcome.runaway:
        return None
    minimum = replace(like, outcome=outcome)
    return replace(minimum, notes=tuple(minimum.doubts()))
