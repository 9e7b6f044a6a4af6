"""The one path from a table to the results of all its series, for the window and the command alike."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from core.errors import Refusal
from core.fitting.pipeline import fit_document, reduced_together
from core.fitting.result import Result
from core.progress import checkpoint
from core.series.comparison import Comparison, compare
from core.series.screening import MOST_UNSCREENED, unremarkable
from core.series.sharing import alone, shared_results
from core.series.split import Split
from core.series.warm_starts import warm_starts
from core.solver.nonlinear.shared import FEW_POINTS_EACH


@dataclass(frozen=True, eq=False)
class SeriesFits:
    split: Split
    results: dict[int, Result]  # by the series' place
    refusals: dict[int, str]  # why any other has none
    unremarkable: frozenset[int] = frozenset()  # those that were screened, and need no search for outliers

    def name(self, index: int) -> str:
        return self.split.series[index].name

    @cached_property
    def comparison(self) -> Comparison | None:
        results = list(self.results.values())
        return compare(list(map(alone, results)), results)


def fit_series(split: Split, previous: SeriesFits | None = None) -> SeriesFits:
    """It is refused only if no series can be fitted, or their parameters cannot be shared."""
    documents = list(split)
    earlier = {previous.name(index): alone(each) for index, each in previous.results.items()} if previous else {}
    before = [earlier.get(series.name) for series in split.series]
    new = [
        index
        for index, result in enumerate(before)
        if result is None or result.fit.differences(documents[index].fit) & {"model", "x_range", "weighting"}
    ]
    found = {new[place]: each for place, each in warm_starts([documents[index] for index in new]).items()}
    reductions = {} if previous else reduced_together(documents)
    # Many small series are first fitted without a look at their noise.
    many = len(documents) > MOST_UNSCREENED and not split.table.fit.robust
    results, refusals = {}, {}
    for index, (document, result) in enumerate(zip(documents, before, strict=True)):
        checkpoint(index / len(documents))
        try:
            if result is None or result.document is not document:
                earlier_work, screened = result or reductions.get(index), many and len(document) <= FEW_POINTS_EACH
                result = fit_document(document, previous=earlier_work, found=found.get(index), assess=not screened)
            results[index] = result
        except Refusal as refusal:
            if len(documents) == 1:
                raise
            refusals[index] = str(refusal)
    small = {index: each for index, each in results.items() if many and len(each.document) <= FEW_POINTS_EACH}
    noises = unremarkable(small)
    for index, result in small.items():
        if (noise := noises.get(index)) is None and result.start is None:
            checkpoint(index / len(documents))
            with suppress(Refusal):
                results[index] = fit_document(result.document, previous=result)
        elif noise and (noise is not result.scatter or result.start):
            results[index] = replace(result, scatter=noise, start=None)
    if not results:
        raise Refusal(refusals[0])
    if split.table.fit.share:
        results = dict(zip(results, shared_results(list(results.values())), strict=True))
    return SeriesFits(split, results, refusals, frozenset(noises))
