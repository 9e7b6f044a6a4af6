"""The one path from a table to the results of all its series, for the window and the command alike."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from core.errors import Refusal
from core.fitting.pipeline import fit_document, reduced_together
from core.fitting.result import Result
from core.progress import checkpoint
from core.series.comparison import Comparison, compare
from core.series.sharing import alone, shared_results
from core.series.split import Split
from core.series.warm_starts import warm_starts


@dataclass(frozen=True, eq=False)
class SeriesFits:
    split: Split
    results: dict[int, Result]  # by the series' place
    refusals: dict[int, str]  # why any other has none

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
    results, refusals = {}, {}
    for index, (document, result) in enumerate(zip(documents, before, strict=True)):
        checkpoint(index / len(documents))
        try:
            if result is None or result.document is not document:
                result = fit_document(document, previous=result or reductions.get(index), found=found.get(index))
            results[index] = result
        except Refusal as refusal:
            if len(documents) == 1:
                raise
            refusals[index] = str(refusal)
    if not results:
        raise Refusal(refusals[0])
    if split.table.fit.share:
        results = dict(zip(results, shared_results(list(results.values())), strict=True))
    return SeriesFits(split, results, refusals)
