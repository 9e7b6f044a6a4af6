"""The one path from a table to the results of all its series, for the window and the command alike."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from core.document.document import Document
from core.errors import Refusal
from core.fitting.pipeline import fit_document, reduced_together
from core.fitting.points import sample_of
from core.fitting.result import Result
from core.progress import checkpoint
from core.records import Record, replace
from core.series.comparison import Comparison, compare
from core.series.screening import MOST_UNSCREENED, unremarkable
from core.series.sharing import alone, shared_results
from core.series.split import Split
from core.series.warm_starts import warm_starts
from core.solver.nonlinear.shared import FEW_POINTS_EACH


class SeriesFits(Record, eq=False):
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


def fit_series(split: Split) -> SeriesFits:
    """It is refused only if no series can be fitted, or their parameters cannot be shared."""
    return completed(drafts_of(split))


def drafts_of(split: Split, previous: SeriesFits | None = None) -> SeriesFits:
    """The separate fits. The noise of many small series is not looked at yet, so only their curves are final."""
    documents = list(split)
    earlier = {previous.name(index): alone(each) for index, each in previous.results.items()} if previous else {}
    before = [
        _carried_over(earlier.get(each.name), document) for each, document in zip(split.series, documents, strict=True)
    ]
    new = [index for index, result in enumerate(before) if result is None or result.document is not documents[index]]
    found = {new[place]: each for place, each in warm_starts([documents[index] for index in new]).items()}
    reductions = {} if previous else reduced_together(documents)
    results, refusals = {}, {}
    for index, (document, result) in enumerate(zip(documents, before, strict=True)):
        checkpoint(index / len(documents))
        try:
            if result is None or result.document is not document:
                done, assess = result or reductions.get(index), not _is_screened(split, document)
                result = fit_document(document, previous=done, found=found.get(index), assess=assess)
            results[index] = result
        except Refusal as refusal:
            if len(documents) == 1:
                raise
            refusals[index] = str(refusal)
    if not results:
        raise Refusal(refusals[0])
    return SeriesFits(split, results, refusals)


def _is_screened(split: Split, document: Document) -> bool:
    return len(split) > MOST_UNSCREENED and len(document) <= FEW_POINTS_EACH and not document.fit.robust


def _carried_over(result: Result | None, document: Document) -> Result | None:
    """A small series' fit stands if only what is shared has changed, or another series has added a row to the table."""
    if result is None or result.document is document or len(document) > FEW_POINTS_EACH or result.sample is None:
        return result
    if result.fit.differences(document.fit) - {"share"} or result.document.source is not document.source:
        return result
    with suppress(Refusal):
        sample, old = sample_of(document, document.fit), result.sample
        if not result.robustness and sample.count == old.count and sample[: len(old)].same_as(old[: len(sample)]):
            assert result.reduction is not None
            resolved = replace(result.resolved, share=document.fit.share)
            result = replace(result, sample=sample, reduction=replace(result.reduction, sample=sample))
            return replace(result, document=document, fit=document.fit, resolved=resolved)
    return result


def completed(drafts: SeriesFits) -> SeriesFits:
    """With each series' noise, and the shared parameters."""
    split, results, refusals = drafts.split, dict(drafts.results), drafts.refusals
    small = {index: each for index, each in results.items() if _is_screened(split, each.document)}
    noises = unremarkable(small)
    for index, result in small.items():
        if (noise := noises.get(index)) is None and result.start is None:
            checkpoint(index / len(split))
            with suppress(Refusal):
                results[index] = fit_document(result.document, previous=result)
        elif noise and (noise is not result.scatter or result.start):
            results[index] = replace(result, scatter=noise, start=None)
    if split.table.fit.share and len(split) > 1:  # what was ticked is kept while the series are pooled
        results = dict(zip(results, shared_results(list(results.values())), strict=True))
    return SeriesFits(split, results, refusals, frozenset(noises))
